#pragma once

#include "algebra/sparse_kernels.hpp"

namespace rbfmap
{

struct Cover;
struct Slots;

/// The centres around each site.
struct Neighborhoods {
  Csr members; ///< with a 1 for each
  Buffer<Vertex> of_site;
};

/// Ranges are a field with two values for each component: the lower end, then the upper.
class RangeKernels
{
public:
  virtual ~RangeKernels() = default;

  /// Each site gets the cluster with the largest weight. `positions` leads from a site to its place in the slots' tree.
  virtual Neighborhoods of_clusters(const Cover &cover, const Slots &slots, const Buffer<Vertex> &positions,
                                    Index centres) = 0;

  /// `sites` has the site of each row.
  virtual Neighborhoods of_rows(const Csr &matrix, const Buffer<Vertex> &sites) = 0;

  /// Of each row's members.
  virtual void find_ranges(const Csr &members, const double *field, double *ranges, int components) = 0;

  /// The range between 0 and each value.
  virtual void span_to_zero(const double *values, Index count, double *ranges) = 0;
};

} // namespace rbfmap
