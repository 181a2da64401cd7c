// Rippa's formula: with G the inverse of the interpolation matrix, the interpolant of all centres but i misses the
// value there by (G f)ᵢ / Gᵢᵢ. Side conditions make G = P (PCP)⁺ P. A separate polynomial is fitted again without the
// centre, which changes its coefficients by qᵢ (P f)ᵢ / (1 - |qᵢ|²), where qᵢ is row i of Q.

#include "algebra/global_kernels.hpp"
#include "base/failure.hpp"
#include "methods/global/system.hpp"

#include <Eigen/Core>

namespace rbfmap
{
namespace
{

using HostMatrix = Eigen::MatrixXd;

HostMatrix download(Backend &backend, Matrix matrix)
{
  HostMatrix result(matrix.rows, matrix.columns);
  for (Index c = 0; c < matrix.columns; ++c) {
    backend.download(result.col(c).data(), matrix.column(c).data, matrix.rows * sizeof(double));
  }
  return result;
}

class GlobalLeaveOneOut final : public MethodOperator
{
public:
  GlobalLeaveOneOut(const MethodInputs &inputs, std::shared_ptr<GlobalSystem> system)
      : MethodOperator(inputs), system_(std::move(system)), size_(inputs.centres.size()), diagonal_(size_),
        refit_(Eigen::VectorXd::Zero(size_))
  {
    const Matrix q = system_->polynomial.at_centres();
    const HostMatrix rows = q.columns > 0 ? download(backend_, q) : HostMatrix(size_, 0);
    const Eigen::VectorXd spare = 1 - rows.rowwise().squaredNorm().array();
    if (Index centre = 0; spare.minCoeff(&centre) < 1e-10) {
      fail(ErrorCode::InvalidInput,
           "Vertex {} of the {} cannot be left out, since the polynomial needs it. Add vertices, or lower the degree.",
           inputs.vertex_at(centre), inputs.centre_label);
    }
    if (const std::vector<double> estimate = system_->estimate_diagonal(); !estimate.empty()) {
      diagonal_ = Eigen::Map<const Eigen::VectorXd>(estimate.data(), size_);
    } else {
      find_diagonal(inputs.options);
    }
    if (!system_->has_side_conditions() && q.columns > 0) {
      const Matrix images = columns_.reshape(backend_, size_, q.columns);
      backend_.global().combine(1, q, 0, images);
      system_->solve(images, false, report_);
      refit_ = download(backend_, images).cwiseProduct(rows).rowwise().sum().cwiseQuotient(spare);
    }
  }

  void apply(const double *at_centres, double *errors, int components) override
  {
    const Matrix columns = columns_.reshape(backend_, size_, components);
    backend_.fields().to_columns(at_centres, columns);
    system_->prepare(columns);
    system_->polynomial.remove_from(columns);
    const HostMatrix residuals = download(backend_, columns);
    solve(columns);
    const HostMatrix interleaved =
        -(diagonal_.cwiseInverse().asDiagonal() * (download(backend_, columns) + refit_.asDiagonal() * residuals))
             .transpose();
    backend_.upload(errors, interleaved.data(), interleaved.size() * sizeof(double));
  }

private:
  void solve(Matrix columns)
  {
    system_->solve(columns, false, report_);
    if (system_->has_side_conditions()) {
      system_->polynomial.remove_from(columns);
    }
  }

  /// Solves for the identity matrix, a block of columns at a time.
  void find_diagonal(const Options &options)
  {
    constexpr Index block = 512;
    MatrixBuffer entries;
    for (Index first = 0; first < size_; first += block) {
      progress(options, static_cast<double>(first) / static_cast<double>(size_), "Inverting the matrix");
      const Index count = min(block, size_ - first);
      const Matrix columns = columns_.reshape(backend_, size_, count);
      backend_.zero(columns.data, columns.stride * count * sizeof(double));
      backend_.global().add_to_diagonal({columns.data + first, count, count, columns.stride}, 1, nullptr);
      solve(columns);
      const Matrix row{entries.reshape(backend_, count, 1).data, 1, count, 1};
      backend_.global().combine(1, {columns.data + first, 1, count, columns.stride + 1}, 0, row);
      backend_.download(diagonal_.data() + first, row.data, count * sizeof(double));
    }
  }

  Report report_; ///< of these solves, which are no map
  std::shared_ptr<GlobalSystem> system_;
  Index size_;
  Eigen::VectorXd diagonal_;
  Eigen::VectorXd refit_;
  MatrixBuffer columns_;
};

} // namespace

std::shared_ptr<MethodOperator> leave_one_out_globally(MethodInputs &inputs)
{
  return std::make_shared<GlobalLeaveOneOut>(inputs, find_system(inputs, find_span(inputs).subspace));
}

} // namespace rbfmap
