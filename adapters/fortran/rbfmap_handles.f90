!> The mapping, with the checks that C cannot make since it sees no shapes.
module rbfmap_handles
  use rbfmap_bindings
  use rbfmap_errors
  use rbfmap_meshes
  use rbfmap_settings
  implicit none
  private
  public :: rbfmap_mapping, rbfmap_csr

  !> Compressed sparse rows, from 1: row i has the entries offsets(i) to offsets(i + 1) - 1, by rising column.
  type :: rbfmap_csr
    integer(c_int64_t) :: rows = 0, columns = 0
    integer(c_int64_t), allocatable :: offsets(:), indices(:)
    real(c_double), allocatable :: values(:)
  end type

  !> A handle: assignment gives a second name for the same mapping. So it has no finaliser, and `destroy` frees it.
  type :: rbfmap_mapping
    private
    type(c_ptr) :: handle = c_null_ptr
  contains
    generic :: create => create_meshes, create_coordinates
    generic :: update => update_meshes, update_both
    generic :: map => map_arrays, map_fields
    generic :: map_transposed => transposed_arrays, transposed_fields
    generic :: evaluate => evaluate_arrays, evaluate_fields
    generic :: deposit => deposit_arrays, deposit_fields
    generic :: gradient => gradient_arrays, gradient_fields
    procedure :: update_source, update_target, cross_validate, reserve, wait, matrix, matrix_factors
    procedure :: report, warning_count, warning, destroy
    procedure, private :: create_meshes, create_coordinates, update_meshes, update_both
    procedure, private :: map_arrays, map_fields, transposed_arrays, transposed_fields
    procedure, private :: evaluate_arrays, evaluate_fields, deposit_arrays, deposit_fields
    procedure, private :: gradient_arrays, gradient_fields
  end type

contains

  !> Does the whole set-up, with `options`, or the mapping `name` of the YAML file `config`, or the defaults.
  subroutine create_meshes(self, source, target, options, config, name, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    type(rbfmap_mesh), intent(in), target :: source, target
    type(rbfmap_options), intent(in), optional :: options
    character(*), intent(in), optional :: config, name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(translated_mesh), target :: from, to
    character(:), allocatable :: c_name
    type(c_ptr) :: made
    integer :: status
    status = RBFMAP_OK
    if (present(config) .and. present(options)) then
      call refuse(status, "Both options and config are given. Read the file with options%from_file, and change those.")
    else if (present(name) .and. .not. present(config)) then
      call refuse(status, "A name picks a mapping from a file. Give the file as config.")
    end if
    call translate(source, "source", from, status)
    call translate(target, "target", to, status)
    call share(status, c_null_ptr, handle_of(options))
    if (status == RBFMAP_OK .and. present(config)) then
      call to_c(name, c_name)
      status = rbfmap_create_from_file(from%address, to%address, trim(config)//c_null_char, c_name, made)
    else if (status == RBFMAP_OK) then
      status = rbfmap_create(from%address, to%address, handle_of(options), made)
    end if
    if (status == RBFMAP_OK) then
      call rbfmap_destroy(self%handle)
      self%handle = made
    end if
    call deliver(status, stat, errmsg)
  end subroutine

  subroutine create_coordinates(self, source, target, options, config, name, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: source(:, :), target(:, :)
    type(rbfmap_options), intent(in), optional :: options
    character(*), intent(in), optional :: config, name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call create_meshes(self, rbfmap_mesh(view(source)), rbfmap_mesh(view(target)), options, config, name, stat, errmsg)
  end subroutine

  !> Sets up for new coordinates. A mesh that is absent stays.
  subroutine update_meshes(self, source, target, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    type(rbfmap_mesh), intent(in), target, optional :: source, target
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(translated_mesh), target :: from, to
    integer :: status
    status = RBFMAP_OK
    call translate(source, "source", from, status)
    call translate(target, "target", to, status)
    call share(status, self%handle, c_null_ptr)
    if (status == RBFMAP_OK) status = rbfmap_update(self%handle, from%address, to%address)
    call deliver(status, stat, errmsg)
  end subroutine

  subroutine update_both(self, source, target, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: source(:, :), target(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call update_meshes(self, rbfmap_mesh(view(source)), rbfmap_mesh(view(target)), stat, errmsg)
  end subroutine

  subroutine update_source(self, source, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: source(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call update_meshes(self, source=rbfmap_mesh(view(source)), stat=stat, errmsg=errmsg)
  end subroutine

  subroutine update_target(self, target, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: target(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call update_meshes(self, target=rbfmap_mesh(view(target)), stat=stat, errmsg=errmsg)
  end subroutine

  !> With a cudaStream_t, it queues the map and does not wait.
  subroutine map_arrays(self, source, target, stream, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    type(rbfmap_array), intent(in) :: source, target
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call deliver(apply(self%handle, rbfmap_map, rbfmap_map_async, .false., source, target, stream), stat, errmsg)
  end subroutine

  subroutine map_fields(self, source, target, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: source(..)
    real(c_double), intent(inout), contiguous, target :: target(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call map_arrays(self, view(source), view(target), stat=stat, errmsg=errmsg)
  end subroutine

  subroutine transposed_arrays(self, target, source, stream, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    type(rbfmap_array), intent(in) :: target, source
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call deliver(apply(self%handle, rbfmap_map_transposed, rbfmap_map_transposed_async, .true., target, source, &
                       stream), stat, errmsg)
  end subroutine

  subroutine transposed_fields(self, target, source, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: target(..)
    real(c_double), intent(inout), contiguous, target :: source(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call transposed_arrays(self, view(target), view(source), stat=stat, errmsg=errmsg)
  end subroutine

  !> For a consistent mapping: maps a field on the source to any points.
  subroutine evaluate_arrays(self, source, points, values, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    type(rbfmap_array), intent(in) :: source, points, values
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call deliver(apply_at_points(self%handle, rbfmap_evaluate, source, points, values, values), stat, errmsg)
  end subroutine

  subroutine evaluate_fields(self, source, points, values, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: source(..), points(:, :)
    real(c_double), intent(inout), contiguous, target :: values(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call evaluate_arrays(self, view(source), view(points), view(values), stat, errmsg)
  end subroutine

  !> For a conservative mapping: maps loads at any points to the target.
  subroutine deposit_arrays(self, loads, points, target, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    type(rbfmap_array), intent(in) :: loads, points, target
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call deliver(apply_at_points(self%handle, rbfmap_deposit, loads, points, target, loads), stat, errmsg)
  end subroutine

  subroutine deposit_fields(self, loads, points, target, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: loads(..), points(:, :)
    real(c_double), intent(inout), contiguous, target :: target(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call deposit_arrays(self, view(loads), view(points), view(target), stat, errmsg)
  end subroutine

  !> The gradient of the mapped field, as slopes(axis, vertex) or slopes(axis, component, vertex).
  subroutine gradient_arrays(self, source, slopes, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    type(rbfmap_array), intent(in) :: source, slopes
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: status
    integer(c_int) :: results
    status = RBFMAP_OK
    results = -1
    if (abs(source%components) <= huge(0_c_int)) then
      status = rbfmap_result_components(self%handle, int(source%components, c_int), 0_c_int, results)
    end if
    if (all(slopes%components /= [2, 3]*int(results, c_int64_t))) then
      call refuse(status, "The field has # values per vertex and its slopes #. Give the slopes one for each axis.", &
                  [source%components, slopes%components])
    end if
    call share(status, self%handle, c_null_ptr)
    if (status == RBFMAP_OK) then
      status = rbfmap_gradient(self%handle, source%address, doubles(source), slopes%address, doubles(slopes), &
                               int(source%components, c_int))
    end if
    call deliver(status, stat, errmsg)
  end subroutine

  subroutine gradient_fields(self, source, slopes, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: source(..)
    real(c_double), intent(inout), contiguous, target :: slopes(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call gradient_arrays(self, view(source), view(slopes), stat, errmsg)
  end subroutine

  !> At each source vertex, the error of the method there with that vertex left out.
  subroutine cross_validate(self, source, errors, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: source(..)
    real(c_double), intent(inout), contiguous, target :: errors(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call deliver(find_errors(self%handle, view(source), view(errors)), stat, errmsg)
  end subroutine

  !> Allocates what maps of up to so many components need. Otherwise the first one does.
  subroutine reserve(self, components, transposed_too, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    integer, intent(in) :: components
    logical, intent(in), optional :: transposed_too
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: both
    both = 0
    if (present(transposed_too)) both = merge(1_c_int, 0_c_int, transposed_too)
    call deliver(int(rbfmap_reserve(self%handle, int(components, c_int), both)), stat, errmsg)
  end subroutine

  !> Waits for the queued maps, and fails if one met a value that is not finite.
  subroutine wait(self, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call deliver(int(rbfmap_wait(self%handle)), stat, errmsg)
  end subroutine

  subroutine matrix(self, csr, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    type(rbfmap_csr), intent(out) :: csr
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_csr) :: own
    integer :: status
    status = rbfmap_matrix(self%handle, own)
    if (status == RBFMAP_OK) call copy_matrix(own, csr)
    call deliver(status, stat, errmsg)
  end subroutine

  subroutine matrix_factors(self, left, right, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    type(rbfmap_csr), intent(out) :: left, right
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_csr) :: own_left, own_right
    integer :: status
    status = rbfmap_matrix_factors(self%handle, own_left, own_right)
    if (status == RBFMAP_OK) call copy_matrix(own_left, left)
    if (status == RBFMAP_OK) call copy_matrix(own_right, right)
    call deliver(status, stat, errmsg)
  end subroutine

  subroutine report(self, json, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    character(:), allocatable, intent(out) :: json
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: text
    call deliver(int(rbfmap_report(self%handle, text)), stat, errmsg)
    call from_c(text, json)
  end subroutine

  integer function warning_count(self) result(number)
    class(rbfmap_mapping), intent(in) :: self
    number = 0
    do while (c_associated(rbfmap_warning(self%handle, int(number, c_int))))
      number = number + 1
    end do
  end function

  !> A warning by its number from 1, or "" if there is no such.
  function warning(self, number) result(text)
    class(rbfmap_mapping), intent(in) :: self
    integer, intent(in) :: number
    character(:), allocatable :: text
    call from_c(rbfmap_warning(self%handle, int(number - 1, c_int)), text)
  end function

  subroutine destroy(self)
    class(rbfmap_mapping), intent(inout) :: self
    call rbfmap_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  integer function check_fields(handle, input, output, transposed) result(status)
    type(c_ptr), intent(in) :: handle
    type(rbfmap_array), intent(in) :: input, output
    logical, intent(in) :: transposed
    integer(c_int) :: results
    status = RBFMAP_OK
    results = -1
    if (abs(input%components) <= huge(0_c_int)) then
      status = rbfmap_result_components(handle, int(input%components, c_int), merge(1_c_int, 0_c_int, transposed), &
                                        results)
    end if
    if (output%components == results) return
    call refuse(status, "The fields have the shapes (#, #) and (#, #). Give both as (components, vertices), with "// &
                "# for the result.", &
                [input%components, input%vertices, output%components, output%vertices, int(results, c_int64_t)])
  end function

  !> Maps with the C function `now`, or with `queued` if there is a stream.
  integer function apply(handle, now, queued, transposed, input, output, stream) result(status)
    type(c_ptr), intent(in) :: handle
    logical, intent(in) :: transposed
    type(rbfmap_array), intent(in) :: input, output
    type(c_ptr), intent(in), optional :: stream
    procedure(c_map) :: now
    procedure(c_queued_map) :: queued
    status = check_fields(handle, input, output, transposed)
    call share(status, handle, c_null_ptr)
    if (status /= RBFMAP_OK) return
    if (present(stream)) then
      status = queued(handle, input%address, doubles(input), output%address, doubles(output), &
                      int(input%components, c_int), stream)
    else
      status = now(handle, input%address, doubles(input), output%address, doubles(output), int(input%components, c_int))
    end if
  end function

  !> Evaluates or deposits. `at_points` is whichever of the two fields has a value per point.
  integer function apply_at_points(handle, action, input, points, output, at_points) result(status)
    type(c_ptr), intent(in) :: handle
    procedure(c_map_at_points) :: action
    type(rbfmap_array), intent(in) :: input, points, output, at_points
    status = check_fields(handle, input, output, .false.)
    if (points%vertices /= at_points%vertices) then
      call refuse(status, "The points have the shape (#, #), but their field has # vertices. Give them as "// &
                  "(dimensions, points).", [points%components, points%vertices, at_points%vertices])
    end if
    call share(status, handle, c_null_ptr)
    if (status /= RBFMAP_OK) return
    status = action(handle, input%address, doubles(input), points%address, doubles(points), output%address, &
                    doubles(output), int(input%components, c_int))
  end function

  integer function find_errors(handle, source, errors) result(status)
    type(c_ptr), intent(in) :: handle
    type(rbfmap_array), intent(in) :: source, errors
    status = RBFMAP_OK
    if (source%vertices /= errors%vertices .or. source%components /= errors%components) then
      call refuse(status, "The field has the shape (#, #) and its errors (#, #). Give both the same shape.", &
                  [source%components, source%vertices, errors%components, errors%vertices])
    end if
    call share(status, handle, c_null_ptr)
    if (status /= RBFMAP_OK) return
    status = rbfmap_cross_validate(handle, source%address, errors%address, doubles(source), &
                                   int(source%components, c_int))
  end function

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
