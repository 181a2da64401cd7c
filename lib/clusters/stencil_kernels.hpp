#pragma once

#include "algebra/sparse_kernels.hpp"
#include "clusters/cluster_kernels.hpp"

namespace rbfmap
{

/// Which centres a site's stencil may use.
struct Eligibility {
  /// If negative, all. Otherwise the sites are the centres themselves, ranked from coarse to fine, and each uses only
  /// the nearest of those before it. The coarsest are the tree's positions that are multiples of 2^coarse_shift; they
  /// use each other.
  int coarse_shift = -1;
};

struct StencilOptions {
  int size = 0;
  Eligibility eligibility{};
  // If all centres are eligible:
  Rule rule = Rule::Nearest;
  const Anchors *anchors = nullptr;
  /// If given, it gets a 1 for each site whose stencil is left empty for a wider one; see `ClusterOptions`.
  Vertex *deferred = nullptr;
  bool is_non_negative = false;
};

/// Builds sparse matrices from the neighbourhoods in a tree.
class StencilKernels
{
public:
  virtual ~StencilKernels() = default;

  /// A cluster for each of some sites. The slots are the sites.
  virtual ClusterSet form(const Tree &centres, Points sites, Selection some, const StencilOptions &options) = 0;

  /// Copies the clusters' blocks to their sites' rows. What is wider goes to the overflow, after that of `first` rows.
  virtual void store(const ClusterSet &set, const double *blocks, const Hybrid &matrix, Index first) = 0;

  /// Turns each row g of stencils of earlier centres into (e - g) / σ, where e stands for the row's own centre, in the
  /// last place, and σ² = (e - g)ᵀ C (e - g). The rows of the coarsest centres become 0.
  virtual void normalise(const Hybrid &matrix, const ClusterInputs &inputs, Eligibility eligibility) = 0;

  /// The row offsets of a tree's kernel matrix, for a function with a support radius.
  virtual Buffer<Index> count_entries(Basis basis, const Tree &tree) = 0;
  virtual Csr assemble(Basis basis, const Tree &tree, Buffer<Index> offsets) = 0;

  /// `GlobalKernels::evaluate` for such a function, searching the columns' tree instead of visiting them all.
  virtual void evaluate(Basis basis, Points rows, const Tree &columns, InputVectors weights, OutputVectors result) = 0;
};

/// A row per site: its interpolation weights for the centres around it. The rows of stencils of earlier centres have
/// one spare place at the end. A stencil that would spread too thinly takes `wide_size` centres, if that is more.
Hybrid build_stencils(Backend &backend, const Tree &centres, const ClusterInputs &inputs, StencilOptions options,
                      ClusterSummary &summary, int wide_size = 0);

} // namespace rbfmap
