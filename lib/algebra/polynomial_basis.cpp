#include "algebra/polynomial_basis.hpp"

#include "algebra/global_kernels.hpp"
#include "algebra/principal_axes.hpp"
#include "runtime/dense_algebra.hpp"

#include <Eigen/Core>

namespace rbfmap
{
namespace
{

/// An axis is flat if the centres' spread along it is below this part of their widest ...
constexpr double flat = 1e-5;
/// ... or below this part, while the sites lie so many spreads away that the slope would amplify noise.
constexpr double thin = 1e-3;
constexpr double farthest_extrapolation = 100;
/// A term depends on the earlier ones if they leave less than this of its squared norm.
constexpr double dependent = 1e-11;

MatrixBuffer monomials(Backend &backend, const Subspace &subspace, int degree, Points points)
{
  MatrixBuffer result(backend, points.size, monomial_count(subspace.rank, degree));
  backend.global().assemble_monomials(subspace, degree, points, result.view());
  return result;
}

Eigen::MatrixXd gram(Backend &backend, Matrix a)
{
  const Buffer<double> product(backend, a.columns * a.columns);
  backend.dense().multiply(1, transposed(a), a, 0, {product.data(), a.columns, a.columns, a.columns});
  return Eigen::Map<const Eigen::MatrixXd>(product.read().data(), a.columns, a.columns);
}

MatrixBuffer upload(Backend &backend, const Eigen::MatrixXd &matrix)
{
  MatrixBuffer result(backend, matrix.rows(), matrix.cols());
  Eigen::MatrixXd padded = Eigen::MatrixXd::Zero(result.view().stride, matrix.cols());
  padded.topRows(matrix.rows()) = matrix;
  backend.upload(result.view().data, padded.data(), padded.size() * sizeof(double));
  return result;
}

MatrixBuffer times(Backend &backend, Matrix a, Matrix b)
{
  MatrixBuffer product(backend, a.rows, b.columns);
  backend.dense().multiply(1, a, b, 0, product.view());
  return product;
}

/// Gram-Schmidt on the columns behind a Gram matrix: the combinations of them that are orthonormal.
Eigen::MatrixXd orthonormalise(const Eigen::MatrixXd &gram, Index most)
{
  Eigen::MatrixXd combinations(gram.rows(), gram.cols());
  Index kept = 0;
  for (Index term = 0; term < gram.cols() && kept < most; ++term) {
    Eigen::VectorXd next = Eigen::VectorXd::Unit(gram.rows(), term);
    for (Index earlier = 0; earlier < kept; ++earlier) {
      next -= combinations.col(earlier).dot(gram * next) * combinations.col(earlier);
    }
    const double remainder = next.dot(gram * next);
    if (remainder > dependent * gram(term, term)) {
      combinations.col(kept++) = next / std::sqrt(remainder);
    }
  }
  return combinations.leftCols(kept);
}

Point to_point(const Eigen::Vector3d &vector)
{
  return {vector.x(), vector.y(), vector.z()};
}

} // namespace

Span find_span(Backend &backend, Points centres, const Box &bounds, Points sites, int degree)
{
  if (degree < 1) {
    return Span{Subspace()};
  }
  const double size = centres.size > 1 ? std::sqrt(bounds.squared_diagonal()) : 1;
  Subspace box{0.5 * (bounds.low + bounds.high), {{1 / size, 0, 0}, {0, 1 / size, 0}, {0, 0, 1 / size}}, 3};
  const auto moments = [&](Points points) -> Eigen::Matrix4d {
    return gram(backend, monomials(backend, box, 1, points).view()) / static_cast<double>(points.size);
  };
  const Eigen::Matrix4d own = moments(centres);
  const Eigen::Matrix4d others = moments(sites);
  const Eigen::Vector3d mean = own.col(0).tail<3>();
  const Eigen::Matrix3d covariance = own.bottomRightCorner<3, 3>() - mean * mean.transpose();
  const PrincipalAxes principal(to_point(covariance.diagonal()),
                                {covariance(1, 2), covariance(0, 2), covariance(0, 1)});

  Span span{{.origin = box.origin + size * to_point(mean)}};
  const double widest = std::sqrt(std::max(principal.variances.x, 0.0));
  for (int axis = 0; axis < 3; ++axis) {
    const Eigen::Vector3d direction(principal.axes[axis].x, principal.axes[axis].y, principal.axes[axis].z);
    const Eigen::Vector4d offset(-direction.dot(mean), direction.x(), direction.y(), direction.z());
    const double spread = std::sqrt(std::max(along(principal.variances, axis), 0.0));
    const double reach = std::sqrt(std::max(offset.dot(others * offset), 0.0));
    if (spread > thin * widest || (spread > flat * widest && reach < farthest_extrapolation * spread)) {
      span.subspace.axes[span.subspace.rank++] = to_point(direction / (spread * size));
    } else if (reach > 10 * flat * widest) {
      span.unspanned_distance = std::hypot(span.unspanned_distance, reach * size);
    }
  }
  return span;
}

PolynomialBasis::PolynomialBasis(Backend &backend, Points centres, const Subspace &subspace, int degree)
    : backend_(backend), subspace_(subspace), degree_(degree)
{
  if (degree < 0) {
    return;
  }
  at_centres_ = monomials(backend, subspace, degree, centres);
  // The Gram matrix squares the condition number; a second round mends that.
  for (MatrixBuffer &combinations : rounds_) {
    combinations = upload(backend, orthonormalise(gram(backend, at_centres()), centres.size));
    at_centres_ = times(backend, at_centres(), combinations.view());
  }
}

bool PolynomialBasis::has_subspace(const Subspace &subspace) const
{
  return subspace.rank == subspace_.rank &&
         std::equal(subspace.axes, subspace.axes + subspace.rank, subspace_.axes,
                    [](Point a, Point b) { return a.x == b.x && a.y == b.y && a.z == b.z; });
}

MatrixBuffer PolynomialBasis::at(Points points) const
{
  if (degree_ < 0) {
    return {};
  }
  MatrixBuffer result = monomials(backend_, subspace_, degree_, points);
  for (const MatrixBuffer &combinations : rounds_) {
    result = times(backend_, result.view(), combinations.view());
  }
  return result;
}

void PolynomialBasis::remove_from(Matrix columns, Matrix coefficients) const
{
  if (terms() > 0) {
    backend_.dense().multiply(1, transposed(at_centres()), columns, 0, coefficients);
    backend_.dense().multiply(-1, at_centres(), coefficients, 1, columns);
  }
}

} // namespace rbfmap
