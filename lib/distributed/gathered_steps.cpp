// Overlaps, boundaries and sides reach across the seams between ranks, so the first rank finds them on whole meshes.

#include "distributed/distributed_operator.hpp"
#include "distributed/gathered_mesh.hpp"

#include <set>

namespace rbfmap
{
namespace
{

/// Gives all ranks the first one's list, or its lack.
void share_list(Communicator &ranks, std::optional<std::vector<double>> &list)
{
  const std::vector<double> all = gather_lists(ranks, ranks.place().rank == 0 && list ? *list : std::vector<double>());
  list = all.empty() ? std::nullopt : std::optional(all);
}

template <class Number>
void share_figure(Communicator &ranks, std::optional<Number> &figure)
{
  const std::vector<Number> all =
      gather_lists(ranks, std::vector<Number>(ranks.place().rank == 0 && figure ? 1 : 0, figure.value_or(0)));
  figure = all.empty() ? std::nullopt : std::optional(all[0]);
}

class Gathered final : public MeshOperator
{
public:
  explicit Gathered(const MeshInputs &inputs)
      : backend_(inputs.backend), options_(inputs.options), report_(inputs.report), ranks_(*options_.communicator),
        dimensions_(inputs.site_side.dimensions()),
        centres_(backend_, options_, inputs.centre_side, welds(inputs.centre_side)),
        sites_(backend_, options_, inputs.site_side, welds(inputs.site_side))
  {
    if (Side *centres = centres_.whole()) {
      Side &sites = *sites_.whole();
      steps_ = make_steps({{backend_, options_, report_, centres->label(), sites.label()},
                           *centres,
                           sites,
                           inputs.notices,
                           {make_serial_operator}},
                          nullptr);
    }
    report_.far_sites.reset(); // they count in the whole mesh
    for (const auto figure : {&Report::source_coverage, &Report::target_coverage, &Report::noise_gain,
                              &Report::largest_gap, &Report::rms_gap}) {
      share_figure(ranks_, report_.*figure);
    }
    share_figure(ranks_, report_.cell_dimension);
    share_figure(ranks_, report_.source_left_out);
    share_figure(ranks_, report_.target_left_out);
    std::set<int> partners;
    for (const GatheredMesh *mesh : {&centres_, &sites_}) {
      const std::vector<int> list = mesh->route().partners();
      partners.insert(list.begin(), list.end());
    }
    report_.ranks = ranks_.place().size;
    report_.redistributed = ranks_.place().size > 1;
    report_.neighbor_ranks = static_cast<int>(partners.size());
    report_.halo_vertices = centres_.route().remote() + sites_.route().remote();

    GatheredMesh &target = inputs.is_conservative() ? centres_ : sites_;
    if (steps_) {
      backend_.fields().multiply(1, steps_->reached() != nullptr ? steps_->reached()->data() : nullptr,
                                 target.whole()->size(), target.values(1));
    }
    target.send_back(reached_.reserve(backend_, inputs.target().size()), 1, false);
  }

  void apply(const double *at_vertices, double *at_sites, int components) override
  {
    const int results =
        result_components(options_, dimensions_, components, options_.constraint == Constraint::Conservative);
    const double *values = centres_.fetch(at_vertices, components, false);
    if (steps_) {
      steps_->apply(values, sites_.values(results), components);
    }
    sites_.send_back(at_sites, results, gives_nodal_loads(options_.constraint));
    share_totals();
  }

  void apply_transposed(const double *at_sites, double *at_vertices, int components) override
  {
    const int results =
        result_components(options_, dimensions_, components, options_.constraint != Constraint::Conservative);
    const double *values = sites_.fetch(at_sites, components, !gives_nodal_loads(options_.constraint));
    if (steps_) {
      steps_->apply_transposed(values, centres_.values(results), components);
    }
    centres_.send_back(at_vertices, results, true);
    share_totals();
  }

  [[nodiscard]] const Buffer<double> *reached() const override { return &reached_; }

private:
  /// The two sides of a wall may lie on different ranks. A solid's parts must be joined all the same.
  [[nodiscard]] bool welds(const Side &side) const
  {
    // Each rank checks its own cells first, so that a message has their numbers there.
    const bool is_checked = integrates_cells(options_.constraint) || options_.two_sided;
    const Elements all = side.cells() != nullptr ? side.cells()->split(!is_checked) : Elements();
    if (is_checked && all.size() > 0) {
      std::ignore = side.cells()->form_facets(side.cells()->choose(all, all.dimension));
    }
    return sum_over(ranks_, all.dimension == dimensions_ ? 1 : 0) > 0 || !options_.two_sided;
  }

  void share_totals()
  {
    if (steps_) {
      steps_->describe_map(report_);
    }
    for (const auto list : {&Report::source_total, &Report::target_total, &Report::lost_total, &Report::source_moment,
                            &Report::target_moment}) {
      share_list(ranks_, report_.*list);
    }
  }

  Backend &backend_;
  const Options &options_;
  Report &report_;
  Communicator &ranks_;
  int dimensions_;
  GatheredMesh centres_;
  GatheredMesh sites_;
  std::unique_ptr<MeshOperator> steps_; ///< null on the other ranks
  Buffer<double> reached_;
};

} // namespace

std::unique_ptr<MeshOperator> make_gathered_steps(const MeshInputs &inputs)
{
  return std::make_unique<Gathered>(inputs);
}

} // namespace rbfmap
