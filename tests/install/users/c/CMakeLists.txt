cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES C)

find_package(rbfmap ${WANTED} REQUIRED)
add_executable(user main.c)
target_link_libraries(user PRIVATE rbfmap::rbfmap)
