# Run by cpack on the staged files. The .deb depends on what the library and the command link. CPack's own search would
# add what optional parts link too, and then a build with the CUDA module would not install without CUDA.

if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

find_program(shlibdeps dpkg-shlibdeps)
if(NOT shlibdeps)
  message(FATAL_ERROR "The dependencies of the .deb are found by dpkg-shlibdeps. Install the package dpkg-dev.")
endif()

set(staged ${CPACK_TEMPORARY_DIRECTORY})
file(GLOB_RECURSE binaries ${staged}/rbfmap ${staged}/librbfmap.so.${CPACK_PACKAGE_VERSION})

# dpkg-shlibdeps wants a source package's control file, and knows the package's own libraries by the DEBIAN folder.
file(WRITE ${staged}/debian/control "")
file(MAKE_DIRECTORY ${staged}/DEBIAN)
execute_process(COMMAND ${shlibdeps} -O ${binaries} WORKING_DIRECTORY ${staged}
                RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE errors)
file(GLOB_RECURSE mpi_module ${staged}/librbfmap_mpi.so)
if(mpi_module)
  # An MPI that no package installed leaves nothing to suggest.
  execute_process(COMMAND ${shlibdeps} -O ${mpi_module} WORKING_DIRECTORY ${staged} OUTPUT_VARIABLE needs ERROR_QUIET)
  string(REGEX MATCHALL "lib[a-z]*mpi[^,\n]*" mpi_packages "${needs}")
  list(JOIN mpi_packages ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)
endif()
file(REMOVE_RECURSE ${staged}/debian ${staged}/DEBIAN)
if(NOT status EQUAL 0 OR NOT output MATCHES "shlibs:Depends=([^\n]+)")
  message(FATAL_ERROR "The dependencies of the .deb are unknown. Build against the system's packages, or make an "
                      "archive with \"cpack -G TGZ\".\n${errors}")
endif()
set(CPACK_DEBIAN_PACKAGE_DEPENDS ${CMAKE_MATCH_1})
