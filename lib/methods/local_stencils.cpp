// Each site interpolates from its own nearest centres, so the operator is one sparse matrix.

#include "algebra/sparse_operator.hpp"
#include "basis/interpolant.hpp"
#include "clusters/stencil_kernels.hpp"
#include "methods/local_ranges.hpp"
#include "methods/local_solves.hpp"

namespace rbfmap
{
namespace
{

/// The most centres of a stencil.
int widest_stencil(const Options &options)
{
  const bool is_automatic = takes_automatic_function(options);
  return options.neighbors.value_or(is_automatic && !options.non_negative ? volume_cluster_size : stencil_size);
}

class LocalStencils final : public MethodOperator
{
public:
  explicit LocalStencils(MethodInputs &inputs) : MethodOperator(inputs)
  {
    const auto at_most = [&](int wanted) { return static_cast<int>(min<Index>(wanted, inputs.centres.size())); };
    const int size = at_most(inputs.options.neighbors.value_or(stencil_size));
    // Transposing holds the matrix three times over, and sorts its entries.
    const double per_entry = inputs.plan.gives_loads ? 56 : 12;
    require_memory(inputs, per_entry * size * static_cast<double>(inputs.sites.size()),
                   "Lower neighbors, or set \"method: rbf-pum-direct\", which can do without storing its weights.");
    // In their tree's order, neighbouring sites search and read the same centres.
    Tree sites = backend_.trees().build(inputs.sites.view());
    inputs.sites = {};
    sites.boxes = {};
    const Tree &centres = inputs.centres.tree();
    const Anchors anchors = backend_.clusters().find_anchors(centres, sites.points.view(), {});
    const LocalSolves solves(inputs, sites, anchors);
    // A named function keeps exactly its neighbours wherever they give an interpolant, as it does in SciPy.
    const Rule rule = solves.cluster_inputs.is_named() ? Rule::Nearest : Rule::Smooth;
    progress(inputs.options, 0.2, "Solving the stencils");
    ClusterSummary summary;
    forward_.emplace(backend_, build_stencils(backend_, centres, solves.cluster_inputs,
                                              {size, {}, rule, &anchors, nullptr, inputs.options.non_negative}, summary,
                                              at_most(widest_stencil(inputs.options))));
    solves.report(summary);
    amplification = summary.amplification;
    site_order_ = std::move(sites.order);
    sites_ = std::move(sites.points);
    if (inputs.plan.has_local_bounds) {
      forward_->as_csr([&](const Csr &csr) {
        ranges = std::make_shared<LocalRanges>(inputs, backend_.ranges().of_rows(csr, site_order_));
      });
    }
  }

  void expect_transposes() override
  {
    matrix(backward_, forward_);
    forward_.reset();
  }

  void apply(const double *at_centres, double *at_sites, int components) override
  {
    matrix(forward_, backward_).multiply({at_centres, components}, {at_sites, components, site_order_.data()});
  }

  void apply_transposed(const double *at_sites, double *at_centres, int components) override
  {
    double *ordered = ordered_.reserve(backend_, site_order_.size() * components);
    backend_.fields().gather(site_order_, at_sites, ordered, components);
    matrix(backward_, forward_).multiply({ordered, components}, {at_centres, components});
  }

  void mark_used(const Flags &centres) override
  {
    matrix(forward_, backward_).as_csr([&](const Csr &csr) { backend_.fields().mark(csr.indices, centres); });
  }

  [[nodiscard]] PointBuffer copy_sites() const override
  {
    return copy_points(backend_, sites_.view(), backend_.fields().invert(site_order_));
  }

  Entries list_entries() override
  {
    const std::vector<Vertex> sites = site_order_.read();
    Entries entries = matrix(forward_, backward_).as_csr(entries_of);
    for (Entry &entry : entries) {
      entry.row = sites[entry.row];
    }
    return entries;
  }

private:
  /// A direction's matrix is made from the other's on first use.
  static const SparseOperator &matrix(std::optional<SparseOperator> &wanted, const std::optional<SparseOperator> &other)
  {
    return wanted ? *wanted : wanted.emplace(other.value().transposed());
  }

  Buffer<Vertex> site_order_;
  PointBuffer sites_;
  std::optional<SparseOperator> forward_;
  std::optional<SparseOperator> backward_;
  Buffer<double> ordered_;
};

} // namespace

template <>
MethodCode method_code<Method::Local>()
{
  return {make_method<LocalStencils>, nullptr, widest_stencil};
}

} // namespace rbfmap
