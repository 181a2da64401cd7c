cmake_minimum_required(VERSION 3.25)
project(rbfmap VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Radial basis function mapping between non-matching meshes")

set(RBFMAP_CUDA AUTO CACHE STRING "Build the CUDA module: AUTO (if nvcc is found), ON or OFF")
option(RBFMAP_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(RBFMAP_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(RBFMAP_WERROR "Treat warnings as errors" OFF)

include(GNUInstallDirs)
include(config/cmake/Compilers.cmake)

add_subdirectory(lib)
add_subdirectory(adapters/cli)
if(RBFMAP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(RBFMAP_BENCHMARKS)
  add_subdirectory(tests/benchmarks)
endif()
