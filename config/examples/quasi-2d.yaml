# yaml-language-server: $schema=../rbfmap.schema.json
# A 2D case in 3D solvers whose meshes are one cell thick, with different thicknesses.
z-dead: true  # z counts neither in distances nor in the polynomial
