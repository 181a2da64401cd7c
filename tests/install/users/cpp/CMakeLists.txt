cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 14) # each of rbfmap's targets must raise it

find_package(rbfmap REQUIRED COMPONENTS parallel)
add_executable(user main.cpp)
target_link_libraries(user PRIVATE rbfmap::rbfmap)
add_executable(loop loop.cpp)
target_link_libraries(loop PRIVATE rbfmap::parallel)
rbfmap_add_basis(own_basis basis.cpp)
