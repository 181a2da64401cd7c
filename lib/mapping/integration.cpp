// The constraints that integrate a density over the target's cells.

#include "cells/cloud_kernels.hpp"
#include "cells/integral_kernels.hpp"
#include "mapping/build.hpp"
#include "mapping/selection_kernels.hpp"

namespace rbfmap
{
namespace
{

/// Without max-distance, a source reaches over this part of the larger mesh's size. A wing is about so thick.
constexpr double usual_reach = 0.1;

class Integration
{
public:
  Integration(const Problem &problem, const Facts &facts, Built &built)
      : problem_(problem), built_(built), plan_(built.plan), backend_(problem.backend), options_(problem.options),
        findings_(problem.findings), source_(problem.source), target_(problem.target), space_(source_.dimensions()),
        is_pressure_(options_.constraint == Constraint::PressureLoads)
  {
    const double extent =
        std::sqrt(max(facts.source.bounds.squared_diagonal(), facts.target.bounds.squared_diagonal()));
    reach_ = {options_.max_distance.value_or(usual_reach * extent), options_.max_distance.has_value()};
  }

  void set_up()
  {
    OperatorPtr to_points;
    Csr integrals = plan_.method == Method::Overlaps ? use_overlaps() : use_points(to_points);
    OperatorPtr between_corners;
    Buffer<double> &accounts = built_.accounts.target;
    if (gives_nodal_loads(options_.constraint)) {
      accounts = backend_.selections().list_loads(target_.coordinates(), target_.size(), space_, nullptr);
    } else {
      accounts = backend_.integrals().find_moments({elements_, functions_}, Ledger::Totals, nullptr).columns;
      backend_.assembly().divide_rows(integrals, accounts.data());
      if (elements_.has_quadratic && !target_.on_cells()) {
        between_corners = sparse_product(backend_, backend_.integrals().fill_between_corners(elements_));
        accounts = backend_.integrals().find_moments({elements_, Functions::Nodal}, Ledger::Totals, nullptr).columns;
      }
    }
    built_.reached = backend_.integrals().find_reached(elements_, covered_);
    built_.map = product(between_corners, sparse_product(backend_, std::move(integrals), 1, is_pressure_ ? space_ : 1),
                         to_points);
  }

private:
  /// The elements of a mesh that are integrated over.
  static Elements choose(const Geometry &mesh, const Elements &all, int dimension)
  {
    Elements chosen = mesh.cells()->choose(all, dimension);
    if (chosen.size() == 0) {
      fail(ErrorCode::InvalidInput,
           "The {} has no boundary, since each of its cells is there twice. Remove the copies.", mesh.label());
    }
    return chosen;
  }

  void choose_target(const Elements &all, int dimension)
  {
    findings_.cell_dimension = dimension;
    elements_ = choose(target_, all, dimension);
    facets_ = target_.cells()->form_facets(elements_);
    backend_.facets().prepare_search(facets_);
    functions_ = target_.on_cells()                       ? Functions::Constant
                 : gives_nodal_loads(options_.constraint) ? Functions::Nodal
                 : plan_.uses_duals                       ? Functions::Duals
                                                          : Functions::Corners;
  }

  Csr use_overlaps()
  {
    const int dimension = plan_.cell_dimension;
    progress(options_, 0.1, "Checking the cells");
    const Elements of_source = choose(source_, source_.take_elements(), dimension);
    const Facets facets = source_.cells()->form_facets(of_source);
    choose_target(target_.take_elements(), dimension);
    progress(options_, 0.3, "Finding the overlaps");
    const int sign = options_.two_sided && dimension == space_ - 1 ? relative_facing(backend_, facets, facets_) : 0;
    Overlaps overlaps = backend_.overlaps().find(facets, facets_, space_, reach_, sign);
    report_coverage(overlaps.source_coverage, overlaps.target_coverage,
                    "The report gives the load on that part as lost_total.");
    if (overlaps.guesses_front && is_pressure_) {
      warn(findings_, fmt::format("Two sides of the {0} lie on the {1}, and neither lies in front. Their normals are "
                                  "taken to point into the fluid. If they point out of it, as OpenFOAM's do, reverse "
                                  "the sign of the loads.",
                                  source_.label(), target_.label()));
    }
    progress(options_, 0.6, "Integrating");
    const Integrand integrand{of_source, source_.on_cells() ? Functions::Constant : Functions::Nodal};
    Moments moments = backend_.integrals().find_moments(integrand,
                                                        is_pressure_                             ? Ledger::Pressure
                                                        : gives_nodal_loads(options_.constraint) ? Ledger::Moments
                                                                                                 : Ledger::Totals,
                                                        overlaps.shares.data());
    Csr integrals = backend_.integrals().integrate(integrand, facets, moments, {elements_, functions_}, facets_,
                                                   overlaps, is_pressure_);
    built_.accounts.source = std::move(moments.columns);
    built_.accounts.loses_some = overlaps.source_coverage != 1;
    covered_ = std::move(overlaps.covered);
    return integrals;
  }

  /// The matrix integrates the values at quadrature points, which the method gives.
  Csr use_points(OperatorPtr &to_points)
  {
    progress(options_, 0.05, "Finding the cells that the points cover");
    {
      const Centres cloud(backend_, source_.coordinates(), source_.size(), space_, {}, true);
      Elements all = target_.take_elements();
      choose_target(all, plan_.cell_dimension);
      if (!is_pressure_ && all.dimension == space_ &&
          backend_.clouds().fills(cloud.tree(), backend_.cells().of_dimension(all, space_), facets_)) {
        choose_target(all, space_);
      }
      all = {};
      CloudCover cover = backend_.clouds().find_cover(cloud.tree(), elements_, facets_, reach_);
      facets_ = {};
      report_coverage(cover.source_coverage, cover.target_coverage,
                      "Bare points have no area, so the load on that part is unknown.");
      if (cover.has_two_skins) {
        warn(findings_,
             fmt::format("The points of the {0} lie on both sides of the {1}, which gets about the mean of "
                         "their values. For the load of both, give the {0} cells, or map each side by itself.",
                         source_.label(), target_.label()));
      }
      covered_ = std::move(cover.covered);
    }
    Buffer<double> points;
    Csr integrals = backend_.integrals().sample({elements_, functions_}, covered_, is_pressure_, points);
    const SetupContext context = problem_.context(plan_);
    built_.interpolation = std::make_unique<Interpolation>(
        context, source_, backend_.fields().load_points(points.data(), points.size() / space_, space_, {}),
        std::vector<Group>(1), problem_.before);
    points = {};
    to_points = built_.interpolation->solve(context, problem_.before);
    findings_.far_sites.reset(); // they would be quadrature points
    return integrals;
  }

  void report_coverage(double of_source, double of_target, std::string_view of_the_load)
  {
    findings_.source_coverage = of_source;
    findings_.target_coverage = of_target;
    if (of_target == 0 && !options_.max_distance) {
      fail(ErrorCode::InvalidInput,
           "The {} and the {} do not overlap. Check their positions and units, or set max-distance to more than the "
           "gap between them.",
           source_.label(), target_.label());
    }
    if (of_source < 1) {
      warn(findings_, fmt::format("{:.3g}% of the {} finds no target. {} If the meshes should cover each other, check "
                                  "their positions, or raise max-distance.",
                                  100 * (1 - of_source), source_.label(), of_the_load));
    }
  }

  const Problem &problem_;
  Built &built_;
  const Plan &plan_;
  Backend &backend_;
  const Options &options_;
  Report &findings_;
  Geometry &source_;
  Geometry &target_;
  int space_;
  bool is_pressure_;
  Reach reach_{};
  // Of the target:
  Elements elements_;
  Facets facets_;
  Functions functions_ = Functions::Constant;
  Buffer<double> covered_;
};

} // namespace

std::optional<Csr> sample_cells(Backend &backend, Geometry &mesh, int dimension, bool is_pressure,
                                const Geometry &cloud, Buffer<double> &points)
{
  const Elements all = mesh.take_elements();
  const Elements elements =
      offers_cells(all.dimension, mesh.dimensions(), dimension) ? mesh.cells()->choose(all, dimension) : Elements();
  if (elements.size() == 0) {
    return std::nullopt;
  }
  Facets facets = mesh.cells()->form_facets(elements, is_pressure || cloud.size() > 0);
  Buffer<double> covered(backend, elements.size());
  backend.fields().multiply(1, nullptr, covered.size(), covered.data());
  if (cloud.size() > 0) {
    backend.facets().prepare_search(facets);
    const Centres centres(backend, cloud.coordinates(), cloud.size(), cloud.dimensions(), {}, true);
    const double extent = max(centres.extent(), std::sqrt(facets.tree.bounds().squared_diagonal()));
    covered = backend.clouds().find_cover(centres.tree(), elements, facets, {usual_reach * extent, false}).covered;
  }
  return backend.integrals().sample({elements, mesh.on_cells() ? Functions::Constant : Functions::Nodal}, covered,
                                    is_pressure, points);
}

void build_integration(const Problem &problem, const Facts &facts, Built &built)
{
  Integration(problem, facts, built).set_up();
}

} // namespace rbfmap
