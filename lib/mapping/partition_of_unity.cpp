// Overlapping clusters each interpolate on their own few centres, and a site blends the clusters whose balls hold it.
// Weights and solves are folded into one dense block per cluster, so a map is a single pass over memory.

#include "mapping/local_methods.hpp"
#include "solvers/cluster_blocks.hpp"
#include "solvers/storage.hpp"

namespace rbfmap
{
namespace
{

CoverOptions cover_options(const Options &options)
{
  constexpr double default_overlap = 0.12;
  return {neighborhood(options), options.relative_overlap.value_or(default_overlap)};
}

/// The centres are covered first, unless the options say otherwise, so that the balls there do not depend on the sites.
Cover cover_centres(Backend &backend, const Options &options, const Tree &centres)
{
  return options.project_to_input.value_or(true)
             ? backend.clusters().cover(centres, centres, cover_options(options), {})
             : Cover{};
}

struct CentreCover : Derived {
  Cover cover;
};

Cover find_cover(const Problem &problem, const Tree &sites)
{
  const Tree &centres = problem.centres.tree();
  if (!problem.derived) {
    auto first = std::make_shared<CentreCover>();
    first->cover = cover_centres(problem.backend, problem.options, centres);
    problem.derived = first;
  }
  return problem.backend.clusters().cover(centres, sites, cover_options(problem.options),
                                          static_cast<CentreCover &>(*problem.derived).cover);
}

class PartitionOfUnity final : public Operator, public LeaveOneOut
{
public:
  /// With `weights`, the cover is given; see `make_part_of_unity`.
  PartitionOfUnity(Problem &problem, bool leave_out, Cover cover = {}, Buffer<double> *weights = nullptr)
      : backend_(problem.backend), centres_(problem.centres.size()),
        sites_(backend_.trees().build(problem.sites.view())), site_positions_(backend_.fields().invert(sites_.order))
  {
    problem.sites = {};
    const Options &options = problem.options;
    const Tree &centres = problem.centres.tree();
    ClusterKernels &kernels = backend_.clusters();
    progress(options, 0.25, "Forming the clusters");
    if (weights == nullptr) {
      cover = find_cover(problem, sites_);
    }
    slots_ = kernels.find_slots(cover, sites_);
    if (weights != nullptr) {
      backend_.fields().gather(site_positions_, slots_.totals.data(), weights->reserve(backend_, sites_.size()), 1);
    }
    slots_.totals = {};
    Recipe recipe = make_recipe(problem, sites_);
    recipe.leave_out = leave_out;
    recipe.slot_sites = slots_.sites.data();
    recipe.slot_weights = slots_.weights.data();
    ClusterSet narrow = kernels.form(cover, slots_, recipe);
    cover = {};

    progress(options, 0.55, "Solving the clusters");
    bool all_stored = true;
    const auto add = [&](ClusterSet set, bool may_widen) {
      const bool stored =
          should_store(backend_, options.execution_mode, ClusterBlocks::bytes_to_store(set), "the clusters' blocks");
      all_stored = all_stored && stored;
      sets_.emplace_back(backend_, std::move(set), recipe, stored, may_widen);
    };
    const bool may_widen = narrow.size < centres_;
    add(std::move(narrow), may_widen);
    if (ClusterSet wide = sets_[0].take_widened(centres); !wide.clusters.empty()) {
      add(std::move(wide), false);
    }
    GuardLog log(problem, sites_, recipe, sets_[0].set().size);
    for (const ClusterBlocks &blocks : sets_) {
      log.add(blocks.set());
    }
    log.finish();
    problem.report.execution_mode = all_stored ? ExecutionMode::MinimalCompute : ExecutionMode::MinimalMemory;

    if (options.constraint == Constraint::Conservative) {
      prepare_transpose();
    }
    if (all_stored) { // only solves need these
      slots_.weights = {};
    }
    sites_.boxes = {};
  }

  void apply(const double *at_centres, double *at_sites, int components) override
  {
    fill_slots(at_centres, components, Part::All);
    blend(at_sites, components);
  }

  void apply_transposed(const double *at_sites, double *at_centres, int components) override
  {
    put_in_order(at_sites, components);
    load_centres(at_centres, components, Part::All);
  }

  void mark_used(const Flags &centres) override
  {
    for (const ClusterBlocks &blocks : sets_) {
      backend_.halo().mark(blocks.set().centres, centres);
    }
  }

  void set_remote(Flags centres) override
  {
    for (ClusterBlocks &blocks : sets_) {
      blocks.split(centres);
    }
  }

  void apply_early(const double *at_centres, double * /*at_sites*/, int components) override
  {
    fill_slots(at_centres, components, Part::Interior);
  }

  void apply_late(const double *at_centres, double *at_sites, int components) override
  {
    fill_slots(at_centres, components, Part::Edge);
    blend(at_sites, components);
  }

  void apply_transposed_early(const double *at_sites, double *at_centres, int components) override
  {
    put_in_order(at_sites, components);
    backend_.zero(parts_.data(), parts_by_centre_.members.size() * components * sizeof(double));
    load_centres(at_centres, components, Part::Edge);
  }

  void apply_transposed_late(const double * /*at_sites*/, double *at_centres, int components) override
  {
    load_centres(at_centres, components, Part::Interior);
  }

  void find_errors(const double *at_centres, double *errors, int components) override
  {
    apply(at_centres, errors, components);
  }

  [[nodiscard]] PointBuffer copy_sites() const override
  {
    return copy_points(backend_, sites_.points.view(), site_positions_);
  }

  void list_entries(const EntrySink &sink) override
  {
    const std::vector<Vertex> order = sites_.order.read();
    const std::vector<Vertex> slot_sites = slots_.sites.read();
    for (ClusterBlocks &blocks : sets_) {
      blocks.list_entries(
          [&](Vertex slot, Vertex centre, double value) { sink(order[slot_sites[slot]], centre, value); });
    }
  }

private:
  void fill_slots(const double *at_centres, int components, Part part)
  {
    double *at_slots = parts_.reserve(backend_, slots_.sites.size() * components);
    for (ClusterBlocks &blocks : sets_) {
      blocks.for_each_batch(
          [&](Batch batch) { backend_.blocks().apply(blocks.set(), batch, at_centres, at_slots, components); }, part);
    }
  }

  void blend(double *at_sites, int components)
  {
    // In the tree's order, the slots of neighbouring sites are near each other in memory.
    double *ordered = ordered_.reserve(backend_, site_positions_.size() * components);
    backend_.fields().sum(slots_.by_site, parts_.data(), ordered, components);
    backend_.fields().gather(site_positions_, ordered, at_sites, components);
  }

  void put_in_order(const double *at_sites, int components)
  {
    prepare_transpose();
    parts_.reserve(backend_, parts_by_centre_.members.size() * components);
    backend_.fields().gather(sites_.order, at_sites, ordered_.reserve(backend_, site_positions_.size() * components),
                             components);
  }

  void load_centres(double *at_centres, int components, Part part)
  {
    double *next = parts_.data();
    for (ClusterBlocks &blocks : sets_) {
      blocks.for_each_batch(
          [&](Batch batch) {
            backend_.blocks().apply_transposed(blocks.set(), batch, slots_.sites.data(), ordered_.data(), next,
                                               components);
          },
          part);
      next += part_count(blocks) * components;
    }
    backend_.fields().sum(parts_by_centre_, parts_.data(), at_centres, components);
  }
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
  return std::make_unique<PartitionOfUnity>(problem, false);
}

Cover cover_part(Backend &backend, const Options &options, const Tree &centres, const Tree &sites)
{
  const Cover near = backend.halo().keep_near(cover_centres(backend, options, centres), sites);
  return backend.clusters().cover(centres, sites, cover_options(options), near);
}

std::unique_ptr<Operator> make_part_of_unity(Problem &problem, Cover cover, Buffer<double> &weights)
{
  return std::make_unique<PartitionOfUnity>(problem, false, std::move(cover), &weights);
}

std::unique_ptr<LeaveOneOut> cross_validate_partition_of_unity(Problem &problem)
{
  return std::make_unique<PartitionOfUnity>(problem, true);
}

} // namespace rbfmap
