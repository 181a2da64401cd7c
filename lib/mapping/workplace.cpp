#include "mapping/workplace.hpp"

#include "mapping/slope_kernels.hpp"

namespace rbfmap
{
namespace
{

Items list_items(Backend &backend, Points points, int rank)
{
  return backend.halo().make_items(points, rank).read();
}

PointBuffer load_values(Backend &backend, const Geometry &mesh)
{
  return backend.fields().load_points(mesh.coordinates(), mesh.size(), mesh.dimensions(), {});
}

/// Each rank's own numbering, taken for IDs, would turn every seam into a crack.
NodeIds check_ids(const Ranks &ranks, const Geometry &mesh, const Items &nodes)
{
  std::vector<std::int64_t> ids = mesh.list_ids();
  if (ids.size() != nodes.size()) {
    fail(ErrorCode::InvalidInput, "The {} has vertex IDs on some ranks only. Give them on all, or on none.",
         mesh.label());
  }
  const auto mark_of = [&](std::size_t i) { return static_cast<double>(hash_of(nodes[i].at) >> 32); }; // sums are exact
  std::vector<Keyed> sums(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    sums[i] = {static_cast<std::uint64_t>(ids[i]), {1, mark_of(i)}};
  }
  sums = ranks.add_up_by_key(std::move(sums));
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (sums[i].value.y != sums[i].value.x * mark_of(i)) {
      fail(ErrorCode::InvalidInput,
           "Vertices of the {} with the ID {} lie at different places. Number the vertices of all ranks together, and "
           "give the copies of a vertex exactly the same coordinates.",
           mesh.label(), ids[i]);
    }
  }
  return ids;
}

} // namespace

WorkMesh::WorkMesh(Backend &backend, const Geometry &mesh, Elements chosen)
    : elements(std::move(chosen)), coordinates(mesh.coordinates()), values(mesh.size()), owned_values(values),
      copies(mesh.copies), backend_(&backend)
{
}

WorkMesh::WorkMesh(const Context &context, const Excerpt &excerpt)
    : values(excerpt.mesh().values()), owned_values(excerpt.owned_values()), backend_(&context.backend),
      seams_(excerpt.seams), placed_(std::in_place, context.backend, excerpt.mesh())
{
  Backend &backend = context.backend;
  const HostElements &mesh = excerpt.mesh();
  elements = std::move(placed_->elements);
  elements.owners = excerpt.make_ownership(peers_);
  Items of_cells(mesh.form.on_cells ? values : 0);
  for (Index i = 0; i < std::ssize(mesh.cells); ++i) {
    mesh.form.on_cells ? void(of_cells[i] = mesh.cells[i].item) : void();
    copies.originals.push_back(mesh.cells[i].original);
  }
  const Buffer<Item> items = upload(backend, mesh.form.on_cells ? of_cells : mesh.nodes);
  own_coordinates_ = backend.slopes().interleave(backend.halo().points_of(items).view(), mesh.form.space);
  coordinates = own_coordinates_.data();
  route = std::make_shared<Route>(context, excerpt.held, items);
}

OperatorPtr WorkMesh::fetching() const
{
  return route ? product(route, transposed(seams_.sharing)) : nullptr;
}

OperatorPtr WorkMesh::returning() const
{
  return route ? product(seams_.copying, transposed(route)) : nullptr;
}

OperatorPtr WorkMesh::returning_owned() const
{
  const OperatorPtr owned = gathering(*backend_, backend_->fields().count_up(owned_values), values);
  return product(returning(), transposed(owned), owned);
}

Buffer<double> WorkMesh::return_columns(Buffer<double> columns, bool are_loads) const
{
  if (!route) {
    return columns;
  }
  const OperatorPtr way = are_loads ? transposed(fetching()) : returning();
  const Index count = values > 0 ? columns.size() / values : 0;
  Buffer<double> held(*backend_, count * way->shape.rows);
  for (Index k = 0; k < count; ++k) {
    way->apply(columns.data() + k * values, held.data() + k * way->shape.rows, 1);
  }
  return held;
}

Buffer<double> WorkMesh::keep_owned(Buffer<double> columns) const
{
  for (Index first = 0; first < columns.size() && owned_values < values; first += values) {
    backend_->zero(columns.data() + first + owned_values, (values - owned_values) * sizeof(double));
  }
  return columns;
}

void WorkMesh::add_up(double *at_values) const
{
  if (route) {
    const Buffer<double> sums(*backend_, route->shape.columns);
    route->apply_transposed(at_values, sums.data(), 1);
    route->apply(sums.data(), at_values, 1);
  }
}

Buffer<Vertex> WorkMesh::return_labels(Buffer<Vertex> labels, int width) const
{
  if (!route) {
    return labels;
  }
  std::vector<double> numbers(values * width);
  std::copy_n(labels.read().begin(), owned_values * width, numbers.begin());
  const Buffer<double> held(*backend_, route->shape.columns * width);
  returning()->apply(Buffer<double>(*backend_, std::span<const double>(numbers)).data(), held.data(), width);
  numbers = held.read();
  const std::vector<Vertex> result(numbers.begin(), numbers.end());
  return {*backend_, std::span(result)};
}

void WorkMesh::return_flags(const Buffer<Vertex> &flags, const Buffer<Vertex> &held) const
{
  const std::vector<Vertex> own = flags.read();
  const std::vector<double> numbers(own.begin(), own.end());
  const Buffer<double> sums(*backend_, held.size());
  returning()->apply(Buffer<double>(*backend_, std::span(numbers)).data(), sums.data(), 1);
  std::vector<Vertex> marks = held.read();
  std::ranges::transform(marks, sums.read(), marks.begin(), [](Vertex mark, double sum) { return sum > 0 ? 1 : mark; });
  backend_->upload(held.data(), marks.data(), marks.size() * sizeof(Vertex));
}

Index WorkMesh::return_first(Index value) const
{
  if (!route) {
    return value;
  }
  std::vector<Vertex> flags(values);
  value >= 0 ? void(flags[value] = 1) : void();
  const auto held = Buffer<Vertex>::zeros(*backend_, route->shape.columns);
  return_flags({*backend_, std::span<const Vertex>(flags)}, held);
  const Buffer<Vertex> named = backend_->fields().list_nonzero(held);
  return named.empty() ? -1 : named.read(0);
}

Workplace::Workplace(const Context &context, std::initializer_list<Points> points) : context_(context)
{
  std::vector<std::vector<Point>> lists;
  std::ranges::transform(points, std::back_inserter(lists), [&](Points own) { return download(context.backend, own); });
  regions_ = std::make_shared<Regions>(context.ranks.communicator(), join(std::move(lists)));
}

Workplace::Workplace(const Context &context, const Geometry &first, const Geometry &second)
    : Workplace(context, {load_values(context.backend, first).view(), load_values(context.backend, second).view()})
{
}

Excerpt Workplace::deal_and_weld(const HostElements &own, const NodeIds &ids) const
{
  HostElements dealt = deal(context_.ranks.communicator(), *regions_, own, true);
  Seams seams = weld_seams(context_, *regions_, own.values(), ids, dealt);
  return {context_, regions_, dealt, own.values(), std::move(seams)};
}

Excerpt Workplace::take(const Geometry &mesh, const Elements &own, bool lists_cells) const
{
  Backend &backend = context_.backend;
  const Ranks &ranks = context_.ranks;
  const MeshFacts facts = mesh.facts(ranks);
  const bool on_cells = facts.on_cells;
  if (on_cells && !mesh.on_cells() && mesh.size() > 0) {
    fail(ErrorCode::InvalidInput, "The {} has its values on cells on some ranks only. Choose the same on all.",
         mesh.label());
  }
  HostElements part{{.space = mesh.dimensions(),
                     .on_cells = on_cells,
                     .lists_cells = lists_cells || on_cells || mesh.copies.covered != mesh.copies.made}};
  Items values = list_items(backend, load_values(backend, mesh).view(), ranks.own());
  part.nodes =
      mesh.on_cells() ? list_items(backend, mesh.cells()->nodes().view(), ranks.own()) : std::exchange(values, {});
  part.read(backend, ranks, own);
  const Index cells = on_cells                                           ? mesh.size()
                      : part.form.lists_cells && mesh.cells() != nullptr ? mesh.cells()->stored()->types.size()
                                                                         : 0;
  part.cells.reserve(cells);
  for (Vertex cell = 0; cell < cells; ++cell) {
    const std::vector<std::int64_t> &originals = mesh.copies.originals;
    part.cells.push_back(
        {on_cells ? values[cell] : Item{{}, ranks.own(), cell}, originals.empty() ? 0 : originals[cell]});
  }
  return deal_and_weld(part, facts.has_ids ? check_ids(ranks, mesh, part.nodes) : NodeIds());
}

Excerpt Workplace::take(Points points, int space) const
{
  return deal_and_weld({{.space = space}, list_items(context_.backend, points, context_.ranks.own())});
}

/// A few folded cells are a mesher's mishaps, even if one rank has them all.
Elements Workplace::straighten(Geometry &mesh, int dimension) const
{
  Elements all = mesh.take_elements();
  const Folds own = all.size() > 0 ? context_.backend.cells().straighten(all, dimension) : Folds{};
  if (context_.ranks.sum(own).are_many() && all.size() > 0) {
    mesh.cells()->stored()->refuse(own.first, mesh.label());
  }
  return all;
}

Excerpt Workplace::choose(Geometry &mesh, int dimension, bool keeps_loose) const
{
  if (dimension < mesh.facts(context_.ranks).cell_dimension) {
    return take_boundary(take(mesh, straighten(mesh, dimension), true), keeps_loose);
  }
  const Elements all = straighten(mesh, dimension);
  return take(mesh, all.size() > 0 ? mesh.cells()->of_dimension(all, dimension) : Elements());
}

/// Both elements at a face come near the region in which its centre lies, so that rank knows whether it is a boundary.
Excerpt Workplace::take_boundary(const Excerpt &solid, bool keeps_loose, double margin) const
{
  Backend &backend = context_.backend;
  const HostElements &whole = solid.mesh();
  const PlacedElements placed(backend, whole);
  HostElements faces{whole.form, whole.nodes, whole.cells};
  faces.read(backend, context_.ranks,
             backend.bodies().prefer_patches(backend.cells().find_boundary(placed.elements),
                                             max(std::ssize(whole.cells), whole.size())));
  Index kept = 0;
  for (Index e = 0; e < faces.size(); ++e) {
    if (regions_->rank_of(faces.centre_of(e)) == context_.ranks.own()) {
      std::memmove(&faces.links[kept * faces.form.stride], faces.nodes_of(e).data(), faces.nodes_of(e).size_bytes());
      faces.elements[kept++] = faces.elements[e];
    }
  }
  faces.elements.resize(kept);
  faces.form.dimension = context_.ranks.sum(kept) > 0 ? faces.form.dimension : 0;
  return {context_, regions_, deal(context_.ranks.communicator(), *regions_, faces, keeps_loose, margin), solid.held,
          solid.seams};
}

Excerpt Workplace::take_part(const Excerpt &whole, const Elements &part) const
{
  HostElements some{whole.mesh().form, whole.mesh().nodes, whole.mesh().cells};
  some.read(context_.backend, context_.ranks, part);
  return {context_, regions_, deal(context_.ranks.communicator(), *regions_, some, false), whole.held, whole.seams};
}

/// Across a gap, the other side of a wall may be twice as far; see `reach_of_sides`. With two-sided, it may be as far
/// as the gap is anywhere.
std::vector<double> Workplace::find_reaches(const Excerpt &excerpt, std::span<const Point> points) const
{
  std::vector<double> distances = excerpt.bound_distances(points);
  double gap = 0;
  if (context_.options.two_sided) {
    const std::vector<Nearby> exact = excerpt.survey(points);
    gap = context_.ranks.largest(exact.empty() ? 0 : std::ranges::max(exact, {}, &Nearby::distance).distance);
  }
  const ElementForm &form = excerpt.mesh().form;
  const double widest = form.dimension < form.space ? widest_gap * regions_->extent() : 0;
  std::ranges::for_each(distances, [&](double &distance) { distance += min(max(distance, gap), widest); });
  return distances;
}

void Workplace::add_nearest(Excerpt &excerpt, std::span<const Point> points) const
{
  const std::vector<double> reaches = find_reaches(excerpt, points);
  excerpt.add_near(std::ssize(points), [&](Index k) { return Vicinity{{points[k], points[k]}, reaches[k]}; });
}

void Workplace::add_nearest(Excerpt &excerpt, const Excerpt &other, double sizes) const
{
  const HostElements &mesh = other.mesh();
  std::vector<Point> points = other.list_nodes();
  const Index first_value = mesh.form.on_cells ? std::ssize(points) : 0;
  if (mesh.form.on_cells) {
    std::ranges::copy(other.list_owned_values(), std::back_inserter(points));
  }
  const std::vector<double> reaches = find_reaches(excerpt, points);
  excerpt.add_near(other.home() + other.owned_values(), [&](Index k) {
    if (const Index value = first_value + k - other.home(); k >= other.home()) {
      return Vicinity{{points[value], points[value]}, reaches[value]};
    }
    // The other ghosts are there for their shape alone.
    const Box box = mesh.box_of(k);
    if (k >= other.owned() && squared_distance(box, regions_->own()) > 0) {
      return Vicinity{};
    }
    double reach = 0;
    std::ranges::for_each(mesh.nodes_of(k), [&](Vertex node) { reach = max(reach, reaches[node]); });
    // Among solids, the distance to a node is mostly no gap.
    const bool is_solid = excerpt.mesh().form.dimension == mesh.form.space;
    return Vicinity{box, max(reach + (sizes - (is_solid ? 0.5 : 0)) * size_of(box), 0.0)};
  });
}

void require_boundary(const Context &context, const Geometry &mesh, Index elements)
{
  if (context.ranks.sum(elements) == 0) {
    fail(ErrorCode::InvalidInput, "The {} has no boundary, since each of its cells is there twice. Remove the copies.",
         mesh.label());
  }
}

std::array<WorkMesh, 2> choose_cells(const Context &context, std::array<Geometry *, 2> meshes,
                                     std::array<int, 2> dimensions, bool keeps_loose)
{
  std::array<WorkMesh, 2> result;
  if (!context.ranks.are_several()) {
    for (const int k : {0, 1}) {
      result[k] = {context.backend, *meshes[k], meshes[k]->cells()->choose(meshes[k]->take_elements(), dimensions[k])};
      require_boundary(context, *meshes[k], result[k].elements.size());
    }
    return result;
  }
  const Workplace place(context, *meshes[0], *meshes[1]);
  std::array excerpts{place.choose(*meshes[0], dimensions[0], keeps_loose),
                      place.choose(*meshes[1], dimensions[1], keeps_loose)};
  for (const int k : {0, 1}) {
    require_boundary(context, *meshes[k], excerpts[k].owned());
  }
  for (const int k : {0, 1}) {
    // The other mesh may bend away from a facet by half its size; see `Candidates`.
    place.add_nearest(excerpts[k], excerpts[1 - k], 0.5);
    excerpts[k].add_ring();
    result[k] = {context, excerpts[k]};
    result[k].copies.made = meshes[k]->copies.made;
    result[k].copies.covered = meshes[k]->copies.covered;
  }
  return result;
}

} // namespace rbfmap
