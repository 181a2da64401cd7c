add_executable(rbfmap_reliability_tests endurance_test.cpp random_surfaces_test.cpp random_test.cpp shortage_test.cpp
  threads_test.cpp unkind_test.cpp)
target_link_libraries(rbfmap_reliability_tests PRIVATE rbfmap_test_support)
if(RBFMAP_HAS_CUDA)
  target_compile_definitions(rbfmap_reliability_tests PRIVATE RBFMAP_HAS_CUDA)
  target_link_libraries(rbfmap_reliability_tests PRIVATE CUDA::cudart_static)
endif()

foreach(suite endurance random_geometry random_surfaces shortage threads unkind)
  rbfmap_add_test(${suite}.cpu rbfmap_reliability_tests ${suite} cpu)
  rbfmap_add_test(${suite}.cuda rbfmap_reliability_tests ${suite} cuda)
endforeach()
# It reads the free memory of the whole GPU.
set_tests_properties(endurance.cuda PROPERTIES RUN_SERIAL ON)
