# scripts/python-packages has built the files. One package serves every release of Python.
package:
  name: hdf5lab
  version: ${{ env.get("HDF5LAB_VERSION") }}

build:
  python:
    version_independent: true
  dynamic_linking:
    binary_relocation: false
  script:
    - cp -R "${{ env.get("HDF5LAB_STAGE") }}/prefix/." "$PREFIX"
    - cp -R "${{ env.get("HDF5LAB_STAGE") }}/python/." "$SP_DIR"

requirements:
  host:
    - python
  run:
    - python >=3.8
    - __glibc >=2.17
  ignore_run_exports:
    from_package:
      - python

about:
  summary: Find out why HDF5 I/O is slow, and get a patch that has been run
