!> Status codes, and how a failure reaches the caller's stat and errmsg.
module rbfmap_errors
  use rbfmap_bindings
  implicit none
  private
  public :: refuse, share, deliver

  !> Marks this module's own messages that name a vertex, which count from 1 on whichever rank they arrive.
  character(*), parameter, public :: numbering_remedy = "Number its vertices from 1 to"

  integer, parameter, public :: RBFMAP_OK = 0, RBFMAP_INVALID_INPUT = 1, RBFMAP_INVALID_OPTION = 2, &
                                RBFMAP_SINGULAR_SYSTEM = 3, RBFMAP_OUT_OF_MEMORY = 4, RBFMAP_EXECUTOR_UNAVAILABLE = 5, &
                                RBFMAP_INTERNAL = 6, RBFMAP_NOT_CONVERGED = 7

contains

  !> Records bad input as this thread's latest failure, unless the call has failed before. Each # in the text stands for
  !> the next of the numbers.
  subroutine refuse(status, text, numbers)
    integer, intent(inout) :: status
    character(*), intent(in) :: text
    integer(c_int64_t), intent(in), optional :: numbers(:)
    character(:), allocatable :: message
    character(20) :: digits
    integer :: i, at
    if (status /= RBFMAP_OK) return
    message = text
    if (present(numbers)) then
      do i = 1, size(numbers)
        write (digits, "(i0)") numbers(i)
        at = index(message, "#")
        message = message(:at - 1)//trim(digits)//message(at + 1:)
      end do
    end if
    status = rbfmap_fail(c_null_ptr, c_null_ptr, int(RBFMAP_INVALID_INPUT, c_int), message//c_null_char)
  end subroutine

  !> If this rank has failed before a collective call, fails that call on the other ranks too. The call is one of
  !> `mapping` or, if that is NULL, creates one from `options`.
  subroutine share(status, mapping, options)
    integer, intent(inout) :: status
    type(c_ptr), intent(in) :: mapping, options
    character(:), allocatable :: message
    if (status == RBFMAP_OK) return
    call from_c(rbfmap_last_error(), message)
    status = rbfmap_fail(mapping, options, int(status, c_int), message//c_null_char)
  end subroutine

  !> As with allocate: errmsg changes only on failure, and a failure without stat ends the program.
  subroutine deliver(status, stat, errmsg)
    integer, intent(in) :: status
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: message
    if (present(stat)) stat = status
    if (status == RBFMAP_OK) return
    call from_c(rbfmap_last_error(), message)
    if (names_a_vertex(message)) message = message//" (This message counts from 0.)"
    if (.not. present(stat)) error stop "rbfmap: "//message
    if (present(errmsg)) errmsg = message
  end subroutine

  pure logical function names_a_vertex(message)
    character(*), intent(in) :: message
    integer :: digit
    names_a_vertex = any([(index(message, "ertex "//achar(iachar("0") + digit)) > 0, digit=0, 9)]) .and. &
                     index(message, numbering_remedy) == 0
  end function

end module
