// The survey over several ranks. A site's foot is found in the region where the site lies. Its value then comes from
// the regions that hold the nodes of that element, each with a method of its own. The nodes' shape functions blend
// those values, so the result is as continuous between the regions as between two cells.

#include "mapping/cell_survey.hpp"
#include "mapping/fluid_side.hpp"
#include "mapping/workplace.hpp"
#include "methods/cover_choice.hpp"

#include <map>
#include <numbers>

namespace rbfmap
{
namespace
{

/// A site at one of the ranks that give it a value.
struct Visit {
  Item site;
  SiteFoot foot; ///< with its element's id, until it has arrived
  double weight;
};

template <class T, class PartOf>
Buffer<T> upload_part(Backend &backend, const std::vector<Visit> &visits, const PartOf &part_of)
{
  std::vector<T> parts(visits.size());
  std::ranges::transform(visits, parts.begin(), part_of);
  return {backend, std::span<const T>(parts)};
}

/// The radius of a cluster, in cells.
int count_rings(const Options &options, int dimension)
{
  const ClusterOptions sizes = cluster_options(options, most_vertices);
  const double radii[] = {sizes.size / 2.0, std::sqrt(sizes.size / std::numbers::pi),
                          std::cbrt(0.75 * sizes.volume_size / std::numbers::pi)};
  return static_cast<int>(std::lround(radii[dimension - 1]));
}

std::vector<double> apply_on_host(Operator &map, const std::vector<double> &input)
{
  const Buffer<double> result(map.backend(), map.shape.rows);
  map.apply(Buffer<double>(map.backend(), std::span(input)).data(), result.data(), 1);
  return result.read();
}

Buffer<Vertex> round_labels(Backend &backend, const std::vector<double> &values)
{
  std::vector<Vertex> labels(values.size());
  std::ranges::transform(values, labels.begin(), [](double value) { return static_cast<Vertex>(std::lround(value)); });
  return {backend, std::span<const Vertex>(labels)};
}

/// A rank's method, between the routes.
class Relayed final : public MethodOperator
{
public:
  Relayed(OperatorPtr whole, std::shared_ptr<GroupMap> own)
      : MethodOperator(whole->backend(), whole->shape), own_(std::move(own)), whole_(std::move(whole))
  {
  }

  void apply(const double *input, double *output, int components) override { whole_->apply(input, output, components); }

  void apply_transposed(const double *input, double *output, int components) override
  {
    whole_->apply_transposed(input, output, components);
  }

  Entries apply_to_entries(Entries input, int components, bool is_transposed) override
  {
    return whole_->apply_to_entries(std::move(input), components, is_transposed);
  }

private:
  std::shared_ptr<GroupMap> own_;
  OperatorPtr whole_;
};

/// The sites that this rank gives values to.
struct Visitors final : SpreadFeet {
  std::shared_ptr<CentreSet> centres;
  PointBuffer points;
  OnCells on_cells;
  OperatorPtr fetching;
  OperatorPtr returning;
  Bodies bodies;

  Bodies set_up(const SetupContext &context, GroupMap &group) override
  {
    SetupContext here{alone(context), context.findings};
    here.plan.crosses_gap = here.plan.reports_noise = false; // which only all ranks together can tell
    const auto own =
        std::make_shared<GroupMap>(map_group(here, centres, std::move(points), nullptr, std::move(on_cells)));
    group.method = std::make_shared<Relayed>(product(returning, own->method ? own->method : own->map, fetching), own);
    group.method->amplification = own->method ? own->method->amplification : 1;
    if (context.plan.has_local_bounds) {
      const OperatorShape none = shape_of_ranges(context.plan, 0, centres->size);
      group.method->ranges =
          product(returning, own->method ? own->method->ranges : zero_operator(context.backend, none), fetching);
    }
    return std::move(bodies);
  }
};

/// The centres' cells in the regions.
class SpreadCells
{
public:
  /// `held` has the vertices that this rank holds.
  SpreadCells(const Context &context, Geometry &mesh, CentreSet &held, Points sites, const Buffer<double> &near)
      : context_(context), backend_(context.backend), mesh_(mesh), held_(held),
        near_(Buffer<double>::copy_of(backend_, near)),
        place_(context,
               {backend_.fields().load_points(mesh.coordinates(), mesh.size(), mesh.dimensions(), {}).view(), sites}),
        excerpt_(place_.take(mesh, mesh.take_elements())), extent_(size_of(mesh.facts(context.ranks).bounds))
  {
    // The last ring follows in `locate`.
    for (int ring = 1; interpolates() && ring < count_rings(context.options, excerpt_.mesh().form.dimension); ++ring) {
      excerpt_.add_ring();
    }
  }

  OnCells locate(Geometry &sites, const Members &members)
  {
    return locate(place_.take(sites, sites.take_elements()), &sites, members);
  }

  OnCells locate(Points any) { return locate(place_.take(any, held_.dimensions), nullptr, {}); }

private:
  [[nodiscard]] bool interpolates() const { return context_.plan.method != Method::ShapeFunctions; }

  OnCells locate(const Excerpt &sites, Geometry *of_sites, const Members &members)
  {
    place_.add_nearest(excerpt_, sites, 0); // The sites' own elements tell their sides.
    excerpt_.add_ring();
    WorkMesh work(context_, excerpt_);
    WorkMesh site_work(context_, sites);
    const Ownership owners = work.elements.owners;
    CellSurvey survey(alone(context_), std::move(work.elements), work.coordinates);
    const std::vector<double> is_member = list_members(site_work, members);
    std::vector<Visit> visits =
        send_visits(survey.elements(), sites, find_feet(survey, sites, site_work, of_sites), is_member);

    auto visitors = std::make_unique<Visitors>();
    const auto uploaded = upload_part<Item>(backend_, visits, &Visit::site);
    const auto feet = upload_part<SiteFoot>(backend_, visits, [&](const Visit &visit) {
      return SiteFoot{visit.foot.at, visit.foot.offset, excerpt_.find(visit.foot.element)};
    });
    const auto route = std::make_shared<Route>(context_, sites.held, uploaded);
    route->weights = upload_part<double>(backend_, visits, &Visit::weight);
    visits = std::vector<Visit>();
    visitors->points = backend_.halo().points_of(uploaded);
    visitors->centres = survey.centres();
    visitors->fetching = work.fetching();
    visitors->returning = product(members ? gathering(backend_, {backend_, std::span(*members)}, sites.held) : nullptr,
                                  sites.seams.copying, transposed(route));
    if (interpolates()) {
      survey.connect(fetch_near(work));
    }
    visitors->on_cells = survey.stand(feet, visitors->points.view(), extent_);

    OnCells found{.far_sites = return_far_sites(*visitors)};
    found.routes = {work.route, route};
    if (!interpolates()) {
      found.floor = product(visitors->returning, visitors->on_cells.floor, visitors->fetching);
      return found;
    }
    find_bodies(work, owners, *visitors);
    held_.in_regions = [own = survey.centres(), there = work.fetching(),
                        back = work.returning_owned()](const Context &later, const CentreSet::Make &make) {
      return product(back, make(alone(later), own), there);
    };
    found.spread = std::move(visitors);
    return found;
  }

  /// Of the sites that this rank owns.
  Buffer<SiteFoot> find_feet(CellSurvey &survey, const Excerpt &sites, WorkMesh &work, Geometry *of_sites)
  {
    std::array<WorkMesh, 2> walls;
    const WholeMeshes whole{
        [&] {
          // A site follows the wall from as far as a facet is long.
          for (const int k : {0, 1}) {
            walls[k] = {context_, place_.take_boundary(k == 0 ? excerpt_ : sites, false, 1 + usual_margin)};
          }
          return std::array{std::move(walls[0].elements), std::move(walls[1].elements)};
        },
        [&] {
          const std::array dimensions{excerpt_.mesh().form.dimension, sites.mesh().form.dimension};
          const std::array<WorkMesh, 2> both = choose_cells(context_, {&mesh_, of_sites}, dimensions);
          return relative_facing(backend_, both[0].elements, both[1].elements);
        }};
    const PointBuffer points = backend_.fields().load_points(work.coordinates, work.owned_values, held_.dimensions, {});
    Index unmatched = -1;
    Buffer<SiteFoot> feet = survey.find_feet(std::move(work.elements), points.view(), whole, unmatched);
    if (of_sites != nullptr && context_.options.two_sided) {
      refuse_unmatched_site(mesh_, *of_sites, work.return_first(unmatched));
    }
    return feet;
  }

  /// For each site of the excerpt, whether it is one; or none, if all are.
  [[nodiscard]] std::vector<double> list_members(const WorkMesh &sites, const Members &members) const
  {
    if (context_.ranks.sum(int{members.has_value()}) == 0) {
      return {};
    }
    std::vector<double> flags(sites.route->shape.columns, members ? 0 : 1);
    std::ranges::for_each(members.value_or(std::vector<Vertex>()), [&](Vertex site) { flags[site] = 1; });
    return apply_on_host(*sites.fetching(), flags);
  }

  [[nodiscard]] Buffer<double> fetch_near(const WorkMesh &work) const
  {
    Buffer<double> near(backend_, context_.options.max_distance ? work.values : 0);
    context_.options.max_distance ? work.fetching()->apply(near_.data(), near.data(), 1) : void();
    return near;
  }

  std::vector<Visit> send_visits(Elements &elements, const Excerpt &sites, const Buffer<SiteFoot> &foot_buffer,
                                 const std::vector<double> &is_member) const
  {
    const HostElements &mesh = excerpt_.mesh();
    const std::vector<SiteFoot> feet = foot_buffer.read();
    const int self = context_.ranks.own();
    const auto is_owned = [&](Vertex node) {
      return excerpt_.regions->holds({mesh.nodes[node].at, mesh.nodes[node].at});
    };
    PerRank<Visit> visits(context_.ranks.size());
    visits[self].reserve(feet.size());
    std::vector<Visit> shared;
    std::vector<SiteFoot> shared_feet;
    for (Index i = 0; i < std::ssize(feet); ++i) {
      const auto &[at, offset, e] = feet[i];
      const Visit visit{sites.mesh().value(i), {at, offset, mesh.elements[e].id}, 1};
      if (!is_member.empty() && is_member[i] == 0) {
        continue;
      }
      const bool is_shared = interpolates() && !std::ranges::all_of(mesh.nodes_of(e), is_owned);
      (is_shared ? shared : visits[self]).push_back(visit);
      is_shared ? shared_feet.push_back(feet[i]) : void();
    }

    const Nodes of = elements.of;
    elements.of.on_cells = false;
    const Entries functions =
        entries_of(backend_.feet().evaluate(elements, {backend_, std::span<const SiteFoot>(shared_feet)}));
    elements.of = of;
    for (auto begin = functions.begin(), end = begin; begin != functions.end(); begin = end) {
      end = std::find_if(begin, functions.end(), [&](const Entry &entry) { return entry.row != begin->row; });
      std::map<int, double> weights;
      double sum = 0;
      for (const Entry &entry : std::span(begin, end)) {
        if (constexpr double round_off = 1e-9; std::abs(entry.value) > round_off) { // a quadratic one may be negative
          weights[excerpt_.regions->rank_of(mesh.nodes[entry.column].at)] += std::abs(entry.value);
          sum += std::abs(entry.value);
        }
      }
      for (const auto &[rank, weight] : weights) {
        visits[rank].push_back({shared[begin->row].site, shared[begin->row].foot, weight / sum});
      }
    }
    return join(exchange(context_.ranks.communicator(), std::move(visits)));
  }

  static std::vector<Vertex> return_far_sites(const Visitors &visitors)
  {
    std::vector<double> flags(visitors.points.size());
    std::ranges::for_each(visitors.on_cells.far_sites, [&](Vertex site) { flags[site] = 1; });
    flags = apply_on_host(*visitors.returning, flags);
    std::vector<Vertex> far;
    for (Vertex site = 0; site < std::ssize(flags); ++site) {
      flags[site] > 0 ? far.push_back(site) : void();
    }
    return far;
  }

  /// Of the vertices and the sites that this rank holds. The last has those that take no part.
  void find_bodies(const WorkMesh &work, const Ownership &owners, Visitors &visitors)
  {
    const CentreSet &set = *visitors.centres;
    const HostElements &mesh = excerpt_.mesh();
    const std::vector<Vertex> centre_of = set.distinct->centre_of().read();
    const std::vector<Vertex> own_bodies = set.bodies.of_point.read();
    const std::vector<CellsAround> around = set.edges.value().around.read();
    std::vector<Vertex> roots(mesh.size(), -1);
    for (Index e = 0; e < mesh.size(); ++e) {
      for (const Vertex value : mesh.form.on_cells ? std::span(&mesh.elements[e].cell, 1) : mesh.nodes_of(e)) {
        roots[e] = around[centre_of[value]].dimension > 0 ? own_bodies[centre_of[value]] : roots[e];
      }
    }
    Buffer<Vertex> buffer(backend_, std::span<const Vertex>(roots));
    const Index count = owners.number(buffer);
    const std::vector<Vertex> numbers = buffer.read();
    std::vector<double> bodies(set.bodies.count, static_cast<double>(count - 1));
    for (Index e = 0; e < mesh.size(); ++e) {
      roots[e] >= 0 ? void(bodies[roots[e]] = numbers[e]) : void();
    }
    const auto bodies_of = [&](const std::vector<Vertex> &centres) {
      std::vector<double> result(centres.size());
      std::ranges::transform(centres, result.begin(), [&](Vertex centre) { return bodies[own_bodies[centre]]; });
      return result;
    };
    std::vector<double> of_vertices = apply_on_host(*work.returning_owned(), bodies_of(centre_of));
    const std::vector<double> shares = apply_on_host(*transposed(work.fetching()), std::vector(work.values, 1.0));
    std::vector<Vertex> members;
    for (Vertex i = 0; i < std::ssize(of_vertices); ++i) {
      of_vertices[i] = shares[i] > 0 ? of_vertices[i] : static_cast<double>(count - 1);
      of_vertices[i] < static_cast<double>(count - 1) ? members.push_back(i) : void();
    }
    held_.members.emplace(backend_, std::span<const Vertex>(members));
    if (count > 2 || context_.ranks.sum(of_vertices.size() - members.size()) > 0) {
      const std::vector<Vertex> anchors = visitors.on_cells.footing.anchors.read();
      visitors.bodies = {count, round_labels(backend_, of_vertices),
                         round_labels(backend_, apply_on_host(*visitors.returning, bodies_of(anchors)))};
    }
  }

  Context context_;
  Backend &backend_;
  Geometry &mesh_;
  CentreSet &held_;
  Buffer<double> near_;
  Workplace place_;
  Excerpt excerpt_;
  double extent_;
};

class SpreadSurvey final : public Survey
{
public:
  SpreadSurvey(const Context &context, Geometry &mesh)
      : context_(context), mesh_(mesh),
        centres_(std::make_shared<CentreSet>(context, mesh.coordinates(),
                                             context.plan.method != Method::ShapeFunctions ? mesh.size() : 0,
                                             mesh.dimensions()))
  {
    centres_->members.emplace();
  }

  [[nodiscard]] const std::shared_ptr<CentreSet> &centres() const override { return centres_; }

  OnCells locate(Geometry &sites, Points points, const Members &members, const Buffer<double> &near) override
  {
    progress(context_.options, 0.05, "Finding the sites in the cells");
    const auto cells = std::make_shared<SpreadCells>(context_, mesh_, *centres_, points, near);
    if (context_.options.offsets == Offsets::Constant) {
      return cells->locate(sites, members);
    }
    centres_->place = [cells](Points any) { return cells->locate(any); };
    return {};
  }

private:
  Context context_;
  Geometry &mesh_;
  std::shared_ptr<CentreSet> centres_;
};

} // namespace

std::unique_ptr<Survey> make_spread_survey(const Context &context, Geometry &mesh)
{
  return std::make_unique<SpreadSurvey>(context, mesh);
}

} // namespace rbfmap
