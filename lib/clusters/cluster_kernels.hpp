#pragma once

#include "algebra/global_kernels.hpp"
#include "basis/basis.hpp"
#include "clusters/chart.hpp"
#include "clusters/spectra.hpp"
#include "runtime/field_kernels.hpp"
#include "spatial/edges.hpp"
#include "spatial/tree_kernels.hpp"

namespace rbfmap
{

/// The default numbers of centres. Each is about half as many again as the automatic function has monomials: 21 on a
/// surface, and 35 in a volume. Stencils stop at 20 there, and are as wide as a volume's cluster where they need to be.
/// With 32 centres on a surface, there are more clusters and a map is no faster.
inline constexpr int surface_cluster_size = 40;
inline constexpr int volume_cluster_size = 56;
inline constexpr int stencil_size = 32;

/// Which centres a cluster takes; see neighborhood.hpp.
enum class Rule : std::int32_t {
  Smooth,  ///< as `Rows`, but fewer where that makes them a smooth curve or surface
  Rows,    ///< the nearest, or some of each row on stretched cells
  Nearest, ///< as `Rows`, but only where the nearest do not span the site
  All,     ///< there is one cluster
};

struct ClusterOptions {
  Rule rule;
  int size;        ///< centres per cluster on a curve or surface
  int volume_size; ///< and elsewhere; at least as many
  /// A ball is larger by this part than the region that it is trusted to cover. The default of `relative-overlap` is
  /// 0.12. At 0.02, the benchmark's `coarse_fine` of 10,000 vertices reverses 5% of its loads instead of 2%. At 0.05, a
  /// map is only 4 to 10% faster. At 0.3, the memory grows by a quarter.
  double overlap = 0;
  /// Leaves a cluster empty that spreads its centres thinly: between a volume's rows, or around a hole.
  bool defers_thin = false;
  /// The part of their margins that the clusters which a cover starts from must have left around a site.
  double start_margin = 1;
  EdgesView edges{}; ///< if there are any, see growth.hpp in place of the rule
};

/// A site's anchor is its nearest centre. It takes its value from clusters that hold this, however far away it lies.
struct Anchors {
  /// One thread looks at no more of a centre's sites than this. A GPU's thread needs about 0.1 ms for them.
  static constexpr Vertex run = 256;

  Buffer<Vertex> of_site;
  Groups by_centre;
  /// Per centre: a centre on the other side of one of its sites, if that lies well between the two; or -1.
  Buffer<Vertex> opposites;
};

/// Clusters that cover all sites between them. Each has a list of `size` centres, of which its chart counts the first.
struct Cover {
  int size = 0;
  Buffer<Chart> charts;
  Buffer<Vertex> centres;
};

/// A slot is one site in one cluster. Those of a cluster are consecutive.
struct Slots {
  Buffer<Vertex> first;   ///< per cluster, and one more
  Buffer<Vertex> sites;   ///< positions in the sites' tree
  Buffer<double> weights; ///< those of a site sum to 1
  Groups by_site;
  Buffer<double> totals; ///< of each site's weights, before they were made to sum to 1
};

/// A site does without a cluster whose weight is below this part of its largest.
struct Slight {
  double on_surfaces = 0;
  double in_volumes = 0;
};

/// Some of a cluster's sites: the unit of work, so that a cluster with very many sites occupies many teams.
struct Patch {
  static constexpr int most_rows = 256;

  Vertex cluster;
  Vertex first_slot;
  Vertex first_row;
  int rows;
};

/// Whether a patch is the first of its cluster.
RBFMAP_INLINE bool is_first(const Patch *patches, Index number)
{
  return number == 0 || patches[number - 1].cluster != patches[number].cluster;
}

/// The largest absolute row sums of a cluster's block, before any limit.
struct Amplification {
  double named;     ///< with the function that the options name; infinite if its matrix is singular
  double automatic; ///< 0 if the named function serves
};

/// The centres that the entries of a block's rows belong to: the corners, if there are any, and then the list.
struct BlockColumns {
  const Vertex *corners;
  const Vertex *lists;
  int corner_count;
  int size;

  [[nodiscard]] RBFMAP_KERNEL int count() const { return corner_count + size; }

  RBFMAP_KERNEL Vertex operator()(Index cluster, int column) const
  {
    return column < corner_count ? corners[cluster * corner_count + column]
                                 : lists[cluster * size + min(column - corner_count, size - 1)];
  }
};

/// Clusters with lists of equal length. Their blocks form one row-major matrix with a row per slot.
struct ClusterSet {
  static constexpr int corner_count = 4;

  int size = 0;
  Buffer<Chart> charts;
  Buffer<Vertex> centres;
  Buffer<Amplification> amplifications;
  Buffer<Patch> patches; ///< by rising row
  Index rows = 0;
  bool single_sites = false; ///< whether each cluster has one
  Buffer<Vertex> corners{};  ///< only for narrow blocks, whose entries are floats; see corners.hpp

  [[nodiscard]] bool is_narrow() const { return !corners.empty(); }
  [[nodiscard]] BlockColumns columns() const
  {
    return {corners.data(), centres.data(), is_narrow() ? corner_count : 0, size};
  }

  /// The length of a row, with zeros after the last centre.
  [[nodiscard]] int stride() const { return columns().corner_count + round_up(size, 8); }
  [[nodiscard]] Index row_bytes() const { return stride() * Index{is_narrow() ? 4 : 8}; }
};

/// What the clusters' interpolants are made from.
struct ClusterInputs {
  Points centres;
  Points sites;
  const Vertex *anchors = nullptr;      ///< may be null
  const Vertex *opposites = nullptr;    ///< for `far`
  const Vertex *slot_sites = nullptr;   ///< if null, the slots are the sites
  const double *slot_weights = nullptr; ///< if null, all are 1
  /// If given, it gets a 1 for each site that lies farther from the centres than its cluster is large, and than `gap`.
  Vertex *far = nullptr;
  double gap = 0;

  // Of a named function. With `BasisFunction::Auto` they do not apply.
  Basis basis{};
  bool relative_length = false; ///< whether its length is in cluster radii
  bool definite = true;
  double smoothing = 0;
  const Vertex *member_offsets = nullptr; ///< see Centres
  bool side_conditions = true;
  int degree = 1; ///< -1 without a polynomial

  double max_amplification = 0; ///< beyond which the automatic function takes over from a named one
  /// Each site is one of its cluster's centres, and its row gives the error of interpolating there from the others.
  bool leave_out = false;
  /// If there are any, each site is a centre and has so many rows: the derivatives along its chart's axes.
  int slope_axes = 0;

  /// What the automatic function's rows may use of that; the gap term needs little. A row that is held back loses its
  /// order. But in a volume many sites extrapolate at the rim, and their loads would add up on the same centres.
  /// With 0.5 on surfaces, the displacement in tutorials/fsi is off by 6e-4 instead of 6e-5. With 0.9 in volumes, equal
  /// loads among random points scatter by a third more.
  [[nodiscard]] RBFMAP_KERNEL double limit(bool in_volume) const
  {
    return 1 + (in_volume ? 0.5 : 0.9) * (max_amplification - 1);
  }

  /// For a site and its foot, in a chart's coordinates.
  RBFMAP_KERNEL void note_if_far(const Chart &chart, Vertex site, Point local, Point foot) const
  {
    const Vertex anchor = anchors[site];
    // Two spacings are far at the rim of a surface. Random points leave that much of a volume's corner empty.
    const double two_spacings = clamp(1.8 * chart.spacing(2), 0.5, 1) * chart.reach;
    const double beyond = chart.base < 3 ? clamp(gap, two_spacings, chart.reach) : chart.reach;
    if (far != nullptr && squared_distance(sites[site], centres[anchor]) > beyond * beyond &&
        ((opposites[anchor] < 0 && chart.length_of(foot - chart.local(centres[anchor])) > beyond) ||
         chart.length_of(local - foot) > max(chart.reach, gap))) {
      atomic_max(far + site, 1);
    }
  }

  [[nodiscard]] RBFMAP_KERNEL bool is_named() const { return basis.function != BasisFunction::Auto; }
  [[nodiscard]] RBFMAP_KERNEL Vertex site(Vertex slot) const { return slot_sites != nullptr ? slot_sites[slot] : slot; }
};

/// `count` numbers from `first` on, or as many entries of a list.
struct Selection {
  Index first = 0;
  Index count = 0;
  const Vertex *list = nullptr;

  RBFMAP_KERNEL Index operator[](Index i) const { return list != nullptr ? list[first + i] : first + i; }
};

/// Some patches of a set, and where their rows are.
struct Batch {
  Selection patches;
  void *blocks = nullptr;
  Index first_row = 0; ///< the row that `blocks` starts with
};

struct ClusterSummary {
  double amplification = 0;
  Index clusters = 0;
  Index rough = 0;   ///< those whose function exceeded max-amplification
  Index widened = 0; ///< those that took their centres from several rows

  RBFMAP_KERNEL ClusterSummary operator+(const ClusterSummary &other) const
  {
    return {max(amplification, other.amplification), clusters + other.clusters, rough + other.rough,
            widened + other.widened};
  }
};

/// Forms the clusters of a partition of unity.
class ClusterKernels
{
public:
  virtual ~ClusterKernels() = default;

  /// All but `by_centre`. Those of the first sites may be known.
  virtual Anchors find_anchors(const Tree &centres, Points sites, const Anchors &known) = 0;

  /// The clusters of `start`, and as many more as it takes to cover the sites; or the centres, without anchors.
  virtual Cover cover(const Tree &centres, Points sites, const Anchors *anchors, ClusterOptions options,
                      const Cover &start) = 0;

  /// The clusters as they are once their centres have moved, without those that a new cover would form differently.
  virtual Cover move(const Cover &cover, Points from, const Tree &to, const Anchors &anchors) = 0;

  virtual Slots find_slots(const Cover &cover, Points centres, Points sites, const Anchors &anchors, Slight slight) = 0;

  /// So many times for each centre: the cluster to whose middle it lies nearest. The cover is that of the centres.
  virtual Buffer<Vertex> choose_homes(const Cover &cover, Points centres, int times) = 0;

  /// The clusters that have a site, and more than `fewest` but at most `size` centres.
  virtual ClusterSet form(const Cover &cover, const Slots &slots, int fewest, int size) = 0;

  virtual ClusterSummary summarise(const ClusterSet &set, const ClusterInputs &inputs) = 0;

  /// Makes a set's blocks narrow.
  virtual void choose_corners(ClusterSet &set, Points centres) = 0;

  /// Rounds the weights to floats that still sum to 1, so that a site on a centre gets its value from narrow blocks.
  virtual void round_weights(const Slots &slots) = 0;

  /// For each patch, the centres of its block's columns.
  virtual void list_patch_centres(const ClusterSet &set, Vertex *centres) = 0;

  // For clusters that cover a part of the sites.

  /// The patches that have no flagged centre or site, and then the others.
  virtual std::array<Buffer<Vertex>, 2> split_patches(const ClusterSet &set, const Slots &slots, const Flags &centres,
                                                      const Flags &sites) = 0;

  /// The clusters that have a site near their middle.
  virtual Cover keep_near(const Cover &cover, Points centres, Points sites, const Anchors &anchors) = 0;

  /// For each cluster, a ball around all that it may serve, if that lies no farther off the centres than these sites.
  virtual Buffer<Ball> find_reach(const Cover &cover, Points centres, Points sites, const Anchors &anchors) = 0;
};

/// Computes and applies the blocks, which map values at a cluster's centres to weighted values at its slots.
class BlockKernels
{
public:
  virtual ~BlockKernels() = default;

  /// Raises the clusters' amplifications, and writes the blocks unless the batch has no place for them.
  virtual void solve(const ClusterSet &set, const ClusterInputs &inputs, Batch batch) = 0;

  virtual Spectra find_spectra(const ClusterSet &set, Points centres, bool is_fine) = 0;

  virtual void apply(const ClusterSet &set, Batch batch, const double *at_centres, double *at_slots, int components,
                     const Judging &judging) = 0;

  /// Writes each patch's part of the result, in the order of `list_patch_centres`.
  virtual void apply_transposed(const ClusterSet &set, Batch batch, const Vertex *slot_sites, const double *at_sites,
                                double *parts, int components) = 0;
};

} // namespace rbfmap
