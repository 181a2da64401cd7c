find_package(CLI11 2.1 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(rbfmap_cli ${sources})
target_link_libraries(rbfmap_cli PRIVATE
                      rbfmap_study rbfmap_precice_case rbfmap_files rbfmap::rbfmap CLI11::CLI11 fmt::fmt
                      nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
add_dependencies(rbfmap_cli rbfmap_preload)
set_target_properties(rbfmap_cli PROPERTIES OUTPUT_NAME rbfmap)
