find_package(nlohmann_json 3.9 REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)

target_sources(rbfmap_cli PRIVATE
               chart.cpp
               figures.cpp
               folder.cpp
               formula.cpp
               markup.cpp
               meshes.cpp
               picture.cpp
               png.cpp
               report.cpp
               results.cpp
               run.cpp
               study_command.cpp
               study_file.cpp
               supervisor.cpp
               yaml_tree.cpp)
target_link_libraries(rbfmap_cli PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB
                      $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
