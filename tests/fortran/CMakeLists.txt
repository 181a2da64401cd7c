if(NOT TARGET rbfmap_fortran)
  add_test(NAME fortran COMMAND sh -c "echo The Fortran module is not built.; exit 77")
  set_tests_properties(fortran PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()
enable_language(Fortran)

# A sanitised library needs the sanitisers' run time in the program.
string(REGEX MATCHALL "-fsanitize=[^ ]+" sanitizers "${CMAKE_CXX_FLAGS}")
add_link_options(${sanitizers})
link_libraries(rbfmap::fortran)

add_executable(rbfmap_fortran_tests checks.f90 mapping_test.f90 input_test.f90 main.f90)
target_compile_options(rbfmap_fortran_tests PRIVATE -O0)
foreach(suite IN ITEMS mapping input)
  add_test(NAME fortran.${suite}
           COMMAND rbfmap_fortran_tests ${suite} ${PROJECT_SOURCE_DIR}/config/example.yaml ${PROJECT_VERSION})
  set_tests_properties(fortran.${suite} PROPERTIES ENVIRONMENT RBFMAP_EXECUTOR=cpu)
endforeach()
add_test(NAME fortran.stops_without_stat COMMAND rbfmap_fortran_tests stop)
set_tests_properties(fortran.stops_without_stat PROPERTIES PASS_REGULAR_EXPRESSION "rbfmap: The mapping is not set up")

# The manual's first example, as printed.
set(manual ${PROJECT_SOURCE_DIR}/docs/reference/fortran.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
file(READ ${manual} text)
string(REGEX MATCH "```fortran\n([^`]*)```" example "${text}")
file(CONFIGURE OUTPUT example.f90 CONTENT "${CMAKE_MATCH_1}" @ONLY)
add_executable(rbfmap_fortran_example ${CMAKE_CURRENT_BINARY_DIR}/example.f90)
add_test(NAME fortran.example COMMAND rbfmap_fortran_example)
set_tests_properties(fortran.example PROPERTIES PASS_REGULAR_EXPRESSION "^3\\.500000\n$")
