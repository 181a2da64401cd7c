if(SKBUILD)
  return()
endif()

# In the order of compiling. config/cmake/Install.cmake reads these three variables.
set(sources rbfmap_bindings.f90 rbfmap_errors.f90 rbfmap_meshes.f90 rbfmap_settings.f90 rbfmap_handles.f90 rbfmap.f90)
set(source_folder ${CMAKE_INSTALL_DATADIR}/rbfmap/fortran)
set(module_folder ${CMAKE_INSTALL_LIBDIR}/rbfmap/fortran)

# The source serves any compiler, so it is installed even if this machine has none.
install(FILES ${sources} DESTINATION ${source_folder})

option(RBFMAP_FORTRAN "Build the Fortran module, if a compiler is found" ON)
if(RBFMAP_FORTRAN)
  include(CheckLanguage)
  check_language(Fortran)
endif()
if(NOT RBFMAP_FORTRAN OR NOT CMAKE_Fortran_COMPILER)
  message(STATUS "rbfmap: Fortran module OFF (it needs a Fortran compiler and RBFMAP_FORTRAN)")
  return()
endif()
enable_language(Fortran)
message(STATUS "rbfmap: Fortran module ON")

# Static, so that only Fortran programs need the compiler's run-time library.
add_library(rbfmap_fortran STATIC ${sources})
add_library(rbfmap::fortran ALIAS rbfmap_fortran)
set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
set_target_properties(rbfmap_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${modules})
target_include_directories(rbfmap_fortran INTERFACE ${modules})
target_link_libraries(rbfmap_fortran PUBLIC rbfmap::rbfmap)
if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
  target_compile_options(rbfmap_fortran PRIVATE -std=f2018 -Wall -Wextra $<$<BOOL:${RBFMAP_WERROR}>:-Werror>)
endif()

install(TARGETS rbfmap_fortran)
install(DIRECTORY ${modules}/ DESTINATION ${module_folder})
