#include "mapping/build.hpp"

#include "mapping/corrections.hpp"
#include "mapping/selection_kernels.hpp"

namespace rbfmap
{
namespace
{

/// Chooses who takes part, and sorts the centres; unless that has been done, for the plan to look at them.
Interpolation &prepare_interpolation(const Problem &problem, const MethodPlan &plan, Built &built)
{
  if (built.interpolation) {
    return *built.interpolation;
  }
  Backend &backend = problem.backend;
  Geometry &centres = problem.centres(plan);
  Geometry &sites = problem.sites(plan);
  Participants participants = choose_participants(problem.context(plan), centres, sites);
  built.reached = std::move(plan.gives_loads ? participants.near_centres : participants.near_sites);
  if (plan.gives_loads && problem.options.max_distance) {
    const auto list_loads = [&](const Geometry &mesh, const double *reached) {
      return backend.selections().list_loads(mesh.coordinates(), mesh.size(), mesh.dimensions(), reached);
    };
    built.accounts = {list_loads(sites, participants.near_sites.data()), list_loads(centres, nullptr)};
  }
  PointBuffer points = sites.size() > 0 && sites.coordinates() == nullptr
                           ? problem.before->copy_sites()
                           : backend.fields().load_points(sites.coordinates(), sites.size(), sites.dimensions(),
                                                          problem.options.dead_axes);
  sites.release();
  built.interpolation = std::make_unique<Interpolation>(problem.context(plan), centres, std::move(points),
                                                        std::move(participants.groups), problem.before);
  return *built.interpolation;
}

/// Turns the far sites from places in compact arrays into the caller's numbers, and warns of them.
void report_far_sites(const SetupContext &context, const Geometry &sites)
{
  std::optional<std::vector<std::int64_t>> &far = context.findings.far_sites;
  if (context.options.max_distance) { // the caller has said what is far
    far.reset();
  }
  if (!far || far->empty()) {
    return;
  }
  std::ranges::transform(*far, far->begin(), [&](std::int64_t site) { return sites.number(site); });
  if (!std::ranges::is_sorted(*far)) { // groups and a subset may have any order
    std::ranges::sort(*far);
  }
  std::vector<std::string> &warnings = context.findings.warnings;
  warnings.insert(
      warnings.begin(), // as the likely cause of the others
      fmt::format("{} {} of the {}, the first being {} {}, lie far from every vertex of the {}. Check that the meshes "
                  "overlap and have the same unit.",
                  far->size(), sites.plural(), sites.label(), sites.noun(), far->front(), context.centre_label));
}

void build_interpolation(const Problem &problem, Built &built)
{
  const Plan &plan = built.plan;
  Interpolation &interpolation = prepare_interpolation(problem, plan, built);
  const OperatorPtr to_sites = interpolation.solve(problem.context(plan), problem.before);
  report_far_sites(problem.context(plan), problem.sites(plan));
  built.map = plan.gives_loads ? transposed(to_sites) : to_sites;
  built.make_gradient = [&interpolation] { return interpolation.make_gradient(); };
}

/// Of the total that the constraint keeps on the target.
Buffer<double> kept_weights(const Problem &problem, const Accounts &accounts)
{
  const Geometry &target = problem.target;
  const bool is_integral = is_scaled(problem.options.constraint);
  return is_integral && target.weights().empty()
             ? Buffer<double>::zeros(problem.backend, target.size())
             : copy_or_ones(problem.backend, (is_integral ? target.weights() : accounts.target).data(), target.size());
}

} // namespace

Built build_uncorrected(const Problem &problem)
{
  Built built;
  const auto count_boundary = [&](const MethodPlan &local) {
    return built.boundary = problem.known_boundary ? problem.known_boundary
                                                   : prepare_interpolation(problem, local, built).count_boundary();
  };
  const Facts facts{problem.source.facts(problem.ranks), problem.target.facts(problem.ranks), problem.ranks.size(),
                    problem.is_lasting, count_boundary};
  built.plan = make_plan(problem.options, facts);
  if (built.plan.gathers) {
    build_gathered(problem, facts, built);
  } else if (integrates_cells(problem.options.constraint)) {
    build_integration(problem, facts, built);
  } else {
    build_interpolation(problem, built);
  }
  problem.source.release();
  problem.target.release();
  return built;
}

Built build(const Problem &problem)
{
  const Options &options = problem.options;
  progress(options, 0, "Sorting the vertices");
  Built built = build_uncorrected(problem);
  Plan &plan = built.plan;
  const Context context = problem.context(plan);
  if (is_scaled(options.constraint)) {
    built.map = keep_integral(context, built.map, problem.source.weights(), problem.target.weights());
  }
  if (options.bounds.low || options.bounds.high) {
    built.map = keep_within_bounds(
        context, built.map,
        {.weights = plan.keeps_total ? std::optional(kept_weights(problem, built.accounts)) : std::nullopt,
         .reached = built.reached.data()});
  }
  if (plan.reports_totals) {
    built.totals =
        std::make_shared<Totals>(context, built.map->shape, problem.source.dimensions(), std::move(built.accounts));
    built.map = corrected(built.map, built.totals);
  }
  if (!plan.no_error_estimate && !built.interpolation->can_leave_out()) {
    plan.no_error_estimate.emplace(
        ErrorCode::InvalidInput,
        fmt::format("Cross-validation needs at least two distinct vertices. Add some to the {}.",
                    context.centre_label));
  }
  return built;
}

} // namespace rbfmap
