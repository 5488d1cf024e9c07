! Has one call for each edit of Fortran. Its argument is the number of rows.
program lists
  use mpi
  use hdf5
  implicit none
  integer(hsize_t) :: rows, dims(2), flat(1), i
  integer(hid_t) :: fapl, dcpl, file, memory, space, growing, fixed, grows
  double precision, allocatable :: values(:)
  integer :: status, rank, own
  character(16) :: text

  call mpi_init(status)
  call mpi_comm_rank(mpi_comm_world, rank, status)
  call h5open_f(status)
  call get_command_argument(1, text)
  read (text, *) rows
  dims = [512_hsize_t, 2 * rows]
  flat = 512 * rows
  values = [(dble(mod(i, 977_hsize_t) + rank), i = 1, flat(1))]
  call h5pcreate_f(H5P_FILE_ACCESS_F, fapl, status)
  call h5pset_fapl_mpio_f(fapl, mpi_comm_world, mpi_info_null, status)
  call h5pcreate_f(H5P_DATASET_CREATE_F, dcpl, status)
  call h5pset_chunk_f(dcpl, 2, [64_hsize_t, 1_hsize_t], status)
  call h5fcreate_f('out.h5', H5F_ACC_TRUNC_F, file, status, access_prp=fapl)
  call h5screate_simple_f(1, flat, memory, status)
  call h5screate_simple_f(2, dims, space, status)
  call h5screate_simple_f(2, dims, growing, status, [dims(1), H5S_UNLIMITED_F])
  call h5dcreate_f(file, 'fixed, (', H5T_NATIVE_DOUBLE, space, & ! a comment
                   fixed, status, dcpl)
  CALL H5Dcreate_f(file, 'grows', H5T_NATIVE_DOUBLE, growing, grows, status, dcpl_id=dcpl)
  call h5sselect_hyperslab_f(space, H5S_SELECT_SET_F, [0_hsize_t, rank * rows], [dims(1), rows], status)
  do own = 1, 3
    call h5dwrite_f(fixed, H5T_NATIVE_DOUBLE, values, flat, status, memory, space)
    call h5fflush_f(file, H5F_SCOPE_GLOBAL_F, status)
  end do
  if (rank == 0) then
    values = 0
    call h5dread_f(fixed, H5T_NATIVE_DOUBLE, values, flat, status, file_space_id=space, mem_space_id=memory)
    print *, sum(values * [(mod(i, 5_hsize_t), i = 1, flat(1))])
  end if
  call h5dclose_f(fixed, status)
  call h5dclose_f(grows, status)
  call h5fclose_f(file, status)
  call mpi_finalize(status)
end program
