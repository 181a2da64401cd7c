#pragma once

#include "backend/field_kernels.hpp"
#include "backend/global_kernels.hpp"
#include "backend/tree_kernels.hpp"
#include "basis/basis.hpp"
#include "basis/ladder.hpp"

namespace rbfmap
{

/// Where a cluster's weight is not 0.
struct Ball {
  Point seed;
  double radius;
};

/// Balls that cover all sites, each with the `size` centres nearest to its seed.
struct Cover {
  int size = 0;
  Buffer<Ball> balls;
  Buffer<Vertex> centres;
};

struct CoverOptions {
  int size;       ///< centres per cluster
  double overlap; ///< a ball is larger by this part than the region that it is trusted to cover
};

/// A slot is one site in one ball. Those of a ball are consecutive.
struct Slots {
  Buffer<Vertex> first;   ///< per ball, and one more
  Buffer<Vertex> sites;   ///< positions in the sites' tree
  Buffer<double> weights; ///< those of a site sum to 1
  Groups by_site;
  Buffer<double> totals; ///< of each site's weights, before they were made to sum to 1
};

/// A cluster's principal axes. Its local coordinates are along these, and at most 1 for its centres.
struct Shape {
  Point mean;
  Point axes[3]; ///< unit vectors, by falling spread
  double scale;  ///< the local unit of length
  Point spread;  ///< root mean square of the centres' local coordinates
  Point extent;  ///< their largest magnitudes
  Point reach;   ///< the same for the sites
  Index rank;    ///< the axes from this one on are flat
};

/// The worst that any site of a cluster met in its latest solve.
struct Verdict {
  double amplification; ///< infinite if the factorisation failed
  double doubt;         ///< the error for the field |x - site|⁴, which is small if the centres surround the site
  double squared_gap;   ///< to the nearest centre
};

enum class Stage : std::uint8_t { Pending, Done, NeedsWidening };

/// It has no padding, whose copying compute-sanitizer would report as a read of uninitialised memory.
struct Cluster {
  Point seed;
  Vertex first_slot;
  Vertex sites;
  Vertex first_row; ///< of its block, among the rows of its set
  Stage stage;
  Family family;
  std::int16_t rung;
  Shape shape;
  Verdict verdict;
};

/// Some of a cluster's sites: the unit of work, so that a cluster with very many sites occupies many teams.
struct Patch {
  static constexpr int most_rows = 256;

  Vertex cluster;
  Vertex first_slot;
  Vertex first_row;
  int rows;
};

/// Clusters with equally many centres. Their blocks form one row-major matrix with a row per slot.
struct ClusterSet {
  int size = 0;
  Buffer<Cluster> clusters;
  Buffer<Vertex> centres;
  Buffer<Patch> patches; ///< by rising row
  Index rows = 0;
  bool single_sites = false; ///< whether each cluster has one

  /// The length of a row, with zeros after the last centre.
  [[nodiscard]] int stride() const { return round_up(size, 8); }
};

/// What the clusters' interpolants are made from.
struct Recipe {
  Points centres;
  Points sites;
  const Vertex *slot_sites = nullptr;   ///< if null, the slots are the sites
  const double *slot_weights = nullptr; ///< if null, all are 1

  Family family = Family::Flat;
  Basis basis{};                ///< for Family::Explicit
  bool relative_length = false; ///< whether that length is in cluster radii
  bool definite = true;
  double smoothing = 0;
  const Vertex *member_offsets = nullptr; ///< see Centres
  bool side_conditions = true;
  int degree = 1; ///< -1 without a polynomial

  double mesh_extent = 0;
  double max_amplification = 0;
  bool widen_if_doubtful = true;
  /// Each site is one of its cluster's centres, and its row gives the error of interpolating there from the others.
  bool leave_out = false;

  [[nodiscard]] RBFMAP_KERNEL Vertex site(Vertex slot) const { return slot_sites != nullptr ? slot_sites[slot] : slot; }
};

/// `count` numbers from `first` on; or the entries of a list at those places.
struct Selection {
  const Vertex *subset = nullptr;
  Index first = 0;
  Index count = 0;

  RBFMAP_KERNEL Index operator[](Index i) const { return subset != nullptr ? subset[first + i] : first + i; }
};

/// Some patches of a set, and where their rows are.
struct Batch {
  Selection patches;
  double *blocks = nullptr;
  Index first_row = 0; ///< the row that `blocks` starts with
};

/// Of the clusters that are done.
struct ClusterSummary {
  double amplification = 0;
  double unspanned_distance = 0; ///< the farthest that a site was moved towards its centres
  Index unspanned = 0;           ///< clusters in which one was
  Index rough = 0;
  Index clusters = 0;

  RBFMAP_KERNEL ClusterSummary operator+(const ClusterSummary &other) const
  {
    return {max(amplification, other.amplification), max(unspanned_distance, other.unspanned_distance),
            unspanned + other.unspanned, rough + other.rough, clusters + other.clusters};
  }
};

/// Forms the clusters of a partition of unity.
class ClusterKernels
{
public:
  virtual ~ClusterKernels() = default;

  /// The balls of `start`, and as many more as it takes to cover the points, which may be the centres themselves.
  /// With fewer centres than two clusters take, there is one ball with all of them.
  virtual Cover cover(const Tree &centres, const Tree &points, CoverOptions options, const Cover &start) = 0;
  virtual Slots find_slots(const Cover &cover, const Tree &sites) = 0;

  /// A pending cluster for each ball that has a site.
  virtual ClusterSet form(const Cover &cover, const Slots &slots, const Recipe &recipe) = 0;

  virtual void find_shapes(const ClusterSet &set, const Recipe &recipe) = 0;

  /// Moves the clusters that need it to a set of their own, where each has as many centres again, spread over a wider
  /// neighbourhood. The clusters that stay keep their rows.
  virtual ClusterSet widen(ClusterSet &set, const Tree &centres, const Recipe &recipe) = 0;

  /// Judges the pending clusters by their verdicts, and returns the patches that must be solved again.
  virtual Buffer<Vertex> review(const ClusterSet &set, const Recipe &recipe, bool may_widen) = 0;

  virtual ClusterSummary summarise(const ClusterSet &set, const Recipe &recipe) = 0;

  /// The sites that are farther from every centre than a cluster of theirs is large.
  virtual Buffer<Vertex> far_sites(const ClusterSet &set, const Tree &centres, const Recipe &recipe) = 0;

  /// For each patch, its centres. `centres` has room for `size` per patch.
  virtual void list_patch_centres(const ClusterSet &set, Vertex *centres) = 0;
};

/// Computes and applies the blocks, which map values at a cluster's centres to weighted values at its slots.
class BlockKernels
{
public:
  virtual ~BlockKernels() = default;

  /// Raises the clusters' verdicts, and writes the blocks unless the batch has no place for them.
  virtual void solve(const ClusterSet &set, const Recipe &recipe, Batch batch) = 0;

  virtual void apply(const ClusterSet &set, Batch batch, const double *at_centres, double *at_slots,
                     int components) = 0;

  /// Writes each patch's part of the result, in the order of `list_patch_centres`.
  virtual void apply_transposed(const ClusterSet &set, Batch batch, const Vertex *slot_sites, const double *at_sites,
                                double *parts, int components) = 0;
};

} // namespace rbfmap
