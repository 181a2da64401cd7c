!> Assertions, and meshes with fields that every RBF mapping reproduces.
module checks
  use, intrinsic :: iso_c_binding, only: dp => c_double
  use rbfmap
  implicit none
  integer :: failures = 0

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    failures = failures + 1
    print "(2a)", "Failed: ", what
  end subroutine

  subroutine check_close(actual, expected, what)
    real(dp), intent(in) :: actual(:), expected(:)
    character(*), intent(in) :: what
    call check(size(actual) == size(expected), what//", size")
    if (size(actual) == size(expected)) call check(all(abs(actual - expected) < 1e-9_dp), what)
  end subroutine

  subroutine check_report(mapping, part)
    type(rbfmap_mapping), intent(inout) :: mapping
    character(*), intent(in) :: part
    character(:), allocatable :: json
    call mapping%report(json)
    call check(index(json, part) > 0, part//" in "//json)
  end subroutine

  !> n by n vertices over the unit square, with x running fastest.
  function grid(n)
    integer, intent(in) :: n
    real(dp) :: grid(2, n*n)
    integer :: i, j
    grid = reshape([((real([i, j], dp)/(n - 1), i=0, n - 1), j=0, n - 1)], shape(grid))
  end function

  function triangles(n)
    integer, intent(in) :: n
    integer :: triangles(3, 2*(n - 1)**2), i, j
    triangles = reshape([((i + n*j + [0, 1, n, 1, n + 1, n], i=1, n - 1), j=0, n - 2)], shape(triangles))
  end function

  function linear(xyz)
    real(dp), intent(in) :: xyz(:, :)
    real(dp) :: linear(size(xyz, 2))
    linear = 1 + 2*xyz(1, :) - 3*xyz(size(xyz, 1), :)
  end function

end module
