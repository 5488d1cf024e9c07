repo:
  namespace: hdf5lab
