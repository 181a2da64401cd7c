!> The model of solver.cpp through preCICE's Fortran bindings, for 17 vertices in 2D and vectors, in an explicit scheme.
!> Its names are padded with blanks, or exact as literals are, or end in a NUL that other characters follow.
program solver
  implicit none
  external :: precicef_create, precicef_set_vertices, precicef_initialize, precicef_is_coupling_ongoing
  external :: precicef_get_max_time_step_size, precicef_read_data, precicef_write_data, precicef_advance
  external :: precicef_finalize
  integer, parameter :: n = 17
  character(50) :: words(5)
  double precision :: points(2, n), values(2, n), step, time
  integer :: ids(n), ongoing, k, unit
  do k = 1, 5
    call get_command_argument(k, words(k))
  end do
  open (newunit=unit, file=trim(words(3))//".0.vertices")
  read (unit, *) points
  open (newunit=unit, file=trim(words(3))//".0."//trim(words(4)))
  call precicef_create(words(1), "precice-config.xml", 0, 1)
  call precicef_set_vertices(words(3), n - 1, points, ids)
  call precicef_set_vertices(trim(words(3))//char(0)//"rest ", 1, points(:, n), ids(n:))
  call precicef_initialize()
  time = 0
  do
    call precicef_is_coupling_ongoing(ongoing)
    if (ongoing == 0) exit
    call precicef_get_max_time_step_size(step)
    time = time + step
    call precicef_read_data(trim(words(3)), words(4), n, ids, step, values)
    write (unit, '(*(es25.16e3))') values
    do k = 1, 2
      values(k, :) = 2 + sin(2*points(1, :) - points(2, :) + k - 1 + time) + 0.4d0*values(k, :)
    end do
    call precicef_write_data(words(3), trim(words(5))//char(0)//"rest ", n, ids, values)
    call precicef_advance(step)
  end do
  call precicef_finalize()
end program
