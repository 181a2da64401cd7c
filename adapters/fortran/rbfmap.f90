!> The Fortran API; see docs/reference/fortran.md.
module rbfmap
  use rbfmap_bindings, c_version => rbfmap_version
  use rbfmap_errors
  use rbfmap_handles
  use rbfmap_meshes
  use rbfmap_settings
  implicit none
  private
  public :: rbfmap_mapping, rbfmap_options, rbfmap_mesh, rbfmap_array, rbfmap_csr, rbfmap_logger, rbfmap_version
  public :: RBFMAP_OK, RBFMAP_INVALID_INPUT, RBFMAP_INVALID_OPTION, RBFMAP_SINGULAR_SYSTEM, RBFMAP_OUT_OF_MEMORY
  public :: RBFMAP_EXECUTOR_UNAVAILABLE, RBFMAP_INTERNAL, RBFMAP_NOT_CONVERGED
  public :: RBFMAP_LOG_PROGRESS, RBFMAP_LOG_INFO, RBFMAP_LOG_WARNING

  !> A handle: assignment gives a second name for the same mapping. So it has no finaliser, and `destroy` frees it.
  type :: rbfmap_mapping
    private
    type(c_ptr) :: handle = c_null_ptr
  contains
    generic :: create => create_meshes, create_coordinates
    generic :: update => update_meshes, update_both
    generic :: map => map_arrays, map_scalars, map_vectors, map_pressure
    generic :: map_transposed => transposed_arrays, transposed_scalars, transposed_vectors, transposed_pressure
    generic :: evaluate => evaluate_arrays, evaluate_scalars, evaluate_vectors
    generic :: deposit => deposit_arrays, deposit_scalars, deposit_vectors
    generic :: gradient => gradient_arrays, gradient_scalars, gradient_vectors
    generic :: cross_validate => validate_scalars, validate_vectors
    procedure :: update_source, update_target, reserve, wait, matrix, matrix_factors
    procedure :: report, warning_count, warning, destroy
    procedure, private :: create_meshes, create_coordinates, update_meshes, update_both
    procedure, private :: validate_scalars, validate_vectors, gradient_arrays, gradient_scalars, gradient_vectors
    procedure, private :: map_arrays, map_scalars, map_vectors, map_pressure
    procedure, private :: transposed_arrays, transposed_scalars, transposed_vectors, transposed_pressure
    procedure, private :: evaluate_arrays, evaluate_scalars, evaluate_vectors
    procedure, private :: deposit_arrays, deposit_scalars, deposit_vectors
  end type

  interface rbfmap_version
    module procedure version_text
  end interface

contains

  !> Does the whole set-up, with `options`, or the mapping `name` of the YAML file `config`, or the defaults.
  subroutine create_meshes(self, source, target, options, config, name, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    type(rbfmap_mesh), intent(in) :: source, target
    type(rbfmap_options), intent(in), optional :: options
    character(*), intent(in), optional :: config, name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(rbfmap_options) :: from_config
    character(4096) :: message
    type(outcome) :: result
    if (present(config) .and. present(options)) then
      call refuse(result, "Both options and config are given. Read the file with options%from_file, and change those.")
    else if (present(config)) then
      call from_config%from_file(config, name, result%status, message)
      if (result%ok()) then
        call create_handle(self%handle, source, target, handle_of(from_config), result)
      else
        result%message = trim(message)
      end if
      call from_config%destroy()
    else if (present(name)) then
      call refuse(result, "A name picks a mapping from a file. Give the file as config.")
    else
      call create_handle(self%handle, source, target, handle_of(options), result)
    end if
    call share(result, c_null_ptr, handle_of(options))
    call deliver(result, stat, errmsg)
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
    type(rbfmap_mesh), intent(in), optional :: source, target
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call update_handle(self%handle, source, target, stat, errmsg)
  end subroutine

  subroutine update_both(self, source, target, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: source(:, :), target(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call update_handle(self%handle, rbfmap_mesh(view(source)), rbfmap_mesh(view(target)), stat, errmsg)
  end subroutine

  subroutine update_source(self, source, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: source(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call update_handle(self%handle, source=rbfmap_mesh(view(source)), stat=stat, errmsg=errmsg)
  end subroutine

  subroutine update_target(self, target, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: target(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call update_handle(self%handle, target=rbfmap_mesh(view(target)), stat=stat, errmsg=errmsg)
  end subroutine

  !> With a cudaStream_t, it queues the map and does not wait.
  subroutine map_arrays(self, source, target, stream, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    type(rbfmap_array), intent(in) :: source, target
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call apply(self%handle, rbfmap_map, rbfmap_map_async, .false., source, target, stream, stat, errmsg)
  end subroutine

  subroutine map_scalars(self, source, target, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: source(:)
    real(c_double), intent(inout), contiguous, target :: target(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call map_arrays(self, view(source), view(target), stat=stat, errmsg=errmsg)
  end subroutine

  subroutine map_vectors(self, source, target, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: source(:, :)
    real(c_double), intent(inout), contiguous, target :: target(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call map_arrays(self, view(source), view(target), stat=stat, errmsg=errmsg)
  end subroutine

  subroutine map_pressure(self, source, target, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: source(:)
    real(c_double), intent(inout), contiguous, target :: target(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call map_arrays(self, view(source), view(target), stat=stat, errmsg=errmsg)
  end subroutine

  subroutine transposed_pressure(self, target, source, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: target(:, :)
    real(c_double), intent(inout), contiguous, target :: source(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call transposed_arrays(self, view(target), view(source), stat=stat, errmsg=errmsg)
  end subroutine

  subroutine transposed_arrays(self, target, source, stream, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    type(rbfmap_array), intent(in) :: target, source
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call apply(self%handle, rbfmap_map_transposed, rbfmap_map_transposed_async, .true., target, source, stream, &
               stat, errmsg)
  end subroutine

  subroutine transposed_scalars(self, target, source, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: target(:)
    real(c_double), intent(inout), contiguous, target :: source(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call transposed_arrays(self, view(target), view(source), stat=stat, errmsg=errmsg)
  end subroutine

  subroutine transposed_vectors(self, target, source, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: target(:, :)
    real(c_double), intent(inout), contiguous, target :: source(:, :)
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
    call apply_at_points(self%handle, rbfmap_evaluate, source, points, values, values, stat, errmsg)
  end subroutine

  subroutine evaluate_scalars(self, source, points, values, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: source(:), points(:, :)
    real(c_double), intent(inout), contiguous, target :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call evaluate_arrays(self, view(source), view(points), view(values), stat, errmsg)
  end subroutine

  subroutine evaluate_vectors(self, source, points, values, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: source(:, :), points(:, :)
    real(c_double), intent(inout), contiguous, target :: values(:, :)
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
    call apply_at_points(self%handle, rbfmap_deposit, loads, points, target, loads, stat, errmsg)
  end subroutine

  subroutine deposit_scalars(self, loads, points, target, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: loads(:), points(:, :)
    real(c_double), intent(inout), contiguous, target :: target(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call deposit_arrays(self, view(loads), view(points), view(target), stat, errmsg)
  end subroutine

  subroutine deposit_vectors(self, loads, points, target, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: loads(:, :), points(:, :)
    real(c_double), intent(inout), contiguous, target :: target(:, :)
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
    call find_slopes(self%handle, source, slopes, stat, errmsg)
  end subroutine

  subroutine gradient_scalars(self, source, slopes, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: source(:)
    real(c_double), intent(inout), contiguous, target :: slopes(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call find_slopes(self%handle, view(source), view(slopes), stat, errmsg)
  end subroutine

  subroutine gradient_vectors(self, source, slopes, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: source(:, :)
    real(c_double), intent(inout), contiguous, target :: slopes(:, :, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_double), pointer :: flat(:, :)
    flat(1:size(slopes, 1)*size(slopes, 2), 1:size(slopes, 3)) => slopes
    call find_slopes(self%handle, view(source), view(flat), stat, errmsg)
  end subroutine

  !> At each source vertex, the error of the method there with that vertex left out.
  subroutine validate_scalars(self, source, errors, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: source(:)
    real(c_double), intent(inout), contiguous, target :: errors(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call find_errors(self%handle, view(source), view(errors), stat, errmsg)
  end subroutine

  subroutine validate_vectors(self, source, errors, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: source(:, :)
    real(c_double), intent(inout), contiguous, target :: errors(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call find_errors(self%handle, view(source), view(errors), stat, errmsg)
  end subroutine

  !> Allocates what maps of up to so many components need. Otherwise the first one does.
  subroutine reserve(self, components, transposed_too, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    integer, intent(in) :: components
    logical, intent(in), optional :: transposed_too
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: both
    type(outcome) :: result
    both = 0
    if (present(transposed_too)) both = merge(1_c_int, 0_c_int, transposed_too)
    call check_created(self%handle, result)
    if (result%ok()) call outcome_of(rbfmap_reserve(self%handle, int(components, c_int), both), result)
    call deliver(result, stat, errmsg)
  end subroutine

  !> Waits for the queued maps, and fails if one met a value that is not finite.
  subroutine wait(self, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(outcome) :: result
    call check_created(self%handle, result)
    if (result%ok()) call outcome_of(rbfmap_wait(self%handle), result)
    call deliver(result, stat, errmsg)
  end subroutine

  subroutine matrix(self, csr, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    type(rbfmap_csr), intent(out) :: csr
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(outcome) :: result
    call read_matrix(self%handle, csr, result)
    call deliver(result, stat, errmsg)
  end subroutine

  subroutine matrix_factors(self, left, right, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    type(rbfmap_csr), intent(out) :: left, right
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(outcome) :: result
    call read_factors(self%handle, left, right, result)
    call deliver(result, stat, errmsg)
  end subroutine

  subroutine report(self, json, stat, errmsg)
    class(rbfmap_mapping), intent(inout) :: self
    character(:), allocatable, intent(out) :: json
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(outcome) :: result
    call read_report(self%handle, json, result)
    call deliver(result, stat, errmsg)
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

  function version_text() result(text)
    character(:), allocatable :: text
    call from_c(c_version(), text)
  end function

end module
