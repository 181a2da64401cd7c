#include "mapping/input_mesh.hpp"

#include "backend/field_kernels.hpp"
#include "base/text.hpp"

#include <limits>

namespace rbfmap
{
namespace
{

/// Squared distances, and sums of them, stay finite.
constexpr double largest_coordinate = 1e100;
constexpr Index most_vertices = std::numeric_limits<Vertex>::max() - 1024;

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

InputMesh::InputMesh(Backend &backend, const Mesh &mesh, std::string_view role)
    : backend_(backend), mesh_(mesh),
      label_(mesh.name.empty() ? fmt::format("{} mesh", role) : fmt::format("{} mesh \"{}\"", role, mesh.name))
{
  const auto values = static_cast<Index>(mesh.coordinates.size());
  if (mesh.dimensions != 2 && mesh.dimensions != 3) {
    fail(ErrorCode::InvalidInput, "The {} has {} dimensions. Give 2 or 3 coordinates per vertex.", label_,
         mesh.dimensions);
  }
  if (values % mesh.dimensions != 0) {
    fail(ErrorCode::InvalidInput, "The {} has {} coordinates, which is no multiple of its {} dimensions. Check both.",
         label_, values, mesh.dimensions);
  }
  size_ = values / mesh.dimensions;
  if (size_ > most_vertices) {
    fail(ErrorCode::InvalidInput, "The {} has {} vertices, and the limit is {}. Map it in parts.", label_, size_,
         most_vertices);
  }
  coordinates_ = mesh.coordinates.data();
  if (size_ > 0 && !backend.can_access(coordinates_)) {
    copy_ = Buffer<double>(backend, mesh.coordinates);
    coordinates_ = copy_.data();
  }
  if (const auto bad = backend.fields().find_beyond(coordinates_, values, largest_coordinate)) {
    double value = 0;
    backend.download(&value, coordinates_ + *bad, sizeof(value));
    fail(ErrorCode::InvalidInput, "Vertex {} of the {} has {} = {}. Coordinates must be finite, and within {:g} of 0.",
         *bad / mesh.dimensions, label_, "xyz"[*bad % mesh.dimensions], value, largest_coordinate);
  }
}

Buffer<double> InputMesh::integration_weights(Constraint constraint) const
{
  const int dimensions = mesh_.dimensions;
  const int corners = constraint == Constraint::ScaledConsistentSurface ? dimensions : dimensions + 1;
  const char *cells = corners == 2 ? "edges" : corners == 3 ? "triangles" : "tetrahedra";
  if (size_ > 0 && mesh_.cells.empty()) {
    fail(ErrorCode::InvalidInput,
         "{} in {}D integrates over {}, and the {} has none. Give it cells, or map consistently.",
         to_string(constraint), dimensions, cells, label_);
  }
  if (mesh_.cells.size() % corners != 0) {
    fail(ErrorCode::InvalidInput, "The cells of the {} list {} vertices, but {} in {}D takes {}, with {} each.", label_,
         mesh_.cells.size(), to_string(constraint), dimensions, cells, corners);
  }
  std::vector<double> xyz(size_ * dimensions);
  backend_.download(xyz.data(), coordinates_, xyz.size() * sizeof(double));
  std::vector<double> weights(size_);
  for (std::size_t first = 0; first < mesh_.cells.size(); first += corners) {
    const auto cell = mesh_.cells.subspan(first, corners);
    std::array<Point, 4> corner;
    for (int k = 0; k < corners; ++k) {
      if (cell[k] < 0 || cell[k] >= size_) {
        fail(ErrorCode::InvalidInput, "Cell {} of the {} names vertex {}, but there are {} vertices, numbered from 0.",
             first / corners, label_, cell[k], size_);
      }
      const double *from = &xyz[cell[k] * dimensions];
      corner[k] = {from[0], from[1], dimensions == 3 ? from[2] : 0};
    }
    const double share = measure(corner, corners) / corners;
    for (const std::int64_t vertex : cell) {
      weights[vertex] += share;
    }
  }
  return {backend_, std::span<const double>(weights)};
}

} // namespace rbfmap
