! HDF5's Fortran interface. The one argument names the case to run.
program cases
  use hdf5
  implicit none
  character(len=32) :: name
  integer :: status
  integer(hid_t) :: file
  integer(hsize_t), parameter :: extent(2) = [40, 30]
  double precision :: values(40, 30)

  call random_number(values)
  call get_command_argument(1, name)
  call h5open_f(status); call check()
  select case (name)
  case ('whole_array') ! quick
    call create(); call whole_array(H5T_NATIVE_DOUBLE, H5P_DEFAULT_F)
  case ('converted')
    call create(); call whole_array(H5T_IEEE_F32BE, H5P_DEFAULT_F)
  case ('compressed')
    call create(); call whole_array(H5T_NATIVE_DOUBLE, chunks(.true.))
  case ('appended_columns')
    call create(); call appended_columns()
  case ('group_and_attribute')
    call create(); call group_and_attribute()
  case ('read_points') ! after=whole_array
    call read_points()
  case default
    error stop 'the argument has to name a case'
  end select
  call h5fclose_f(file, status); call check()
  call h5close_f(status); call check()

contains

  subroutine check()
    if (status < 0) error stop 'a call failed'
  end subroutine

  subroutine create()
    call h5fcreate_f('a.h5', H5F_ACC_TRUNC_F, file, status); call check()
  end subroutine

  integer(hid_t) function chunks(deflated) result(creation)
    logical, intent(in) :: deflated
    call h5pcreate_f(H5P_DATASET_CREATE_F, creation, status); call check()
    call h5pset_chunk_f(creation, 2, [40_hsize_t, 10_hsize_t], status); call check()
    if (deflated) call h5pset_deflate_f(creation, 4, status)
    call check()
  end function

  subroutine whole_array(stored_type, creation)
    integer(hid_t), intent(in) :: stored_type, creation
    integer(hid_t) :: space, x
    call h5screate_simple_f(2, extent, space, status); call check()
    call h5dcreate_f(file, 'x', stored_type, space, x, status, creation); call check()
    call h5dwrite_f(x, H5T_NATIVE_DOUBLE, values, extent, status); call check()
    call h5dread_f(x, H5T_NATIVE_DOUBLE, values, extent, status); call check()
    call h5dclose_f(x, status); call check()
  end subroutine

  subroutine appended_columns()
    integer(hid_t) :: space, memory, x, creation
    integer(hsize_t) :: column
    integer(hsize_t), parameter :: one(2) = [40, 1]
    creation = chunks(.false.)
    call h5screate_simple_f(2, one, memory, status); call check()
    call h5screate_simple_f(2, one, space, status, [extent(1), H5S_UNLIMITED_F]); call check()
    call h5dcreate_f(file, 'x', H5T_NATIVE_DOUBLE, space, x, status, creation); call check()
    do column = 1, extent(2)
      call h5dset_extent_f(x, [extent(1), column], status); call check()
      call h5dget_space_f(x, space, status); call check()
      call h5sselect_hyperslab_f(space, H5S_SELECT_SET_F, [0_hsize_t, column - 1], one, status); call check()
      call h5dwrite_f(x, H5T_NATIVE_DOUBLE, values(:, column), one, status, memory, space); call check()
    end do
    call h5dclose_f(x, status); call check()
  end subroutine

  subroutine group_and_attribute()
    integer(hid_t) :: group, space, text, attribute, step
    call h5gcreate_f(file, 'run', group, status); call check()
    call h5screate_f(H5S_SCALAR_F, space, status); call check()
    call h5tcopy_f(H5T_FORTRAN_S1, text, status); call check()
    call h5tset_size_f(text, 8_size_t, status); call check()
    call h5acreate_f(group, 'solver', text, space, attribute, status); call check()
    call h5awrite_f(attribute, text, 'implicit', [1_hsize_t], status); call check()
    call h5aclose_f(attribute, status); call check()
    call h5dcreate_f(group, 'step', H5T_NATIVE_INTEGER, space, step, status); call check()
    call h5dwrite_f(step, H5T_NATIVE_INTEGER, 42, [1_hsize_t], status); call check()
    call h5dclose_f(step, status); call check()
    call h5gclose_f(group, status); call check()
  end subroutine

  subroutine read_points()
    integer(hid_t) :: x, space, memory
    integer(hsize_t), parameter :: points(2, 3) = reshape([1, 1, 40, 30, 7, 9], [2, 3])
    call h5fopen_f('a.h5', H5F_ACC_RDONLY_F, file, status); call check()
    call h5dopen_f(file, 'x', x, status); call check()
    call h5dget_space_f(x, space, status); call check()
    call h5sselect_elements_f(space, H5S_SELECT_SET_F, 2, 3_size_t, points, status); call check()
    call h5screate_simple_f(1, [3_hsize_t], memory, status); call check()
    call h5dread_f(x, H5T_NATIVE_DOUBLE, values(1:3, 1), [3_hsize_t], status, memory, space); call check()
    call h5dclose_f(x, status); call check()
  end subroutine
end program
