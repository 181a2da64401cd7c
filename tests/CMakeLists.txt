find_path(RBFMAP_BOOST_INCLUDE boost/test/included/unit_test.hpp REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)

add_library(rbfmap_test_main STATIC support/main.cpp)
target_include_directories(rbfmap_test_main SYSTEM PUBLIC ${RBFMAP_BOOST_INCLUDE})
target_include_directories(rbfmap_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(rbfmap_test_main PRIVATE -O0 -fno-sanitize=all) # it holds only Boost's code

# Runs a suite on one executor, with further environment variables. A missing GPU shows as skipped.
function(rbfmap_add_test name program suite executor)
  add_test(NAME ${name} COMMAND ${program} --run_test=${suite} --report_level=short)
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "RBFMAP_EXECUTOR=${executor};${ARGN}" LABELS ${executor} SKIP_RETURN_CODE 77)
endfunction()

add_library(rbfmap_test_support OBJECT support/allocations.cpp support/skip_without_gpu.cpp support/trap_errors.cpp)
target_link_libraries(rbfmap_test_support PUBLIC rbfmap_test_main rbfmap::rbfmap rbfmap_internal)
target_compile_options(rbfmap_test_support PUBLIC $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<NOT:$<CONFIG:None>>>:-O1>)

add_library(rbfmap_parallel_checks OBJECT parallel/parallel_test.cpp)
target_link_libraries(rbfmap_parallel_checks PUBLIC rbfmap_test_support)

add_library(rbfmap_probes OBJECT parallel/probes.cpp)
target_link_libraries(rbfmap_probes PRIVATE rbfmap::parallel)
target_include_directories(rbfmap_probes PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})

add_executable(rbfmap_tests
  api/custom_basis_test.cpp
  api/guest_test.cpp
  api/input_test.cpp
  api/subset_test.cpp
  api/time_loop_test.cpp
  basis/basis_test.cpp
  cells/bare_points_test.cpp
  cells/overlaps_test.cpp
  cells/shapes_test.cpp
  config/config_test.cpp
  mapping/cross_validation_test.cpp
  mapping/deformation_test.cpp
  mapping/geometry_test.cpp
  mapping/global_direct_test.cpp
  mapping/gradient_test.cpp
  mapping/guard_test.cpp
  mapping/iterative_test.cpp
  mapping/kernel_tour_test.cpp
  mapping/local_test.cpp
  mapping/moving_test.cpp
  mapping/partition_test.cpp
  mapping/precision_test.cpp
  mapping/properties_test.cpp
  mapping/ranges_test.cpp
  mapping/scaled_test.cpp
  mapping/shells_test.cpp
  mapping/solver_meshes_test.cpp
  mapping/summation_test.cpp
  parallel/copiers_test.cpp
  spatial/spatial_test.cpp
  ../lib/executors/cpu/memory_limits.cpp
  ../lib/executors/cuda/copiers.cpp)
target_link_libraries(rbfmap_tests PRIVATE rbfmap_test_support rbfmap_parallel_checks rbfmap_probes Eigen3::Eigen)
rbfmap_add_basis(matern ../tutorials/custom-basis/matern.cpp)
add_dependencies(rbfmap_tests matern)
target_compile_definitions(rbfmap_tests PRIVATE RBFMAP_CONFIG_FOLDER="${PROJECT_SOURCE_DIR}/config"
  RBFMAP_MATERN="$<TARGET_FILE:matern>" RBFMAP_LIBRARY="$<TARGET_FILE:rbfmap>")

foreach(suite basis config parallel staged_copies)
  rbfmap_add_test(${suite}.cpu rbfmap_tests ${suite} cpu)
endforeach()
foreach(suite bare_points cross_validation custom_basis deformation geometry global_direct gradient guard guest input
        iterative_method kernel_tour large_factors local moving overlaps partition precision properties ranges
        scaled_consistent shapes shells solver_meshes spatial subsets summation time_loop)
  rbfmap_add_test(${suite}.cpu rbfmap_tests ${suite} cpu)
  rbfmap_add_test(${suite}.cuda rbfmap_tests ${suite} cuda)
endforeach()
# Debian keeps OpenBLAS's OpenMP build in a folder of its own.
rbfmap_add_test(guest.openmp_blas rbfmap_tests guest cpu
                LD_LIBRARY_PATH=/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openblas-openmp)
if(NOT EXISTS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openblas-openmp)
  set_tests_properties(guest.openmp_blas PROPERTIES DISABLED ON)
endif()
foreach(vectors baseline avx2)
  rbfmap_add_test(vectors.${vectors} rbfmap_tests parallel,properties cpu RBFMAP_VECTORS=${vectors})
endforeach()

if(RBFMAP_HAS_CUDA)
  target_sources(rbfmap_tests PRIVATE api/device_memory_test.cpp api/gpu_host_test.cpp)
  target_link_libraries(rbfmap_tests PRIVATE CUDA::cudart_static)
  rbfmap_add_test(device_memory.cuda rbfmap_tests device_memory cuda)
  rbfmap_add_test(gpu_host.cuda rbfmap_tests gpu_host cuda)
  file(CONFIGURE OUTPUT empty.c CONTENT "typedef int nothing;\n")
  foreach(library cublas cusolver cusparse)
    file(REAL_PATH ${CUDA_${library}_LIBRARY} path)
    string(REGEX MATCH "[.]so[.][0-9]+" suffix ${path})
    add_library(empty_${library} MODULE ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
    set_target_properties(empty_${library} PROPERTIES OUTPUT_NAME ${library} SUFFIX ${suffix} LIBRARY_OUTPUT_DIRECTORY empty)
  endforeach()
  rbfmap_add_test(without_vendor_libraries.cuda rbfmap_tests without_vendor_libraries cuda
                  LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/empty:$ENV{LD_LIBRARY_PATH})

  # Compiled by nvcc, one object runs on either executor.
  add_executable(rbfmap_nvcc_tests)
  rbfmap_add_cuda_sources(rbfmap_nvcc_tests ${CMAKE_CURRENT_SOURCE_DIR} parallel/probes.cpp)
  target_link_libraries(rbfmap_nvcc_tests PRIVATE rbfmap_test_support rbfmap_parallel_checks)
  rbfmap_add_test(parallel.cuda rbfmap_nvcc_tests parallel cuda)
  rbfmap_add_test(parallel.nvcc_on_cpu rbfmap_nvcc_tests "parallel:!parallel/indices_have_64_bits" cpu)
endif()

# The target update_schema brings the committed schema up to date with the library's tables.
find_package(nlohmann_json 3.9 REQUIRED)
set(schema ${PROJECT_SOURCE_DIR}/config/rbfmap.schema.json)
add_executable(rbfmap_schema config/schema.cpp)
target_link_libraries(rbfmap_schema PRIVATE rbfmap_internal nlohmann_json::nlohmann_json)
target_compile_options(rbfmap_schema PRIVATE -O0)
add_custom_target(update_schema COMMAND rbfmap_schema ${schema} > schema.json COMMAND ${CMAKE_COMMAND} -E copy schema.json ${schema})
add_test(NAME schema_is_current COMMAND sh -c "\"$0\" \"$1\" | diff \"$1\" -" $<TARGET_FILE:rbfmap_schema> ${schema})

add_executable(rbfmap_c_host api/c_host.c)
target_include_directories(rbfmap_c_host PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(rbfmap_c_host PRIVATE ${CMAKE_DL_LIBS} m)
add_test(NAME c_host COMMAND rbfmap_c_host $<TARGET_FILE:rbfmap>)

add_executable(rbfmap_plugin_host api/plugin_host.c)
target_include_directories(rbfmap_plugin_host PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(rbfmap_plugin_host PRIVATE ${CMAKE_DL_LIBS} m)
file(GENERATE OUTPUT plugin.yaml CONTENT
  "library: ../lib/librbfmap.so # from this file\nmappings:\n  heat: {}\n  loads: {constraint: conservative}\n")
add_library(other_plugin MODULE api/other_plugin.c)
target_include_directories(other_plugin PRIVATE ${PROJECT_SOURCE_DIR}/include)
add_dependencies(rbfmap_plugin_host other_plugin)
add_test(NAME plugin_host COMMAND rbfmap_plugin_host ${CMAKE_CURRENT_BINARY_DIR}/plugin.yaml $<TARGET_FILE:other_plugin>
         WORKING_DIRECTORY /)

add_test(NAME manual_c_examples COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/api/manual_examples.sh
         ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/include $<TARGET_FILE:rbfmap>)
set_tests_properties(manual_c_examples PROPERTIES ENVIRONMENT CC=${CMAKE_C_COMPILER})

add_test(NAME exported_symbols COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/api/symbols.sh $<TARGET_FILE:rbfmap>)
add_test(NAME tutorial.custom_basis
         COMMAND ${PROJECT_SOURCE_DIR}/tutorials/custom-basis/run.sh ${CMAKE_CURRENT_BINARY_DIR}/custom-basis)
set_tests_properties(tutorial.custom_basis PROPERTIES
  ENVIRONMENT "RBFMAP=$<TARGET_FILE:rbfmap_cli>;MATERN=$<TARGET_FILE:matern>")

add_test(NAME links_no_cuda COMMAND ${CMAKE_READELF} --dynamic $<TARGET_FILE:rbfmap>)
set_tests_properties(links_no_cuda PROPERTIES PASS_REGULAR_EXPRESSION "libyaml-cpp" FAIL_REGULAR_EXPRESSION "libcu|libnv")

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
foreach(check layers manual)
  add_test(NAME ${check} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/layers/test_${check}.py)
endforeach()

# Lets Open MPI start more ranks than there are cores, also as root, and keeps them off the network.
set(rbfmap_mpi_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
    OPENBLAS_NUM_THREADS=1)

foreach(folder cli fortran fuzz install mpi precice python meshes reliability study tables tutorials)
  add_subdirectory(${folder})
endforeach()
