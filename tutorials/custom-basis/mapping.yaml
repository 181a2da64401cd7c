method: rbf-global-direct
basis-library: libmatern.so # from this file's folder
shape-parameter: 0.5
