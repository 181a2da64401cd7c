find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
get_target_property(parts rbfmap_study COMPILE_DEFINITIONS)
foreach(suite IN ITEMS measures report resume study_file)
  add_test(NAME study.${suite}
           COMMAND Python3::Interpreter -B -m unittest -v test_${suite}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(study.${suite} PROPERTIES ENVIRONMENT
    "RBFMAP=$<TARGET_FILE:rbfmap_cli>;RBFMAP_EXECUTOR=cpu;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")
  if(NOT parts MATCHES "MUPARSER.*PNG") # the suites use formulas and pictures throughout
    set_tests_properties(study.${suite} PROPERTIES DISABLED ON)
  endif()
endforeach()
