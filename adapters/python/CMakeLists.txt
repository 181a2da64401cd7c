# The Python package: importable from python/ in the build folder, and the contents of the wheel.

set(RBFMAP_PYTHON AUTO CACHE STRING "Build the Python package: AUTO (if Python and nanobind are found), ON or OFF")

macro(rbfmap_leave_python_out reason)
  if(RBFMAP_PYTHON AND NOT RBFMAP_PYTHON STREQUAL "AUTO")
    message(FATAL_ERROR "rbfmap: the Python package cannot be built: ${reason}.")
  endif()
  message(STATUS "rbfmap: Python package OFF (${reason})")
  return()
endmacro()

if(NOT RBFMAP_PYTHON OR (RBFMAP_PYTHON STREQUAL "AUTO" AND NOT PROJECT_IS_TOP_LEVEL))
  rbfmap_leave_python_out("set RBFMAP_PYTHON=ON to build it")
elseif(CMAKE_CXX_FLAGS MATCHES "-fsanitize=[^ ]*address")
  rbfmap_leave_python_out("Python cannot load code built with AddressSanitizer")
endif()

set(Python_FIND_UNVERSIONED_NAMES FIRST)
find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  rbfmap_leave_python_out("install Python 3.10 or newer with its headers, as in python3-dev")
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG QUIET HINTS ${nanobind_folder})
if(NOT nanobind_FOUND OR nanobind_VERSION VERSION_LESS 2.5)
  rbfmap_leave_python_out("install nanobind 2.5 or newer for ${Python_EXECUTABLE}")
endif()
message(STATUS "rbfmap: Python package ON (${Python_EXECUTABLE})")

nanobind_add_module(rbfmap_python NB_STATIC NB_SUPPRESS_WARNINGS core.cpp files.cpp)
target_link_libraries(rbfmap_python PRIVATE rbfmap::rbfmap rbfmap_files)
add_dependencies(rbfmap_python rbfmap_cli)
if(TARGET rbfmap_mpi)
  add_dependencies(rbfmap_python rbfmap_mpi)
endif()
# nanobind's own sources are not ours to warn about or to lint.
target_compile_options(nanobind-static PRIVATE -w)
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

set(package ${PROJECT_BINARY_DIR}/python/rbfmap)
set_target_properties(rbfmap_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} RBFMAP_INTERPRETER ${Python_EXECUTABLE})

if(NOT SKBUILD)
  file(MAKE_DIRECTORY ${package})
  file(CREATE_LINK ../../bin ${package}/bin SYMBOLIC)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/rbfmap
       rbfmap/*.py rbfmap/*.pyi rbfmap/py.typed)
  foreach(source IN LISTS sources)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/rbfmap/${source} ${package}/${source} SYMBOLIC)
  endforeach()
  return()
endif()

# A wheel holds no symbolic links, so the library has one name.
set_property(TARGET rbfmap PROPERTY VERSION)
set_property(TARGET rbfmap PROPERTY SOVERSION)
set_target_properties(rbfmap_python PROPERTIES INSTALL_RPATH $ORIGIN)
set_target_properties(rbfmap_cli PROPERTIES INSTALL_RPATH $ORIGIN/..)
# RPATH, unlike RUNPATH, comes before another librbfmap.so on LD_LIBRARY_PATH.
target_link_options(rbfmap_python PRIVATE LINKER:--disable-new-dtags)
target_link_options(rbfmap_cli PRIVATE LINKER:--disable-new-dtags)
target_link_options(rbfmap_precice_session PRIVATE LINKER:--disable-new-dtags)

set(shipped rbfmap_python rbfmap rbfmap_cli rbfmap_precice_session rbfmap_preload)
if(RBFMAP_HAS_CUDA)
  list(APPEND shipped rbfmap_cuda)
  # The CUDA libraries that pip installed for PyTorch or CuPy come first, so that a process loads one set of them.
  # Before CUDA 13, each had a folder of its own.
  foreach(folder cu${CUDAToolkit_VERSION_MAJOR} cublas cusolver cusparse)
    set_property(TARGET rbfmap_cuda APPEND PROPERTY INSTALL_RPATH $ORIGIN/../nvidia/${folder}/lib)
  endforeach()
endif()
if(TARGET rbfmap_mpi)
  list(APPEND shipped rbfmap_mpi)
  set_target_properties(rbfmap_mpi PROPERTIES INSTALL_RPATH $ORIGIN)
  target_link_options(rbfmap_mpi PRIVATE LINKER:--disable-new-dtags)
endif()
set_target_properties(${shipped} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${shipped} LIBRARY DESTINATION rbfmap COMPONENT wheel RUNTIME DESTINATION rbfmap/bin COMPONENT wheel)
