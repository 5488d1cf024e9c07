! The examples of advice for Fortran. Each goes in at its mark.
program examples
  use mpi
  use hdf5
  implicit none
  character(*), parameter :: path = 'data.h5', name = 'values'
  integer(hsize_t), parameter :: width = 16
  character(16) :: rewrite, mode, size_text
  integer(hsize_t) :: n, i, held, counts(2)
  integer(hsize_t), allocatable :: wanted(:)
  integer(hid_t) :: file, dataset, space, memory, creation
  double precision, allocatable :: values(:), whole(:), block(:, :)
  integer :: ierr, rank = 0, total = 0
  logical :: uses_mpi, is_line

  call get_command_argument(1, rewrite)
  call get_command_argument(2, mode)
  call get_command_argument(3, size_text)
  read (size_text, *) n
  values = [(computed(i), i=1, n)]
  counts = [width, n]
  uses_mpi = mode == 'run' .and. rewrite == 'broadcast'
  is_line = rewrite == 'read-block' .or. rewrite == 'file-type' .or. rewrite == 'broadcast'
  if (uses_mpi) call MPI_Init(ierr)
  if (uses_mpi) call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  call h5open_f(ierr)
  if (mode == 'run' .and. rewrite == 'keep-open') then
    ! EXAMPLE keep-open
  else if (mode == 'show' .or. mode == 'run' .and. any(rewrite == ['read-block', 'same-shape', 'broadcast '])) then
    call h5fopen_f(path, H5F_ACC_RDONLY_F, file, ierr)
    call h5dopen_f(file, name, dataset, ierr)
    call h5dget_space_f(dataset, space, ierr)
    values = 0
    if (mode == 'show') then
      call h5dread_f(dataset, H5T_NATIVE_DOUBLE, values, [n * width], ierr)
    else if (rewrite == 'read-block') then
      wanted = [(i * width - modulo(i, 5_hsize_t), i=1, n)]
      ! EXAMPLE read-block
    else if (rewrite == 'same-shape') then
      ! EXAMPLE same-shape
    else
      n = n * width
      ! EXAMPLE broadcast
    end if
    call use(values)
  else
    call h5fcreate_f(path, H5F_ACC_TRUNC_F, file, ierr)
    call h5pcreate_f(H5P_DATASET_CREATE_F, creation, ierr)
    if (mode == 'run' .and. (rewrite == 'join' .or. rewrite == 'final-size')) counts(2) = 0
    if (is_line) call h5screate_simple_f(1, [n * width], space, ierr)
    if (.not. is_line) call h5screate_simple_f(2, counts, space, ierr, [width, H5S_UNLIMITED_F])
    if (.not. is_line) call h5pset_chunk_f(creation, 2, [width, 1024_hsize_t], ierr)
    call h5dcreate_f(file, name, merge(H5T_NATIVE_REAL, H5T_NATIVE_DOUBLE, rewrite == 'file-type'), space, dataset, &
                     ierr, creation)
    if (mode == 'make') then
      call h5dwrite_f(dataset, H5T_NATIVE_DOUBLE, values, [n * width], ierr)
    else if (rewrite == 'flush-less') then
      ! EXAMPLE flush-less
    else if (rewrite == 'final-size') then
      ! EXAMPLE final-size
    else if (rewrite == 'join') then
      ! EXAMPLE join
    else
      n = n * width
      ! EXAMPLE file-type
    end if
  end if
  if (mode /= 'run' .or. rewrite /= 'keep-open') call h5dclose_f(dataset, ierr)
  if (mode /= 'run' .or. rewrite /= 'keep-open') call h5fclose_f(file, ierr)
  if (rank == merge(1, 0, uses_mpi)) print '(i0)', total
  if (uses_mpi) call MPI_Finalize(ierr)

contains

  function computed(i)
    integer(hsize_t), intent(in) :: i
    double precision :: computed(width)
    integer(hsize_t) :: c
    computed = [(modulo(i * 7 + c, 1001_hsize_t), c=1, width)]
  end function

  subroutine use(from)
    double precision, intent(in) :: from(:)
    integer :: k
    do k = 1, size(from)
      total = modulo(total * 3 + int(from(k)), 1000003)
    end do
  end subroutine

  subroutine select_columns(dataset, first, count)
    integer(hid_t), intent(in) :: dataset
    integer(hsize_t), intent(in) :: first, count
    call h5dget_space_f(dataset, space, ierr)
    call h5sselect_hyperslab_f(space, H5S_SELECT_SET_F, [0_hsize_t, first - 1], [width, count], ierr)
    call h5screate_simple_f(2, [width, count], memory, ierr)
  end subroutine

  subroutine read_part(dataset, i)
    integer(hid_t), intent(in) :: dataset
    integer(hsize_t), intent(in) :: i
    double precision :: column(width)
    call select_columns(dataset, i, 1_hsize_t)
    call h5dread_f(dataset, H5T_NATIVE_DOUBLE, column, [width], ierr, memory, space)
    call use(column)
  end subroutine

  subroutine write_part(dataset, i)
    integer(hid_t), intent(in) :: dataset
    integer(hsize_t), intent(in) :: i
    call select_columns(dataset, i, 1_hsize_t)
    call h5dwrite_f(dataset, H5T_NATIVE_DOUBLE, computed(i), [width], ierr, memory, space)
  end subroutine

  subroutine append_columns(dataset, first, columns)
    integer(hid_t), intent(in) :: dataset
    integer(hsize_t), intent(in) :: first
    double precision, intent(in) :: columns(:, :)
    call h5dset_extent_f(dataset, [width, first + size(columns, 2) - 1], ierr)
    call select_columns(dataset, first, size(columns, 2, hsize_t))
    call h5dwrite_f(dataset, H5T_NATIVE_DOUBLE, columns, shape(columns, hsize_t), ierr, memory, space)
  end subroutine
end program
