# yaml-language-server: $schema=../rbfmap.schema.json
# The global interpolant without a factorised matrix, in a time loop.
method: rbf-global-iterative
basis-function: compact-polynomial-c2
support-radius: 0.1  # in the meshes' unit; it should span several vertices
solver-rtol: 1.0e-8
max-iterations: 500  # a map that needs more fails
warm-start: true     # start from the previous time step's solution
