# rbfmap_add_basis(NAME SOURCE) builds libNAME.so, for the YAML key basis-library, from a source file that uses
# <rbfmap/basis.hpp>. If the project has enabled the language CUDA, the function runs on the GPU too.
function(rbfmap_add_basis name source)
  cmake_path(ABSOLUTE_PATH source)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if("CUDA" IN_LIST languages)
    set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu)
    file(CONFIGURE OUTPUT ${wrapper} CONTENT "#include \"${source}\"\n")
    add_library(${name} MODULE ${wrapper})
    target_compile_options(${name} PRIVATE -std=c++20 -Xcompiler=-fno-math-errno)
    # Otherwise CMake would add a -std flag of its own, or fail where it knows none for C++20.
    set(CMAKE_CUDA_STANDARD_DEFAULT "" PARENT_SCOPE)
  else()
    add_library(${name} MODULE ${source})
    target_compile_features(${name} PRIVATE cxx_std_20)
  endif()
  target_link_libraries(${name} PRIVATE rbfmap::parallel)
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
endfunction()
