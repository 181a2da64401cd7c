# yaml-language-server: $schema=../rbfmap.schema.json
# A flux per area, such as a heat flux: interpolated, then scaled so that its integral over the surface is kept.
# Both meshes need cells: triangles in 3D, edges in 2D.
constraint: scaled-consistent-surface
