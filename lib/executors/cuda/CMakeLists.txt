if(NOT RBFMAP_HAS_CUDA)
  return()
endif()

if(RBFMAP_JOIN_TESTS_AND_CUDA)
  set(CMAKE_UNITY_BUILD ON)
endif()

file(GLOB own_sources CONFIGURE_DEPENDS *.cpp *.cu)
add_library(rbfmap_cuda MODULE ${own_sources})
rbfmap_add_cuda_sources(rbfmap_cuda ${PROJECT_SOURCE_DIR}/lib ${kernels})
foreach(source IN LISTS exact_kernels)
  set_property(SOURCE ${CMAKE_CURRENT_BINARY_DIR}/cuda/${source}.cu APPEND PROPERTY COMPILE_OPTIONS --fmad=false)
endforeach()
# These wait for memory most of the time. With at most 128 registers, a multiprocessor holds 16 warps of them.
foreach(name block_solve cover cover_motion named_solve stencil)
  set_property(SOURCE ${CMAKE_CURRENT_BINARY_DIR}/cuda/clusters/${name}_kernels.cpp.cu
               APPEND PROPERTY COMPILE_OPTIONS -maxrregcount=128)
endforeach()
# Its visits would keep a whole chart in registers for a site or two. With 64, claims take a third less time on an H100.
set_property(SOURCE ${CMAKE_CURRENT_BINARY_DIR}/cuda/clusters/slot_kernels.cpp.cu
             APPEND PROPERTY COMPILE_OPTIONS -maxrregcount=64)
list(TRANSFORM kernels REPLACE ".+" "${CMAKE_CURRENT_BINARY_DIR}/cuda/\\0.cu" OUTPUT_VARIABLE wrappers)
rbfmap_join_by_options(rbfmap_cuda ${wrappers})

target_compile_definitions(rbfmap_cuda PRIVATE RBFMAP_CUDA_ONLY)
target_compile_options(rbfmap_cuda PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>)
# The last three are opened at run time. Naming them here puts their folder on the module's search path.
target_link_libraries(rbfmap_cuda PRIVATE rbfmap_internal CUDA::cudart_static CUDA::cublas CUDA::cusolver CUDA::cusparse)
target_link_options(rbfmap_cuda PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined LINKER:--as-needed)
add_dependencies(rbfmap rbfmap_cuda)
