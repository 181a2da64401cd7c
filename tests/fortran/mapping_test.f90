!> Every call, with good input.
module mapping_test
  use, intrinsic :: iso_c_binding
  use checks
  implicit none
  private
  public :: test_mapping

  real(dp), target :: source(2, 36), target(2, 16), mapped(16), back(36)
  type(rbfmap_mapping) :: mapping
  type(rbfmap_options) :: options
  integer :: messages(RBFMAP_LOG_PROGRESS:RBFMAP_LOG_WARNING) = 0
  character(:), allocatable :: logged_warning

contains

  subroutine test_mapping(config)
    character(*), intent(in) :: config
    source = grid(6)
    target = grid(4)
    call test_fields()
    call test_addresses()
    call test_options(config)
    call test_subsets()
    call test_cells()
    call test_typed_cells()
    call test_updates()
    call test_points()
    call test_matrix()
    call test_messages()
    call mapping%destroy()
    call mapping%destroy()
    call options%destroy()
  end subroutine

  subroutine test_fields()
    real(dp) :: moved(2, 16), pulled(2, 36), rows(3, 16), solid(3, 36), sites(3, 5), tensors(2, 2, 16)
    type(rbfmap_options) :: unlimited
    integer :: i, stat
    character(4) :: errmsg
    errmsg = "kept"
    call mapping%create(source, target, stat=stat, errmsg=errmsg)
    call check(stat == RBFMAP_OK .and. errmsg == "kept", "stat and errmsg on success")
    call mapping%reserve(2, transposed_too=.true.)
    call mapping%map(linear(source), mapped)
    call check_close(mapped, linear(target), "scalars")
    call mapping%map(source, moved)
    call check_close([moved], [target], "vectors")
    call mapping%map(spread(source, 1, 2), tensors)
    call check_close([tensors], [spread(target, 1, 2)], "tensors")

    rows = -1
    call mapping%map(source(2, :), rows(2, :))
    call check_close([rows], [(-1.0_dp, target(2, i), -1.0_dp, i=1, 16)], "strided scalars")
    call mapping%map(source(2:1:-1, :), rows(1:3:2, :))
    call check_close([rows], [(target(2, i), target(2, i), target(1, i), i=1, 16)], "strided vectors")

    call unlimited%set("bounds", "none")
    call mapping%create(source, target, unlimited)
    call unlimited%destroy()
    call mapping%map(sin(7*source), moved)
    call mapping%map_transposed(cos(target), pulled)
    call check_close([sum(pulled*sin(7*source))], [sum(moved*cos(target))], "transposed vectors")
    call mapping%map_transposed(cos(target(2, :)), back)
    call check_close(back, pulled(2, :), "transposed scalars")

    solid = reshape([(sin(1.0_dp*i*i), i=1, 108)], shape(solid))
    sites = (solid(:, 1:5) + solid(:, 6:10))/2
    call mapping%create(solid, sites)
    call mapping%map(linear(solid), mapped(:5))
    call check_close(mapped(:5), linear(sites), "3D")
    call mapping%create(solid(1:3:2, :), sites(1:3:2, :))
    call mapping%map(linear(solid), mapped(:5))
    call check_close(mapped(:5), linear(sites), "strided coordinates")
    call mapping%create(source, target(:, 1:0))
    call mapping%map(linear(source), mapped(1:0))
  end subroutine

  subroutine test_addresses()
    real(dp), target :: field(36)
    field = linear(source)
    call mapping%create(rbfmap_mesh(rbfmap_array(c_loc(source), 2, 36)), &
                        rbfmap_mesh(rbfmap_array(c_loc(target), 2, 16)))
    mapped = 0
    call mapping%map(rbfmap_array(c_loc(field), 1, 36), rbfmap_array(c_loc(mapped), 1, 16), stream=c_null_ptr)
    call mapping%wait()
    call check_close(mapped, linear(target), "queued map")
    call mapping%map_transposed(rbfmap_array(c_loc(mapped), 1, 16), rbfmap_array(c_loc(field), 1, 36), c_null_ptr)
    call mapping%wait()
    call mapping%map_transposed(mapped, back)
    call check_close(field, back, "queued transpose")
  end subroutine

  subroutine test_options(config)
    character(*), intent(in) :: config
    character(30), parameter :: key = "basis_function", value = "compact-polynomial-c2", name = "forces"
    call options%set("method", "rbf-global-direct")
    call options%set(key, value)
    call options%set("support-radius", 1/3.0_dp)
    call options%set("n-threads", 1)
    call options%set("x-dead", .false.)
    call options%set("y-dead", .true.)
    call mapping%create(source(:, :6), target, options)
    call check_report(mapping, '"compact-polynomial-c2"')
    call check_report(mapping, "0.3333333333333333")
    call mapping%map(source(1, :6)**2, mapped)
    call check_close(mapped(13:), mapped(:4), "a dead axis")

    call mapping%create(source, target, config=config, name=name)
    call check_report(mapping, '"conservative"')
    call options%from_file(config, "temperature")
    call mapping%create(source, target, options)
    call check_report(mapping, '"thin-plate-splines"')
    call options%destroy()
    call mapping%create(source, target, options)
    call check_report(mapping, '"rbf-pum-direct"')
  end subroutine

  subroutine test_subsets()
    real(dp) :: field(36), expected(16)
    integer, parameter :: corners(4) = [36, 1, 6, 31], sites(3) = [16, 1, 7]
    field = 1000
    field(corners) = linear(source(:, corners))
    expected = -1
    expected(sites) = linear(target(:, sites))
    mapped = -1
    call mapping%create(rbfmap_mesh(source, subset=corners), rbfmap_mesh(target, subset=sites))
    call mapping%map(field, mapped)
    call check_close(mapped, expected, "subsets")
    call mapping%update(target=rbfmap_mesh(target, subset=[2]))
    call mapping%map(field, mapped)
    expected(2:2) = linear(target(:, 2:2))
    call check_close(mapped, expected, "a new subset")
    call mapping%update(target=rbfmap_mesh(target, subset=[integer ::]))
    call mapping%map(2*field, mapped)
    call check_close(mapped, expected, "an empty subset")
  end subroutine

  subroutine test_cells()
    call options%from_yaml("constraint: scaled-consistent-volume")
    call mapping%create(rbfmap_mesh(source, triangles(6)), rbfmap_mesh(target/2, triangles(4)), options)
    call mapping%map(spread(1.0_dp, 1, 36), mapped)
    call check_close(mapped, spread(4.0_dp, 1, 16), "the integral, over a quarter of the area")
    call mapping%create(rbfmap_mesh(source, triangles(6)), rbfmap_mesh(target))
    call mapping%map(linear(source), mapped)
    call check_close(mapped, linear(target), "cells that the constraint does not read")
    call options%set("constraint", "scaled-consistent-surface")
    call mapping%create(rbfmap_mesh(source, reshape([1, 6], [2, 1])), rbfmap_mesh(target, reshape([1, 2], [2, 1])), &
                        options)
    call mapping%map(spread(1.0_dp, 1, 36), mapped)
    call check_close(mapped, spread(3.0_dp, 1, 16), "the integral, over a third of the length")
  end subroutine

  subroutine test_typed_cells()
    real(dp) :: corners(3, 4), forces(3, 4), work(2)
    type(rbfmap_mesh) :: wall, plate
    type(rbfmap_options) :: pressure
    character(200) :: errmsg
    integer :: stat
    corners = reshape([0, 0, 0, 2, 0, 0, 2, 1, 0, 0, 1, 0], shape(corners))
    wall = rbfmap_mesh(corners)
    plate = rbfmap_mesh(corners)
    call wall%set_cells([5, 5], [1, 4, 7], [1, 2, 3, 1, 3, 4], on_cells=.true.)
    call plate%set_cells([9], [1, 5], [1, 2, 3, 4])
    call pressure%set("constraint", "pressure-loads")
    call mapping%create(wall, plate, pressure)
    call mapping%map([6.0_dp, 6.0_dp], forces)
    call check_close([forces], real([0, 0, -3, 0, 0, -3, 0, 0, -3, 0, 0, -3], dp), "pressure loads")
    call mapping%map_transposed(forces, work)
    call check_close(work, [3.0_dp, 3.0_dp], "their transpose")
    call plate%set_cells([9], [0, 4], [0, 1, 2, 3])
    call mapping%update(target=plate, stat=stat, errmsg=errmsg)
    call check(stat == RBFMAP_INVALID_INPUT .and. index(errmsg, "run from 1 to 5") > 0, errmsg)
    call pressure%destroy()
  end subroutine

  subroutine test_updates()
    call mapping%create(source, target)
    call mapping%update_target(target/2)
    call mapping%map(linear(source), mapped)
    call check_close(mapped, linear(target/2), "a new target")
    call mapping%update_source(grid(5))
    call mapping%map(linear(grid(5)), mapped)
    call check_close(mapped, linear(target/2), "a new source")
    call mapping%update(target, source)
    call mapping%map(linear(target), back)
    call check_close(back, linear(source), "two new meshes")
  end subroutine

  subroutine test_points()
    real(dp) :: points(2, 9), values(9), vectors(2, 9), loads(2, 16)
    points = 0.1_dp + grid(3)/2
    call mapping%create(source, target)
    call mapping%evaluate(linear(source), points, values)
    call check_close(values, linear(points), "evaluated scalars")
    block
      real(dp) :: errors(size(source, 2))
      errors = 1
      call mapping%cross_validate(linear(source), errors)
      call check_close(1 + errors, 1 + 0*errors, "no error in a linear field")
    end block
    block
      real(dp) :: slopes(2, size(target, 2)), jacobians(2, 2, size(target, 2))
      call mapping%gradient(source(2, :), slopes)
      call check_close([slopes], [spread([0.0_dp, 1.0_dp], 2, size(target, 2))], "the gradient of y")
      call mapping%gradient(source, jacobians)
      call check_close([jacobians(:, 2, :)], [slopes], "the gradient of a vector")
    end block
    call mapping%evaluate(source, points, vectors)
    call check_close([vectors], [points], "evaluated vectors")
    call options%from_yaml("mappings: {a: {}, b: {constraint: conservative}}", "b")
    call mapping%create(source, target, options)
    call mapping%deposit(values, points, mapped)
    call check_close([sum(mapped), matmul(target, mapped)], [sum(values), matmul(points, values)], "deposited scalars")
    call mapping%deposit(vectors, points, loads)
    call check_close(sum(loads, 2), sum(vectors, 2), "deposited vectors")
  end subroutine

  subroutine test_matrix()
    type(rbfmap_csr) :: csr, left, right
    real(dp) :: field(36), product(16)
    integer :: i
    field = sin(9*linear(source))
    call mapping%create(source, target)
    call mapping%matrix(csr)
    call check(csr%rows == 16 .and. csr%columns == 36 .and. csr%offsets(1) == 1, "the matrix's shape")
    do i = 1, 16
      associate (first => csr%offsets(i), last => csr%offsets(i + 1) - 1)
        product(i) = sum(csr%values(first:last)*field(csr%indices(first:last)))
      end associate
    end do
    call mapping%map(field, mapped)
    call check_close(product, mapped, "the matrix's product")
    call mapping%matrix_factors(left, right)
    call check(all([left%rows, left%columns, right%rows, right%columns] == [16, 3, 3, 36]), "the factors' shapes")
  end subroutine

  subroutine record(level, fraction, message)
    integer, intent(in) :: level
    real(dp), intent(in) :: fraction
    character(*), intent(in) :: message
    messages(level) = messages(level) + 1
    call check(fraction >= 0 .and. fraction <= 1 .and. len(message) > 0, "a logged message")
    if (level == RBFMAP_LOG_WARNING) logged_warning = message
  end subroutine

  subroutine test_messages()
    call check(mapping%warning_count() == 0, "no warning")
    call options%destroy()
    call options%set_logger(record)
    logged_warning = ""
    call mapping%create(source, target + 100, options)
    call check(mapping%warning_count() > 0 .and. messages(RBFMAP_LOG_PROGRESS) > 0, "warnings and progress")
    call check(mapping%warning(mapping%warning_count()) == logged_warning .and. logged_warning /= "", "the warning")
    call check(mapping%warning(0)//mapping%warning(mapping%warning_count() + 1) == "", "warnings that do not exist")
    messages = 0
    call options%set_logger()
    call mapping%create(source, target, options)
    call check(all(messages == 0), "a removed logger")
  end subroutine

end module
