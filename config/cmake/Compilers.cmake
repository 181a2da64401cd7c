# Language levels, warnings and output folders for every target, and the search for nvcc.

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wpedantic>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
if(RBFMAP_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()

set(RBFMAP_HAS_CUDA OFF)
if(RBFMAP_CUDA STREQUAL "AUTO")
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    set(RBFMAP_HAS_CUDA ON)
  endif()
elseif(RBFMAP_CUDA)
  set(RBFMAP_HAS_CUDA ON)
endif()

if(RBFMAP_HAS_CUDA)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # Machine code for Hopper, and PTX that the driver compiles for every other GPU since Turing.
    set(CMAKE_CUDA_ARCHITECTURES "75-virtual;90-real" CACHE STRING "GPU architectures")
  endif()
  # CMake 3.25 knows no C++20 flag for nvcc, so the flag is passed by hand and CMake's own choice is switched off.
  enable_language(CUDA)
  set(CMAKE_CUDA_STANDARD_DEFAULT "")
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>")
  find_package(CUDAToolkit 12 REQUIRED)
endif()
message(STATUS "rbfmap: CUDA module ${RBFMAP_HAS_CUDA}")

# Compiles sources that are written for both executors with nvcc as well. A source file has one language per
# directory, so each gets a one-line .cu file that includes it.
function(rbfmap_add_cuda_sources target)
  foreach(source IN LISTS ARGN)
    set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/cuda/${source}.cu)
    file(CONFIGURE OUTPUT ${wrapper} CONTENT "#include \"${CMAKE_CURRENT_SOURCE_DIR}/${source}\"\n")
    target_sources(${target} PRIVATE ${wrapper})
  endforeach()
endfunction()
