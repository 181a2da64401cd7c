// The weights of the scaled-consistent constraints.

#include "base/failure.hpp"
#include "cells/integral_kernels.hpp"
#include "mapping/side.hpp"

namespace rbfmap
{
namespace
{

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

void Side::weigh_simplices(Constraint constraint)
{
  const int corners = corners_of(constraint, dimensions_);
  if (simplices_.size() % corners != 0) {
    fail(ErrorCode::InvalidInput, "The cells of the {} list {} vertices, but {} in {}D takes {}, with {} each.",
         label(), simplices_.size(), to_string(constraint), dimensions_, name_of_simplices(corners), corners);
  }
  std::vector<Vertex> item_of(vertices_, -1);
  for (Vertex item = 0; item < size(); ++item) {
    item_of[number(item)] = item;
  }
  std::vector<double> xyz(size() * dimensions_);
  backend_->download(xyz.data(), coordinates_, xyz.size() * sizeof(double));
  std::vector<double> weights(size());
  for (std::size_t first = 0; first < simplices_.size(); first += corners) {
    const auto cell = std::span(simplices_).subspan(first, corners);
    std::array<Point, 4> corner;
    for (int k = 0; k < corners; ++k) {
      if (cell[k] < 0 || cell[k] >= vertices_) {
        fail(ErrorCode::InvalidInput, "Cell {} of the {} names vertex {}, but there are {} vertices, numbered from 0.",
             first / corners, label(), cell[k], vertices_);
      }
      if (item_of[cell[k]] < 0) {
        fail(ErrorCode::InvalidInput,
             "Cell {} of the {} names vertex {}, which is outside the subset. Give only the subset's cells.",
             first / corners, label(), cell[k]);
      }
      corner[k] = read_point(xyz.data(), item_of[cell[k]], dimensions_);
    }
    const double share = measure(corner, corners) / corners;
    for (const std::int64_t vertex : cell) {
      weights[item_of[vertex]] += share;
    }
  }
  weights_ = {*backend_, std::span<const double>(weights)};
}

void Side::weigh_cells(Constraint constraint)
{
  const Elements elements =
      backend_->cells().of_dimension(cells_->split(true), corners_of(constraint, dimensions_) - 1);
  if (elements.size() > 0) {
    const Moments moments = backend_->integrals().find_moments(
        {elements, on_cells() ? Functions::Constant : Functions::Nodal}, Ledger::Totals, nullptr);
    backend_->copy(weights_.reserve(*backend_, size()), moments.columns.data(), size() * sizeof(double));
  }
}

} // namespace rbfmap
