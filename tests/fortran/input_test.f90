!> Bad input is named, and costs nothing that was there before.
module input_test
  use, intrinsic :: ieee_arithmetic, only: ieee_value, ieee_quiet_nan
  use checks
  implicit none
  private
  public :: test_input

  integer :: stat
  character(500) :: errmsg

contains

  subroutine expect(status, part)
    integer, intent(in) :: status
    character(*), intent(in) :: part
    call check(stat == status .and. index(errmsg, part) > 0, part//" in: "//trim(errmsg))
    errmsg = ""
  end subroutine

  subroutine test_input(config)
    character(*), intent(in) :: config
    real(dp) :: source(2, 36), target(2, 16), field(36), mapped(16), wide(4, 18), vectors(2, 16)
    type(rbfmap_mapping) :: mapping
    type(rbfmap_options) :: options
    type(rbfmap_csr) :: csr
    source = grid(6)
    target = grid(4)
    field = linear(source)
    wide = 0

    call mapping%map(field, mapped, stat, errmsg)
    call expect(RBFMAP_INVALID_INPUT, "create first")
    call mapping%create(source, target, config=config, name="temperature")

    call mapping%create(transpose(source), target, stat=stat, errmsg=errmsg)
    call expect(RBFMAP_INVALID_INPUT, "source mesh have the shape (36, 2)")
    call mapping%create(rbfmap_mesh(source(:, 1:0), name="wall  "), rbfmap_mesh(target), stat=stat, errmsg=errmsg)
    call expect(RBFMAP_INVALID_INPUT, '"wall"')
    call mapping%create(rbfmap_mesh(source), rbfmap_mesh(target, subset=[0, 1]), stat=stat, errmsg=errmsg)
    call expect(RBFMAP_INVALID_INPUT, "Vertex 0 is in the subset of the target mesh. Number its vertices from 1 to 16.")
    call mapping%update(rbfmap_mesh(source, triangles(6) + 1), stat=stat, errmsg=errmsg)
    call expect(RBFMAP_INVALID_INPUT, "Vertex 37 is in the cells of the source mesh")
    call mapping%create(source, target, config=config, name="force", stat=stat, errmsg=errmsg)
    call expect(RBFMAP_INVALID_OPTION, '"forces"')
    call mapping%create(source, target, options, config, stat=stat, errmsg=errmsg)
    call expect(RBFMAP_INVALID_INPUT, "Both options and config")
    call mapping%create(source, target, name="forces", stat=stat, errmsg=errmsg)
    call expect(RBFMAP_INVALID_INPUT, "as config")

    call options%set("constraint", "scaled-consistent-surface")
    call options%set("methd", "rbf", stat, errmsg)
    call expect(RBFMAP_INVALID_OPTION, '"method"')
    call options%from_file("no such file", stat=stat, errmsg=errmsg)
    call expect(RBFMAP_INVALID_OPTION, "no such file")
    call mapping%create(rbfmap_mesh(source, triangles(6)), rbfmap_mesh(target, triangles(4)), options, &
                        stat=stat, errmsg=errmsg)
    call expect(RBFMAP_INVALID_INPUT, "shape (3, 50), but the constraint takes 2 corners")
    call options%set("constraint", "scaled-consistent-volume")
    call mapping%create(rbfmap_mesh(source, triangles(6)), rbfmap_mesh(target, reshape([1, 2], [2, 1])), options, &
                        stat=stat, errmsg=errmsg)
    call expect(RBFMAP_INVALID_INPUT, "target mesh have the shape (2, 1), but the constraint takes 3 corners")
    call options%destroy()

    call mapping%map(wide, vectors, stat, errmsg)
    call expect(RBFMAP_INVALID_INPUT, "shapes (4, 18) and (2, 16)")
    call mapping%map(field(:35), mapped, stat, errmsg)
    call expect(RBFMAP_INVALID_INPUT, "35 values")
    call mapping%evaluate(field, transpose(target), mapped, stat, errmsg)
    call expect(RBFMAP_INVALID_INPUT, "(dimensions, points)")
    call mapping%matrix(csr, stat, errmsg)
    call expect(RBFMAP_OK, "")
    mapped = -1
    field(3) = ieee_value(field(3), ieee_quiet_nan)
    call mapping%map(field, mapped, stat, errmsg)
    call check(index(errmsg, "vertex 2 ") > 0, "the library's numbering")
    call expect(RBFMAP_INVALID_INPUT, "counts from 0")
    call check_close(mapped, spread(-1.0_dp, 1, 16), "the output after a failure")

    call mapping%map(linear(source), mapped)
    call check_close(mapped, linear(target), "the mapping after all failures")
    call mapping%destroy()
  end subroutine

end module
