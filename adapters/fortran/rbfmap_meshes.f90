!> Arrays and meshes, and their translation for C.
module rbfmap_meshes
  use rbfmap_bindings
  use rbfmap_errors
  implicit none
  private
  public :: rbfmap_array, rbfmap_mesh, view, doubles, translated_mesh, translate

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
    integer(c_int64_t), allocatable :: vertex_ids(:)
  contains
    procedure :: set_cells, set_vertex_ids
  end type

  !> `subset` is not an optional argument, since gfortran takes an empty constant for absent, which would mean all.
  interface rbfmap_mesh
    module procedure copy_mesh, borrow_mesh, copy_part, borrow_part
  end interface

  !> Owns what the address leads to. It is NULL for a mesh that is absent.
  type :: translated_mesh
    type(c_ptr) :: address = c_null_ptr
    type(c_mesh) :: mesh
    integer(c_int8_t), allocatable :: types(:)
    type(c_subset) :: subset
    integer(c_int64_t), allocatable :: cells(:), vertices(:), offsets(:)
    character(:), allocatable :: name
  end type

contains

  !> The last index counts the vertices. The view lasts as long as the argument, which must be contiguous and a target.
  type(rbfmap_array) function view(values)
    real(c_double), intent(in), target :: values(..)
    integer(c_int64_t) :: extents(rank(values))
    integer :: last
    extents = max(shape(values, c_int64_t), 0_c_int64_t) ! gfortran gives -1 for an empty temporary
    last = max(rank(values), 1)
    view = rbfmap_array(c_null_ptr, product(extents(:last - 1)), product(extents(last:)))
    if (doubles(view) > 0) view%address = c_loc(values)
  end function

  pure integer(c_int64_t) function doubles(array)
    type(rbfmap_array), intent(in) :: array
    doubles = array%components*array%vertices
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

  !> Over MPI: for each vertex, a number that only its copies on other ranks share.
  subroutine set_vertex_ids(self, ids)
    class(rbfmap_mesh), intent(inout) :: self
    integer(c_int64_t), intent(in) :: ids(:)
    self%vertex_ids = ids
  end subroutine

  subroutine translate(mesh, role, to, status)
    type(rbfmap_mesh), intent(in), target, optional :: mesh
    character(*), intent(in) :: role
    type(translated_mesh), intent(out), target :: to
    integer, intent(inout) :: status
    type(rbfmap_array) :: xyz
    if (.not. present(mesh)) return
    xyz = mesh%borrowed
    if (allocated(mesh%copied)) xyz = view(mesh%copied)
    if (xyz%components /= 2 .and. xyz%components /= 3) then
      call refuse(status, "The coordinates of the "//role//" mesh have the shape (#, #). Give them as "// &
                  "(dimensions, vertices), with 2 or 3 dimensions.", [xyz%components, xyz%vertices])
      return
    end if
    to%mesh = c_mesh(xyz%address, xyz%vertices, int(xyz%components, c_int), on_cells=merge(1, 0, mesh%on_cells))
    to%address = c_loc(to%mesh)
    if (allocated(mesh%name)) then
      call to_c(mesh%name, to%name)
      to%mesh%name = c_loc(to%name)
    end if
    if (allocated(mesh%types)) then
      call translate_cells()
    else if (allocated(mesh%cells)) then
      call renumber("cells", reshape(mesh%cells, [size(mesh%cells)]), to%cells, to%mesh%cells)
      to%mesh%corners = size(mesh%cells, 1, c_int)
      if (size(mesh%cells) > 0) to%mesh%cell_count = size(mesh%cells, 2)
    end if
    if (allocated(mesh%subset)) then
      to%mesh%subset = c_loc(to%subset)
      to%subset%count = size(mesh%subset)
      call renumber("subset", mesh%subset, to%vertices, to%subset%vertices)
    end if
    if (allocated(mesh%vertex_ids)) then
      if (size(mesh%vertex_ids) /= xyz%vertices) then
        call refuse(status, "The "//role//" mesh has # vertices and # vertex IDs. Give one for each vertex.", &
                    [xyz%vertices, size(mesh%vertex_ids, kind=c_int64_t)])
      else if (xyz%vertices > 0) then
        to%mesh%vertex_ids = c_loc(mesh%vertex_ids)
      end if
    end if
  contains
    subroutine translate_cells()
      integer :: cells
      cells = size(mesh%types)
      if (cells == 0) return
      if (size(mesh%offsets) /= cells + 1) then
        call refuse(status, "The "//role//" mesh has # cell types and # offsets. Give one more offset than types.", &
                    int([cells, size(mesh%offsets)], c_int64_t))
      else if (mesh%offsets(1) /= 1 .or. mesh%offsets(cells + 1) /= size(mesh%connectivity) + 1) then
        call refuse(status, "The cell offsets of the "//role//" mesh run from # to #. Let them run from 1 to #, "// &
                    "one past the connectivity.", &
                    int([mesh%offsets(1), mesh%offsets(cells + 1), size(mesh%connectivity) + 1], c_int64_t))
      else if (any(mesh%types < 0 .or. mesh%types > 127)) then
        call refuse(status, "A cell type of the "//role//" mesh is not one of VTK's. Give numbers such as 5 or 9.")
      else if (size(mesh%connectivity) > 0) then
        call renumber("cells", mesh%connectivity, to%cells, to%mesh%cells)
        to%types = int(mesh%types, c_int8_t)
        to%offsets = mesh%offsets - 1_c_int64_t
        to%mesh%cell_count = cells
        to%mesh%cell_types = c_loc(to%types)
        to%mesh%cell_offsets = c_loc(to%offsets)
      end if
    end subroutine

    !> Makes a list of vertices count from 0. The address of an empty one is NULL.
    subroutine renumber(list, numbers, from_zero, address)
      character(*), intent(in) :: list
      integer, intent(in) :: numbers(:)
      integer(c_int64_t), allocatable, intent(out), target :: from_zero(:)
      type(c_ptr), intent(out) :: address
      address = c_null_ptr
      if (size(numbers) == 0) return
      from_zero = numbers - 1_c_int64_t
      address = c_loc(from_zero)
      if (minval(numbers) >= 1 .and. maxval(numbers) <= xyz%vertices) return
      call refuse(status, "Vertex # is in the "//list//" of the "//role//" mesh. "//numbering_remedy//" #.", &
                  [int(merge(minval(numbers), maxval(numbers), minval(numbers) < 1), c_int64_t), xyz%vertices])
    end subroutine
  end subroutine

end module
