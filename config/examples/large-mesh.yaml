# yaml-language-server: $schema=../rbfmap.schema.json
# Millions of vertices on a GPU that the solver fills too.
method: rbf-pum-direct
executor: cuda                  # fail if there is no GPU, instead of using the CPU
gpu-device-id: 0                # by default, the calling thread's current GPU
execution-mode: minimal-memory  # compute the clusters' blocks at each map: the same bits, more slowly
