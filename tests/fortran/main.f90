!> Arguments: the suite, the path of config/example.yaml, and the version.
program main
  use checks
  use input_test
  use mapping_test
  implicit none
  character(4096) :: suite, config, version
  type(rbfmap_mapping) :: unset
  call get_command_argument(1, suite)
  call get_command_argument(2, config)
  call get_command_argument(3, version)
  select case (suite)
  case ("mapping")
    call check(rbfmap_version() == version, "version")
    call test_mapping(config)
  case ("input")
    call test_input(config)
  case default
    call unset%wait()
  end select
  if (failures > 0) error stop 1
end program
