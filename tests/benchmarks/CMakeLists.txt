add_executable(rbfmap_benchmark main.cpp default_cpu.cpp direct_cpu.cpp iterative.cpp loops.cpp)
target_include_directories(rbfmap_benchmark PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(rbfmap_benchmark PRIVATE rbfmap::rbfmap rbfmap_internal)
target_compile_definitions(rbfmap_benchmark PRIVATE RBFMAP_PEERS="${CMAKE_CURRENT_SOURCE_DIR}/peers.py")

if(RBFMAP_HAS_CUDA)
  target_sources(rbfmap_benchmark PRIVATE assembly.cu default_gpu.cu direct_gpu.cu sparse.cpp
    ${PROJECT_SOURCE_DIR}/lib/solvers/cluster_blocks.cpp ${PROJECT_SOURCE_DIR}/lib/solvers/stencil_matrix.cpp)
  target_compile_definitions(rbfmap_benchmark PRIVATE RBFMAP_CUDA_MODULE="$<TARGET_FILE:rbfmap_cuda>")
  target_compile_definitions(rbfmap_benchmark PRIVATE RBFMAP_HAS_CUDA $<$<COMPILE_LANGUAGE:CUDA>:RBFMAP_CUDA_ONLY>)
  target_link_libraries(rbfmap_benchmark PRIVATE CUDA::cusolver)
endif()
