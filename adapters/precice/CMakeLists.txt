# Header-only, so it needs no preCICE here. A solver links its own precice::precice beside it.
add_library(rbfmap_precice INTERFACE)
add_library(rbfmap::precice ALIAS rbfmap_precice)
set_target_properties(rbfmap_precice PROPERTIES EXPORT_NAME precice)
target_include_directories(rbfmap_precice INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                                    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(rbfmap_precice INTERFACE rbfmap::rbfmap)

install(TARGETS rbfmap_precice EXPORT rbfmapTargets)
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
