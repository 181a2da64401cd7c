find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(LAPACK REQUIRED)
find_library(RBFMAP_LAPACKE lapacke REQUIRED)
find_path(RBFMAP_LAPACKE_INCLUDE lapacke.h PATH_SUFFIXES openblas REQUIRED)
find_path(RBFMAP_CBLAS_INCLUDE cblas.h PATH_SUFFIXES openblas REQUIRED)

# The parallel-for layer: headers, and the flags without which its loops do not vectorise.
add_library(rbfmap_parallel INTERFACE)
add_library(rbfmap::parallel ALIAS rbfmap_parallel)
target_include_directories(rbfmap_parallel INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(rbfmap_parallel INTERFACE OpenMP::OpenMP_CXX)
target_compile_options(rbfmap_parallel INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno;-fno-trapping-math;-ffp-contract=fast;-Wno-psabi>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--expt-relaxed-constexpr;-Xcompiler=-fopenmp>")

# Everything that sees the headers under lib/.
add_library(rbfmap_internal INTERFACE)
target_include_directories(rbfmap_internal INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(rbfmap_internal INTERFACE rbfmap::parallel ${CMAKE_DL_LIBS})
target_compile_definitions(rbfmap_internal INTERFACE RBFMAP_VERSION="${PROJECT_VERSION}")

# These choose among centres that may be equally near. Without fused multiply-adds, every executor chooses alike.
set(exact_kernels
  clusters/cover.cpp
  clusters/slots.cpp
  clusters/stencils.cpp
  kernels/tree_nearest.cpp
  kernels/tree_queries.cpp)
foreach(source IN LISTS exact_kernels)
  set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/cuda/${source}.cu PROPERTIES COMPILE_OPTIONS --fmad=false)
endforeach()

# These wait for memory most of the time. With at most 128 registers, a multiprocessor holds 16 warps of them.
foreach(source clusters/block_solve.cpp clusters/cover.cpp clusters/stencils.cpp)
  set_property(SOURCE ${CMAKE_CURRENT_BINARY_DIR}/cuda/${source}.cu APPEND PROPERTY COMPILE_OPTIONS -maxrregcount=128)
endforeach()

set(kernels
  ${exact_kernels}
  clusters/block_apply.cpp
  clusters/block_solve.cpp
  clusters/cluster_sets.cpp
  clusters/gaps.cpp
  kernels/fields.cpp
  kernels/global.cpp
  kernels/halo.cpp
  kernels/sparse.cpp
  kernels/tree_build.cpp)

add_library(rbfmap SHARED
  ${kernels}
  api/c_api.cpp
  api/custom_basis.cpp
  api/executors.cpp
  api/mapping.cpp
  api/modules.cpp
  api/report.cpp
  backends/cpu/cpu_backend.cpp
  backends/cpu/device_pointers.cpp
  backends/cpu/forks.cpp
  backends/cpu/host_memory.cpp
  backends/cpu/lapack.cpp
  backends/cpu/memory_limits.cpp
  backends/cpu/radix_sort.cpp
  clusters/cluster_blocks.cpp
  clusters/stencil_matrix.cpp
  config/keys.cpp
  config/rules.cpp
  config/spelling.cpp
  config/yaml.cpp
  distributed/communicator.cpp
  distributed/distributed_engine.cpp
  distributed/findings.cpp
  distributed/halo.cpp
  distributed/redistribute.cpp
  distributed/route.cpp
  distributed/sharing.cpp
  distributed/spread_mesh.cpp
  kernels/tree_build_cpu.cpp
  mapping/engine.cpp
  mapping/gap_term.cpp
  mapping/global.cpp
  mapping/global_direct.cpp
  mapping/global_iterative.cpp
  mapping/global_leave_one_out.cpp
  mapping/interpolant.cpp
  mapping/local_engine.cpp
  mapping/local_methods.cpp
  mapping/local_stencils.cpp
  mapping/mapper.cpp
  mapping/nearest_neighbor.cpp
  mapping/operator.cpp
  mapping/partition_of_unity.cpp
  mapping/side.cpp
  solvers/direct_solver.cpp
  solvers/function_table.cpp
  solvers/kernel_matrix.cpp
  solvers/krylov.cpp
  solvers/polynomial_basis.cpp
  solvers/preconditioner.cpp
  solvers/sparse_operator.cpp
  spatial/centres.cpp)
add_library(rbfmap::rbfmap ALIAS rbfmap)
set_target_properties(rbfmap PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
target_include_directories(rbfmap PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_include_directories(rbfmap SYSTEM PRIVATE ${RBFMAP_LAPACKE_INCLUDE} ${RBFMAP_CBLAS_INCLUDE})
target_compile_definitions(rbfmap PRIVATE EIGEN_DONT_PARALLELIZE)
target_link_libraries(rbfmap PRIVATE
  rbfmap_internal Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json ${RBFMAP_LAPACKE} LAPACK::LAPACK
  $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
# OpenMP's and OpenBLAS's idle threads would crash in code that dlclose has unmapped.
target_link_options(rbfmap PRIVATE LINKER:-z,nodelete)
# Hidden visibility alone would still export the standard library's templates.
target_link_options(rbfmap PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
set_target_properties(rbfmap PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)

if(RBFMAP_HAS_CUDA)
  add_library(rbfmap_cuda MODULE
    backends/cuda/cuda_backend.cu
    backends/cuda/cusolver.cpp
    backends/cuda/cusparse.cpp
    backends/cuda/device.cpp
    backends/cuda/sort.cu)
  rbfmap_add_cuda_sources(rbfmap_cuda ${kernels})
  target_compile_definitions(rbfmap_cuda PRIVATE RBFMAP_CUDA_ONLY)
  target_compile_options(rbfmap_cuda PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>)
  # The last three are opened at run time. Naming them here puts their folder on the module's search path.
  target_link_libraries(rbfmap_cuda PRIVATE rbfmap_internal CUDA::cudart_static CUDA::cublas CUDA::cusolver CUDA::cusparse)
  target_link_options(rbfmap_cuda PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined LINKER:--as-needed)
  add_dependencies(rbfmap rbfmap_cuda)
endif()
