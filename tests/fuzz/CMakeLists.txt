# The main build only lists the fuzzer for editors and clang-tidy. run.sh builds it, from program/.
add_library(rbfmap_fuzzer OBJECT EXCLUDE_FROM_ALL fuzzer.cpp)
target_link_libraries(rbfmap_fuzzer PRIVATE rbfmap::rbfmap rbfmap_files)
