#include "distributed/shared_global.hpp"

#include "mapping/limit_kernels.hpp"
#include "methods/global/system.hpp"

#include <algorithm>

namespace rbfmap
{
namespace
{

class SharedGlobal final : public MeshOperator
{
public:
  SharedGlobal(const MeshInputs &inputs, const Items &own, PointBuffer sites)
      : backend_(inputs.backend), report_(inputs.report), two_valued_(inputs.notices.two_valued)
  {
    Communicator &ranks = *inputs.options.communicator;
    const bool solves = ranks.place().rank == 0;
    const Items all = gather_lists(ranks, own);
    Buffer<Item> uploaded = upload(backend_, all);
    const Centres &centres = centres_.emplace(backend_, backend_.halo().coordinates_of(uploaded).data(),
                                              std::ssize(all), 3, std::array<bool, 3>{}, merges_copies(inputs));
    to_first_.emplace(backend_, ranks, std::ssize(own), solves ? std::move(uploaded) : Buffer<Item>());
    std::shared_ptr<CentreCache> cache;
    MethodInputs method{inputs, centres, std::move(sites), cache};

    // An axis is flat for all ranks if it is so for any.
    const bool has_sites = method.sites.size() > 0;
    const Span span = std::ranges::min(gather_one(ranks, has_sites ? find_span(method) : Span{{.rank = 4}}), {},
                                       [](const Span &s) { return std::pair(s.frame.rank, -s.unspanned_distance); });
    if (solves) {
      system_ = find_system(method, span.frame);
    }
    GlobalForm form = gather_one(ranks, solves ? system_->form() : GlobalForm{})[0];
    form.basis.custom = inputs.options.custom_basis;
    const PolynomialBasis polynomial(backend_, centres.points(), form.frame, form.degree);
    terms_ = polynomial.terms();
    if (has_sites) {
      bridge_gap(method, span);
      expansion_.emplace(method, form, polynomial);
    }

    const Index rows = Coefficients::rows(centres.size(), terms_);
    Items wanted(has_sites ? rows : 0);
    for (Vertex row = 0; row < std::ssize(wanted); ++row) {
      wanted[row] = {{}, 0, row};
    }
    from_first_.emplace(backend_, ranks, solves ? rows : 0, upload(backend_, wanted));

    std::vector<int> partners = to_first_->partners();
    std::ranges::copy(from_first_->partners(), std::back_inserter(partners));
    std::ranges::sort(partners);
    report_.neighbor_ranks = static_cast<int>(std::ranges::unique(partners).begin() - partners.begin());
    report_.halo_vertices = solves || has_sites ? std::ssize(all) - std::ssize(own) : 0;
    report_.merged_vertices = solves ? centres.merged() : 0;
  }

  void apply(const double *at_vertices, double *at_sites, int components) override
  {
    const Coefficients coefficients = make_coefficients(components);
    const double *values = to_first_->fetch(at_vertices, components);
    if (system_) {
      centres_->collect(values, at_centres(components), components);
      if (centres_->merged() > 0 && two_valued_.fault != nullptr) {
        backend_.limits().compare_merged(centres_->centre_of(), values, at_centres(components), components, workspace_,
                                         two_valued_);
      }
      system_->find_coefficients(at_centres(components), coefficients, report_);
    }
    for (int c = 0; c < components; ++c) {
      double *column = coefficients.all.column(c).data;
      backend_.copy(column, from_first_->fetch(column, 1), from_first_->size() * sizeof(double));
    }
    if (expansion_) {
      expansion_->apply(coefficients, at_sites);
    }
  }

  void apply_transposed(const double *at_sites, double *at_vertices, int components) override
  {
    const Coefficients coefficients = make_coefficients(components);
    if (expansion_) {
      expansion_->apply_transposed(at_sites, coefficients);
    }
    for (int c = 0; c < components; ++c) {
      double *column = coefficients.all.column(c).data;
      backend_.copy(from_first_->values(1), column, from_first_->size() * sizeof(double));
      from_first_->send_back(column, 1);
    }
    if (system_) {
      system_->find_loads(coefficients, at_centres(components), report_);
      centres_->distribute(at_centres(components), to_first_->values(components), components);
    }
    to_first_->send_back(at_vertices, components);
  }

private:
  /// Zeros, since all rows are sent whether or not a method uses them.
  Coefficients make_coefficients(int components)
  {
    const Coefficients result(backend_, buffer_, centres_->size(), terms_, components);
    backend_.zero(result.all.data, result.all.stride * components * sizeof(double));
    return result;
  }

  double *at_centres(int components) { return at_centres_.reserve(backend_, centres_->size() * components); }

  Backend &backend_;
  Report &report_;
  FaultSink two_valued_;
  std::optional<Centres> centres_;
  std::shared_ptr<GlobalSystem> system_; ///< on the first rank
  std::optional<Expansion> expansion_;   ///< on those with sites
  Index terms_ = 0;
  std::optional<Route> to_first_;   ///< of the values at the vertices
  std::optional<Route> from_first_; ///< of one column of coefficients
  MatrixBuffer buffer_;
  Buffer<double> at_centres_;
  Buffer<double> workspace_;
};

} // namespace

std::unique_ptr<MeshOperator> make_shared_global(const MeshInputs &inputs, const Items &centres, PointBuffer sites)
{
  return std::make_unique<SharedGlobal>(inputs, centres, std::move(sites));
}

} // namespace rbfmap
