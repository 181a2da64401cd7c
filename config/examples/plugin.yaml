# yaml-language-server: $schema=../rbfmap.schema.json
# For a host that links nothing of rbfmap, and opens the library named here with dlopen.
library: librbfmap.so.1

mappings:
  # A basis function of your own, built with the CMake function rbfmap_add_basis.
  temperature:
    method: rbf-global-direct  # or rbf-global-iterative
    basis-library: libmy_basis.so  # relative to this file
    shape-parameter: 2.5  # the function gets the distance over this
