#include "mapping/side.hpp"

#include "base/failure.hpp"
#include "runtime/field_kernels.hpp"

#include <algorithm>
#include <limits>

namespace rbfmap
{
namespace
{

/// Squared distances, and sums of them, stay finite.
constexpr double largest_coordinate = 1e100;
constexpr Index most_vertices = std::numeric_limits<Vertex>::max() - 1024;

} // namespace

Side::Side(Backend &backend, const Mesh &mesh, const Options &options, double scale, std::string_view role,
           const Side *before)
    : FieldLayout(backend,
                  !mesh.name.empty()  ? fmt::format("{} \"{}\"", role, mesh.name)
                  : before != nullptr ? before->label()
                                      : std::string(role),
                  0),
      name_(mesh.name.empty() && before != nullptr ? before->name_ : mesh.name), dimensions_(mesh.dimensions),
      keeps_coordinates_(is_composite(options))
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
  read_coordinates(mesh, options, scale);
  const Side *like = before != nullptr && before->vertices_ == vertices_ && mesh.cells.empty() ? before : nullptr;
  if (mesh.on_cells || (like != nullptr && like->on_cells()) || is_scaled(options.constraint) ||
      integrates_cells(options.constraint) || options.two_sided || options.max_distance) {
    read_cells(mesh, like);
  }
  if (is_scaled(options.constraint) && cells_) {
    weigh_cells(options.constraint);
  } else if (is_scaled(options.constraint)) {
    simplices_ = like != nullptr ? like->simplices_ : std::vector(mesh.cells.begin(), mesh.cells.end());
    if (!simplices_.empty()) {
      weigh_simplices(options.constraint);
    }
  }
}

Side::Side(Backend &backend, const double *coordinates, Index count, const Side &like,
           std::optional<std::vector<Vertex>> numbers)
    : FieldLayout(backend, like.label(), count, std::move(numbers), like.on_cells()), dimensions_(like.dimensions_),
      coordinates_(coordinates)
{
}

void Side::read_subset(const Mesh &mesh, const Side *before)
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

void Side::read_coordinates(const Mesh &mesh, const Options &options, double scale)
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
  if (options.keep_meshes) {
    backend_->copy(as_given_.reserve(*backend_, count), coordinates_, count * sizeof(double));
  }
  if (scale != 1 || keeps_coordinates_) {
    backend_->fields().multiply(scale, coordinates_, count, own_coordinates_.reserve(*backend_, count));
    coordinates_ = own_coordinates_.data();
  }
}

void Side::read_cells(const Mesh &mesh, const Side *before)
{
  const TypedCells &given = mesh.typed_cells;
  std::shared_ptr<const StoredCells> stored;
  bool are_cells = mesh.on_cells;
  if (!given.types.empty() || !given.offsets.empty() || !given.connectivity.empty()) {
    stored = std::make_shared<StoredCells>(*backend_, given, vertices_, label());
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

void Side::release()
{
  if (!keeps_coordinates_) {
    own_coordinates_ = {};
    coordinates_ = nullptr;
  }
}

MeshCopy Side::copy() const
{
  MeshCopy mesh{std::vector<double>(vertices_ * dimensions_), dimensions_, simplices_, name_};
  const std::vector<double> compact = as_given_.read();
  for (Index item = 0; item < std::ssize(compact) / dimensions_; ++item) {
    const Index vertex = vertex_subset_ ? (*vertex_subset_)[item] : item;
    std::copy_n(&compact[item * dimensions_], dimensions_, &mesh.coordinates[vertex * dimensions_]);
  }
  if (vertex_subset_) {
    mesh.subset.emplace(vertex_subset_->begin(), vertex_subset_->end());
  }
  if (cells_) {
    mesh.cell_types = cells_->stored()->types.read();
    mesh.cell_offsets = cells_->stored()->offsets.read();
    mesh.connectivity = cells_->stored()->connectivity.read();
    mesh.on_cells = on_cells();
  }
  return mesh;
}

} // namespace rbfmap
