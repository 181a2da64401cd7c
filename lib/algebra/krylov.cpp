#include "algebra/krylov.hpp"

#include "algebra/global_kernels.hpp"
#include "runtime/dense_algebra.hpp"

#include <Eigen/Core>
#include <Eigen/Jacobi>

#include <algorithm>

namespace rbfmap
{
namespace
{

/// GMRES restarts after so many steps, each of which keeps a vector.
constexpr int longest_basis = 60;

/// The small least-squares problem of GMRES, kept triangular by Givens rotations.
class LeastSquares
{
public:
  explicit LeastSquares(double norm) { target_[0] = norm; }

  [[nodiscard]] int size() const { return static_cast<int>(rotations_.size()); }
  [[nodiscard]] double residual() const { return std::abs(target_[size()]); }

  /// Takes a column of the Hessenberg matrix.
  void add(Eigen::VectorXd column)
  {
    const int k = size();
    for (int i = 0; i < k; ++i) {
      column.applyOnTheLeft(i, i + 1, rotations_[i].adjoint());
    }
    rotations_.emplace_back().makeGivens(column[k], column[k + 1], &column[k]);
    target_.applyOnTheLeft(k, k + 1, rotations_[k].adjoint());
    triangle_.col(k).head(k + 1) = column.head(k + 1);
  }

  [[nodiscard]] Eigen::VectorXd solution() const
  {
    return triangle_.topLeftCorner(size(), size()).triangularView<Eigen::Upper>().solve(target_.head(size()));
  }

private:
  Eigen::MatrixXd triangle_ = Eigen::MatrixXd::Zero(longest_basis, longest_basis);
  Eigen::VectorXd target_ = Eigen::VectorXd::Zero(longest_basis + 1);
  std::vector<Eigen::JacobiRotation<double>> rotations_;
};

} // namespace

int Krylov::conjugate_gradients(Matrix x, Matrix residual, const std::vector<double> &goals, int most)
{
  GlobalKernels &kernels = backend_.global();
  const Matrix direction = direction_.reshape(backend_, x.rows, x.columns);
  const Matrix image = image_.reshape(backend_, x.rows, x.columns);
  kernels.combine(0, residual, 0, direction);
  std::vector<double> energies(x.columns, infinity);
  std::vector<Index> active;
  double largest = 0;
  const auto is_done = [&](Index c) {
    const double square = kernels.dot(residual.column(c), residual.column(c));
    largest = max(largest, square);
    return !(square > goals[c] * goals[c]);
  };
  for (Index c = 0; c < x.columns; ++c) {
    if (!is_done(c)) {
      active.push_back(c);
    }
  }
  int step = 0;
  for (; step < most && !active.empty(); ++step) {
    precondition_(residual, image);
    for (const Index c : active) {
      const double energy = kernels.dot(residual.column(c), image.column(c));
      kernels.combine(1, image.column(c), energy / energies[c], direction.column(c));
      energies[c] = energy;
    }
    multiply_(direction, image);
    largest = 0;
    std::erase_if(active, [&](Index c) {
      const double length = energies[c] / kernels.dot(direction.column(c), image.column(c));
      if (!(length > 0 && length < infinity)) { // round-off has made the system indefinite
        return true;
      }
      kernels.combine(length, direction.column(c), 1, x.column(c));
      kernels.combine(-length, image.column(c), 1, residual.column(c));
      return is_done(c);
    });
    observe_(std::sqrt(largest));
  }
  return step;
}

int Krylov::gmres(Matrix x, Matrix residual, const std::vector<double> &goals, int most)
{
  GlobalKernels &kernels = backend_.global();
  DenseAlgebra &dense = backend_.dense();
  const Matrix newest = direction_.reshape(backend_, x.rows, x.columns);
  const Matrix image = image_.reshape(backend_, x.rows, x.columns);
  const Matrix all = basis_.reshape(backend_, x.rows, longest_basis * x.columns);
  const auto basis = [&](Index c, int size) {
    return Matrix{all.column(c * longest_basis).data, x.rows, size, all.stride};
  };
  const auto coefficients = [&](int size) { return coefficients_.reshape(backend_, size, 1); };

  std::vector<LeastSquares> problems;
  for (Index c = 0; c < x.columns; ++c) {
    const double norm = kernels.norm(residual.column(c));
    problems.emplace_back(norm);
    kernels.combine(norm > 0 ? 1 / norm : 0, residual.column(c), 0, newest.column(c));
  }
  const auto is_active = [&](Index c) { return problems[c].residual() > goals[c]; };
  int step = 0;
  for (bool any = true; any && step < min(most, longest_basis); ++step) {
    precondition_(newest, image);
    multiply_(image, residual);
    any = false;
    for (Index c = 0; c < x.columns; ++c) {
      if (!is_active(c)) {
        continue;
      }
      const Matrix known = basis(c, step + 1);
      kernels.combine(1, newest.column(c), 0, known.column(step));
      Eigen::VectorXd column = Eigen::VectorXd::Zero(step + 2);
      for (int pass = 0; pass < 2; ++pass) { // classical Gram-Schmidt needs two
        const Matrix parts = coefficients(step + 1);
        dense.multiply(1, transposed(known), residual.column(c), 0, parts);
        dense.multiply(-1, known, parts, 1, residual.column(c));
        Eigen::VectorXd values(step + 1);
        backend_.download(values.data(), parts.data, values.size() * sizeof(double));
        column.head(step + 1) += values;
      }
      const double norm = column[step + 1] = kernels.norm(residual.column(c));
      kernels.combine(norm > 0 ? 1 / norm : 0, residual.column(c), 0, newest.column(c));
      problems[c].add(column);
      any = any || is_active(c);
    }
    observe_(std::ranges::max_element(problems, {}, &LeastSquares::residual)->residual());
  }

  kernels.combine(0, residual, 0, newest);
  for (Index c = 0; c < x.columns; ++c) {
    if (const int size = problems[c].size(); size > 0) {
      const Matrix weights = coefficients(size);
      backend_.upload(weights.data, problems[c].solution().data(), size * sizeof(double));
      dense.multiply(1, basis(c, size), weights, 0, newest.column(c));
    }
  }
  precondition_(newest, image);
  kernels.combine(1, image, 1, x);
  return step;
}

} // namespace rbfmap
