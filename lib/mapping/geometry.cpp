#include "mapping/geometry.hpp"

#include "base/failure.hpp"
#include "cells/integral_kernels.hpp"
#include "distributed/regions.hpp"
#include "mapping/motion_kernels.hpp"
#include "runtime/field_kernels.hpp"

#include <rbfmap/cell_topology.hpp>

#include <algorithm>

namespace rbfmap
{
namespace
{

/// Squared distances, and sums of them, stay finite.
constexpr double largest_coordinate = 1e100;

} // namespace

Geometry::Geometry(Backend &backend, const Mesh &mesh, const Options &options, double scale, std::string_view role,
                   const Geometry *before)
    : FieldLayout(backend,
                  !mesh.name.empty()  ? fmt::format("{} \"{}\"", role, mesh.name)
                  : before != nullptr ? before->label()
                                      : std::string(role),
                  0),
      name_(mesh.name.empty() && before != nullptr ? before->name_ : mesh.name), dimensions_(mesh.dimensions),
      needs_(options)
{
  const auto values = static_cast<Index>(mesh.coordinates.size());
  if (dimensions_ != 2 && dimensions_ != 3) {
    fail(ErrorCode::InvalidInput, "The {} has {} dimensions. Give 2 or 3 coordinates per vertex.", label(),
         dimensions_);
  }
  if (values % dimensions_ != 0) {
    fail(
        ErrorCode::InvalidInput,
        "The {} has {} coordinates, which is no multiple of its {} dimensions. For a 2D mesh, set its dimensions to 2.",
        label(), values, dimensions_);
  }
  vertices_ = values / dimensions_;
  if (vertices_ > most_vertices) {
    fail(ErrorCode::InvalidInput, "The {} has {} vertices, and the limit is {}. Map it in parts.", label(), vertices_,
         most_vertices);
  }
  read_subset(mesh, before);
  read_ids(mesh, before);
  const Geometry *like = before != nullptr && before->vertices_ == vertices_ && mesh.cells.empty() ? before : nullptr;
  const bool has_cells = !mesh.typed_cells.types.empty() || !mesh.cells.empty() || (like != nullptr && like->cells_);
  // Cells are surveyed anew at each update, and over MPI the other mesh's have this one dealt out again.
  needs_.coordinates = needs_.coordinates || (needs_.cells && (has_cells || options.communicator));
  read_coordinates(mesh, scale);
  if (mesh.on_cells || (like != nullptr && like->on_cells()) || needs_.cells) {
    read_cells(mesh, options.constraint, like);
  }
  FieldKernels &fields = backend.fields();
  own_facts_ = {label(), dimensions_, size(),
                fields.find_bounds(fields.load_points(coordinates_, size(), dimensions_, options.dead_axes).view()),
                on_cells()};
  own_facts_.has_ids = !vertex_ids_.empty();
  if (cells_ && needs_.cells) {
    const Elements &all = elements_.emplace(take_elements());
    own_facts_.cell_dimension = all.size() > 0 ? all.dimension : 0;
    own_facts_.has_quadratic = all.has_quadratic;
  }
  if (needs_.cells) {
    find_strays(options.communicator != nullptr);
  }
  if (cells_ && is_scaled(options.constraint)) {
    weigh(backend.cells().of_dimension(*elements_, corners_of(options.constraint, dimensions_) - 1));
  }
}

void Geometry::find_strays(bool is_spread)
{
  const bool has_elements = own_facts_.cell_dimension > 0;
  if (has_elements && !on_cells()) {
    strays_ = cells_->count_strays(*elements_);
  } else if (!has_elements) {
    const auto has_size = [](std::uint8_t type) { return CellType{type} > CellType::PolyVertex; };
    (cells_ && std::ranges::any_of(cells_->stored()->types.read(), has_size) ? strays_.orphan : strays_.loose) = size();
  }
  if (is_spread && has_elements && strays_.loose + strays_.orphan > 0) {
    has_element_ = backend_->bodies().mark_values(*elements_).read();
  }
}

void Geometry::judge_strays(const Ranks &ranks)
{
  StrayNodes strays = strays_;
  if (ranks.are_several() && ranks.sum(strays.orphan) > 0) { // on a seam, an orphan's elements may be another rank's
    const auto has_element = [&](Index i) {
      return has_element_.empty() ? own_facts_.cell_dimension > 0 : has_element_[i] != 0;
    };
    std::vector<Keyed> places;
    for (const Point at :
         rbfmap::download(*backend_, backend_->fields().load_points(coordinates_, size(), dimensions_, {}).view())) {
      places.push_back({hash_of(at), {has_element(std::ssize(places)) ? 1.0 : 0.0}});
    }
    places = ranks.add_up_by_key(std::move(places));
    for (Index i = 0; i < size() && strays.orphan > 0; ++i) {
      const Index is_joined = !has_element(i) && places[i].value.x > 0 ? 1 : 0;
      strays = {strays.loose + is_joined, strays.orphan - is_joined};
    }
  }
  strays = ranks.sum(strays);
  const Index values = ranks.sum(size());
  own_facts_.has_loose = strays.loose > 0;
  own_facts_.is_patchy = strays.orphan > 0 || 2 * strays.loose > values;
}

MeshFacts Geometry::facts(const Ranks &ranks) const
{
  MeshFacts all = own_facts_;
  ranks.join(std::span(&all, 1), [&](const MeshFacts &a, const MeshFacts &b) {
    return MeshFacts{label(),
                     dimensions_,
                     a.values + b.values,
                     a.bounds + b.bounds,
                     a.on_cells || b.on_cells,
                     max(a.cell_dimension, b.cell_dimension),
                     a.has_quadratic || b.has_quadratic,
                     a.has_weights || b.has_weights,
                     a.has_loose || b.has_loose,
                     a.is_patchy || b.is_patchy,
                     a.has_ids || b.has_ids};
  });
  return all;
}

Elements Geometry::take_elements()
{
  return elements_             ? *std::exchange(elements_, std::nullopt)
         : !cells_             ? Elements()
         : needs_.does_without ? cells_->try_to_split()
                               : cells_->split();
}

void Geometry::weigh(const Elements &elements)
{
  if (elements.size() > 0) {
    const Moments moments = backend_->integrals().find_moments(
        {elements, on_cells() ? Functions::Constant : Functions::Nodal}, Ledger::Totals, nullptr);
    backend_->copy(weights_.reserve(*backend_, size()), moments.columns.data(), size() * sizeof(double));
    own_facts_.has_weights = true;
  }
}

std::shared_ptr<StoredCells> Geometry::store_simplices(std::span<const std::int64_t> vertices,
                                                       Constraint constraint) const
{
  const int corners = corners_of(constraint, dimensions_);
  if (vertices.size() % corners != 0) {
    fail(ErrorCode::InvalidInput, "The cells of the {} list {} vertices, but {} in {}D takes {}, with {} each.",
         label(), vertices.size(), to_string(constraint), dimensions_, name_of_simplices(corners), corners);
  }
  const CellType type = std::array{CellType::Line, CellType::Triangle, CellType::Tetrahedron}[corners - 2];
  const std::vector<std::uint8_t> types(vertices.size() / corners, static_cast<std::uint8_t>(type));
  std::vector<std::int64_t> offsets;
  for (Index first = 0; first <= std::ssize(vertices); first += corners) {
    offsets.push_back(first);
  }
  return std::make_shared<StoredCells>(*backend_, TypedCells{types, offsets, vertices}, vertices_, label());
}

void Geometry::read_subset(const Mesh &mesh, const Geometry *before)
{
  if (mesh.subset) {
    std::vector<bool> listed(vertices_);
    for (const std::int64_t vertex : *mesh.subset) {
      if (vertex < 0 || vertex >= vertices_) {
        fail(ErrorCode::InvalidInput,
             "The subset of the {} names vertex {}, but there are {} vertices, numbered from 0.", label(), vertex,
             vertices_);
      }
      if (listed[vertex]) {
        fail(ErrorCode::InvalidInput, "The subset of the {} names vertex {} twice. List each vertex once.", label(),
             vertex);
      }
      listed[vertex] = true;
    }
    vertex_subset_.emplace(mesh.subset->begin(), mesh.subset->end());
  } else if (before != nullptr && before->vertices_ == vertices_) {
    vertex_subset_ = before->vertex_subset_;
  } else if (before != nullptr && before->vertex_subset_) {
    fail(ErrorCode::InvalidInput,
         "The {} had {} vertices and has {} now, so its subset no longer fits. Give a new one.", label(),
         before->vertices_, vertices_);
  }
  static_cast<FieldLayout &>(*this) = {*backend_, label(), vertices_, vertex_subset_};
}

void Geometry::read_ids(const Mesh &mesh, const Geometry *before)
{
  const bool keeps = mesh.vertex_ids.empty() && before != nullptr && vertices_ > 0;
  const std::span<const std::int64_t> ids = keeps ? before->vertex_ids_ : mesh.vertex_ids;
  if (!ids.empty() && std::ssize(ids) != vertices_) {
    fail(ErrorCode::InvalidInput, "The {} has {} vertices and {} vertex IDs. Give one for each vertex.", label(),
         vertices_, ids.size());
  }
  vertex_ids_.assign(ids.begin(), ids.end());
}

std::vector<std::int64_t> Geometry::list_ids() const
{
  if (!vertex_subset_ || vertex_ids_.empty()) {
    return vertex_ids_;
  }
  std::vector<std::int64_t> ids(vertex_subset_->size());
  std::ranges::transform(*vertex_subset_, ids.begin(), [&](Vertex vertex) { return vertex_ids_[vertex]; });
  return ids;
}

void Geometry::read_coordinates(const Mesh &mesh, double scale)
{
  const Index count = size() * dimensions_;
  coordinates_ = load(mesh.coordinates.data(), dimensions_);
  own_coordinates_ = std::move(staging_);
  const double limit = largest_coordinate / max(scale, 1.0);
  if (const auto bad = backend_->fields().find_beyond(coordinates_, count, limit)) {
    double value = 0;
    backend_->download(&value, coordinates_ + *bad, sizeof(value));
    fail(ErrorCode::InvalidInput, "Vertex {} of the {} has {} = {}. Coordinates must be finite, and within {:g} of 0.",
         number(*bad / dimensions_), label(), "xyz"[*bad % dimensions_], value, limit);
  }
  if (needs_.as_given) {
    backend_->copy(as_given_.reserve(*backend_, count), coordinates_, count * sizeof(double));
  }
  if (scale != 1 || needs_.coordinates) {
    backend_->fields().multiply(scale, coordinates_, count, own_coordinates_.reserve(*backend_, count));
    coordinates_ = own_coordinates_.data();
  }
}

void Geometry::read_cells(const Mesh &mesh, Constraint constraint, const Geometry *before)
{
  const TypedCells &given = mesh.typed_cells;
  std::shared_ptr<const StoredCells> stored;
  bool are_cells = mesh.on_cells;
  if (!given.types.empty() || !given.offsets.empty() || !given.connectivity.empty()) {
    stored = std::make_shared<StoredCells>(*backend_, given, vertices_, label());
  } else if (is_scaled(constraint) && !mesh.cells.empty() && !are_cells) {
    stored = store_simplices(mesh.cells, constraint);
  } else if (before != nullptr && before->cells_) {
    stored = before->cells_->stored();
    are_cells = are_cells || before->on_cells();
  } else if (are_cells && vertices_ > 0) {
    fail(ErrorCode::InvalidInput, "The {} is to have its values on cells, but has no typed cells. Give it some.",
         label());
  } else if (are_cells) { // a rank's empty part
    constexpr std::int64_t offset = 0;
    stored = std::make_shared<StoredCells>(*backend_, TypedCells{.offsets = {&offset, 1}}, 0, label());
  } else {
    return;
  }
  cells_ = std::make_unique<CellMesh>(*backend_, stored,
                                      backend_->fields().load_points(coordinates_, size(), dimensions_, {}),
                                      dimensions_, vertex_subset_ ? &*vertex_subset_ : nullptr, are_cells, label());
  if (are_cells) {
    const Index count = stored->types.size();
    const Buffer<Vertex> &listed = cells_->taking_part();
    static_cast<FieldLayout &>(*this) = {*backend_, label(), count,
                                         listed.size() < count ? std::optional(listed.read()) : std::nullopt, true};
    own_coordinates_ = cells_->centres();
    coordinates_ = own_coordinates_.data();
  }
}

void Geometry::release()
{
  elements_.reset();
  if (!needs_.coordinates) {
    own_coordinates_ = {};
    coordinates_ = nullptr;
  }
}

bool Geometry::is_like(const Mesh &mesh) const
{
  if (mesh.dimensions != dimensions_ || std::ssize(mesh.coordinates) != vertices_ * dimensions_ ||
      (!mesh.name.empty() && mesh.name != name_) || !mesh.cells.empty() ||
      (!mesh.vertex_ids.empty() && !std::ranges::equal(mesh.vertex_ids, vertex_ids_)) ||
      (mesh.subset && !(vertex_subset_ && std::ranges::equal(*mesh.subset, *vertex_subset_)))) {
    return false;
  }
  const TypedCells &given = mesh.typed_cells;
  if ((given.types.empty() && given.offsets.empty() && given.connectivity.empty()) || (!needs_.cells && !on_cells())) {
    return on_cells() || !mesh.on_cells;
  }
  const auto is_same = [&]<class T>(std::span<const T> values, const Buffer<T> &stored) {
    return std::ssize(values) == stored.size() &&
           backend_->motions().are_equal(reinterpret_cast<const std::byte *>(Buffer<T>(*backend_, values).data()),
                                         reinterpret_cast<const std::byte *>(stored.data()), values.size_bytes());
  };
  const StoredCells *own = cells_ ? cells_->stored().get() : nullptr;
  return own != nullptr && mesh.on_cells == on_cells() && given.bound_solid == own->bound_solid &&
         std::ranges::equal(given.labels, own->labels) && is_same(given.types, own->types) &&
         is_same(given.offsets, own->offsets) && is_same(given.connectivity, own->connectivity);
}

MeshCopy Geometry::copy() const
{
  MeshCopy mesh{std::vector<double>(vertices_ * dimensions_), dimensions_, name_};
  const std::vector<double> compact = as_given_.read();
  for (Index item = 0; item < std::ssize(compact) / dimensions_; ++item) {
    const Index vertex = vertex_subset_ ? (*vertex_subset_)[item] : item;
    std::copy_n(&compact[item * dimensions_], dimensions_, &mesh.coordinates[vertex * dimensions_]);
  }
  if (vertex_subset_) {
    mesh.subset.emplace(vertex_subset_->begin(), vertex_subset_->end());
  }
  mesh.vertex_ids = vertex_ids_;
  if (cells_) {
    mesh.cell_types = cells_->stored()->types.read();
    mesh.cell_offsets = cells_->stored()->offsets.read();
    mesh.connectivity = cells_->stored()->connectivity.read();
    mesh.on_cells = on_cells();
  }
  return mesh;
}

} // namespace rbfmap
