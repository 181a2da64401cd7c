# The folder "out" has the first two runs, as after an interruption.
meshes:
  - {source: source.csv, target: target.csv}
  - {generate: grid, vertices: [4, 9]}
functions: {formula: x + y}
mappings:
  nearest: {method: nearest-neighbor, executor: cpu}
