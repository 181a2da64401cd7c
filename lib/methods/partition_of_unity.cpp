// Overlapping clusters each interpolate on their own few centres, and a site blends the clusters whose balls hold it.
// Weights and solves are folded into one dense block per cluster, so a map is a single pass over memory.

#include "methods/cover_choice.hpp"

#include "basis/interpolant.hpp"
#include "clusters/cluster_blocks.hpp"
#include "methods/limiter.hpp"
#include "methods/local_ranges.hpp"
#include "methods/local_solves.hpp"
#include "runtime/storage.hpp"

#include <algorithm>

namespace rbfmap
{
namespace
{

/// Leaving out a site's slight clusters saves nearly a third of the rows, and the errors on the benchmark's meshes grow
/// by 4% at most. But the blend is steeper, which would raise the error in the gradient of a named function, such as
/// the cubic one, by 60%. And a volume's loads, for whose sake the amplification is held low, would be less even.
Slight slight_weights(const MethodInputs &inputs)
{
  const double part = takes_automatic_function(inputs.options) ? 0.06 : 0;
  return {part, inputs.plan.max_amplification < usual_amplification ? 0 : part};
}

/// Whether the blocks hold floats. A named function may amplify their rounding, and would lose the exactness of a
/// higher degree.
bool is_narrow(Precision precision, const ClusterInputs &inputs, double wide_bytes)
{
  // Smaller blocks stay in a GPU's cache, or a CPU's last one. The rounding also grows with the square of the spacing.
  constexpr double cached = 32e6;
  return precision == Precision::Auto ? wide_bytes > cached && !inputs.is_named() && !inputs.leave_out &&
                                            inputs.max_amplification <= usual_amplification
                                      : precision == Precision::Mixed;
}

class PartitionOfUnity final : public MethodOperator
{
public:
  /// With `weights`, a part is given; see `make_part_of_unity`.
  PartitionOfUnity(MethodInputs &inputs, bool leave_out, Part part = {}, Buffer<double> *weights = nullptr)
      : MethodOperator(inputs), centres_(inputs.centres), watch_(inputs.watch),
        sites_(weights != nullptr ? backend_.trees().extend(part.sites, inputs.sites.view()) : sort_sites(inputs)),
        site_positions_(backend_.fields().invert(sites_.order))
  {
    inputs.sites = {};
    sites_.boxes = {};
    const Options &options = inputs.options;
    const Points sites = sites_.points.view();
    ClusterKernels &kernels = backend_.clusters();
    progress(options, 0.25, "Forming the clusters");
    if (inputs.edges != nullptr) {
      part.anchors.of_site = Buffer<Vertex>::copy_of(backend_, sites_.order);
      backend_.fields().look_up(inputs.anchors, part.anchors.of_site);
    }
    anchors_ = find_anchors(backend_, inputs.centres.tree(), sites, part.anchors);
    Cover cover = std::move(part.cover);
    part = {};
    bool is_new = false;
    if (weights == nullptr) {
      std::optional<Cover> moved = follow(inputs);
      is_new = !moved;
      cover = moved ? std::move(*moved) : find_cover(inputs, sites, anchors_);
    }
    slots_ = kernels.find_slots(cover, inputs.centres.points(), sites, anchors_, slight_weights(inputs));
    anchors_ = {std::move(anchors_.of_site), {}, std::move(anchors_.opposites)};
    if (weights != nullptr) {
      backend_.fields().gather(site_positions_, slots_.totals.data(), weights->reserve(backend_, sites.size), 1);
    }
    slots_.totals = {};
    if (inputs.plan.has_local_bounds) {
      ranges = std::make_shared<LocalRanges>(
          inputs, backend_.ranges().of_clusters(cover, slots_, site_positions_, centres_.size()));
    }
    const int size = cluster_options(options, centres_.size(), inputs.edges).size;
    std::array sets{kernels.form(cover, slots_, 0, size), kernels.form(cover, slots_, size, cover.size)};
    if (is_new && inputs.plan.keeps_clusters) {
      formation_ = std::make_shared<Formation>(Formation{std::move(cover), {}});
      inputs.cache = nullptr; // updates now start from the whole cover
    }
    cover = {};

    progress(options, 0.55, "Solving the clusters");
    solve(inputs, sets, leave_out);
  }

  void restore() override { std::ranges::for_each(sets_, &ClusterBlocks::restore); }

  void expect_transposes() override { prepare_transpose(); }

  void expect_late(const Buffer<Vertex> &centres, const Buffer<Vertex> &sites) override
  {
    FieldKernels &fields = backend_.fields();
    late_sites_ = &sites;
    late_positions_ = Buffer<Vertex>::copy_of(backend_, sites);
    fields.look_up(site_positions_, late_positions_);
    const auto centre_flags = Flags::zeros(backend_, centres_.size());
    const auto site_flags = Flags::zeros(backend_, sites_.size());
    fields.mark(centres, centre_flags);
    fields.mark(late_positions_, site_flags);
    for (ClusterBlocks &blocks : sets_) {
      blocks.split(backend_.clusters().split_patches(blocks.set(), slots_, centre_flags, site_flags));
    }
  }

  void apply(const double *at_centres, double *at_sites, int components) override
  {
    apply_around({}, at_centres, at_sites, components);
  }

  void apply_transposed(const double *at_sites, double *at_centres, int components) override
  {
    apply_transposed_around({}, at_sites, at_centres, components);
  }

  void apply_around(const Arrive &arrive, const double *at_centres, double *at_sites, int components) override
  {
    double *at_slots = parts_.reserve(backend_, slots_.sites.size() * components);
    Limiter *limiter = limiter_ && watch_.limits ? &*limiter_ : nullptr;
    const auto run = [&](Stage stage) {
      for (std::size_t k = 0; k < sets_.size(); ++k) {
        const Judging judging = limiter != nullptr ? limiter->judging(k, components) : Judging{};
        sets_[k].for_each_batch(stage, [&](Batch batch) {
          backend_.blocks().apply(sets_[k].set(), batch, at_centres, at_slots, components, judging);
        });
      }
    };
    if (arrive) {
      run(Stage::Early);
      arrive();
    }
    run(arrive ? Stage::Late : Stage::All);
    backend_.fields().sum(slots_.by_site, at_slots, at_sites, components, sites_.order.data());
    if (limiter != nullptr) {
      limiter->limit(at_centres, at_sites, components,
                     doubts.empty() ? nullptr : doubts.reserve(backend_, shape.rows * components));
    }
  }

  void apply_transposed_around(const Arrive &arrive, const double *at_sites, double *at_centres,
                               int components) override
  {
    prepare_transpose();
    double *parts = parts_.reserve(backend_, parts_by_centre_.members.size() * components);
    double *ordered = ordered_.reserve(backend_, site_positions_.size() * components);
    const auto run = [&](Stage stage) {
      double *next = parts;
      for (ClusterBlocks &blocks : sets_) {
        blocks.for_each_batch(stage, [&](Batch batch) {
          backend_.blocks().apply_transposed(blocks.set(), batch, slots_.sites.data(), ordered, next, components);
        });
        next += part_count(blocks) * components;
      }
    };
    backend_.fields().gather(sites_.order, at_sites, ordered, components);
    if (arrive) {
      run(Stage::Early);
      arrive();
      backend_.fields().ship({late_positions_.size(), late_sites_->data(), late_positions_.data()}, at_sites, ordered,
                             components);
    }
    run(arrive ? Stage::Late : Stage::All);
    backend_.fields().sum(parts_by_centre_, parts, at_centres, components);
  }

  void mark_used(const Flags &centres) override
  {
    for (const ClusterBlocks &blocks : sets_) {
      backend_.fields().mark(blocks.set().centres, centres);
    }
  }

  [[nodiscard]] PointBuffer copy_sites() const override
  {
    return copy_points(backend_, sites_.points.view(), site_positions_);
  }

  Entries list_entries() override
  {
    const std::vector<Vertex> order = sites_.order.read();
    const std::vector<Vertex> slot_sites = slots_.sites.read();
    Entries entries;
    for (ClusterBlocks &blocks : sets_) {
      blocks.list_entries([&](Vertex slot, Vertex centre, double value) {
        value != 0 ? entries.push_back({order[slot_sites[slot]], centre, value}) : void();
      });
    }
    return entries;
  }

private:
  static const PartitionOfUnity *replaced(const MethodInputs &inputs)
  {
    return static_cast<const PartitionOfUnity *>(inputs.replaced);
  }

  static Tree sort_sites(const MethodInputs &inputs)
  {
    Backend &backend = inputs.backend;
    const PartitionOfUnity *before = replaced(inputs);
    std::optional<Tree> tree;
    if (before != nullptr && before->sites_.size() == inputs.sites.size()) {
      tree = backend.trees().refit(before->sites_, copy_points(backend, inputs.sites.view(), before->sites_.order));
    }
    return tree ? std::move(*tree) : backend.trees().build(inputs.sites.view());
  }

  /// The cover that the replaced operator's clusters lead to, if they still serve.
  std::optional<Cover> follow(const MethodInputs &inputs)
  {
    const PartitionOfUnity *before = replaced(inputs);
    if (before == nullptr || !before->formation_ || !inputs.has_same_centres) {
      return std::nullopt;
    }
    Formation &formed = *before->formation_;
    if (formed.centres.size() == 0) {
      formed.centres = copy_points(backend_, before->centres_.points());
    }
    Index kept = 0;
    std::optional<Cover> cover = move_cover(inputs, formed, sites_.points.view(), anchors_, kept);
    if (cover && still_serves(formed, *cover, kept)) {
      formation_ = before->formation_;
    }
    return cover;
  }

  void solve(const MethodInputs &inputs, std::span<ClusterSet> sets, bool leave_out)
  {
    LocalSolves solves(inputs, sites_, anchors_);
    ClusterInputs &recipe = solves.cluster_inputs;
    recipe.leave_out = leave_out;
    recipe.slot_sites = slots_.sites.data();
    recipe.slot_weights = slots_.weights.data();
    const bool narrow = is_narrow(inputs.plan.precision, recipe,
                                  ClusterBlocks::bytes_to_store(sets[0]) + ClusterBlocks::bytes_to_store(sets[1]));
    if (narrow) {
      backend_.clusters().round_weights(slots_);
    }
    double bytes = 0;
    for (ClusterSet &set : sets) {
      if (narrow && set.rows > 0) {
        backend_.clusters().choose_corners(set, recipe.centres);
      }
      bytes += find_lender(inputs, set) != nullptr ? 0 : ClusterBlocks::bytes_to_store(set);
    }
    const bool stored = should_store(backend_, inputs.options.execution_mode, bytes, "the clusters' blocks");
    ClusterSummary summary;
    for (ClusterSet &set : sets) {
      if (set.rows > 0) {
        const ClusterBlocks *lender = find_lender(inputs, set);
        summary = summary + sets_.emplace_back(backend_, std::move(set), recipe, stored, lender).summary();
      }
    }
    solves.report(summary);
    amplification = summary.amplification;
    judge(inputs);
    inputs.findings.execution_mode = stored ? ExecutionMode::MinimalCompute : ExecutionMode::MinimalMemory;
    inputs.findings.precision = narrow ? Precision::Mixed : Precision::Double;
    if (stored && !inputs.plan.keeps_clusters) { // only solves need these
      slots_.weights = {};
      anchors_ = {};
      std::ranges::for_each(sets_, &ClusterBlocks::release_charts);
    }
  }

  void judge(const MethodInputs &inputs)
  {
    if (inputs.edges == nullptr && !inputs.plan.limits) {
      return;
    }
    Limiter limiter(backend_, sets_, slots_, sites_.order);
    if (inputs.edges != nullptr) {
      doubts = limiter.doubt_cells(*inputs.edges, centres_.points(), inputs.aloft);
    }
    if (inputs.plan.limits) {
      limiter_.emplace(std::move(limiter)).prepare(centres_.points(), inputs.edges != nullptr);
    }
  }

  static const ClusterBlocks *find_lender(const MethodInputs &inputs, const ClusterSet &set)
  {
    const PartitionOfUnity *before = replaced(inputs);
    for (const ClusterBlocks &blocks : before != nullptr ? before->sets_ : std::span<const ClusterBlocks>()) {
      if (blocks.set().size == set.size && blocks.can_hold(set)) {
        return &blocks;
      }
    }
    return nullptr;
  }

  static Index part_count(const ClusterBlocks &blocks)
  {
    return blocks.set().patches.size() * blocks.set().columns().count();
  }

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
    parts_by_centre_ = backend_.fields().group(centres, centres_.size());
  }

  const Centres &centres_;
  const MapWatch &watch_;
  Tree sites_;
  Buffer<Vertex> site_positions_;
  Anchors anchors_;
  Slots slots_;
  std::vector<ClusterBlocks> sets_;      ///< those of curves and surfaces, then the larger ones of volumes
  std::shared_ptr<Formation> formation_; ///< null if the next update cannot build on it
  std::optional<Limiter> limiter_;
  const Buffer<Vertex> *late_sites_ = nullptr;
  Buffer<Vertex> late_positions_;
  Groups parts_by_centre_;
  Buffer<double> parts_;
  Buffer<double> ordered_;
};

} // namespace

template <>
MethodCode method_code<Method::PumDirect>()
{
  return {make_method<PartitionOfUnity, false>, make_method<PartitionOfUnity, true>, largest_cluster};
}

std::shared_ptr<MethodOperator> make_part_of_unity(MethodInputs &inputs, Part part, Buffer<double> &weights)
{
  return std::make_shared<PartitionOfUnity>(inputs, false, std::move(part), &weights);
}

} // namespace rbfmap
