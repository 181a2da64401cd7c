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

# A process can have only one MPI. A preCICE from conda-forge brings its own, and any other is taken to use this build's.
get_target_property(precice_library precice::precice LOCATION)
cmake_path(GET precice_library PARENT_PATH precice_lib)
cmake_path(GET precice_lib PARENT_PATH precice_prefix)
add_library(rbfmap_precice_mpi INTERFACE)
if(EXISTS ${precice_lib}/libmpi.so AND EXISTS ${precice_prefix}/include/mpi.h AND EXISTS ${precice_prefix}/bin/mpiexec)
  set(precice_mpiexec ${precice_prefix}/bin/mpiexec)
  target_include_directories(rbfmap_precice_mpi SYSTEM INTERFACE ${precice_prefix}/include)
  target_link_libraries(rbfmap_precice_mpi INTERFACE ${precice_lib}/libmpi.so)
elseif(TARGET rbfmap_mpi)
  find_package(MPI 3 REQUIRED COMPONENTS CXX)
  set(precice_mpiexec ${MPIEXEC_EXECUTABLE})
  target_link_libraries(rbfmap_precice_mpi INTERFACE MPI::MPI_CXX)
else()
  add_test(NAME precice.parallel COMMAND sh -c "echo 'No MPI was found.'; exit 77")
  set_tests_properties(precice.parallel PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()
target_sources(rbfmap_precice_participant PRIVATE ${PROJECT_SOURCE_DIR}/adapters/mpi/transport.cpp)
target_compile_definitions(rbfmap_precice_mpi INTERFACE RBFMAP_WITH_MPI MPICH_SKIP_MPICXX OMPI_SKIP_MPICXX)
target_sources(rbfmap_precice_mpi INTERFACE yield_when_idle.cpp)
target_link_libraries(rbfmap_precice_mpi INTERFACE ${CMAKE_DL_LIBS})
target_link_libraries(rbfmap_precice_participant PRIVATE rbfmap_precice_mpi)

add_test(NAME precice.parallel
         COMMAND Python3::Interpreter -B -m unittest -v test_parallel
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set(mpich_environment HYDRA_LAUNCHER=fork HYDRA_IFACE=lo UCX_TLS=self,sm) # keeps it off the network
set(programs RBFMAP_MPIEXEC=${precice_mpiexec} RBFMAP_PARTICIPANT=$<TARGET_FILE:rbfmap_precice_participant>)
set_tests_properties(precice.parallel PROPERTIES TIMEOUT 600
  ENVIRONMENT "${programs};${rbfmap_mpi_environment};${mpich_environment};OMP_NUM_THREADS=1")

# Solvers that know nothing of rbfmap. The cache variable names a Python that has pyprecice.
set(RBFMAP_PYPRECICE_PYTHON "" CACHE FILEPATH "A Python with pyprecice, for the tests of `rbfmap precice`")
add_executable(rbfmap_solver_cpp unchanged/solver.cpp)
add_executable(rbfmap_solver_c unchanged/solver.c)
set(solvers cpp c)
if(TARGET rbfmap_fortran)
  enable_language(Fortran)
  add_executable(rbfmap_solver_fortran unchanged/solver.f90)
  list(APPEND solvers fortran)
endif()
set(programs RBFMAP=$<TARGET_FILE:rbfmap_cli> RBFMAP_MPIEXEC=${precice_mpiexec} PRECICE_LIB=${precice_lib}
    PYPRECICE_PYTHON=${RBFMAP_PYPRECICE_PYTHON})
foreach(language IN LISTS solvers)
  target_link_libraries(rbfmap_solver_${language} PRIVATE precice::precice m)
  target_link_directories(rbfmap_solver_${language} PRIVATE ${precice_lib})
  string(TOUPPER ${language} name)
  list(APPEND programs SOLVER_${name}=$<TARGET_FILE:rbfmap_solver_${language}>)
endforeach()
target_link_libraries(rbfmap_solver_cpp PRIVATE rbfmap_precice_mpi)
foreach(suite Languages Schemes Outputs Parallel Options Claims Mistakes)
  string(TOLOWER precice.unchanged.${suite} name)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest discover -v -k .${suite}.
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/unchanged)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600
    ENVIRONMENT "${programs};${rbfmap_mpi_environment};${mpich_environment};OMP_NUM_THREADS=1;RBFMAP_EXECUTOR=cpu")
endforeach()
# MPICH's ranks spin while they wait. With other work on their cores, a run of 5 s has taken 108 s.
set_tests_properties(precice.parallel precice.unchanged.parallel PROPERTIES RUN_SERIAL ON)
