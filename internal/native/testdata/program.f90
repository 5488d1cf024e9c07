program writer
  use hdf5
  implicit none
  integer(hid_t) :: file, space, dataset
  integer(hsize_t) :: shape(2) = [300, 100]
  double precision :: values(300, 100) = 1
  integer :: ierr
  call h5open_f(ierr)
  call h5fcreate_f('out.h5', H5F_ACC_TRUNC_F, file, ierr)
  call h5screate_simple_f(2, shape, space, ierr)
  call h5dcreate_f(file, 'field', H5T_NATIVE_DOUBLE, space, dataset, ierr)
  call h5dwrite_f(dataset, H5T_NATIVE_DOUBLE, values, shape, ierr)
  call h5dclose_f(dataset, ierr)
  call h5fclose_f(file, ierr)
  call h5close_f(ierr)
end program
