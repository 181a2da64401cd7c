!> A distributed mapping from Fortran, on three ranks. The last has no source, and the first no target.
program fortran_host
  use checks
  use, intrinsic :: iso_fortran_env, only: int64
  use mpi_f08
  implicit none
  type(rbfmap_options) :: options
  type(rbfmap_mapping) :: mapping
  type(rbfmap_mesh) :: edge
  real(dp), allocatable :: source(:, :), target(:, :), mapped(:), vectors(:, :)
  character(500) :: message
  integer :: rank, status

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  source = grid(12)
  source = source(:, 72*rank + 1:min(72*rank + 72, 144))
  target = grid(9)
  target = target(:, max(rank, 1):merge(81, 0, rank > 0):2)
  allocate (mapped(size(target, 2)), vectors(2, size(target, 2)))

  call options%set_communicator(MPI_COMM_WORLD%MPI_VAL)
  call options%from_yaml("{}", stat=status, errmsg=message)
  call check_failure("These options have a communicator")
  call mapping%create(source(:merge(1, 2, rank == 1), :), target, options, stat=status, errmsg=message)
  call check_failure("On rank 1: The coordinates")
  if (rank == 2) then
    call mapping%create(source, target, options, name="heat", stat=status, errmsg=message)
  else
    call mapping%create(source, target, options, stat=status, errmsg=message)
  end if
  call check_failure("On rank 2: A name")
  edge = rbfmap_mesh(reshape([0, rank, 1, rank]*1.0_dp, [2, 2]))
  call edge%set_cells([3], [1, 3], [1, 2])
  call edge%set_vertex_ids([1_int64])
  call mapping%create(edge, rbfmap_mesh(target), options, stat=status, errmsg=message)
  call check_failure("On rank 0: The source mesh has 2 vertices and 1 vertex IDs")
  call edge%set_vertex_ids([1_int64, 2_int64])
  call mapping%create(edge, rbfmap_mesh(target), options, stat=status, errmsg=message)
  call check(index(message, "lie at different places") > 0, "each rank's own numbers as IDs")
  call mapping%create(rbfmap_mesh(source), rbfmap_mesh(target), options)
  call options%destroy()
  call check_report(mapping, '"ranks": 3')

  call mapping%map(source(:merge(1, 2, rank == 2), :), vectors, stat=status, errmsg=message)
  call check_failure("On rank 2: The fields")
  call mapping%map(source(:merge(0, 2, rank == 1), :), vectors, stat=status, errmsg=message)
  call check_failure("On rank 1: ")
  call mapping%evaluate(linear(source), target(:, merge(2, 1, rank == 1):), mapped, stat=status, errmsg=message)
  call check_failure("On rank 1: The points")
  if (rank == 1) then
    call mapping%update(rbfmap_mesh(source, subset=[0]), stat=status, errmsg=message)
  else
    call mapping%update(rbfmap_mesh(source), stat=status, errmsg=message)
  end if
  call check_failure("On rank 1: Vertex 0")
  call check(index(message, "counts from 0") == 0, "the numbering of "//trim(message))

  call mapping%map(linear(source), mapped)
  call check_close(mapped, linear(target), "a linear field")
  call mapping%update_target(target/2)
  call mapping%map(source, vectors)
  call check_close([vectors], [target/2], "vectors, after an update")
  call mapping%destroy()
  call MPI_Finalize()
  if (failures > 0) error stop 1

contains

  subroutine check_failure(start)
    character(*), intent(in) :: start
    character(len(message)) :: first
    first = message
    call MPI_Bcast(first, len(first), MPI_CHARACTER, 0, MPI_COMM_WORLD)
    call check(status == RBFMAP_INVALID_INPUT .and. index(message, start) == 1, start//" in "//trim(message))
    call check(message == first, "one message on all ranks")
  end subroutine

end program
