!> What is done with a C mapping, with the checks that C cannot make since it sees no shapes.
module rbfmap_handles
  use rbfmap_bindings
  use rbfmap_errors
  use rbfmap_meshes
  implicit none
  private
  public :: rbfmap_csr, check_created, create_handle, update_handle, apply, apply_at_points, read_report, read_matrix
  public :: read_factors
  public :: find_errors, find_slopes

  !> Compressed sparse rows, from 1: row i has the entries offsets(i) to offsets(i + 1) - 1, by rising column.
  type :: rbfmap_csr
    integer(c_int64_t) :: rows = 0, columns = 0
    integer(c_int64_t), allocatable :: offsets(:), indices(:)
    real(c_double), allocatable :: values(:)
  end type

contains

  subroutine check_created(handle, result)
    type(c_ptr), intent(in) :: handle
    type(outcome), intent(out) :: result
    if (.not. c_associated(handle)) call refuse(result, "The mapping is not set up. Call its create first.")
  end subroutine

  !> Replaces the mapping behind `handle`, if the new one can be made.
  subroutine create_handle(handle, source, target, options, result)
    type(c_ptr), intent(inout) :: handle
    type(rbfmap_mesh), intent(in), target :: source, target
    type(c_ptr), intent(in) :: options
    type(outcome), intent(out) :: result
    type(translated_mesh), target :: from, to
    character(:), allocatable :: constraint
    type(c_ptr) :: made
    call translate(source, "source", from, result)
    call translate(target, "target", to, result)
    call from_c(rbfmap_options_constraint(options), constraint)
    call check_corners(from, "source", '"'//constraint//'"', result)
    call check_corners(to, "target", '"'//constraint//'"', result)
    if (.not. result%ok()) return
    call outcome_of(rbfmap_create_on_grids(from%address, to%address, options, made), result)
    if (.not. result%ok()) return
    call rbfmap_destroy(handle)
    handle = made
  end subroutine

  subroutine update_handle(handle, source, target, stat, errmsg)
    type(c_ptr), intent(in) :: handle
    type(rbfmap_mesh), intent(in), target, optional :: source, target
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(translated_mesh), target :: from, to
    type(outcome) :: result
    call check_created(handle, result)
    call translate(source, "source", from, result)
    call translate(target, "target", to, result)
    if (result%ok() .and. (has_cells(source) .or. has_cells(target))) call check_cells(handle, from, to, result)
    if (result%ok()) then
      call outcome_of(rbfmap_update_on_grids(handle, from%address, to%address), result)
    end if
    call share(result, handle, c_null_ptr)
    call deliver(result, stat, errmsg)
  end subroutine

  subroutine check_cells(handle, from, to, result)
    type(c_ptr), intent(in) :: handle
    type(translated_mesh), intent(inout) :: from, to
    type(outcome), intent(out) :: result
    character(:), allocatable :: report
    call read_report(handle, report, result)
    call check_corners(from, "source", report, result)
    call check_corners(to, "target", report, result)
  end subroutine

  pure integer(c_int64_t) function doubles(array)
    type(rbfmap_array), intent(in) :: array
    doubles = array%components*array%vertices
  end function

  subroutine check_fields(handle, input, output, transposed, result)
    type(c_ptr), intent(in) :: handle
    type(rbfmap_array), intent(in) :: input, output
    logical, intent(in) :: transposed
    type(outcome), intent(out) :: result
    integer(c_int) :: results
    call check_created(handle, result)
    if (.not. result%ok()) return
    results = -1
    if (abs(input%components) <= huge(0_c_int)) then
      call outcome_of(rbfmap_result_components(handle, int(input%components, c_int), &
                                               merge(1_c_int, 0_c_int, transposed), results), result)
    end if
    if (.not. result%ok() .or. output%components == results) return
    call refuse(result, "The fields have the shapes (#, #) and (#, #). Give both as (components, vertices), with "// &
                "# for the result.", &
                [input%components, input%vertices, output%components, output%vertices, int(results, c_int64_t)])
  end subroutine

  !> Maps with the C function `now`, or with `queued` if there is a stream.
  subroutine apply(handle, now, queued, transposed, input, output, stream, stat, errmsg)
    type(c_ptr), intent(in) :: handle
    logical, intent(in) :: transposed
    procedure(rbfmap_map) :: now
    procedure(rbfmap_map_async) :: queued
    type(rbfmap_array), intent(in) :: input, output
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(outcome) :: result
    call check_fields(handle, input, output, transposed, result)
    if (result%ok() .and. present(stream)) then
      call outcome_of(queued(handle, input%address, doubles(input), output%address, doubles(output), &
                             int(input%components, c_int), stream), result)
    else if (result%ok()) then
      call outcome_of(now(handle, input%address, doubles(input), output%address, doubles(output), &
                          int(input%components, c_int)), result)
    end if
    call share(result, handle, c_null_ptr)
    call deliver(result, stat, errmsg)
  end subroutine

  !> Evaluates or deposits. `at_points` is whichever of the two fields has a value per point.
  subroutine apply_at_points(handle, action, input, points, output, at_points, stat, errmsg)
    type(c_ptr), intent(in) :: handle
    procedure(rbfmap_evaluate) :: action
    type(rbfmap_array), intent(in) :: input, points, output, at_points
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(outcome) :: result
    call check_fields(handle, input, output, .false., result)
    if (points%vertices /= at_points%vertices) then
      call refuse(result, "The points have the shape (#, #), but their field has # vertices. Give them as "// &
                  "(dimensions, points).", [points%components, points%vertices, at_points%vertices])
    end if
    if (result%ok()) then
      call outcome_of(action(handle, input%address, doubles(input), points%address, doubles(points), output%address, &
                             doubles(output), int(input%components, c_int)), result)
    end if
    call share(result, handle, c_null_ptr)
    call deliver(result, stat, errmsg)
  end subroutine

  !> `slopes` has a component for each axis of each of the source's.
  subroutine find_slopes(handle, source, slopes, stat, errmsg)
    type(c_ptr), intent(in) :: handle
    type(rbfmap_array), intent(in) :: source, slopes
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(outcome) :: result
    call check_created(handle, result)
    if (source%components > huge(0_c_int) .or. &
        (slopes%components /= 2*source%components .and. slopes%components /= 3*source%components)) then
      call refuse(result, "The field has # values per vertex and its slopes #. Give the slopes one for each axis.", &
                  [source%components, slopes%components])
    end if
    if (result%ok()) then
      call outcome_of(rbfmap_gradient(handle, source%address, doubles(source), slopes%address, doubles(slopes), &
                                      int(source%components, c_int)), result)
    end if
    call share(result, handle, c_null_ptr)
    call deliver(result, stat, errmsg)
  end subroutine

  subroutine find_errors(handle, source, errors, stat, errmsg)
    type(c_ptr), intent(in) :: handle
    type(rbfmap_array), intent(in) :: source, errors
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(outcome) :: result
    call check_fields(handle, source, errors, .false., result)
    if (source%vertices /= errors%vertices) then
      call refuse(result, "The field has # vertices and its errors #. Give both the same shape.", &
                  [source%vertices, errors%vertices])
    end if
    if (result%ok()) then
      call outcome_of(rbfmap_cross_validate(handle, source%address, errors%address, doubles(source), &
                                            int(source%components, c_int)), result)
    end if
    call share(result, handle, c_null_ptr)
    call deliver(result, stat, errmsg)
  end subroutine

  subroutine read_report(handle, json, result)
    type(c_ptr), intent(in) :: handle
    character(:), allocatable, intent(out) :: json
    type(outcome), intent(out) :: result
    type(c_ptr) :: text
    text = c_null_ptr
    call check_created(handle, result)
    if (result%ok()) call outcome_of(rbfmap_report(handle, text), result)
    call from_c(text, json)
  end subroutine

  subroutine read_matrix(handle, matrix, result)
    type(c_ptr), intent(in) :: handle
    type(rbfmap_csr), intent(out) :: matrix
    type(outcome), intent(out) :: result
    type(c_csr) :: csr
    call check_created(handle, result)
    if (result%ok()) call outcome_of(rbfmap_matrix(handle, csr), result)
    if (result%ok()) call copy_matrix(csr, matrix)
  end subroutine

  subroutine read_factors(handle, left, right, result)
    type(c_ptr), intent(in) :: handle
    type(rbfmap_csr), intent(out) :: left, right
    type(outcome), intent(out) :: result
    type(c_csr) :: c_left, c_right
    call check_created(handle, result)
    if (result%ok()) call outcome_of(rbfmap_matrix_factors(handle, c_left, c_right), result)
    if (.not. result%ok()) return
    call copy_matrix(c_left, left)
    call copy_matrix(c_right, right)
  end subroutine

  subroutine copy_matrix(csr, matrix)
    type(c_csr), intent(in) :: csr
    type(rbfmap_csr), intent(out) :: matrix
    integer(c_int64_t), pointer :: numbers(:)
    real(c_double), pointer :: values(:)
    integer(c_int64_t) :: entries
    matrix%rows = csr%rows
    matrix%columns = csr%columns
    call c_f_pointer(csr%offsets, numbers, [csr%rows + 1])
    matrix%offsets = numbers + 1
    entries = numbers(csr%rows + 1)
    allocate (matrix%indices(entries), matrix%values(entries))
    if (entries == 0) return
    call c_f_pointer(csr%indices, numbers, [entries])
    call c_f_pointer(csr%values, values, [entries])
    matrix%indices(:) = numbers + 1
    matrix%values(:) = values
  end subroutine

end module
