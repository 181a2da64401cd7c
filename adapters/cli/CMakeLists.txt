find_package(CLI11 2.1 REQUIRED)
find_package(EXPAT REQUIRED)
find_package(fmt REQUIRED)

# Apart from the executable, so that tests and other adapters can read and write meshes too.
add_library(rbfmap_mesh_io STATIC
            io/base64.cpp
            io/csv_reader.cpp
            io/csv_writer.cpp
            io/files.cpp
            io/formats.cpp
            io/mesh_data.cpp
            io/simplices.cpp
            io/text.cpp
            io/vtk_reader.cpp
            io/vtk_scanner.cpp
            io/vtk_writer.cpp
            io/vtu_writer.cpp
            io/xml.cpp)
target_include_directories(rbfmap_mesh_io PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(rbfmap_mesh_io PRIVATE EXPAT::EXPAT fmt::fmt)

add_executable(rbfmap_cli check_command.cpp import_command.cpp info_command.cpp main.cpp map_command.cpp
               mapping_input.cpp precice_mapping.cpp io/matrix_market.cpp)
target_link_libraries(rbfmap_cli PRIVATE rbfmap::rbfmap rbfmap_mesh_io CLI11::CLI11 fmt::fmt)
set_target_properties(rbfmap_cli PROPERTIES OUTPUT_NAME rbfmap)

include(io/tables.cmake)
add_subdirectory(study)
