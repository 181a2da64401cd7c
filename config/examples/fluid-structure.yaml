# yaml-language-server: $schema=../rbfmap.schema.json
# The two directions of a fluid-structure coupling. A solver asks for each by its name.
mappings:
  # Solid to fluid. Rigid motions arrive exactly.
  displacement:
    constraint: consistent

  # Fluid to solid: nodal forces, not pressures. Their sum is kept.
  forces:
    constraint: conservative
