cmake_minimum_required(VERSION 3.25)
project(rbfmap_precice_tutorial LANGUAGES CXX)

if(NOT TARGET rbfmap::precice)
  find_package(rbfmap REQUIRED)
endif()
find_package(precice 3.2 REQUIRED CONFIG)

add_executable(panel_solid solid.cpp)
target_link_libraries(panel_solid PRIVATE precice::precice)

add_executable(panel_fluid fluid.cpp)
target_link_libraries(panel_fluid PRIVATE rbfmap::precice precice::precice)

# A preCICE from conda-forge needs the libstdc++ that lies beside it, which is newer than the compiler's.
target_link_directories(panel_solid PRIVATE $<TARGET_FILE_DIR:precice::precice>)
target_link_directories(panel_fluid PRIVATE $<TARGET_FILE_DIR:precice::precice>)
