find_package(fmt REQUIRED)
find_package(yaml-cpp REQUIRED)

# The one part of lib that the adapters link too.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(rbfmap_text STATIC ${sources})
target_include_directories(rbfmap_text PUBLIC ${PROJECT_SOURCE_DIR}/lib ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(rbfmap_text PRIVATE fmt::fmt $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
