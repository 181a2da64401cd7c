find_path(RBFMAP_BOOST_INCLUDE boost/test/included/unit_test.hpp REQUIRED)

add_library(rbfmap_test_main STATIC support/main.cpp)
target_include_directories(rbfmap_test_main SYSTEM PUBLIC ${RBFMAP_BOOST_INCLUDE})
target_include_directories(rbfmap_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(rbfmap_test_main PRIVATE -O0)

add_subdirectory(cli)
