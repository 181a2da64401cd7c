!> The declarations of rbfmap.h, and strings to and from C. Programs use the module rbfmap instead.
module rbfmap_bindings
  use, intrinsic :: iso_c_binding
  implicit none

  type, bind(c) :: c_mesh
    type(c_ptr) :: coordinates = c_null_ptr
    integer(c_int64_t) :: vertex_count = 0
    integer(c_int) :: dimensions = 0
    type(c_ptr) :: cells = c_null_ptr
    integer(c_int64_t) :: cell_count = 0
    type(c_ptr) :: name = c_null_ptr, cell_types = c_null_ptr, cell_offsets = c_null_ptr
    integer(c_int) :: corners = 0, on_cells = 0
    type(c_ptr) :: subset = c_null_ptr, vertex_ids = c_null_ptr
    integer(c_int64_t) :: reserved(15) = 0
  end type

  type, bind(c) :: c_subset
    type(c_ptr) :: vertices = c_null_ptr
    integer(c_int64_t) :: count = 0
  end type

  type, bind(c) :: c_csr
    integer(c_int64_t) :: rows, columns
    type(c_ptr) :: offsets, indices, values
  end type

  !> The signatures that several functions share. gfortran 12 drops `value` in the second direct call of a function
  !> that is declared by one of them, so those that take values are only passed as arguments.
  abstract interface
    type(c_ptr) function c_text() bind(c)
      import
    end function

    integer(c_int) function c_read_options(input, name, options) bind(c)
      import
      character(kind=c_char), intent(in) :: input(*), name(*)
      type(c_ptr), intent(out) :: options
    end function

    integer(c_int) function c_map(mapping, input, input_size, output, output_size, components) bind(c)
      import
      type(c_ptr), value :: mapping, input, output
      integer(c_int64_t), value :: input_size, output_size
      integer(c_int), value :: components
    end function

    integer(c_int) function c_queued_map(mapping, input, input_size, output, output_size, components, stream) bind(c)
      import
      type(c_ptr), value :: mapping, input, output, stream
      integer(c_int64_t), value :: input_size, output_size
      integer(c_int), value :: components
    end function

    integer(c_int) function c_map_at_points(mapping, input, input_size, points, points_size, output, output_size, &
        components) bind(c)
      import
      type(c_ptr), value :: mapping, input, points, output
      integer(c_int64_t), value :: input_size, points_size, output_size
      integer(c_int), value :: components
    end function
  end interface

  procedure(c_text), bind(c) :: rbfmap_version, rbfmap_last_error
  procedure(c_read_options), bind(c) :: rbfmap_options_from_file, rbfmap_options_from_yaml
  procedure(c_map), bind(c) :: rbfmap_map, rbfmap_map_transposed
  procedure(c_queued_map), bind(c) :: rbfmap_map_async, rbfmap_map_transposed_async
  procedure(c_map_at_points), bind(c) :: rbfmap_evaluate, rbfmap_deposit

  interface
    integer(c_int) function rbfmap_options_create(options) bind(c)
      import
      type(c_ptr), intent(out) :: options
    end function

    integer(c_int) function rbfmap_options_set(options, key, text) bind(c)
      import
      type(c_ptr), value :: options
      character(kind=c_char), intent(in) :: key(*), text(*)
    end function

    integer(c_int) function rbfmap_options_set_logger(options, logger, context) bind(c)
      import
      type(c_ptr), value :: options, context
      type(c_funptr), value :: logger
    end function

    integer(c_int) function rbfmap_options_set_communicator(options, fortran_handle) bind(c)
      import
      type(c_ptr), value :: options
      integer(c_int), value :: fortran_handle
    end function

    integer(c_int) function rbfmap_fail(mapping, options, status, message) bind(c)
      import
      type(c_ptr), value :: mapping, options
      integer(c_int), value :: status
      character(kind=c_char), intent(in) :: message(*)
    end function

    subroutine rbfmap_options_destroy(options) bind(c)
      import
      type(c_ptr), value :: options
    end subroutine

    integer(c_int) function rbfmap_create(source, target, options, mapping) bind(c, name="rbfmap_create_v1")
      import
      type(c_ptr), value :: source, target, options
      type(c_ptr), intent(out) :: mapping
    end function

    integer(c_int) function rbfmap_create_from_file(source, target, path, name, mapping) &
        bind(c, name="rbfmap_create_from_file_v1")
      import
      type(c_ptr), value :: source, target
      character(kind=c_char), intent(in) :: path(*), name(*)
      type(c_ptr), intent(out) :: mapping
    end function

    integer(c_int) function rbfmap_update(mapping, source, target) bind(c, name="rbfmap_update_v1")
      import
      type(c_ptr), value :: mapping, source, target
    end function

    integer(c_int) function rbfmap_result_components(mapping, components, transposed, results) bind(c)
      import
      type(c_ptr), value :: mapping
      integer(c_int), value :: components, transposed
      integer(c_int), intent(out) :: results
    end function

    integer(c_int) function rbfmap_reserve(mapping, components, transposed_too) bind(c)
      import
      type(c_ptr), value :: mapping
      integer(c_int), value :: components, transposed_too
    end function

    integer(c_int) function rbfmap_gradient(mapping, source, source_size, slopes, slopes_size, components) bind(c)
      import
      type(c_ptr), value :: mapping, source, slopes
      integer(c_int64_t), value :: source_size, slopes_size
      integer(c_int), value :: components
    end function

    integer(c_int) function rbfmap_cross_validate(mapping, source, errors, size, components) bind(c)
      import
      type(c_ptr), value :: mapping, source, errors
      integer(c_int64_t), value :: size
      integer(c_int), value :: components
    end function

    integer(c_int) function rbfmap_wait(mapping) bind(c)
      import
      type(c_ptr), value :: mapping
    end function

    integer(c_int) function rbfmap_matrix(mapping, matrix) bind(c)
      import
      type(c_ptr), value :: mapping
      type(c_csr), intent(out) :: matrix
    end function

    integer(c_int) function rbfmap_matrix_factors(mapping, left, right) bind(c)
      import
      type(c_ptr), value :: mapping
      type(c_csr), intent(out) :: left, right
    end function

    integer(c_int) function rbfmap_report(mapping, json) bind(c)
      import
      type(c_ptr), value :: mapping
      type(c_ptr), intent(out) :: json
    end function

    type(c_ptr) function rbfmap_warning(mapping, number) bind(c)
      import
      type(c_ptr), value :: mapping
      integer(c_int), value :: number
    end function

    subroutine rbfmap_destroy(mapping) bind(c)
      import
      type(c_ptr), value :: mapping
    end subroutine

    integer(c_size_t) function c_length(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  ! Subroutines, since gfortran keeps the length of a function's allocatable string where threads share it.

  !> Drops trailing blanks. What is absent becomes "".
  subroutine to_c(text, terminated)
    character(*), intent(in), optional :: text
    character(:), allocatable, intent(out) :: terminated
    terminated = c_null_char
    if (present(text)) terminated = trim(text)//c_null_char
  end subroutine

  !> NULL becomes "".
  subroutine from_c(address, text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable, intent(out) :: text
    character(kind=c_char), pointer :: letters(:)
    integer :: i
    if (.not. c_associated(address)) then
      text = ""
      return
    end if
    call c_f_pointer(address, letters, [c_length(address)])
    allocate (character(size(letters)) :: text)
    do i = 1, size(letters)
      text(i:i) = letters(i)
    end do
  end subroutine

end module
