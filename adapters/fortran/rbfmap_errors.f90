!> Status codes, and how a failure reaches the caller's stat and errmsg.
module rbfmap_errors
  use rbfmap_bindings
  implicit none
  private
  public :: outcome, outcome_of, refuse, share, deliver

  !> Marks this module's own messages that name a vertex, which count from 1 on whichever rank they arrive.
  character(*), parameter, public :: numbering_remedy = "Number its vertices from 1 to"

  integer, parameter, public :: RBFMAP_OK = 0, RBFMAP_INVALID_INPUT = 1, RBFMAP_INVALID_OPTION = 2, &
                                RBFMAP_SINGULAR_SYSTEM = 3, RBFMAP_OUT_OF_MEMORY = 4, RBFMAP_EXECUTOR_UNAVAILABLE = 5, &
                                RBFMAP_INTERNAL = 6, RBFMAP_NOT_CONVERGED = 7

  !> How a call has gone so far.
  type :: outcome
    integer :: status = RBFMAP_OK
    character(:), allocatable :: message
    logical :: refused = .false. !< on this rank, before the library was called
  contains
    procedure :: ok
  end type

contains

  pure logical function ok(self)
    class(outcome), intent(in) :: self
    ok = self%status == RBFMAP_OK
  end function

  !> Takes the status of a C function, and its message.
  subroutine outcome_of(status, result)
    integer(c_int), intent(in) :: status
    type(outcome), intent(out) :: result
    result%status = status
    if (result%ok()) return
    call from_c(rbfmap_last_error(), result%message)
    if (names_a_vertex(result%message)) result%message = result%message//" (This message counts from 0.)"
  end subroutine

  pure logical function names_a_vertex(message)
    character(*), intent(in) :: message
    integer :: digit
    names_a_vertex = any([(index(message, "ertex "//achar(iachar("0") + digit)) > 0, digit=0, 9)]) .and. &
                     index(message, numbering_remedy) == 0
  end function

  !> Records bad input, unless something has failed before. Each # in the text stands for the next of the numbers.
  subroutine refuse(result, text, numbers)
    type(outcome), intent(inout) :: result
    character(*), intent(in) :: text
    integer(c_int64_t), intent(in), optional :: numbers(:)
    character(20) :: digits
    integer :: i, at
    if (.not. result%ok()) return
    result%status = RBFMAP_INVALID_INPUT
    result%message = text
    result%refused = .true.
    if (.not. present(numbers)) return
    do i = 1, size(numbers)
      write (digits, "(i0)") numbers(i)
      at = index(result%message, "#")
      result%message = result%message(:at - 1)//trim(digits)//result%message(at + 1:)
    end do
  end subroutine

  !> If this rank has refused a collective call, fails it on the other ranks too. The call is one of `mapping` or, if
  !> that is NULL, creates one from `options`.
  subroutine share(result, mapping, options)
    type(outcome), intent(inout) :: result
    type(c_ptr), intent(in) :: mapping, options
    integer(c_int) :: status
    if (.not. result%refused) return
    status = rbfmap_fail(mapping, options, int(result%status, c_int), result%message//c_null_char)
    call outcome_of(status, result)
  end subroutine

  !> As with allocate: errmsg changes only on failure, and a failure without stat ends the program.
  subroutine deliver(result, stat, errmsg)
    type(outcome), intent(in) :: result
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(stat)) stat = result%status
    if (result%ok()) return
    if (.not. present(stat)) error stop "rbfmap: "//result%message
    if (present(errmsg)) errmsg = result%message
  end subroutine

end module
