# The CMake or environment variable precice_ROOT names a preCICE outside the usual places.
find_package(precice 3.2 QUIET CONFIG)
if(NOT precice_FOUND)
  message(STATUS "rbfmap: no preCICE 3.2 or later, so the adapter's tests are skipped (set precice_ROOT)")
  add_test(NAME precice COMMAND sh -c "echo 'preCICE was not found; set precice_ROOT.'; exit 77")
  set_tests_properties(precice PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()
message(STATUS "rbfmap: testing the adapter with preCICE ${precice_VERSION}")

add_subdirectory(${PROJECT_SOURCE_DIR}/tutorials/precice tutorial)
add_test(NAME precice.tutorial COMMAND ${PROJECT_SOURCE_DIR}/tutorials/precice/run.sh $<TARGET_FILE_DIR:panel_fluid>)

add_executable(rbfmap_precice_participant participant.cpp)
target_link_libraries(rbfmap_precice_participant PRIVATE rbfmap::precice precice::precice)
target_link_directories(rbfmap_precice_participant PRIVATE $<TARGET_FILE_DIR:precice::precice>)

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
add_test(NAME precice.coupling
         COMMAND Python3::Interpreter -B -m unittest -v test_coupling
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(precice.coupling PROPERTIES
  ENVIRONMENT "RBFMAP=$<TARGET_FILE:rbfmap_cli>;RBFMAP_PARTICIPANT=$<TARGET_FILE:rbfmap_precice_participant>")
set_tests_properties(precice.tutorial precice.coupling PROPERTIES TIMEOUT 600)
