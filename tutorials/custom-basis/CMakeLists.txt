cmake_minimum_required(VERSION 3.25)
project(matern LANGUAGES CXX)

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
endif()

find_package(rbfmap REQUIRED)
rbfmap_add_basis(matern matern.cpp)
