!> The options of a mapping.
module rbfmap_settings
  use rbfmap_bindings
  use rbfmap_errors
  implicit none
  private
  public :: rbfmap_options, rbfmap_logger, handle_of

  integer, parameter, public :: RBFMAP_LOG_PROGRESS = 0, RBFMAP_LOG_INFO = 1, RBFMAP_LOG_WARNING = 2

  !> Starts as the defaults. A call that fails changes nothing.
  type :: rbfmap_options
    private
    type(c_ptr) :: handle = c_null_ptr
    logical :: distributed = .false.
  contains
    procedure :: from_file, from_yaml, set_logger, set_communicator, destroy
    generic :: set => set_text, set_real, set_integer, set_logical
    procedure, private :: set_text, set_real, set_integer, set_logical
  end type

  abstract interface
    subroutine rbfmap_logger(level, fraction, message)
      import :: c_double
      integer, intent(in) :: level
      real(c_double), intent(in) :: fraction
      character(*), intent(in) :: message
    end subroutine
  end interface

contains

  !> NULL stands for the defaults.
  type(c_ptr) function handle_of(options)
    type(rbfmap_options), intent(in), optional :: options
    handle_of = c_null_ptr
    if (present(options)) handle_of = options%handle
  end function

  !> Replaces all options, the logger too, by those of a YAML file. `name` picks a mapping from `mappings:`.
  subroutine from_file(self, path, name, stat, errmsg)
    class(rbfmap_options), intent(inout) :: self
    character(*), intent(in) :: path
    character(*), intent(in), optional :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call replace(self, rbfmap_options_from_file, path, name, stat, errmsg)
  end subroutine

  subroutine from_yaml(self, text, name, stat, errmsg)
    class(rbfmap_options), intent(inout) :: self
    character(*), intent(in) :: text
    character(*), intent(in), optional :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call replace(self, rbfmap_options_from_yaml, text, name, stat, errmsg)
  end subroutine

  subroutine replace(self, reader, input, name, stat, errmsg)
    class(rbfmap_options), intent(inout) :: self
    procedure(c_read_options) :: reader
    character(*), intent(in) :: input
    character(*), intent(in), optional :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: c_name
    type(c_ptr) :: handle
    integer :: status
    call to_c(name, c_name)
    status = RBFMAP_OK
    if (self%distributed) then ! to drop the communicator would make each rank map on its own, unnoticed
      call refuse(status, "These options have a communicator. Read the YAML first, and then call set_communicator.")
    else
      status = reader(trim(input)//c_null_char, c_name, handle)
    end if
    if (status == RBFMAP_OK) then
      call self%destroy()
      self%handle = handle
    end if
    call deliver(status, stat, errmsg)
  end subroutine

  subroutine ensure_handle(self, status)
    class(rbfmap_options), intent(inout) :: self
    integer, intent(out) :: status
    status = RBFMAP_OK
    if (.not. c_associated(self%handle)) status = rbfmap_options_create(self%handle)
  end subroutine

  subroutine set_text(self, key, value, stat, errmsg)
    class(rbfmap_options), intent(inout) :: self
    character(*), intent(in) :: key, value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: status
    call ensure_handle(self, status)
    if (status == RBFMAP_OK) status = rbfmap_options_set(self%handle, trim(key)//c_null_char, trim(value)//c_null_char)
    call deliver(status, stat, errmsg)
  end subroutine

  subroutine set_real(self, key, value, stat, errmsg)
    class(rbfmap_options), intent(inout) :: self
    character(*), intent(in) :: key
    real(c_double), intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(25) :: text
    write (text, "(es25.16e3)") value ! 17 digits give the same double back
    call set_text(self, key, adjustl(text), stat, errmsg)
  end subroutine

  subroutine set_integer(self, key, value, stat, errmsg)
    class(rbfmap_options), intent(inout) :: self
    character(*), intent(in) :: key
    integer, intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(20) :: text
    write (text, "(i0)") value
    call set_text(self, key, text, stat, errmsg)
  end subroutine

  subroutine set_logical(self, key, value, stat, errmsg)
    class(rbfmap_options), intent(inout) :: self
    character(*), intent(in) :: key
    logical, intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call set_text(self, key, merge("true ", "false", value), stat, errmsg)
  end subroutine

  !> Mappings that are created from these options call `logger` as long as they last. Without one, it is removed.
  subroutine set_logger(self, logger, stat, errmsg)
    class(rbfmap_options), intent(inout) :: self
    procedure(rbfmap_logger), optional :: logger
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_funptr) :: callback
    type(c_ptr) :: context
    integer :: status
    callback = c_null_funptr
    context = c_null_ptr
    if (present(logger)) then
      ! The procedure is its own context, so nothing has to outlive the options.
      callback = c_funloc(forward_message)
      context = transfer(c_funloc(logger), context)
    end if
    call ensure_handle(self, status)
    if (status == RBFMAP_OK) status = rbfmap_options_set_logger(self%handle, callback, context)
    call deliver(status, stat, errmsg)
  end subroutine

  !> Distributes the mappings that are created from these options. It is collective. With mpi_f08, pass comm%MPI_VAL.
  subroutine set_communicator(self, comm, stat, errmsg)
    class(rbfmap_options), intent(inout) :: self
    integer, intent(in) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: status
    call ensure_handle(self, status)
    ! Even without a handle, since the other ranks wait for this one.
    status = rbfmap_options_set_communicator(self%handle, int(comm, c_int))
    if (status == RBFMAP_OK) self%distributed = .true.
    call deliver(status, stat, errmsg)
  end subroutine

  recursive subroutine forward_message(context, level, fraction, message) bind(c, name="rbfmap_fortran_log")
    type(c_ptr), value :: context, message
    integer(c_int), value :: level
    real(c_double), value :: fraction
    procedure(rbfmap_logger), pointer :: logger
    character(:), allocatable :: text
    call c_f_procpointer(transfer(context, c_null_funptr), logger)
    call from_c(message, text)
    call logger(int(level), fraction, text)
  end subroutine

  !> Frees the options, which are then the defaults again.
  subroutine destroy(self)
    class(rbfmap_options), intent(inout) :: self
    call rbfmap_options_destroy(self%handle)
    self%handle = c_null_ptr
    self%distributed = .false.
  end subroutine

end module
