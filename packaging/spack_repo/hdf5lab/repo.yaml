repo:
  namespace: hdf5lab
  api: v2.0
