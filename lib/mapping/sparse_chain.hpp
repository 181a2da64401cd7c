#pragma once

#include "algebra/sparse_operator.hpp"
#include "mapping/mesh_operator.hpp"

namespace rbfmap
{

/// A method, if there is one, and then some sparse matrices.
class SparseChain final : public MeshOperator
{
public:
  /// The matrices of a pressure turn one value into a vector, so they take a field as one column.
  SparseChain(Backend &backend, std::unique_ptr<MeshOperator> method, std::vector<Csr> matrices, bool is_pressure,
              Buffer<double> reached);

  void apply(const double *at_vertices, double *at_sites, int components) override;
  void apply_transposed(const double *at_sites, double *at_vertices, int components) override;
  std::vector<Entry> list_entries(MatrixPart part) override;
  [[nodiscard]] int factor_width() const override { return method_ ? method_->factor_width() : 0; }
  [[nodiscard]] const Buffer<double> *reached() const override { return &reached_; }

private:
  struct Link {
    Index columns;
    SparseOperator matrix;
    std::optional<SparseOperator> transposed{};
    Buffer<double> input{};
  };

  double *input_of(Link &link, int components) { return link.input.reserve(backend_, link.columns * components); }

  Backend &backend_;
  std::unique_ptr<MeshOperator> method_;
  std::vector<Link> links_;
  bool is_pressure_;
  Buffer<double> reached_;
};

} // namespace rbfmap
