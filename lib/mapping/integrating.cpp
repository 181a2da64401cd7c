// The constraints that integrate a density over the target's cells.

#include "base/failure.hpp"
#include "cells/cloud_kernels.hpp"
#include "mapping/selection_kernels.hpp"
#include "mapping/sparse_chain.hpp"
#include "mapping/steps.hpp"

namespace rbfmap
{
namespace
{

/// Without max-distance, a source reaches over this part of the larger mesh's size. A wing is about so thick.
constexpr double usual_reach = 0.1;

constexpr const char *kinds_of_cells[] = {"", "lines", "faces", "volumes"};

/// Whether a mesh has cells of a dimension as its highest, or as a solid's boundary.
bool offers(const Elements &all, int dimension)
{
  return all.dimension == dimension || (all.dimension == all.of.space && dimension == all.dimension - 1);
}

class Integration
{
public:
  Integration(const MeshInputs &inputs, Accounts &accounts)
      : inputs_(inputs), backend_(inputs.backend), options_(inputs.options), report_(inputs.report),
        source_(inputs.source()), target_(inputs.target()), accounts_(accounts), space_(source_.dimensions()),
        is_pressure_(options_.constraint == Constraint::PressureLoads)
  {
    const double extent = std::sqrt(
        max(find_bounds(inputs, source_).squared_diagonal(), find_bounds(inputs, target_).squared_diagonal()));
    reach_ = {options_.max_distance.value_or(usual_reach * extent), options_.max_distance.has_value()};
  }

  std::unique_ptr<MeshOperator> set_up()
  {
    Elements all = require_cells(target_, to_string(options_.constraint));
    if (gives_nodal_loads(options_.constraint) && target_.on_cells()) {
      fail(ErrorCode::InvalidInput,
           "{} gives loads to nodes, but the {} is to have its values on cells. Leave them on its vertices.",
           to_string(options_.constraint), target_.label());
    }
    if (source_.size() == 0) {
      check_meshes(inputs_, 0, target_.size(), 0);
    }
    Elements of_source = options_.two_sided           ? require_cells(source_, "two-sided")
                         : source_.cells() != nullptr ? source_.cells()->split()
                                                      : Elements();
    of_source.size() > 0 ? use_overlaps(std::move(of_source), std::move(all)) : use_points(std::move(all));

    if (gives_nodal_loads(options_.constraint)) {
      accounts_.target = backend_.selections().list_loads(target_.coordinates(), target_.size(), space_, nullptr);
    } else {
      accounts_.target = backend_.integrals().find_moments({elements_, functions_}, Ledger::Totals, nullptr).columns;
      backend_.assembly().divide_rows(matrices_[0], accounts_.target.data());
      if (elements_.has_quadratic && !target_.on_cells()) {
        matrices_.push_back(backend_.integrals().fill_between_corners(elements_));
        accounts_.target =
            backend_.integrals().find_moments({elements_, Functions::Nodal}, Ledger::Totals, nullptr).columns;
      }
    }
    return std::make_unique<SparseChain>(backend_, std::move(method_), std::move(matrices_), is_pressure_,
                                         backend_.integrals().find_reached(elements_, covered_));
  }

private:
  /// The elements of a side that are integrated over.
  [[nodiscard]] Elements choose(const Side &side, const Elements &all, int dimension) const
  {
    if (!offers(all, dimension)) {
      fail(ErrorCode::InvalidInput,
           "{} integrates over {} here, but the {} has {}. Give both meshes cells of one dimension, or one of them a "
           "solid that the other bounds.",
           to_string(options_.constraint), kinds_of_cells[dimension], side.label(), kinds_of_cells[all.dimension]);
    }
    Elements chosen = side.cells()->choose(all, dimension);
    if (chosen.size() == 0) {
      fail(ErrorCode::InvalidInput,
           "The {} has no boundary, since each of its cells is there twice. Remove the copies.", side.label());
    }
    if (options_.non_negative && chosen.has_quadratic && !side.on_cells() &&
        (&side == &source_ || gives_nodal_loads(options_.constraint))) {
      fail(ErrorCode::InvalidOption,
           "The {} has quadratic cells, whose shape functions are negative in places. Remove non-negative.",
           side.label());
    }
    return chosen;
  }

  void choose_target(const Elements &all, int dimension, bool is_smooth)
  {
    report_.cell_dimension = dimension;
    elements_ = choose(target_, all, dimension);
    facets_ = target_.cells()->form_facets(elements_);
    backend_.facets().prepare_search(facets_);
    // Duals keep a linear field, but overshoot at a jump, and values on cells jump everywhere.
    functions_ = target_.on_cells()                                              ? Functions::Constant
                 : gives_nodal_loads(options_.constraint)                        ? Functions::Nodal
                 : is_smooth && !options_.non_negative && !options_.bounds.local ? Functions::Duals
                                                                                 : Functions::Corners;
  }

  void use_overlaps(Elements of_source, Elements all)
  {
    const int dimension = is_pressure_ ? space_ - 1 : min(of_source.dimension, all.dimension);
    progress(options_, 0.1, "Checking the cells");
    of_source = choose(source_, of_source, dimension);
    const Facets facets = source_.cells()->form_facets(of_source);
    choose_target(all, dimension, !source_.on_cells());
    all = {};
    progress(options_, 0.3, "Finding the overlaps");
    const int sign = options_.two_sided && dimension == space_ - 1 ? relative_facing(backend_, facets, facets_) : 0;
    Overlaps overlaps = backend_.overlaps().find(facets, facets_, space_, reach_, sign);
    report_coverage(overlaps.source_coverage, overlaps.target_coverage,
                    "The report gives the load on that part as lost_total.");
    if (overlaps.guesses_front && is_pressure_) {
      warn(report_, fmt::format("Two sides of the {0} lie on the {1}, and neither lies in front. Their normals are "
                                "taken to point into the fluid. If they "
                                "point out of it, as OpenFOAM's do, reverse the sign of the loads.",
                                source_.label(), target_.label()));
    }
    progress(options_, 0.6, "Integrating");
    const Integrand integrand{of_source, source_.on_cells() ? Functions::Constant : Functions::Nodal};
    Moments moments = backend_.integrals().find_moments(integrand,
                                                        is_pressure_                             ? Ledger::Pressure
                                                        : gives_nodal_loads(options_.constraint) ? Ledger::Moments
                                                                                                 : Ledger::Totals,
                                                        overlaps.shares.data());
    matrices_.push_back(backend_.integrals().integrate(integrand, facets, moments, {elements_, functions_}, facets_,
                                                       overlaps, is_pressure_));
    accounts_.source = std::move(moments.columns);
    covered_ = std::move(overlaps.covered);
  }

  void use_points(Elements all)
  {
    progress(options_, 0.05, "Finding the cells that the points cover");
    {
      const Centres cloud(backend_, source_.coordinates(), source_.size(), space_, {}, true);
      choose_target(all, is_pressure_ ? space_ - 1 : min(all.dimension, space_ - 1), true);
      if (!is_pressure_ && all.dimension == space_ &&
          backend_.clouds().fills(cloud.tree(), backend_.cells().of_dimension(all, space_), facets_)) {
        choose_target(all, space_, true);
      }
      all = {};
      CloudCover cover = backend_.clouds().find_cover(cloud.tree(), elements_, facets_, reach_);
      facets_ = {};
      report_coverage(cover.source_coverage, cover.target_coverage,
                      "Bare points have no area, so the load on that part is unknown.");
      if (cover.has_two_skins) {
        warn(report_, fmt::format("The points of the {0} lie on both sides of the {1}, which gets about the mean of "
                                  "their values. For the load of "
                                  "both, give the {0} cells, or map each side by itself.",
                                  source_.label(), target_.label()));
      }
      covered_ = std::move(cover.covered);
    }
    Buffer<double> points;
    matrices_.push_back(backend_.integrals().sample({elements_, functions_}, covered_, is_pressure_, points));
    method_ = make_inner_method(inputs_, source_.coordinates(), source_.size(), points.data(), points.size() / space_);
    report_.far_sites.reset(); // they would be quadrature points
  }

  void report_coverage(double of_source, double of_target, std::string_view of_the_load)
  {
    report_.source_coverage = of_source;
    report_.target_coverage = of_target;
    if (of_target == 0 && !options_.max_distance) {
      fail(ErrorCode::InvalidInput,
           "The {} and the {} do not overlap. Check their positions and units, or set max-distance to more than the "
           "gap between them.",
           source_.label(), target_.label());
    }
    if (of_source < 1) {
      warn(report_, fmt::format("{:.3g}% of the {} finds no target. {} If the meshes should cover each other, check "
                                "their positions, or raise max-distance.",
                                100 * (1 - of_source), source_.label(), of_the_load));
    }
  }

  const MeshInputs &inputs_;
  Backend &backend_;
  const Options &options_;
  Report &report_;
  const Side &source_;
  const Side &target_;
  Accounts &accounts_;
  int space_;
  bool is_pressure_;
  Reach reach_{};
  // Of the target:
  Elements elements_;
  Facets facets_;
  Functions functions_ = Functions::Constant;
  Buffer<double> covered_;
  std::unique_ptr<MeshOperator> method_;
  std::vector<Csr> matrices_;
};

} // namespace

std::optional<Csr> sample_cells(Backend &backend, const Side &side, int dimension, bool is_pressure, const Side &cloud,
                                Buffer<double> &points)
{
  const Elements all = side.cells() != nullptr ? side.cells()->split() : Elements();
  const Elements elements = offers(all, dimension) ? side.cells()->choose(all, dimension) : Elements();
  if (elements.size() == 0) {
    return std::nullopt;
  }
  Facets facets = side.cells()->form_facets(elements, is_pressure || cloud.size() > 0);
  Buffer<double> covered(backend, elements.size());
  backend.fields().multiply(1, nullptr, covered.size(), covered.data());
  if (cloud.size() > 0) {
    backend.facets().prepare_search(facets);
    const Centres centres(backend, cloud.coordinates(), cloud.size(), cloud.dimensions(), {}, true);
    const double extent = max(centres.extent(), std::sqrt(facets.tree.bounds().squared_diagonal()));
    covered = backend.clouds().find_cover(centres.tree(), elements, facets, {usual_reach * extent, false}).covered;
  }
  return backend.integrals().sample({elements, side.on_cells() ? Functions::Constant : Functions::Nodal}, covered,
                                    is_pressure, points);
}

std::unique_ptr<MeshOperator> make_integrating(const MeshInputs &inputs, Accounts &accounts)
{
  return Integration(inputs, accounts).set_up();
}

} // namespace rbfmap
