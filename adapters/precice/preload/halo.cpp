#include "precice/preload/halo.hpp"

namespace rbfmap::coupling
{
namespace
{

/// The centres of the default's cluster in a volume, which has more than one on a surface.
constexpr int usual_cluster_size = 56;
/// The clusters that hold a site reach two of their radii from it, and farther at a rim or on stretched cells. With 2,
/// seams had up to ten times the error of one rank.
constexpr double radii_of_reach = 3;
/// Between the rows of stretched cells, the gap is half a row. Four more rows are taken on each side. With two, seams
/// had five times the error of one rank.
constexpr double gaps_of_reach = 9;
/// Sites share a search if they lie within this part of its reach, by which the halo is then wider than need be.
constexpr double widest_group = 0.25;
/// The library crosses a gap of up to half the centres' spread along it.
constexpr double least_spread = 2;
/// A gap below this part of the mesh's size may come from coordinates in single precision.
constexpr double negligible_gap = 1e-5;

double length(Point way)
{
  return std::sqrt(dot(way, way));
}

void take_around(PostedMesh &centres, std::span<Point> sites, std::size_t cluster_size, double widening)
{
  const std::size_t half = halve(sites, std::identity());
  const Point middle = sites[half];
  const auto [gap, radius] = centres.find_nearest(middle, cluster_size);
  const double reach = widening * std::max(radii_of_reach * radius, gaps_of_reach * gap);
  const auto distance = [&](Point site) { return length(site - middle); };
  if (const double width = distance(std::ranges::max(sites, {}, distance));
      sites.size() == 1 || width <= widest_group * reach) {
    centres.take(middle, reach + width);
  } else {
    take_around(centres, sites.first(half), cluster_size, widening);
    take_around(centres, sites.subspan(half), cluster_size, widening);
  }
}

} // namespace

Point alive_axes(const Options &options)
{
  const auto &[x, y, z] = options.dead_axes;
  return {x ? 0.0 : 1.0, y ? 0.0 : 1.0, z ? 0.0 : 1.0};
}

bool reaches_everywhere(const Options &options)
{
  return options.method == Method::GlobalDirect || options.method == Method::GlobalIterative ||
         options.source_scale != options.target_scale || options.has_images() ||
         options.source_placement() != Placement();
}

void take_halo(PostedMesh &centres, const SolverMesh &sites, const Options &options, double widening)
{
  if (std::isinf(widening)) {
    return centres.take({}, HUGE_VAL);
  }
  std::vector<Point> points(sites.size());
  for (std::size_t k = 0; k < points.size(); ++k) {
    points[k] = times(alive_axes(options), sites.point(k));
  }
  take_around(centres, points, options.vertices_per_cluster.value_or(options.neighbors.value_or(usual_cluster_size)),
              widening);
}

std::vector<Point> find_uncrossed_gaps(Mapping &mapping, const SolverMesh &centres, const SolverMesh &sites,
                                       const Options &options)
{
  if (options.method == Method::NearestNeighbor || options.method == Method::ShapeFunctions ||
      options.polynomial == Polynomial::Off || options.non_negative || options.bounds || options.max_distance ||
      options.offsets != Offsets::Constant) {
    return {};
  }
  SolverMesh images{sites.dimensions, sites.coordinates};
  options.constraint == Constraint::Conservative
      ? mapping.map_transposed(centres.coordinates, images.coordinates, sites.dimensions)
      : mapping.map_unlimited(centres.coordinates, images.coordinates, sites.dimensions);
  std::vector<Point> gaps(sites.size());
  for (std::size_t k = 0; k < gaps.size(); ++k) {
    gaps[k] = times(alive_axes(options), sites.point(k) - images.point(k));
  }
  return gaps;
}

bool is_too_flat(const Spread &halo, const Spread &whole, std::span<const Point> gaps)
{
  return std::ranges::any_of(gaps, [&](Point gap) {
    const double width = length(gap);
    if (width <= negligible_gap * whole.radius()) {
      return false;
    }
    // A part of the gap may have been crossed, so a halo must also come near the whole before more is of no use.
    const Point way = (1 / width) * gap;
    return whole.along(way) > least_spread * width &&
           halo.along(way) < std::max(least_spread * width, whole.along(way) / 2);
  });
}

std::vector<Point> adopt_unreached_parts(const PostedMesh &received, const Post &among_ranks, const Identity &own)
{
  using Contact = PostedMesh::Contact;
  const std::vector<Contact> contacts = among_ranks.gather<Contact>(own, received.list_contacts());
  const std::size_t parts = received.middles().size();
  std::vector<Point> adopted;
  for (std::size_t part = 0; part < parts; ++part) {
    // A rank that is in contact needs no further socket. Otherwise the ranks take turns.
    const auto contact_of = [&](int rank) { return contacts[rank * parts + part]; };
    int keeper = static_cast<int>(part % own.size);
    for (int rank = 0; rank < own.size; ++rank) {
      keeper = contact_of(rank) > contact_of(keeper) ? rank : keeper;
    }
    if (keeper == own.rank && contact_of(keeper) != Contact::Middle) {
      adopted.push_back(received.middles()[part]);
    }
  }
  return adopted;
}

} // namespace rbfmap::coupling
