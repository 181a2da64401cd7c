find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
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

add_subdirectory(text)

# A source named *_kernels.cpp is compiled for every executor.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "^(text|executors/[a-z]+)/")
file(GLOB cpu_sources CONFIGURE_DEPENDS executors/cpu/*.cpp)
set(kernels ${sources})
list(FILTER kernels INCLUDE REGEX "_kernels[.]cpp$")

# A kernel source takes up to a minute, so joined ones could not keep many cores busy.
if(NOT CMAKE_UNITY_BUILD)
  set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()

# These choose among centres that may be equally near. Without fused multiply-adds, every executor chooses alike.
set(exact_kernels ${kernels})
list(FILTER exact_kernels INCLUDE REGEX "/(cloud|contact|cover|cover_motion|foot|halo|overlap|plan|slot|stencil|tree_nearest|tree_query)_kernels")
set_source_files_properties(${exact_kernels} PROPERTIES COMPILE_OPTIONS -ffp-contract=off)

# These branch too much to vectorise.
set(scalar_kernels ${kernels})
list(FILTER scalar_kernels INCLUDE REGEX "^(cells|mapping|operators)/|/(assembly|cover_motion|entropy|halo|plan|range|roughness)_kernels")
set_source_files_properties(${scalar_kernels} PROPERTIES COMPILE_DEFINITIONS RBFMAP_SCALAR_LOOPS)
set_property(SOURCE ${scalar_kernels} APPEND PROPERTY COMPILE_OPTIONS -fno-tree-vectorize)

add_library(rbfmap SHARED ${sources} ${cpu_sources})
add_library(rbfmap::rbfmap ALIAS rbfmap)
set_target_properties(rbfmap PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1)
rbfmap_join_by_options(rbfmap ${exact_kernels} ${scalar_kernels})
target_include_directories(rbfmap PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_include_directories(rbfmap SYSTEM PRIVATE ${RBFMAP_LAPACKE_INCLUDE} ${RBFMAP_CBLAS_INCLUDE})
target_compile_definitions(rbfmap PRIVATE EIGEN_DONT_PARALLELIZE)
target_link_libraries(rbfmap PRIVATE
  rbfmap_internal rbfmap_text Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json ${RBFMAP_LAPACKE} LAPACK::LAPACK)
# OpenMP's and OpenBLAS's idle threads would crash in code that dlclose has unmapped.
target_link_options(rbfmap PRIVATE LINKER:-z,nodelete)
# Hidden visibility alone would still export the standard library's templates.
target_link_options(rbfmap PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
set_target_properties(rbfmap PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)

# Each GPU's executor builds a module of its own from `kernels`.
file(GLOB modules CONFIGURE_DEPENDS executors/*/CMakeLists.txt)
foreach(module IN LISTS modules)
  cmake_path(GET module PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
