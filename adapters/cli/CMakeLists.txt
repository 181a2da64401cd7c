find_package(CLI11 2.1 REQUIRED)
find_package(EXPAT REQUIRED)
find_package(fmt REQUIRED)
find_package(LibLZMA QUIET)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_path(LZ4_INCLUDE_DIR lz4.h REQUIRED)
find_library(LZ4_LIBRARY lz4 REQUIRED)

# Apart from the executable, so that tests and other adapters can read and write meshes too.
add_library(rbfmap_mesh_io STATIC
            io/base64.cpp
            io/cell_centres.cpp
            io/compression.cpp
            io/csv_reader.cpp
            io/csv_writer.cpp
            io/files.cpp
            io/formats.cpp
            io/ghosts.cpp
            io/mesh_data.cpp
            io/pieces.cpp
            io/simplices.cpp
            io/temporary_file.cpp
            io/text.cpp
            io/vtk_reader.cpp
            io/vtk_rules.cpp
            io/vtk_scanner.cpp
            io/vtk_writer.cpp
            io/vtk_xml_cells.cpp
            io/vtk_xml_file.cpp
            io/vtk_xml_reader.cpp
            io/vtu_writer.cpp
            io/xml.cpp)
target_include_directories(rbfmap_mesh_io PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(rbfmap_mesh_io SYSTEM PRIVATE ${LZ4_INCLUDE_DIR})
target_link_libraries(rbfmap_mesh_io PRIVATE EXPAT::EXPAT fmt::fmt Threads::Threads ZLIB::ZLIB ${LZ4_LIBRARY})
if(LibLZMA_FOUND)
  target_compile_definitions(rbfmap_mesh_io PRIVATE RBFMAP_HAS_LZMA)
  target_link_libraries(rbfmap_mesh_io PRIVATE LibLZMA::LibLZMA)
else()
  message(STATUS "rbfmap: VTK files compressed with LZMA OFF (install liblzma-dev)")
endif()

add_executable(rbfmap_cli check_command.cpp field_choice.cpp import_command.cpp info_command.cpp main.cpp
               map_command.cpp map_report.cpp mapping_input.cpp precice_mapping.cpp io/matrix_market.cpp)
target_link_libraries(rbfmap_cli PRIVATE rbfmap::rbfmap rbfmap_mesh_io CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
set_target_properties(rbfmap_cli PROPERTIES OUTPUT_NAME rbfmap)

include(io/tables.cmake)
add_subdirectory(study)
