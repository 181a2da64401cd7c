// Each rank sets up the method for its own sites, on the centres around them, wherever those are held. In a partition
// of unity it also evaluates its clusters at the other ranks' sites within their balls, and every site blends all
// clusters that reach it. So the ranks together form one partition of unity, which is as continuous at seams as
// anywhere.

#include "distributed/distributed_operator.hpp"

#include "distributed/halo.hpp"
#include "distributed/route.hpp"
#include "distributed/shared_global.hpp"
#include "mapping/choice.hpp"
#include "mapping/limit_kernels.hpp"
#include "methods/gap_term.hpp"
#include "methods/local_solves.hpp"
#include "options/kinds.hpp"

#include <algorithm>
#include <set>

namespace rbfmap
{
namespace
{

using Held = std::shared_ptr<const Items>;

Held read_items(const MeshInputs &inputs, Side &side)
{
  const int dimensions = side.dimensions();
  std::vector<double> xyz(side.size() * dimensions);
  inputs.backend.download(xyz.data(), side.coordinates(), xyz.size() * sizeof(double));
  side.release();
  const int rank = inputs.options.communicator->place().rank;
  auto items = std::make_shared<Items>(side.size());
  for (Vertex i = 0; i < side.size(); ++i) {
    const auto along = [&](int axis) {
      return axis < dimensions && !inputs.options.dead_axes[axis] ? xyz[Index{i} * dimensions + axis] : 0.0;
    };
    (*items)[i] = {{along(0), along(1), along(2)}, rank, i};
  }
  return items;
}

PointBuffer upload_points(Backend &backend, const Items &items)
{
  return backend.fields().load_points(upload_coordinates(backend, items).data(), std::ssize(items), 3, {});
}

class DistributedOperator final : public MeshOperator
{
public:
  DistributedOperator(const MeshInputs &inputs, const DistributedOperator *before)
      : backend_(inputs.backend), ranks_(*inputs.options.communicator),
        held_centres_(inputs.has_new_centres ? read_items(inputs, inputs.centre_side) : before->held_centres_),
        held_sites_(inputs.has_new_sites ? read_items(inputs, inputs.site_side) : before->held_sites_),
        merges_copies_(merges_copies(inputs)), of_loads_(inputs.is_conservative())
  {
    Report &report = inputs.report;
    report.ranks = ranks_.place().size;
    report.redistributed = false;
    const double extent = check(inputs);
    Items centres = *held_centres_;
    Items sites;
    sites.reserve(held_sites_->size() * 5 / 4); // other ranks' will join them
    sites.assign(held_sites_->begin(), held_sites_->end());
    const bool has_sites = sum_over(ranks_, std::ssize(sites)) > 0;
    if (!is_global(report.method)) {
      merge(centres);
      choose_method(inputs, centres_ ? centres_->tree() : no_tree_, upload_points(backend_, sites).view());
    }
    if (!is_global(report.method)) {
      set_up_local(inputs, centres, sites, extent);
    } else if (has_sites) {
      centres_.reset();
      global_ = make_shared_global(inputs, centres, upload_points(backend_, sites));
      return;
    }
    centre_route_.emplace(backend_, ranks_, std::ssize(*held_centres_), centres);
    site_route_.emplace(backend_, ranks_, std::ssize(*held_sites_), sites);
    if (report.method == Method::PumDirect) {
      find_shares();
    }
    if (has_clusters(report.method)) {
      return_far_sites(inputs);
    }
    if (has_clusters(report.method) && has_sites && inputs.crosses_gap) {
      own_centres_ = upload_points(backend_, *held_centres_);
      gap_term_.emplace(
          inputs, bounds_, own_centres_.view(), upload_points(backend_, *held_sites_),
          [&](const double *from, double *to) { apply(from, to, 1); },
          [this](std::span<const double> own) {
            return gather(ranks_, own.data(), std::vector<std::int64_t>(ranks_.place().size, std::ssize(own)));
          });
      if (!gap_term_->is_active()) {
        own_centres_ = {};
      }
    }
    if (operator_ && inputs.options.constraint == Constraint::Conservative) {
      operator_->expect_transposes();
    }
    describe(report);
    two_valued_ = inputs.notices.two_valued; // not before, since the gap term maps noise
  }

  void apply(const double *at_vertices, double *at_sites, int components) override
  {
    if (global_) {
      return global_->apply(at_vertices, at_sites, components);
    }
    if (gap_term_) {
      gap_term_->read(at_vertices, components, false);
    }
    const double *values = centre_route_->fetch(at_vertices, components);
    if (operator_) {
      centres_->collect(values, at_centres(components), components);
      if (centres_->merged() > 0 && two_valued_.fault != nullptr) {
        backend_.limits().compare_merged(centres_->centre_of(), values, at_centres(components), components, workspace_,
                                         two_valued_);
      }
      operator_->apply(at_centres(components), site_route_->values(components), components);
      backend_.halo().weigh(shares_, site_route_->values(components), components);
    }
    site_route_->send_back(at_sites, components);
    if (gap_term_) {
      gap_term_->add(at_sites, components, false);
    }
  }

  void apply_transposed(const double *at_sites, double *at_vertices, int components) override
  {
    if (global_) {
      return global_->apply_transposed(at_sites, at_vertices, components);
    }
    if (gap_term_) {
      gap_term_->read(at_sites, components, true);
    }
    double *loads = site_route_->fetch(at_sites, components);
    double *result = centre_route_->values(components);
    if (operator_) {
      backend_.halo().weigh(shares_, loads, components);
      operator_->apply_transposed(loads, at_centres(components), components);
      centres_->distribute(at_centres(components), result, components);
    } else {
      backend_.zero(result, centre_route_->size() * components * sizeof(double));
    }
    centre_route_->send_back(at_vertices, components);
    if (gap_term_) {
      gap_term_->add(at_vertices, components, true);
    }
  }

  /// Where several ranks serve a site, their ranges are blended as their values are.
  void find_ranges(const double *input, double *ranges, int components) override
  {
    Route &to = of_loads_ ? *centre_route_ : *site_route_;
    double *values = (of_loads_ ? site_route_ : centre_route_)->fetch(input, components);
    double *result = to.values(2 * components);
    if (!operator_) {
      backend_.zero(result, 2 * to.size() * components * sizeof(double));
    } else if (of_loads_) {
      backend_.halo().weigh(shares_, values, components);
      operator_->ranges->find_for_loads(values, at_centres(2 * components), components);
      centres_->distribute(at_centres(2 * components), result, 2 * components);
    } else {
      centres_->collect(values, at_centres(components), components);
      operator_->ranges->find(at_centres(components), result, components);
      backend_.halo().weigh(shares_, result, 2 * components);
    }
    to.send_back(ranges, 2 * components);
  }

  [[nodiscard]] std::array<PointBuffer, 2> copy_meshes() const override
  {
    return {upload_points(backend_, *held_centres_), upload_points(backend_, *held_sites_)};
  }

  [[nodiscard]] const MeshOperator *reusable() const override { return this; }

private:
  /// Over all ranks.
  Box bounds_of(const Items &items)
  {
    Box own;
    for (const Item &item : items) {
      own = own + Box{item.at, item.at};
    }
    const std::vector<Box> boxes = gather_one(ranks_, own);
    return std::accumulate(boxes.begin(), boxes.end(), Box{});
  }

  /// Checks the whole meshes, and returns the extent of the centres.
  double check(const MeshInputs &inputs)
  {
    bounds_ = bounds_of(*held_centres_);
    const Point sides = bounds_.high - bounds_.low;
    const double extent = std::hypot(sides.x, sides.y, sides.z);
    const Index centres = sum_over(ranks_, inputs.centre_side.size());
    if (const Index sites = sum_over(ranks_, inputs.site_side.size()); sites > 0) {
      check_meshes(inputs, centres, sites, extent);
      check_units(inputs, bounds_, bounds_of(*held_sites_));
    }
    return extent;
  }

  void merge(const Items &items)
  {
    centres_.reset();
    if (!items.empty()) {
      centres_.emplace(backend_, upload_coordinates(backend_, items).data(), std::ssize(items), 3,
                       std::array<bool, 3>{}, merges_copies_);
    }
  }

  MethodInputs method_inputs(const MeshInputs &inputs, const Items &sites, double extent)
  {
    return {inputs, *centres_, upload_points(backend_, sites), cache_, extent};
  }

  /// Replaces the items by those that this rank works with. The centres have been merged.
  void set_up_local(const MeshInputs &inputs, Items &centres, Items &sites, double extent)
  {
    const bool blends = inputs.report.method == Method::PumDirect;
    Tree site_tree;
    for (bool may_refuse = ranks_.place().size > 1;; may_refuse = false) {
      site_tree = sites.empty() ? Tree{} : backend_.trees().build(upload_points(backend_, sites).view());
      const SpreadMesh spread(backend_, ranks_, centres, centres_ ? centres_->tree() : no_tree_,
                              centres_ ? centres_->centre_of().read() : std::vector<Vertex>());
      progress(inputs.options, 0.1, "Finding the halo");
      if (auto found = collect_centres(backend_, ranks_, spread, site_tree, neighborhood(inputs.options), may_refuse)) {
        centres = std::move(*found);
        break;
      }
      redistribute(ranks_, centres, sites);
      merge(centres);
      inputs.report.redistributed = true;
    }
    merge(centres);

    Cover cover;
    if (blends) {
      std::vector<Ball> reach;
      if (!sites.empty()) {
        cover = cover_part(backend_, inputs.options, centres_->tree(), site_tree.points.view(), reach);
      }
      const SpreadMesh spread(backend_, ranks_, sites, site_tree, backend_.fields().invert(site_tree.order).read());
      const Items foreign = collect_sites(ranks_, spread, reach);
      sites.insert(sites.end(), foreign.begin(), foreign.end());
    }
    site_tree = {};
    if (!sites.empty()) {
      MethodInputs method = method_inputs(inputs, sites, extent);
      operator_ = blends ? make_part_of_unity(method, std::move(cover), shares_) : make_operator(method);
      drop_unused(centres);
    }
  }

  /// Spares the maps the centres that no site has taken.
  void drop_unused(Items &centres)
  {
    const auto flags = Flags::zeros(backend_, centres_->size());
    operator_->mark_used(flags);
    const std::vector<std::uint8_t> used = flags.read();
    const std::vector<Vertex> centre_of = centres_->centre_of().read();
    for (std::size_t i = 0; i < centres.size(); ++i) {
      if (used[centre_of[i]] == 0) {
        centres[i].rank = -1;
      }
    }
  }

  /// Sums a value per item over the ranks that work with it, at the rank that holds the site.
  Buffer<double> sum_at_sites(const std::vector<double> &values)
  {
    Buffer<double> sums(backend_, std::ssize(*held_sites_));
    backend_.upload(site_route_->values(1), values.data(), values.size() * sizeof(double));
    site_route_->send_back(sums.data(), 1);
    return sums;
  }

  /// Turns the sums of this rank's weights at each site into their part of all ranks'.
  void find_shares()
  {
    std::vector<double> own = shares_.read();
    std::vector<double> all(own.size());
    const Buffer<double> sums = sum_at_sites(own);
    backend_.download(all.data(), site_route_->fetch(sums.data(), 1), all.size() * sizeof(double));
    std::ranges::transform(own, all, own.begin(), std::divides());
    backend_.upload(shares_.data(), own.data(), own.size() * sizeof(double));
  }

  void return_far_sites(const MeshInputs &inputs)
  {
    std::vector<double> flags(site_route_->size());
    for (const std::int64_t site : inputs.report.far_sites.value_or(std::vector<std::int64_t>())) {
      flags[site] = 1;
    }
    flags = sum_at_sites(flags).read();
    auto &far = inputs.report.far_sites.emplace();
    for (Index site = 0; site < std::ssize(flags); ++site) {
      if (flags[site] > 0) {
        far.push_back(site);
      }
    }
    report_far_sites(inputs);
  }

  void describe(Report &report) const
  {
    std::set<int> partners;
    for (const Route *route : {&*centre_route_, &*site_route_}) {
      const std::vector<int> list = route->partners();
      partners.insert(list.begin(), list.end());
    }
    report.merged_vertices = centres_ ? centres_->merged() : 0;
    report.halo_vertices = centre_route_->remote() + site_route_->remote();
    report.neighbor_ranks = static_cast<int>(partners.size());
  }

  double *at_centres(int components) { return at_centres_.reserve(backend_, centres_->size() * components); }

  Backend &backend_;
  Communicator &ranks_;
  Held held_centres_;
  Held held_sites_;
  Box bounds_; ///< of all centres
  bool merges_copies_;
  bool of_loads_;
  FaultSink two_valued_{};
  Buffer<double> workspace_;
  std::unique_ptr<MeshOperator> global_; ///< in place of all that follows
  Tree no_tree_;
  std::optional<Centres> centres_;
  std::shared_ptr<CentreCache> cache_;
  std::unique_ptr<Operator> operator_; ///< null if this rank works with no site
  Buffer<double> shares_;              ///< of this rank in each site's value; empty if all are 1
  Buffer<double> at_centres_;
  std::optional<Route> centre_route_;
  std::optional<Route> site_route_;
  PointBuffer own_centres_; ///< for the gap term
  std::optional<GapTerm> gap_term_;
};

std::unique_ptr<MeshOperator> make_distributed_operator(const MeshInputs &inputs, const MeshOperator *before)
{
  return std::make_unique<DistributedOperator>(inputs, static_cast<const DistributedOperator *>(before));
}

void combine(Communicator &ranks, std::span<double> values, bool takes_largest)
{
  const std::vector<double> all =
      gather(ranks, values.data(), std::vector<std::int64_t>(ranks.place().size, std::ssize(values)));
  for (std::size_t i = 0; i < all.size(); ++i) {
    double &value = values[i % values.size()];
    value = i < values.size() ? all[i] : takes_largest ? max(value, all[i]) : value + all[i];
  }
}

} // namespace

std::unique_ptr<MeshOperator> make_distributed_steps(const MeshInputs &inputs, const MeshOperator *before)
{
  const Options &options = inputs.options;
  MeshInputs spread = inputs;
  spread.processes = {make_distributed_operator, combine, options.communicator.get()};
  const bool has_cells = inputs.centre_side.cells() != nullptr || inputs.site_side.cells() != nullptr;
  if (integrates_cells(options.constraint) || options.two_sided ||
      (options.max_distance && spread.processes.sum(has_cells ? 1 : 0) > 0)) {
    return make_gathered_steps(inputs);
  }
  inputs.report.ranks = options.communicator->place().size;
  return make_steps(spread, before);
}

} // namespace rbfmap
