! The examples of advice for netCDF's Fortran interface. Each goes in at its mark.
program examples
  use netcdf
  implicit none
  character(*), parameter :: path = 'data.h5'
  integer, parameter :: width = 16, stride = width
  character(16) :: rewrite, mode, size_text
  integer :: n, i, held, file, status, dims(2), variable = 1, total = 0
  double precision, allocatable :: values(:), whole(:), block(:, :)
  logical :: is_line

  call get_command_argument(1, rewrite)
  call get_command_argument(2, mode)
  call get_command_argument(3, size_text)
  read (size_text, *) n
  values = [(computed(i), i=1, n)]
  is_line = rewrite == 'read-block'
  if (mode == 'show' .or. mode == 'run' .and. is_line) then
    status = nf90_open(path, NF90_NOWRITE, file)
    values = 0
    if (mode == 'show') then
      status = nf90_get_var(file, variable, values, count=[width, n])
    else
      ! EXAMPLE read-block
    end if
    call use(values)
    status = nf90_close(file)
  else if (mode == 'run' .and. rewrite == 'keep-open') then
    ! EXAMPLE keep-open
  else
    status = nf90_create(path, NF90_NETCDF4, file)
    status = nf90_def_dim(file, 'column', merge(n * width, width, is_line), dims(1))
    status = nf90_def_dim(file, 'row', n, dims(2))
    status = nf90_def_var(file, 'values', NF90_DOUBLE, dims(:merge(1, 2, is_line)), variable)
    if (mode == 'make') then
      status = nf90_put_var(file, variable, values, count=merge([n * width, 1], [width, n], is_line))
    else if (rewrite == 'join') then
      ! EXAMPLE join
    else
      ! EXAMPLE flush-less
    end if
    status = nf90_close(file)
  end if
  print '(i0)', total

contains

  function computed(i)
    integer, intent(in) :: i
    double precision :: computed(width)
    integer :: c
    computed = [(modulo(i * 7 + c, 1001), c=1, width)]
  end function

  subroutine use(from)
    double precision, intent(in) :: from(:)
    integer :: k
    do k = 1, size(from)
      total = modulo(total * 3 + int(from(k)), 1000003)
    end do
  end subroutine

  subroutine read_part(file, i)
    integer, intent(in) :: file, i
    double precision :: record(width)
    status = nf90_get_var(file, variable, record, start=[1, i], count=[width, 1])
    call use(record)
  end subroutine

  subroutine write_part(file, i)
    integer, intent(in) :: file, i
    status = nf90_put_var(file, variable, computed(i), start=[1, i], count=[width, 1])
  end subroutine
end program
