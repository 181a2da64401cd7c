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

const char *simplices(int corners)
{
  return corners == 2 ? "edges" : corners == 3 ? "triangles" : "tetrahedra";
}

/// The length, area or volume of a simplex.
double measure(const std::array<Point, 4> &corner, int corners)
{
  const Point a = corner[1] - corner[0];
  if (corners == 2) {
    return std::hypot(a.x, a.y, a.z);
  }
  const Point normal = cross(a, corner[2] - corner[0]);
  return corners == 3 ? std::hypot(normal.x, normal.y, normal.z) / 2 : std::abs(dot(normal, corner[3] - corner[0])) / 6;
}

} // namespace

Side::Side(Backend &backend, const Mesh &mesh, std::string_view role, const Side *before)
    : backend_(backend), label_(!mesh.name.empty()  ? fmt::format("{} \"{}\"", role, mesh.name)
                                : before != nullptr ? before->label_
                                                    : std::string(role)),
      name_(mesh.name.empty() && before != nullptr ? before->name_ : mesh.name), dimensions_(mesh.dimensions)
{
  const auto values = static_cast<Index>(mesh.coordinates.size());
  if (dimensions_ != 2 && dimensions_ != 3) {
    fail(ErrorCode::InvalidInput, "The {} has {} dimensions. Give 2 or 3 coordinates per vertex.", label_, dimensions_);
  }
  if (values % dimensions_ != 0) {
    fail(
        ErrorCode::InvalidInput,
        "The {} has {} coordinates, which is no multiple of its {} dimensions. For a 2D mesh, set its dimensions to 2.",
        label_, values, dimensions_);
  }
  vertices_ = values / dimensions_;
  if (vertices_ > most_vertices) {
    fail(ErrorCode::InvalidInput, "The {} has {} vertices, and the limit is {}. Map it in parts.", label_, vertices_,
         most_vertices);
  }
  const bool as_before = before != nullptr && before->vertices_ == vertices_;
  if (mesh.subset) {
    set_subset(*mesh.subset);
  } else if (as_before) {
    subset_ = before->subset_;
  } else if (before != nullptr && before->subset_) {
    fail(ErrorCode::InvalidInput,
         "The {} had {} vertices and has {} now, so its subset no longer fits. Give a new one.", label_,
         before->vertices_, vertices_);
  }
  if (subset_) {
    on_executor_ = Buffer<Vertex>(backend, std::span<const Vertex>(*subset_));
  }
  if (as_before && mesh.cells.empty()) {
    cells_ = before->cells_;
  }
}

void Side::set_subset(std::span<const std::int64_t> vertices)
{
  std::vector<bool> listed(vertices_);
  for (const std::int64_t vertex : vertices) {
    if (vertex < 0 || vertex >= vertices_) {
      fail(ErrorCode::InvalidInput, "The subset of the {} names vertex {}, but there are {} vertices, numbered from 0.",
           label_, vertex, vertices_);
    }
    if (listed[vertex]) {
      fail(ErrorCode::InvalidInput, "The subset of the {} names vertex {} twice. List each vertex once.", label_,
           vertex);
    }
    listed[vertex] = true;
  }
  subset_.emplace(vertices.begin(), vertices.end());
}

const double *Side::read_coordinates(const Mesh &mesh, const Options &options)
{
  const double *coordinates = load(mesh.coordinates.data(), dimensions_);
  if (const auto bad = backend_.fields().find_beyond(coordinates, size() * dimensions_, largest_coordinate)) {
    double value = 0;
    backend_.download(&value, coordinates + *bad, sizeof(value));
    fail(ErrorCode::InvalidInput, "Vertex {} of the {} has {} = {}. Coordinates must be finite, and within {:g} of 0.",
         vertex(*bad / dimensions_), label_, "xyz"[*bad % dimensions_], value, largest_coordinate);
  }
  if (is_scaled(options.constraint)) {
    if (!mesh.cells.empty()) {
      cells_.assign(mesh.cells.begin(), mesh.cells.end());
    }
    if (size() > 0 && !has_cells() && !options.communicator) { // other ranks may have the cells of these vertices
      refuse_without_cells(options.constraint);
    }
    find_weights(coordinates, options.constraint);
  }
  if (options.keep_meshes) {
    backend_.copy(kept_.reserve(backend_, size() * dimensions_), coordinates, size() * dimensions_ * sizeof(double));
  }
  return coordinates;
}

MeshCopy Side::copy() const
{
  MeshCopy mesh{std::vector<double>(vertices_ * dimensions_), dimensions_, cells_, name_};
  const std::vector<double> compact = kept_.read();
  for (Index item = 0; item < size(); ++item) {
    std::copy_n(&compact[item * dimensions_], dimensions_, &mesh.coordinates[vertex(item) * dimensions_]);
  }
  if (subset_) {
    mesh.subset.emplace(subset_->begin(), subset_->end());
  }
  return mesh;
}

void Side::refuse_without_cells(Constraint constraint) const
{
  fail(ErrorCode::InvalidInput,
       "{} in {}D integrates over {}, and the {} has none. Give it cells, or map consistently.", to_string(constraint),
       dimensions_, simplices(corners_of(constraint, dimensions_)), label_);
}

void Side::find_weights(const double *coordinates, Constraint constraint)
{
  const int corners = corners_of(constraint, dimensions_);
  if (cells_.size() % corners != 0) {
    fail(ErrorCode::InvalidInput, "The cells of the {} list {} vertices, but {} in {}D takes {}, with {} each.", label_,
         cells_.size(), to_string(constraint), dimensions_, simplices(corners), corners);
  }
  std::vector<Vertex> item_of(vertices_, -1);
  for (Vertex item = 0; item < size(); ++item) {
    item_of[vertex(item)] = item;
  }
  std::vector<double> xyz(size() * dimensions_);
  backend_.download(xyz.data(), coordinates, xyz.size() * sizeof(double));
  std::vector<double> weights(size());
  for (std::size_t first = 0; first < cells_.size(); first += corners) {
    const auto cell = std::span(cells_).subspan(first, corners);
    std::array<Point, 4> corner;
    for (int k = 0; k < corners; ++k) {
      if (cell[k] < 0 || cell[k] >= vertices_) {
        fail(ErrorCode::InvalidInput, "Cell {} of the {} names vertex {}, but there are {} vertices, numbered from 0.",
             first / corners, label_, cell[k], vertices_);
      }
      if (item_of[cell[k]] < 0) {
        fail(ErrorCode::InvalidInput,
             "Cell {} of the {} names vertex {}, which is outside the subset. Give only the subset's cells.",
             first / corners, label_, cell[k]);
      }
      const double *from = &xyz[Index{item_of[cell[k]]} * dimensions_];
      corner[k] = {from[0], from[1], dimensions_ == 3 ? from[2] : 0};
    }
    const double share = measure(corner, corners) / corners;
    for (const std::int64_t vertex : cell) {
      weights[item_of[vertex]] += share;
    }
  }
  weights_ = {backend_, std::span<const double>(weights)};
}

void Side::check_field(std::size_t size, int components) const
{
  if (components < 1) {
    fail(ErrorCode::InvalidInput, "A field cannot have {} components. Give 1 for a scalar.", components);
  }
  if (size != static_cast<std::size_t>(vertices_ * components)) {
    fail(ErrorCode::InvalidInput, "The field on the {} has {} values, but {} vertices with {} component(s) take {}.",
         label_, size, vertices_, components, vertices_ * components);
  }
}

const double *Side::load(const double *field, int components)
{
  const bool accessible = size() > 0 && backend_.can_access(field);
  if (size() == 0 || (accessible && !subset_)) {
    return field;
  }
  double *compact = staging(components);
  if (accessible || (subset_ && !backend_.is_on_host(field))) {
    const Buffer<double> fetched = accessible ? Buffer<double>() : fetch(field, components);
    backend_.fields().gather(on_executor_, accessible ? field : fetched.data(), compact, components);
    return compact;
  }
  if (subset_) {
    host_staging_.resize(size() * components);
    for (Index item = 0; item < size(); ++item) {
      std::copy_n(field + vertex(item) * components, components, &host_staging_[item * components]);
    }
  }
  backend_.upload(compact, subset_ ? host_staging_.data() : field, size() * components * sizeof(double));
  return compact;
}

/// Copies a whole field from another GPU.
Buffer<double> Side::fetch(const double *field, int components)
{
  return {backend_, std::span(field, vertices_ * components)};
}

void Side::download(const double *compact, double *field, int components)
{
  if (subset_ && !backend_.is_on_host(field)) {
    const Buffer<double> whole = fetch(field, components);
    backend_.fields().deliver(compact, size(), components, subset(), whole.data(), nullptr, {});
    return backend_.download(field, whole.data(), whole.size() * sizeof(double));
  }
  host_staging_.resize(subset_ ? size() * components : 0);
  backend_.download(subset_ ? host_staging_.data() : field, compact, size() * components * sizeof(double));
  for (Index item = 0; subset_ && item < size(); ++item) {
    std::copy_n(&host_staging_[item * components], components, field + vertex(item) * components);
  }
}

} // namespace rbfmap
