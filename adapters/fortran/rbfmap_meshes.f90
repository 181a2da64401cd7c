!> Arrays and meshes, and their translation for C.
module rbfmap_meshes
  use rbfmap_bindings
  use rbfmap_errors
  implicit none
  private
  public :: rbfmap_array, rbfmap_mesh, view, translated_mesh, translate, check_corners, has_cells

  !> The address and shape of contiguous doubles (components, vertices), in host or device memory.
  type :: rbfmap_array
    type(c_ptr) :: address = c_null_ptr
    integer(c_int64_t) :: components = 0, vertices = 0
  end type

  type :: rbfmap_mesh
    private
    type(rbfmap_array) :: borrowed
    real(c_double), allocatable :: copied(:, :)
    integer, allocatable :: cells(:, :), subset(:)
    character(:), allocatable :: name
    integer, allocatable :: types(:), offsets(:), connectivity(:)
    logical :: on_cells = .false.
  contains
    procedure :: set_cells
  end type

  !> `subset` is not an optional argument, since gfortran takes an empty constant for absent, which would mean all.
  interface rbfmap_mesh
    module procedure copy_mesh, borrow_mesh, copy_part, borrow_part
  end interface

  !> Lasts as long as the argument, which must be contiguous and a target.
  interface view
    module procedure view_scalars, view_vectors
  end interface

  !> Owns what the address leads to. It is NULL for a mesh that is absent.
  type :: translated_mesh
    type(c_ptr) :: address = c_null_ptr
    type(c_grid) :: grid
    integer(c_int8_t), allocatable :: types(:)
    type(c_subset) :: subset
    integer(c_int64_t), allocatable :: cells(:, :), vertices(:), offsets(:), connectivity(:)
    character(:), allocatable :: name
  end type

contains

  type(rbfmap_array) function view_scalars(values) result(array)
    real(c_double), intent(in), target :: values(:)
    array = rbfmap_array(c_null_ptr, 1, size(values, kind=c_int64_t))
    if (array%vertices > 0) array%address = c_loc(values(1))
  end function

  type(rbfmap_array) function view_vectors(values) result(array)
    real(c_double), intent(in), target :: values(:, :)
    array = rbfmap_array(c_null_ptr, size(values, 1, c_int64_t), size(values, 2, c_int64_t))
    if (array%components > 0 .and. array%vertices > 0) array%address = c_loc(values(1, 1))
  end function

  !> Copies the coordinates, since the argument may be a temporary.
  type(rbfmap_mesh) function copy_mesh(coordinates, cells, name) result(mesh)
    real(c_double), intent(in) :: coordinates(:, :)
    integer, intent(in), optional :: cells(:, :)
    character(*), intent(in), optional :: name
    mesh = borrow_mesh(rbfmap_array(), cells, name)
    mesh%copied = coordinates
  end function

  type(rbfmap_mesh) function borrow_mesh(coordinates, cells, name) result(mesh)
    type(rbfmap_array), intent(in) :: coordinates
    integer, intent(in), optional :: cells(:, :)
    character(*), intent(in), optional :: name
    mesh%borrowed = coordinates
    if (present(cells)) mesh%cells = cells
    if (present(name)) mesh%name = name
  end function

  type(rbfmap_mesh) function copy_part(coordinates, cells, subset, name) result(mesh)
    real(c_double), intent(in) :: coordinates(:, :)
    integer, intent(in), optional :: cells(:, :)
    integer, intent(in) :: subset(:)
    character(*), intent(in), optional :: name
    mesh = borrow_part(rbfmap_array(), cells, subset, name)
    mesh%copied = coordinates
  end function

  type(rbfmap_mesh) function borrow_part(coordinates, cells, subset, name) result(mesh)
    type(rbfmap_array), intent(in) :: coordinates
    integer, intent(in), optional :: cells(:, :)
    integer, intent(in) :: subset(:)
    character(*), intent(in), optional :: name
    mesh = borrow_mesh(coordinates, cells, name)
    mesh%subset = subset
  end function

  !> Cell i has VTK's type types(i), and the vertices connectivity(offsets(i):offsets(i + 1) - 1). All count from 1.
  subroutine set_cells(self, types, offsets, connectivity, on_cells)
    class(rbfmap_mesh), intent(inout) :: self
    integer, intent(in) :: types(:), offsets(:), connectivity(:)
    logical, intent(in), optional :: on_cells
    self%types = types
    self%offsets = offsets
    self%connectivity = connectivity
    self%on_cells = .false.
    if (present(on_cells)) self%on_cells = on_cells
  end subroutine

  subroutine translate(mesh, role, to, result)
    type(rbfmap_mesh), intent(in), target, optional :: mesh
    character(*), intent(in) :: role
    type(translated_mesh), intent(out), target :: to
    type(outcome), intent(inout) :: result
    type(rbfmap_array) :: xyz
    if (.not. present(mesh)) return
    xyz = mesh%borrowed
    if (allocated(mesh%copied)) xyz = view(mesh%copied)
    if (xyz%components /= 2 .and. xyz%components /= 3) then
      call refuse(result, "The coordinates of the "//role//" mesh have the shape (#, #). Give them as "// &
                  "(dimensions, vertices), with 2 or 3 dimensions.", [xyz%components, xyz%vertices])
      return
    end if
    to%grid%mesh = c_mesh(xyz%address, xyz%vertices, int(xyz%components, c_int))
    to%grid%size = c_sizeof(to%grid)
    to%grid%on_cells = merge(1, 0, mesh%on_cells)
    to%address = c_loc(to%grid)
    if (allocated(mesh%types)) call translate_cells()
    if (allocated(mesh%name)) then
      call to_c(mesh%name, to%name)
      to%grid%mesh%name = c_loc(to%name)
    end if
    if (has_cells(mesh)) then
      call check_numbers("cells", minval(mesh%cells), maxval(mesh%cells))
      to%cells = mesh%cells - 1_c_int64_t
      to%grid%mesh%cells = c_loc(to%cells)
      to%grid%mesh%cell_count = size(to%cells, 2, c_int64_t)
    end if
    if (allocated(mesh%subset)) then
      to%grid%subset = c_loc(to%subset)
      if (size(mesh%subset) == 0) return
      call check_numbers("subset", minval(mesh%subset), maxval(mesh%subset))
      to%vertices = mesh%subset - 1_c_int64_t
      to%subset = c_subset(c_loc(to%vertices), size(to%vertices, kind=c_int64_t))
    end if
  contains
    subroutine translate_cells()
      integer :: cells
      cells = size(mesh%types)
      if (cells == 0) return
      if (size(mesh%offsets) /= cells + 1) then
        call refuse(result, "The "//role//" mesh has # cell types and # offsets. Give one more offset than types.", &
                    int([cells, size(mesh%offsets)], c_int64_t))
      else if (mesh%offsets(1) /= 1 .or. mesh%offsets(cells + 1) /= size(mesh%connectivity) + 1) then
        call refuse(result, "The cell offsets of the "//role//" mesh run from # to #. Let them run from 1 to #, "// &
                    "one past the connectivity.", &
                    int([mesh%offsets(1), mesh%offsets(cells + 1), size(mesh%connectivity) + 1], c_int64_t))
      else if (any(mesh%types < 0 .or. mesh%types > 127)) then
        call refuse(result, "A cell type of the "//role//" mesh is not one of VTK's. Give numbers such as 5 or 9.")
      else if (size(mesh%connectivity) > 0) then
        call check_numbers("cells", minval(mesh%connectivity), maxval(mesh%connectivity))
        to%types = int(mesh%types, c_int8_t)
        to%offsets = mesh%offsets - 1_c_int64_t
        to%connectivity = mesh%connectivity - 1_c_int64_t
        to%grid%cell_count = cells
        to%grid%cell_types = c_loc(to%types)
        to%grid%cell_offsets = c_loc(to%offsets)
        to%grid%connectivity = c_loc(to%connectivity)
      end if
    end subroutine

    subroutine check_numbers(list, lowest, highest)
      character(*), intent(in) :: list
      integer, intent(in) :: lowest, highest
      if (lowest >= 1 .and. highest <= xyz%vertices) return
      call refuse(result, "Vertex # is in the "//list//" of the "//role//" mesh. "//numbering_remedy//" #.", &
                  [int(merge(lowest, highest, lowest < 1), c_int64_t), xyz%vertices])
    end subroutine
  end subroutine

  logical function has_cells(mesh)
    type(rbfmap_mesh), intent(in), optional :: mesh
    has_cells = .false.
    if (.not. present(mesh)) return
    if (allocated(mesh%cells)) has_cells = size(mesh%cells, kind=c_int64_t) > 0
  end function

  !> C knows only the number of cells, and reads as many corners of each as the constraint in the report takes.
  subroutine check_corners(translated, role, report, result)
    type(translated_mesh), intent(inout) :: translated
    character(*), intent(in) :: role, report
    type(outcome), intent(inout) :: result
    integer(c_int64_t) :: corners
    if (.not. allocated(translated%cells)) return
    if (index(report, '"scaled-consistent-surface"') > 0) then
      corners = translated%grid%mesh%dimensions
    else if (index(report, '"scaled-consistent-volume"') > 0) then
      corners = translated%grid%mesh%dimensions + 1
    else
      translated%grid%mesh%cell_count = 0
      return
    end if
    if (size(translated%cells, 1) == corners) return
    call refuse(result, "The cells of the "//role//" mesh have the shape (#, #), but the constraint takes # "// &
                "corners each. Give simplices, as (corners, cells).", [shape(translated%cells, c_int64_t), corners])
  end subroutine

end module
