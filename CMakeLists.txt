cmake_minimum_required(VERSION 3.25)
project(rbfmap VERSION 0.4.0 LANGUAGES C CXX
        DESCRIPTION "Radial basis function mapping between non-matching meshes")

set(RBFMAP_CUDA AUTO CACHE STRING "Build the CUDA module: AUTO (if nvcc is found), ON or OFF")
option(RBFMAP_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(RBFMAP_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(RBFMAP_ALL_GPUS "Compile for Ampere, Ada and Blackwell as well as Hopper, as a package should" OFF)
option(RBFMAP_QUICKSTART "Build quickly, and the CUDA module only for a GPU that this machine has" OFF)
option(RBFMAP_JOIN_TESTS_AND_CUDA "A unity build of the tests, the benchmarks and the CUDA module only" OFF)
option(RBFMAP_WERROR "Treat warnings as errors" OFF)

include(GNUInstallDirs)
include(config/cmake/Compilers.cmake)
include(config/cmake/rbfmapBasis.cmake)

add_subdirectory(lib)
add_subdirectory(adapters/files)
add_subdirectory(adapters/study)
add_subdirectory(adapters/cli)
add_subdirectory(adapters/vtk_readers)
add_subdirectory(adapters/fortran)
add_subdirectory(adapters/mpi)
add_subdirectory(adapters/precice)
add_subdirectory(adapters/python)
include(config/cmake/Install.cmake)

# Most sources take longer to read their headers than to compile their own lines, so they are joined.
set_target_properties(rbfmap rbfmap_text rbfmap_files rbfmap_cli rbfmap_study rbfmap_precice_case rbfmap_precice_session
                      PROPERTIES UNITY_BUILD ON)

# These read arguments and settings, and write reports. Optimising them further only lengthens the build.
foreach(target rbfmap_cli rbfmap_study rbfmap_precice_case)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

if(RBFMAP_JOIN_TESTS_AND_CUDA)
  set(CMAKE_UNITY_BUILD ON)
endif()
if(RBFMAP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(RBFMAP_BENCHMARKS)
  add_subdirectory(tests/benchmarks)
endif()
