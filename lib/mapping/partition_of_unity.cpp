// Overlapping clusters each interpolate on their own few centres, and a site blends the clusters whose balls hold it.
// Weights and solves are folded into one dense block per cluster, so a map is a single pass over memory.

#include "base/text.hpp"
#include "mapping/interpolant.hpp"
#include "mapping/operator.hpp"
#include "solvers/cluster_blocks.hpp"

#include <algorithm>

namespace rbfmap
{
namespace
{

constexpr int default_cluster_size = 40;
constexpr double default_overlap = 0.12;
/// About this many spacings make a cluster's radius.
constexpr double spacings_per_radius = 4;
/// `execution-mode: auto` stores blocks if they take at most this part of the free memory.
constexpr double affordable = 0.7;

Recipe make_recipe(const Problem &problem, const Tree &sites, const Slots &slots)
{
  const Options &options = problem.options;
  const Interpolant interpolant(options, BasisFunction::Auto);
  const bool automatic = interpolant.function == BasisFunction::Auto;
  interpolant.describe(problem.report);
  return {.centres = problem.centres.points(),
          .sites = sites.points.view(),
          .slot_sites = slots.sites.data(),
          .slot_weights = slots.weights.data(),
          .family = automatic ? Family::Flat : Family::Explicit,
          .basis = {interpolant.function,
                    interpolant.length.value_or(interpolant.length_per_spacing() / spacings_per_radius)},
          .relative_length = !interpolant.length,
          .definite = interpolant.is_definite(),
          .smoothing = options.smoothing,
          .member_offsets = problem.centres.member_offsets(),
          .side_conditions = interpolant.polynomial == Polynomial::On,
          .degree = interpolant.degree,
          .mesh_extent = problem.centres.extent(),
          .max_amplification =
              options.max_amplification.value_or(options.constraint == Constraint::Conservative ? 8 : 100)};
}

bool should_store(const Problem &problem, const ClusterSet &set)
{
  const ExecutionMode mode = problem.options.execution_mode;
  const double needed = ClusterBlocks::bytes_to_store(set);
  // Asking the system takes longer than mapping a small mesh.
  if (mode == ExecutionMode::MinimalMemory || needed < 16e6) {
    return mode != ExecutionMode::MinimalMemory;
  }
  const auto available = static_cast<double>(problem.backend.available_memory());
  if (mode == ExecutionMode::MinimalCompute && needed > available) {
    fail(ErrorCode::OutOfMemory,
         "Storing the clusters' blocks needs {}, but the {} executor has {} free. Set \"execution-mode: auto\" or "
         "minimal-memory, which computes them at each map.",
         format_bytes(needed), to_string(problem.backend.kind()), format_bytes(available));
  }
  return mode == ExecutionMode::MinimalCompute || needed <= affordable * available;
}

class PartitionOfUnity final : public Operator
{
public:
  explicit PartitionOfUnity(Problem &problem)
      : backend_(problem.backend), centres_(problem.centres.size()),
        sites_(backend_.trees().build(problem.sites.view())), site_positions_(backend_.fields().invert(sites_.order))
  {
    problem.sites = {};
    const Options &options = problem.options;
    const Tree &centres = problem.centres.tree();
    ClusterKernels &kernels = backend_.clusters();
    Cover cover =
        kernels.cover(centres, sites_,
                      {options.vertices_per_cluster.value_or(default_cluster_size),
                       options.relative_overlap.value_or(default_overlap), options.project_to_input.value_or(true)});
    slots_ = kernels.find_slots(cover, sites_);
    const Recipe recipe = make_recipe(problem, sites_, slots_);
    ClusterSet narrow = kernels.form(cover, slots_, recipe);
    cover = {};

    const auto add = [&](ClusterSet set, bool may_widen) {
      const bool stored = should_store(problem, set);
      sets_.emplace_back(backend_, std::move(set), recipe, stored, may_widen);
    };
    const bool may_widen = narrow.size < centres_;
    add(std::move(narrow), may_widen);
    if (ClusterSet wide = sets_[0].take_widened(centres); !wide.clusters.empty()) {
      add(std::move(wide), false);
    }
    describe(problem, recipe);

    if (options.constraint == Constraint::Conservative) {
      prepare_transpose();
    }
    if (problem.report.execution_mode == ExecutionMode::MinimalCompute) { // only solves need these
      slots_.weights = {};
      sites_.points = {};
    }
    sites_.boxes = {};
  }

  void apply(const double *at_centres, double *at_sites, int components) override
  {
    double *at_slots = parts_.reserve(backend_, slots_.sites.size() * components);
    double *ordered = ordered_.reserve(backend_, site_positions_.size() * components);
    for (ClusterBlocks &blocks : sets_) {
      blocks.for_each_batch(
          [&](Batch batch) { backend_.blocks().apply(blocks.set(), batch, at_centres, at_slots, components); });
    }
    // In the tree's order, the slots of neighbouring sites are near each other in memory.
    backend_.fields().sum(slots_.by_site, at_slots, ordered, components);
    backend_.fields().gather(site_positions_, ordered, at_sites, components);
  }

  void apply_transposed(const double *at_sites, double *at_centres, int components) override
  {
    prepare_transpose();
    double *parts = parts_.reserve(backend_, parts_by_centre_.members.size() * components);
    double *ordered = ordered_.reserve(backend_, site_positions_.size() * components);
    backend_.fields().gather(sites_.order, at_sites, ordered, components);
    double *next = parts;
    for (ClusterBlocks &blocks : sets_) {
      blocks.for_each_batch([&](Batch batch) {
        backend_.blocks().apply_transposed(blocks.set(), batch, slots_.sites.data(), ordered, next, components);
      });
      next += part_count(blocks) * components;
    }
    backend_.fields().sum(parts_by_centre_, parts, at_centres, components);
  }

private:
  static Index part_count(const ClusterBlocks &blocks) { return blocks.set().patches.size() * blocks.set().size; }

  /// Each centre gathers the patches' parts in a fixed order; atomic sums would differ from run to run.
  void prepare_transpose()
  {
    if (!parts_by_centre_.offsets.empty()) {
      return;
    }
    Index count = 0;
    for (const ClusterBlocks &blocks : sets_) {
      count += part_count(blocks);
    }
    const Buffer<Vertex> centres(backend_, count);
    count = 0;
    for (const ClusterBlocks &blocks : sets_) {
      backend_.clusters().list_patch_centres(blocks.set(), centres.data() + count);
      count += part_count(blocks);
    }
    parts_by_centre_ = backend_.fields().group(centres, centres_);
  }

  void describe(const Problem &problem, const Recipe &recipe) const
  {
    ClusterSummary total;
    Index clusters = 0;
    bool stored = true;
    std::vector<std::int64_t> far;
    for (const ClusterBlocks &blocks : sets_) {
      total = total + backend_.clusters().summarise(blocks.set(), recipe);
      clusters += blocks.set().clusters.size();
      stored = stored && blocks.stored();
      Buffer<Vertex> positions = backend_.clusters().far_sites(blocks.set(), problem.centres.tree(), recipe);
      backend_.fields().look_up(sites_.order, positions);
      const std::vector<Vertex> numbers = positions.read();
      far.insert(far.end(), numbers.begin(), numbers.end());
    }
    std::sort(far.begin(), far.end());
    far.erase(std::unique(far.begin(), far.end()), far.end());
    if (total.amplification == infinity) {
      fail(ErrorCode::SingularSystem,
           "Cannot interpolate on the {}: a cluster is singular even with the roughest function. "
           "Check the coordinates of both meshes, and that their units agree.",
           problem.centre_mesh);
    }

    Report &report = problem.report;
    report.execution_mode = stored ? ExecutionMode::MinimalCompute : ExecutionMode::MinimalMemory;
    report.amplification = total.amplification;
    report.clusters = clusters;
    report.rough_clusters = total.rough;
    report.widened_clusters = sets_.size() > 1 ? sets_[1].set().clusters.size() : 0;
    if (total.rough > 0 && recipe.family == Family::Explicit) {
      report.warnings.push_back(fmt::format(
          "In {} of {} clusters, {} was singular or exceeded max-amplification ({:g}), and a rougher function took its "
          "place. Leave basis-function at auto, choose a narrower one, or raise max-amplification.",
          total.rough, clusters, to_string(recipe.basis.function), recipe.max_amplification));
    }
    if (total.amplification > recipe.max_amplification) {
      report.warnings.push_back(fmt::format("The amplification is {:.3g} even with the roughest function. Raise "
                                            "max-amplification (now {:g}), or use nearest-neighbor, which has 1.",
                                            total.amplification, recipe.max_amplification));
    }
    if (total.unspanned > 0) {
      report.warnings.push_back(fmt::format("In {} of {} clusters the {} is too flat or too small to extrapolate from, "
                                            "to vertices of the {} up to {:.2g} "
                                            "away. Fields are taken as constant across that gap, and a conservative "
                                            "mapping loses the moment of that lever.",
                                            total.unspanned, clusters, problem.centre_mesh, problem.site_mesh,
                                            total.unspanned_distance));
    }
    if (!far.empty()) {
      report.warnings.push_back(
          fmt::format("{} vertices of the {}, the first being vertex {}, lie far from every vertex "
                      "of the {}. Check that the meshes overlap and have the same unit.",
                      far.size(), problem.site_mesh, far[0], problem.centre_mesh));
    }
    report.far_sites = std::move(far);
  }

  Backend &backend_;
  Index centres_;
  Tree sites_;
  Buffer<Vertex> site_positions_;
  Slots slots_;
  std::vector<ClusterBlocks> sets_; ///< the ordinary clusters, then the widened ones if there are any
  Groups parts_by_centre_;
  Buffer<double> parts_;
  Buffer<double> ordered_;
};

} // namespace

std::unique_ptr<Operator> make_partition_of_unity(Problem &problem)
{
  return std::make_unique<PartitionOfUnity>(problem);
}

} // namespace rbfmap
