add_executable(rbfmap_convert_table convert.cpp)
target_link_libraries(rbfmap_convert_table PRIVATE rbfmap_files)

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
foreach(suite IN ITEMS csv exports locale npy)
  add_test(NAME tables.${suite}
           COMMAND Python3::Interpreter -B test_${suite}.py -v
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(tables.${suite} PROPERTIES SKIP_RETURN_CODE 77
                       ENVIRONMENT "CONVERT=$<TARGET_FILE:rbfmap_convert_table>")
endforeach()
