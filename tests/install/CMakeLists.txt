find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

function(rbfmap_add_install_test name suite)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest -v ${suite}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${ARGN}" SKIP_RETURN_CODE 77)
endfunction()

rbfmap_add_install_test(schema test_schema "RBFMAP=$<TARGET_FILE:rbfmap_cli>" OPENBLAS_NUM_THREADS=1)

# The users' programs get this build's flags, which a sanitised library needs.
set(environment
    "RBFMAP_BUILD=${PROJECT_BINARY_DIR}" "RBFMAP_LIBDIR=${CMAKE_INSTALL_LIBDIR}" "RBFMAP_VERSION=${PROJECT_VERSION}"
    "CMAKE=${CMAKE_COMMAND}" "CPACK=${CMAKE_CPACK_COMMAND}" "CMAKE_GENERATOR=${CMAKE_GENERATOR}"
    "CC=${CMAKE_C_COMPILER}" "CXX=${CMAKE_CXX_COMPILER}" "LDFLAGS=${CMAKE_C_FLAGS}"
    "RBFMAP_HAS_MPI=$<TARGET_EXISTS:rbfmap_mpi>"
    "FC=$<$<TARGET_EXISTS:rbfmap_fortran>:${CMAKE_Fortran_COMPILER}>")
foreach(suite IN ITEMS configure tree fortran pkg_config deb)
  rbfmap_add_install_test(install.${suite} test_${suite} ${environment})
  set_tests_properties(install.${suite} PROPERTIES RESOURCE_LOCK install_manifest)
endforeach()
