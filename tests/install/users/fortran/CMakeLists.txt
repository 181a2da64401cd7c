cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES Fortran)

find_package(rbfmap REQUIRED COMPONENTS fortran)
find_package(rbfmap REQUIRED) # a second search must do no harm
add_executable(user main.f90)
target_link_libraries(user PRIVATE rbfmap::fortran)
