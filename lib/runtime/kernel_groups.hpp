#pragma once

// The groups of kernels. X(Interface, name) gives `Backend::name()`, which the group's source makes with
// `RBFMAP_PROVIDE`.

#define RBFMAP_KERNEL_GROUPS(X)                                                                                        \
  X(AssemblyKernels, assembly)                                                                                         \
  X(BlockKernels, blocks)                                                                                              \
  X(BodyKernels, bodies)                                                                                               \
  X(CarrierKernels, carriers)                                                                                          \
  X(CellKernels, cells)                                                                                                \
  X(CloudKernels, clouds)                                                                                              \
  X(ClusterKernels, clusters)                                                                                          \
  X(ContactKernels, contacts)                                                                                          \
  X(EntropyKernels, entropy)                                                                                           \
  X(FacetKernels, facets)                                                                                              \
  X(FieldKernels, fields)                                                                                              \
  X(FootKernels, feet)                                                                                                 \
  X(GapKernels, gaps)                                                                                                  \
  X(GlobalKernels, global)                                                                                             \
  X(HaloKernels, halo)                                                                                                 \
  X(IntegralKernels, integrals)                                                                                        \
  X(LeverKernels, levers)                                                                                              \
  X(LimitKernels, limits)                                                                                              \
  X(MotionKernels, motions)                                                                                            \
  X(OverlapKernels, overlaps)                                                                                          \
  X(PieceKernels, pieces)                                                                                              \
  X(RangeKernels, ranges)                                                                                              \
  X(RoughnessKernels, roughness)                                                                                       \
  X(SelectionKernels, selections)                                                                                      \
  X(SlopeKernels, slopes)                                                                                              \
  X(SparseKernels, sparse)                                                                                             \
  X(StencilKernels, stencils)                                                                                          \
  X(SumKernels, sums)                                                                                                  \
  X(SumPlanKernels, sum_plans)                                                                                         \
  X(TreeKernels, trees)                                                                                                \
  X(TurningKernels, turnings)                                                                                          \
  X(VolumeKernels, volumes)
