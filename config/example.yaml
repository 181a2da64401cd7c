# yaml-language-server: $schema=rbfmap.schema.json
# Several mappings, by name. A file with one mapping needs no "mappings:" and no name.
# docs/reference/configuration.md lists every key.
mappings:
  # Consistent, with everything chosen from the meshes.
  displacement: {}

  # Keeps the total force and its moment.
  forces:
    constraint: conservative

  # The classical global interpolant, for up to some ten thousand vertices.
  temperature:
    method: rbf-global-direct
    basis-function: thin-plate-splines
    polynomial: on
