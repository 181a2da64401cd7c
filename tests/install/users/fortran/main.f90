program user
  use rbfmap
  implicit none
  type(rbfmap_mapping) :: mapping
  double precision :: value(1)
  call mapping%create(reshape(dble([0, 0, 1, 0, 0, 1, 1, 1]), [2, 4]), reshape([0.25d0, 0.5d0], [2, 1]))
  call mapping%map(dble([1, 3, 5, 7]), value)
  call mapping%destroy()
  print *, value
end program
