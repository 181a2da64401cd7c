# What `cmake --install` and cpack deliver. Installed files find each other by relative paths, so the tree can move.
# An adapter installs itself from its own folder, into the export set rbfmapTargets.

if(SKBUILD) # a wheel has a layout of its own
  return()
endif()

include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/rbfmap)
set(generated ${PROJECT_BINARY_DIR}/package)

# Sets `result` to the way from one installed folder to another, such as "../lib".
function(rbfmap_relative_folder result from to)
  cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} NORMALIZE)
  cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} NORMALIZE)
  cmake_path(RELATIVE_PATH to BASE_DIRECTORY ${from} OUTPUT_VARIABLE way)
  set(${result} ${way} PARENT_SCOPE)
endfunction()

target_compile_features(rbfmap INTERFACE cxx_std_20)
target_compile_features(rbfmap_parallel INTERFACE cxx_std_20)
set_target_properties(rbfmap_parallel PROPERTIES EXPORT_NAME parallel)
set_target_properties(rbfmap_cli PROPERTIES EXPORT_NAME cli)

# Dependencies outside the system's folders, such as the CUDA toolkit, are looked for where the build found them.
set_target_properties(rbfmap rbfmap_cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
rbfmap_relative_folder(bin_to_lib ${CMAKE_INSTALL_BINDIR} ${CMAKE_INSTALL_LIBDIR})
set_property(TARGET rbfmap_cli APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")

install(TARGETS rbfmap rbfmap_parallel rbfmap_cli EXPORT rbfmapTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(TARGET rbfmap_cuda)
  set_target_properties(rbfmap_cuda PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS rbfmap_cuda LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
if(TARGET rbfmap_mpi)
  set_target_properties(rbfmap_mpi PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS rbfmap_mpi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
install(DIRECTORY include/rbfmap TYPE INCLUDE)
install(FILES config/example.yaml config/rbfmap.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/rbfmap)
install(DIRECTORY config/examples DESTINATION ${CMAKE_INSTALL_DATADIR}/rbfmap)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

# find_package(rbfmap)
get_directory_property(fortran_sources DIRECTORY adapters/fortran DEFINITION sources)
get_directory_property(fortran_source_folder DIRECTORY adapters/fortran DEFINITION source_folder)
get_directory_property(fortran_module_folder DIRECTORY adapters/fortran DEFINITION module_folder)
rbfmap_relative_folder(package_to_fortran ${package_folder} ${fortran_source_folder})
configure_file(config/cmake/rbfmapConfig.cmake.in ${generated}/rbfmapConfig.cmake @ONLY)
write_basic_package_version_file(${generated}/rbfmapConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT rbfmapTargets NAMESPACE rbfmap:: DESTINATION ${package_folder})
install(FILES ${generated}/rbfmapConfig.cmake ${generated}/rbfmapConfigVersion.cmake config/cmake/rbfmapBasis.cmake
        DESTINATION ${package_folder})

# pkg-config
set(pc_folder ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
rbfmap_relative_folder(pc_to_prefix ${pc_folder} ${CMAKE_INSTALL_PREFIX})
rbfmap_relative_folder(pc_to_include ${pc_folder} ${CMAKE_INSTALL_INCLUDEDIR})
rbfmap_relative_folder(pc_to_fortran ${pc_folder} ${fortran_source_folder})
rbfmap_relative_folder(pc_to_modules ${pc_folder} ${fortran_module_folder})
list(TRANSFORM fortran_sources PREPEND "\${fortrandir}/" OUTPUT_VARIABLE pc_fortran_sources)
list(JOIN pc_fortran_sources " " pc_fortran_sources)
configure_file(config/pkgconfig/rbfmap.pc.in ${generated}/rbfmap.pc @ONLY)
install(FILES ${generated}/rbfmap.pc DESTINATION ${pc_folder})
if(TARGET rbfmap_fortran)
  configure_file(config/pkgconfig/rbfmap-fortran.pc.in ${generated}/rbfmap-fortran.pc @ONLY)
  install(FILES ${generated}/rbfmap-fortran.pc DESTINATION ${pc_folder})
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_PACKAGE_CONTACT rbfmap CACHE STRING "The Maintainer field of the .deb")
  set(CPACK_GENERATOR DEB)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CPACK_STRIP_FILES ON)
  set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
      OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianDepends.cmake)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Maps fields between the meshes of coupled simulations, on a CPU or a GPU.
This package has the library, its headers, the Fortran module and the command.")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${generated}/triggers)
  file(CONFIGURE OUTPUT ${generated}/triggers CONTENT "activate-noawait ldconfig\n")
  include(CPack)
endif()
