title: Convergence on a curved wall
meshes:
  name: Wall
  generate: wall
  vertices: [400, 1600, 6400]
functions:
  - franke
  - {name: wave, formula: "sin(8*x) * cos(6*y) + z"}
mappings:
  default: {}
  nearest: {method: nearest-neighbor}
  thin-plate:
    method: rbf-pum-direct
    basis-function: thin-plate-splines
    polynomial: on
  local:
    method: rbf-local
    neighbors: [12, 24, 48] # a list is swept
