#include "mapping/sparse_chain.hpp"

#include "mapping/host_matrix.hpp"

namespace rbfmap
{

SparseChain::SparseChain(Backend &backend, std::unique_ptr<MeshOperator> method, std::vector<Csr> matrices,
                         bool is_pressure, Buffer<double> reached)
    : backend_(backend), method_(std::move(method)), is_pressure_(is_pressure), reached_(std::move(reached))
{
  for (Csr &matrix : matrices) {
    const Index columns = matrix.columns;
    links_.push_back({columns, {backend, std::move(matrix)}});
  }
}

void SparseChain::apply(const double *at_vertices, double *at_sites, int components)
{
  const double *values = at_vertices;
  if (method_) {
    method_->apply(at_vertices, input_of(links_[0], components), components);
    values = links_[0].input.data();
  }
  for (std::size_t k = 0; k < links_.size(); ++k) {
    double *result = k + 1 < links_.size() ? input_of(links_[k + 1], components) : at_sites;
    links_[k].matrix.multiply({values, components}, {result, components});
    values = result;
  }
}

void SparseChain::apply_transposed(const double *at_sites, double *at_vertices, int components)
{
  components = is_pressure_ ? 1 : components;
  const double *values = at_sites;
  for (std::size_t k = links_.size(); k-- > 0;) {
    Link &link = links_[k];
    double *result = k > 0 || method_ ? input_of(link, components) : at_vertices;
    if (link.columns > 0) {
      (link.transposed ? *link.transposed : link.transposed.emplace(link.matrix.transposed()))
          .multiply({values, components}, {result, components});
    }
    values = result;
  }
  if (method_) {
    method_->apply_transposed(values, at_vertices, components);
  }
}

std::vector<Entry> SparseChain::list_entries(MatrixPart part)
{
  std::vector<Entry> entries = method_ ? method_->list_entries(part) : std::vector<Entry>();
  for (Index k = 0; k < links_[0].columns && !method_ && part == MatrixPart::Sparse; ++k) {
    entries.push_back({k, k, 1});
  }
  for (std::size_t k = 0; k < links_.size() && part != MatrixPart::Right; ++k) {
    entries = links_[k].matrix.as_csr([&](const Csr &matrix) { return multiply(matrix, entries); });
  }
  return entries;
}

} // namespace rbfmap
