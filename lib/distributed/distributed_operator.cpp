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
#include "methods/partition_of_unity.hpp"
#include "options/kinds.hpp"

#include <algorithm>
#include <set>

namespace rbfmap
{
namespace
{

using Held = std::shared_ptr<const Buffer<Item>>;

Held read_items(const MeshInputs &inputs, Side &side)
{
  const PointBuffer points =
      inputs.backend.fields().load_points(side.coordinates(), side.size(), side.dimensions(), inputs.options.dead_axes);
  side.release();
  return std::make_shared<Buffer<Item>>(
      inputs.backend.halo().make_items(points.view(), inputs.options.communicator->place().rank));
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
    auto centres = Buffer<Item>::copy_of(backend_, *held_centres_);
    auto sites = Buffer<Item>::copy_of(backend_, *held_sites_);
    const bool has_sites = sum_over(ranks_, sites.size()) > 0;
    if (!is_global(report.method)) {
      merge(centres);
      choose_method(inputs, centres_ ? centres_->tree() : no_tree_, points_of(sites).view());
    }
    if (!is_global(report.method)) {
      set_up_local(inputs, centres, sites, extent);
    } else if (has_sites) {
      centres_.reset();
      global_ = make_shared_global(inputs, centres.read(), points_of(sites));
      return;
    }
    centre_route_.emplace(backend_, ranks_, held_centres_->size(), centres);
    site_route_.emplace(backend_, ranks_, held_sites_->size(), sites);
    late_centres_ = Buffer<Vertex>::copy_of(backend_, centre_route_->remote_items());
    if (operator_) {
      backend_.fields().look_up(centres_->centre_of(), late_centres_);
      operator_->expect_late(late_centres_, site_route_->remote_items());
    }
    if (report.method == Method::PumDirect) {
      find_shares();
    }
    if (has_clusters(report.method)) {
      return_far_sites(inputs);
    }
    if (has_clusters(report.method) && has_sites && inputs.crosses_gap) {
      own_centres_ = points_of(*held_centres_);
      gap_term_.emplace(
          inputs, bounds_, own_centres_.view(), points_of(*held_sites_),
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
    const auto interpolate = [&](const double *values) {
      if (!operator_) {
        return centre_route_->arrive(components, nullptr);
      }
      // A merged centre may have vertices on several ranks.
      const bool is_merged = centres_->merged() > 0;
      if (is_merged) {
        centre_route_->arrive(components, nullptr);
      }
      double *collected = at_centres(components);
      centres_->collect(values, collected, components);
      const auto arrive = [&] {
        if (!is_merged) {
          centre_route_->arrive(components, nullptr);
          backend_.fields().ship({late_centres_.size(), centre_route_->remote_items().data(), late_centres_.data()},
                                 values, collected, components);
        }
      };
      double *results = site_route_->values(components);
      operator_->apply_around(std::cref(arrive), collected, results, components);
      if (is_merged && two_valued_.fault != nullptr) {
        backend_.limits().compare_merged(centres_->centre_of(), values, collected, components, workspace_, two_valued_);
      }
      weigh(results, components);
    };
    centre_route_->relay(at_vertices, components, nullptr, *site_route_, at_sites, components, interpolate);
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
    const auto arrive = [&] { site_route_->arrive(components, shares_.data()); };
    const auto spread_loads = [&](const double *loads) {
      double *result = centre_route_->values(components);
      if (operator_) {
        operator_->apply_transposed_around(std::cref(arrive), loads, at_centres(components), components);
        centres_->distribute(at_centres(components), result, components);
      } else {
        arrive();
        backend_.zero(result, centre_route_->size() * components * sizeof(double));
      }
    };
    site_route_->relay(at_sites, components, shares_.data(), *centre_route_, at_vertices, components, spread_loads);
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
      weigh(values, components);
      operator_->ranges->find_for_loads(values, at_centres(2 * components), components);
      centres_->distribute(at_centres(2 * components), result, 2 * components);
    } else {
      centres_->collect(values, at_centres(components), components);
      operator_->ranges->find(at_centres(components), result, components);
      weigh(result, 2 * components);
    }
    to.send_back(ranges, 2 * components);
  }

  /// Ranks that share a GPU pay for each wait with a change of its context.
  bool take_check(const std::function<void()> &check) override
  {
    if (!global_) {
      centre_route_->check = site_route_->check = check;
    }
    return !global_;
  }

  [[nodiscard]] std::array<PointBuffer, 2> copy_meshes() const override
  {
    return {points_of(*held_centres_), points_of(*held_sites_)};
  }

  [[nodiscard]] const MeshOperator *reusable() const override { return this; }

private:
  /// Over all ranks.
  Box bounds_of(const Buffer<Item> &items)
  {
    const std::vector<Box> boxes = gather_one(ranks_, backend_.fields().find_bounds(points_of(items).view()));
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

  [[nodiscard]] PointBuffer points_of(const Buffer<Item> &items) const { return backend_.halo().points_of(items); }

  void weigh(double *values, int components)
  {
    backend_.fields().ship({.count = shares_.size(), .weights = shares_.data()}, values, values, components);
  }

  void merge(const Buffer<Item> &items)
  {
    centres_.reset();
    if (!items.empty()) {
      centres_.emplace(backend_, backend_.halo().coordinates_of(items).data(), items.size(), 3, std::array<bool, 3>{},
                       merges_copies_);
    }
  }

  /// Replaces the items by those that this rank works with. The centres have been merged.
  void set_up_local(const MeshInputs &inputs, Buffer<Item> &centres, Buffer<Item> &sites, double extent)
  {
    const bool blends = inputs.report.method == Method::PumDirect;
    Part part;
    for (bool may_refuse = ranks_.place().size > 1;; may_refuse = false) {
      part.sites = sites.empty() ? Tree{} : backend_.trees().build(points_of(sites).view());
      const Buffer<Vertex> none;
      const SpreadMesh spread(backend_, ranks_, centres, centres_ ? centres_->tree() : no_tree_,
                              centres_ ? centres_->centre_of() : none);
      progress(inputs.options, 0.1, "Finding the halo");
      if (auto found =
              collect_centres(backend_, ranks_, spread, part.sites, neighborhood(inputs.options), may_refuse)) {
        centres = std::move(*found);
        break;
      }
      redistribute(backend_, ranks_, centres, sites);
      merge(centres);
      inputs.report.redistributed = true;
    }
    merge(centres);

    if (blends) {
      const Buffer<Ball> reach =
          sites.empty() ? Buffer<Ball>() : cover_part(backend_, inputs.options, centres_->tree(), part);
      const Buffer<Vertex> positions = backend_.fields().invert(part.sites.order);
      const Buffer<Item> foreign =
          collect_sites(backend_, ranks_, SpreadMesh(backend_, ranks_, sites, part.sites, positions), reach);
      sites = join(backend_, {&sites, &foreign});
    } else {
      part = {};
    }
    if (!sites.empty()) {
      MethodInputs method{inputs, *centres_, points_of(sites), cache_, extent};
      operator_ = blends ? make_part_of_unity(method, std::move(part), shares_) : make_operator(method);
      // The maps are spared the centres that no site has taken.
      const auto used = Flags::zeros(backend_, centres_->size());
      operator_->mark_used(used);
      backend_.halo().drop_unused(centres, centres_->centre_of(), used);
    }
  }

  /// Sums a value per item over the ranks that work with it, at the rank that holds the site.
  Buffer<double> sum_at_sites(const Buffer<double> &values)
  {
    Buffer<double> sums(backend_, held_sites_->size());
    backend_.copy(site_route_->values(1), values.data(), values.size() * sizeof(double));
    site_route_->send_back(sums.data(), 1);
    return sums;
  }

  /// Turns the sums of this rank's weights at each site into their part of all ranks'.
  void find_shares() { backend_.halo().divide(shares_, site_route_->fetch(sum_at_sites(shares_).data(), 1)); }

  void return_far_sites(const MeshInputs &inputs)
  {
    const std::vector<std::int64_t> items = inputs.report.far_sites.value_or(std::vector<std::int64_t>());
    std::vector<double> flags;
    if (sum_over(ranks_, std::ssize(items)) > 0) {
      flags.resize(site_route_->size());
      for (const std::int64_t item : items) {
        flags[item] = 1;
      }
      flags = sum_at_sites({backend_, std::span<const double>(flags)}).read();
    }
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
  Buffer<Vertex> late_centres_; ///< of the items that other ranks hold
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
