# Header-only, so it needs no preCICE here. A solver links its own precice::precice beside it.
add_library(rbfmap_precice INTERFACE)
add_library(rbfmap::precice ALIAS rbfmap_precice)
set_target_properties(rbfmap_precice PROPERTIES EXPORT_NAME precice)
target_include_directories(rbfmap_precice INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                                    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(rbfmap_precice INTERFACE rbfmap::rbfmap)

install(TARGETS rbfmap_precice EXPORT rbfmapTargets)
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

# `rbfmap precice`, which needs no preCICE here either: it finds the solver's at run time.
find_package(fmt REQUIRED)
file(GLOB case_sources CONFIGURE_DEPENDS case/*.cpp)
add_library(rbfmap_precice_case STATIC ${case_sources})
target_link_libraries(rbfmap_precice_case PUBLIC rbfmap_files rbfmap::rbfmap fmt::fmt)

file(GLOB session_sources CONFIGURE_DEPENDS preload/*.cpp)
list(FILTER session_sources EXCLUDE REGEX "/preload[.]cpp$")
add_library(rbfmap_precice_session MODULE ${session_sources})
set_target_properties(rbfmap_precice_session PROPERTIES OUTPUT_NAME rbfmap_precice)
target_link_libraries(rbfmap_precice_session PRIVATE rbfmap_precice_case ${CMAKE_DL_LIBS})
target_link_options(rbfmap_precice_session PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)

add_library(rbfmap_preload MODULE preload/preload.cpp)
target_include_directories(rbfmap_preload PRIVATE ${PROJECT_SOURCE_DIR}/adapters)
target_link_libraries(rbfmap_preload PRIVATE ${CMAKE_DL_LIBS})
target_link_options(rbfmap_preload PRIVATE LINKER:--as-needed)
add_dependencies(rbfmap_preload rbfmap_precice_session)

set_target_properties(rbfmap_precice_session PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
if(NOT SKBUILD)
  install(TARGETS rbfmap_precice_session rbfmap_preload LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
