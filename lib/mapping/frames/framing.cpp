#include "mapping/frames/framing.hpp"

#include "mapping/frames/completion.hpp"
#include "mapping/frames/turning.hpp"

namespace rbfmap
{
namespace
{

bool keeps_plane(const Placement &placement)
{
  return std::abs(placement.turn[8] - 1) < 1e-12 && placement.shift[2] == 0;
}

void check_frames(const Options &options, const Geometry &source, const Geometry &target)
{
  const Cylinder cylinder(options);
  const auto is_upright = [](const auto &plane) { return plane[2] == 0; };
  if (source.dimensions() == 2 &&
      !(keeps_plane(options.source_placement()) && std::ranges::all_of(options.mirror, is_upright) &&
        (options.sectors == 1 || (cylinder.axis.x == 0 && cylinder.axis.y == 0)))) {
    fail(ErrorCode::InvalidOption,
         "The {} is 2D, and its frame or symmetry would take it out of its plane. Leave z as it is, or give both "
         "meshes three coordinates.",
         source.label());
  }
  if (options.revolve && target.dimensions() == 2) {
    fail(ErrorCode::InvalidOption,
         "revolve gives a body, and the {} is 2D. Give it three coordinates, or remove revolve.", target.label());
  }
}

/// Puts a section into the plane z = 0.
void flatten(HostMesh &section, const Problem &problem)
{
  const Box box = find_box(section, problem.ranks);
  const double rounding = 1e-4 * std::sqrt(box.squared_diagonal());
  if (box.high.z - box.low.z > rounding || box.low.x < -rounding) {
    fail(ErrorCode::InvalidInput,
         "revolve takes a section whose x is the radius and whose y runs along the axis, but the {} has {}. Give one "
         "half of a flat cut, and bring it there with source-axes or source-rotation.",
         problem.source.label(), box.low.x < -rounding ? "a negative x" : "a depth in z");
  }
  for (Index i = 0; i < section.nodes() && section.dimensions == 3; ++i) {
    section.coordinates[3 * i + 2] = 0;
  }
}

Completion keep_as_it_is(HostMesh mesh, Index values)
{
  Completion same{std::move(mesh), values, {}, {Placement{}}};
  for (Vertex i = 0; i < values; ++i) {
    same.links.push_back({i, i, 0});
  }
  return same;
}

} // namespace

Framing::Framing(const Problem &problem)
{
  Backend &backend = problem.backend;
  const Options &options = problem.options;
  const Geometry &given = problem.source;
  check_frames(options, given, problem.target);
  const bool are_loads = options.constraint == Constraint::Conservative;
  const bool folds = options.revolve && options.constraint == Constraint::Consistent;
  const Placement placement = options.source_placement();
  HostMesh part = options.revolve && are_loads ? read_values(backend, given) : read_part(backend, given);
  HostMesh moved{{.dimensions = part.dimensions}};
  for (Index i = 0; i < part.nodes(); ++i) {
    moved.add_node(placed(placement, part.node(i)));
  }
  part.coordinates = std::move(moved.coordinates);
  if (options.revolve) {
    flatten(part, problem);
  }
  Completion all = folds             ? keep_as_it_is(std::move(part), given.size())
                   : options.revolve ? sweep_section(problem, part)
                                     : join_images(problem, part);

  std::vector<Vertex> originals(all.values);
  std::vector<int> sharers(all.values);
  std::vector<Link> returns;
  for (const Link &link : all.links) {
    originals[link.row] = static_cast<Vertex>(given.number(link.column));
    ++sharers[link.row];
    if (link.turn == 0) {
      returns.push_back({link.column, link.row, 0});
    }
  }
  for (Link &link : all.links) {
    link.weight /= sharers[link.row];
  }
  for (Placement &turn : all.turns) {
    turn = turn * placement;
  }
  if (!options.has_images()) { // a vertex on a cut continues in an image of one with another ID
    all.mesh.vertex_ids = given.list_ids();
  }
  source = std::make_unique<Geometry>(backend, all.mesh.whole(), options, 1, given.label());
  source->stand_for(std::move(originals));
  source->copies = std::move(all.copies);
  const int space = problem.target.dimensions();
  const int width = count_mixed_components(options, space).value_or(std::array{1, 1})[0];
  before = turning(backend, options, space, {all.values, given.size(), width, width}, std::move(all.links), all.turns);
  back = turning(backend, options, space, {given.size(), all.values}, std::move(returns), {inverse(all.turns[0])});
  if (all.counted) {
    const std::vector<double> own = given.weights().read();
    std::vector<double> sums(own.empty() ? 0 : all.values);
    for (std::size_t k = 0; k < all.counted->size() && !own.empty(); ++k) {
      sums[(*all.counted)[k].row] += own[(*all.counted)[k].column];
    }
    weights = {backend, std::span<const double>(sums)};
  }
  if (folds) {
    fold_target(problem);
  } else if (!options.mirror.empty() && options.constraint == Constraint::Consistent) {
    hold_to_planes(problem);
  }
}

/// Each site is looked up in the section, and its value turned to its own angle.
void Framing::fold_target(const Problem &problem)
{
  const Cylinder cylinder(problem.options);
  const HostMesh sites = read_values(problem.backend, problem.target);
  HostMesh folded{{.dimensions = source->dimensions()}};
  std::vector<Vertex> originals;
  std::vector<Link> links;
  std::vector<Placement> turns;
  for (Vertex i = 0; i < sites.nodes(); ++i) {
    const Point place = cylinder.locate(sites.node(i));
    folded.add_node({place.x, place.y, 0});
    originals.push_back(static_cast<Vertex>(problem.target.number(i)));
    links.push_back({i, i, i});
    turns.push_back(cylinder.section(place.z));
  }
  target = std::make_unique<Geometry>(problem.backend, folded.whole(), problem.options, 1, problem.target.label());
  target->stand_for(std::move(originals));
  after = turning(problem.backend, problem.options, 3, {sites.nodes(), sites.nodes()}, std::move(links), turns);
}

/// A site in a plane gets the mean of its value and that value's image, which clusters alone give only nearly.
void Framing::hold_to_planes(const Problem &problem)
{
  const Options &options = problem.options;
  const HostMesh sites = read_values(problem.backend, problem.target);
  const std::vector<Placement> turns = list_reflections(options.mirror);
  const double rounding = 1e-9 * std::sqrt(find_box(sites, problem.ranks).squared_diagonal());
  std::vector<Link> links;
  for (Vertex i = 0; i < sites.nodes(); ++i) {
    const Index first = std::ssize(links);
    for (Vertex k = 0; k < std::ssize(turns); ++k) {
      if (length(placed(turns[k], sites.node(i)) - sites.node(i)) <= rounding) {
        links.push_back({i, i, k});
      }
    }
    for (Link &link : std::span(links).subspan(first)) {
      link.weight = 1 / static_cast<double>(std::ssize(links) - first);
    }
  }
  if (std::ssize(links) > sites.nodes()) {
    const int width = options.offsets != Offsets::Constant ? sites.dimensions : 1;
    after = turning(problem.backend, options, sites.dimensions, {sites.nodes(), sites.nodes(), width, width},
                    std::move(links), turns);
  }
}

} // namespace rbfmap
