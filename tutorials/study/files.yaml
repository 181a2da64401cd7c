# run.sh copies this file, and points the two paths at your meshes.
title: Mapping between two meshes, in both directions
meshes:
  - {name: Forward, source: source.vtk, target: target.vtk}
  - {name: Backward, source: target.vtk, target: source.vtk}
functions: [franke]
repeats: 3
mappings:
  default: {}
  nearest: {method: nearest-neighbor}
  thin-plate:
    method: rbf-pum-direct
    basis-function: thin-plate-splines
    polynomial: on
  wendland-c6:
    method: rbf-pum-direct
    basis-function: compact-polynomial-c6
    support-radius: [0.05, 0.1, 0.2, 0.5, 1] # for meshes about 1 long
