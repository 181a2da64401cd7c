#include "options/plan.hpp"

#include "base/failure.hpp"
#include "basis/interpolant.hpp"
#include "options/frames.hpp"

namespace rbfmap
{
namespace
{

/// Loads add up on the centres, so large weights make them uneven.
constexpr double amplification_of_loads = 8;
/// Up to so many centres the matrix takes 512 MiB, and a map costs less than one step of an iteration.
constexpr Index most_direct = 8192;
/// Meshes with fewer vertices together would gain a few milliseconds per update on a GPU, and lose results that are
/// independent of their past.
constexpr Index fewest_to_keep_clusters = 100000;
/// A dense matrix with more entries takes over 3 GB while they are sorted.
constexpr double most_dense_entries = 5e7;
/// Squared distances, and the squares of their round-off, do not underflow.
constexpr double smallest_extent = 1e-100;

constexpr const char *kinds_of_cells[] = {"", "lines", "faces", "volumes"};

bool has_dead_axes(const Options &o)
{
  return o.dead_axes != std::array<bool, 3>{};
}

bool insists_on_cells(const Options &o)
{
  return o.two_sided || integrates_cells(o.constraint) || is_scaled(o.constraint) ||
         o.method == Method::ShapeFunctions || (o.max_distance && !has_dead_axes(o));
}

void check_dimensions(const Options &o, const Facts &facts)
{
  const int dimensions = facts.source.dimensions;
  if (dimensions != facts.target.dimensions) {
    fail(ErrorCode::InvalidInput, "The source mesh is {}D and the target mesh {}D. Give both the same dimensions.",
         dimensions, facts.target.dimensions);
  }
  if (o.dimensions && *o.dimensions != dimensions && !o.revolve) {
    fail(ErrorCode::InvalidInput, "The option dimensions is {}, but the meshes are {}D. Correct or remove the option.",
         *o.dimensions, dimensions);
  }
  if (dimensions == 2 && o.dead_axes[0] && o.dead_axes[1]) {
    fail(ErrorCode::InvalidOption, "x-dead and y-dead leave a 2D mesh no axis. Remove one of them.");
  }
}

void check_centres(const MeshFacts &centres, const MeshFacts &sites, bool gives_loads)
{
  if (centres.values == 0) {
    fail(ErrorCode::InvalidInput, "The {} is empty, so the {} vertices of the {} have {}. Give it a vertex.",
         centres.label, sites.values, sites.label, gives_loads ? "nowhere to put their loads" : "no values to take");
  }
  const Point sides = centres.bounds.high - centres.bounds.low;
  if (const double extent = std::hypot(sides.x, sides.y, sides.z); extent > 0 && extent < smallest_extent) {
    fail(ErrorCode::InvalidInput, "The {} is {:g} wide, and the limit is {:g}. Give its coordinates in a smaller unit.",
         centres.label, extent, smallest_extent);
  }
}

/// Warns if the meshes' bounds would coincide in another unit.
void check_units(const Options &o, const Facts &facts, Plan &plan)
{
  // The box around a coarse mesh's face centres is up to a tenth smaller than that around its nodes.
  double least_misfit = 0.15;
  double best = 0;
  const bool target_is_smaller = facts.target.bounds.squared_diagonal() < facts.source.bounds.squared_diagonal();
  const MeshFacts &smaller = target_is_smaller ? facts.target : facts.source;
  const MeshFacts &larger = target_is_smaller ? facts.source : facts.target;
  const Box &small = smaller.bounds;
  const Box &large = larger.bounds;
  // A mesh that is flat along an axis may lie anywhere in the other's depth.
  const auto spans = [&](int axis) {
    return along(small.high - small.low, axis) > 0 && along(large.high - large.low, axis) > 0 ? 1.0 : 0.0;
  };
  const Point axes{spans(0), spans(1), spans(2)};
  for (const double factor : unit_factors) {
    const double misfit =
        length(times(axes, factor * small.low - large.low)) + length(times(axes, factor * small.high - large.high));
    if (const double size = length(times(axes, large.high - large.low)); misfit < least_misfit * size) {
      least_misfit = misfit / size;
      best = factor;
    }
  }
  if (best > 0) {
    plan.warnings.push_back(fmt::format("The {} would coincide with the {} if it were {:.4g} times as large. Give both "
                                        "the same unit, or set \"source-scale: {:.6g}\".",
                                        smaller.label, larger.label, best,
                                        o.source_scale * (target_is_smaller ? 1 / best : best)));
  }
}

void require_cells(const MeshFacts &mesh, std::string_view need)
{
  if (mesh.cell_dimension == 0) {
    fail(ErrorCode::InvalidInput, "{} needs cells, and the {} has none. Give it typed cells: lines, faces or volumes.",
         need, mesh.label);
  }
}

void check_cells(const Options &o, const MeshFacts &mesh)
{
  if (o.two_sided) {
    require_cells(mesh, "two-sided");
  }
  if (o.two_sided && !integrates_cells(o.constraint) && mesh.cell_dimension < mesh.dimensions - 1) {
    fail(ErrorCode::InvalidInput,
         "The {} has only lines, which have no sides in 3D. Give it faces, or remove two-sided.", mesh.label);
  }
  if (is_scaled(o.constraint) && mesh.values > 0 && !mesh.has_weights) {
    fail(ErrorCode::InvalidInput,
         "{} in {}D integrates over {}, and the {} has none. Give it cells, or map consistently.",
         to_string(o.constraint), mesh.dimensions, name_of_simplices(corners_of(o.constraint, mesh.dimensions)),
         mesh.label);
  }
}

/// A source with cells is cut along the target's. Between bare points, the method interpolates.
void plan_integration(const Options &o, const Facts &facts, Plan &plan)
{
  const MeshFacts &source = facts.source;
  const MeshFacts &target = facts.target;
  require_cells(target, to_string(o.constraint));
  if (gives_nodal_loads(o.constraint) && target.on_cells) {
    fail(ErrorCode::InvalidInput,
         "{} gives loads to nodes, but the {} is to have its values on cells. Leave them on its vertices.",
         to_string(o.constraint), target.label);
  }
  if (o.method == Method::Overlaps || o.method == Method::ShapeFunctions) {
    require_cells(source, fmt::format("\"method: {}\"", to_string(o.method)));
  }
  const int space = source.dimensions;
  const bool overlaps = source.cell_dimension > 0;
  plan.method = overlaps ? Method::Overlaps : plan.method;
  if (o.offsets != Offsets::Constant && !overlaps) {
    fail(ErrorCode::InvalidInput,
         "offsets carries the load that overhangs, but the bare points of the {} have no area to tell it. Give that "
         "mesh its cells, or map its nodal forces conservatively.",
         source.label);
  }
  plan.carries_all = o.offsets != Offsets::Constant && target.cell_dimension < min(source.cell_dimension, space - 1);
  plan.cell_dimension = o.constraint == Constraint::PressureLoads || plan.carries_all
                            ? space - 1
                            : min(target.cell_dimension, overlaps ? source.cell_dimension : space - 1);
  // Duals keep a linear field, but overshoot at a jump, and values on cells jump everywhere.
  plan.uses_duals = !(overlaps && source.on_cells) && !o.non_negative && !o.bounds.local;
  for (const MeshFacts *mesh : {&source, &target}) {
    if (mesh->cell_dimension > 0 && !(plan.carries_all && mesh == &target) &&
        !offers_cells(mesh->cell_dimension, space, plan.cell_dimension)) {
      fail(ErrorCode::InvalidInput,
           "{} integrates over {} here, but the {} has {}. Give both meshes cells of one dimension, or one of them a "
           "solid that the other bounds.",
           to_string(o.constraint), kinds_of_cells[plan.cell_dimension], mesh->label,
           kinds_of_cells[mesh->cell_dimension]);
    }
    if (o.non_negative && mesh->has_quadratic && !mesh->on_cells &&
        (mesh == &source || gives_nodal_loads(o.constraint))) {
      fail(ErrorCode::InvalidOption,
           "The {} has quadratic cells, whose shape functions are negative in places. Remove non-negative.",
           mesh->label);
    }
  }
}

/// The default uses the centres' cells wherever they describe the mesh. The sides of a solid have groups of their own.
void plan_cells(const Options &o, const MeshFacts &centres, const MeshFacts &sites, Plan &plan)
{
  const bool is_named = o.method == Method::ShapeFunctions;
  if (is_named && sites.values > 0) {
    require_cells(centres, "\"method: shape-functions\"");
  }
  if (is_named && centres.has_quadratic && !centres.on_cells && (o.non_negative || o.bounds.local)) {
    fail(ErrorCode::InvalidOption,
         "The {} has quadratic cells, whose shape functions are negative in places. Remove {}.", centres.label,
         o.non_negative ? "non-negative" : "\"bounds: local\"");
  }
  plan.uses_cells =
      centres.cell_dimension > 0 && (is_named || (o.method == Method::Auto && !centres.is_patchy && !has_dead_axes(o)));
  const bool has_no_solid = max(centres.cell_dimension, sites.cell_dimension) < centres.dimensions;
  plan.follows_cells =
      plan.uses_cells && (is_named || (plan.method == Method::PumDirect && takes_automatic_function(o) &&
                                       (!o.two_sided || (has_no_solid && o.offsets == Offsets::Constant))));
}

/// Whether the options ask nothing that only a local method gives. Levers hang on feet, which a global one lacks.
bool leaves_method_open(const Options &o, const MethodPlan &plan)
{
  const double usual_limit = plan.gives_loads ? amplification_of_loads : usual_amplification;
  return o.method == Method::Auto && plan.method == Method::PumDirect && takes_automatic_function(o) &&
         !o.vertices_per_cluster && o.relative_overlap.value_or(usual_overlap) == usual_overlap &&
         o.project_to_input.value_or(true) && plan.max_amplification >= usual_limit && !o.bounds.local &&
         o.offsets == Offsets::Constant && !integrates_cells(o.constraint);
}

/// Between two walls, a local method's result jumps, which folds the cells of a moving mesh.
void choose_method(const Facts &facts, const MeshFacts &centres, const MeshFacts &sites, Plan &plan)
{
  const int space = centres.dimensions;
  if ((centres.cell_dimension == space && !centres.is_patchy) ||
      (sites.cell_dimension > 0 && sites.cell_dimension < space && !sites.is_patchy)) {
    return;
  }
  if (const std::optional<Index> boundary = facts.count_boundary(plan)) {
    plan.follows_cells = false;
    const bool is_small = *boundary <= most_direct;
    plan.method = is_small ? Method::GlobalDirect : Method::GlobalIterative;
    plan.choice = fmt::format("The {} fills a region that the {} only bounds, which takes a global method. "
                              "With {} {} vertices on that boundary, the {} one is cheaper.",
                              sites.label, centres.label, is_small ? "up to" : "more than", most_direct,
                              is_small ? "direct" : "iterative");
  }
}

void plan_components(const Options &o, int dimensions, Plan &plan)
{
  plan.components = count_mixed_components(o, dimensions);
  plan.mixing_option = o.constraint == Constraint::PressureLoads ? "constraint: pressure-loads"
                                                                 : fmt::format("offsets: {}", to_string(o.offsets));
}

/// Keeps the first reason.
template <class... Arguments>
void lack(std::optional<Error> &refusal, bool holds, fmt::format_string<Arguments...> text, Arguments &&...arguments)
{
  if (holds && !refusal) {
    refusal.emplace(ErrorCode::InvalidOption, fmt::format(text, std::forward<Arguments>(arguments)...));
  }
}

void plan_what_it_lacks(const Options &o, const Facts &facts, Plan &plan)
{
  const std::string_view constraint = to_string(o.constraint);
  for (const auto &[refusal, what] : {std::pair(&plan.no_transpose, "transpose"), std::pair(&plan.no_matrix, "matrix"),
                                      std::pair(&plan.no_gradient, "gradient")}) {
    lack(*refusal, is_scaled(o.constraint), "{} is not linear, so it has no {}. Use a consistent mapping for that.",
         constraint, what);
    lack(*refusal, static_cast<bool>(o.bounds),
         "A mapping with bounds is not linear, so it has no {}. Remove bounds, or use non-negative instead.", what);
  }

  const double entries = static_cast<double>(facts.source.values) * static_cast<double>(facts.target.values);
  lack(plan.no_matrix, is_global(plan.method) && entries > most_dense_entries,
       "The matrix of {} is dense, with {:.2g} entries here, and the limit is {:.0e}. Do without it, or set \"method: "
       "rbf-pum-direct\"{}.",
       to_string(plan.method), entries, most_dense_entries,
       plan.choice ? ", which may fold a moving mesh's cells" : "");

  lack(plan.no_matrix, o.turns_fields() && !plan.components && o.field_kind != FieldKind::Scalars,
       "One matrix cannot serve scalars and the vectors that turn with the source. For that of scalars, set "
       "\"field-kind: scalars\".");

  lack(plan.no_gradient, o.revolve, "A gradient is not implemented with revolve. Map to a section, or use sectors.");
  lack(plan.no_gradient, o.constraint != Constraint::Consistent,
       "A gradient is that of an interpolant, and {} gives sums or integrals. Use a consistent mapping.", constraint);
  lack(plan.no_gradient, plan.method == Method::NearestNeighbor,
       "A gradient is that of an interpolant, and nearest-neighbor gives steps. Change the method.");
  lack(plan.no_gradient, plan.method == Method::ShapeFunctions,
       "The gradient of shape-functions jumps from cell to cell, and has no value on a node. Remove the method.");

  std::optional<Error> &estimate = plan.no_error_estimate;
  lack(estimate, plan.gives_loads,
       "Cross-validation predicts a value from those around it, and the loads of a conservative mapping are no such "
       "values. Use a consistent mapping.");
  lack(estimate, plan.method == Method::Overlaps,
       "Cross-validation judges an interpolation, and the overlaps of cells need none. Use a consistent mapping.");
  lack(estimate, plan.method == Method::ShapeFunctions,
       "Cross-validation leaves a vertex out, which no cell can do without. Remove the method.");
  lack(estimate, plan.method != Method::PumDirect && plan.method != Method::GlobalDirect && !plan.choice,
       "Cross-validation takes rbf-pum-direct or rbf-global-direct, and this mapping has {}. Change the method.",
       to_string(plan.method));
}

/// Frames and dead axes are fixed in space, and so are the bounds on the components of a force or a motion.
bool may_move_rigidly(const Options &o)
{
  const bool turns_fields = o.offsets != Offsets::Constant || gives_nodal_loads(o.constraint) ||
                            (o.constraint == Constraint::Conservative && (o.max_distance || o.report_totals));
  // It takes a copy of the coordinates, and these are chosen for their small memory.
  const bool is_lean = o.method == Method::Local || o.method == Method::NearestNeighbor;
  return o.keep_clusters.value_or(!is_lean) && o.execution_mode != ExecutionMode::MinimalMemory && !has_frames(o) &&
         o.dead_axes == std::array<bool, 3>{} && !(turns_fields && (o.bounds.local || o.bounds.low || o.bounds.high));
}

} // namespace

Needs::Needs(const Options &o)
    : cells(insists_on_cells(o) || (o.method == Method::Auto && !has_dead_axes(o))), does_without(!insists_on_cells(o)),
      coordinates(o.two_sided || integrates_cells(o.constraint) || o.max_distance || o.offsets != Offsets::Constant ||
                  has_frames(o)),
      as_given(o.keep_meshes || may_move_rigidly(o))
{
}

std::optional<std::array<int, 2>> count_mixed_components(const Options &o, int dimensions)
{
  const int of_model = o.offsets == Offsets::RigidWithRotations ? 3 * dimensions - 3 : dimensions;
  if (o.constraint == Constraint::PressureLoads) {
    return std::array{1, of_model};
  }
  if (o.offsets == Offsets::Constant) {
    return std::nullopt;
  }
  return o.constraint == Constraint::Consistent ? std::array{of_model, dimensions} : std::array{dimensions, of_model};
}

MethodPlan plan_method(const Options &o)
{
  const Method method = o.method != Method::Auto ? o.method : o.non_negative ? Method::Local : Method::PumDirect;
  return {.method = method,
          .merges_copies = has_clusters(method) && takes_automatic_function(o),
          .max_amplification = o.max_amplification.value_or(usual_amplification),
          .precision = o.precision};
}

Plan make_plan(const Options &o, const Facts &facts)
{
  Plan plan;
  static_cast<MethodPlan &>(plan) = plan_method(o);
  // A conservative mapping is the transpose of the consistent one in the other direction.
  plan.gives_loads = o.constraint == Constraint::Conservative;
  const MeshFacts &centres = plan.gives_loads ? facts.target : facts.source;
  const MeshFacts &sites = plan.gives_loads ? facts.source : facts.target;
  if (plan.gives_loads) {
    plan.max_amplification = o.max_amplification.value_or(amplification_of_loads);
  }

  check_dimensions(o, facts);
  check_cells(o, centres);
  check_cells(o, sites);
  if (sites.values > 0) {
    check_centres(centres, sites, plan.gives_loads);
    check_units(o, facts, plan);
  }
  if (sites.values > 0 && plan.gives_loads && o.polynomial == Polynomial::Off) {
    plan.warnings.emplace_back(
        "A conservative mapping with \"polynomial: off\" does not conserve the sum. Set polynomial to separate or on.");
  }
  if (integrates_cells(o.constraint)) {
    plan_integration(o, facts, plan);
  } else {
    plan_cells(o, centres, sites, plan);
  }

  const bool is_worth_keeping =
      facts.is_lasting && o.keep_clusters.value_or(centres.values + sites.values >= fewest_to_keep_clusters);
  plan.keeps_clusters = plan.method == Method::PumDirect && !plan.follows_cells && is_worth_keeping;
  // The gap term has negative weights, and levers do its job in their own way.
  plan.crosses_gap =
      Interpolant(o, BasisFunction::Auto).degree >= 1 && !o.non_negative && o.offsets == Offsets::Constant;
  // Weights that are never negative keep such bounds by themselves.
  plan.has_local_bounds = o.bounds.local && !o.non_negative && has_clusters(plan.method);
  if (sites.values > 0 && leaves_method_open(o, plan)) {
    choose_method(facts, centres, sites, plan);
  }

  plan.limits = o.constraint == Constraint::Consistent && plan.method == Method::PumDirect &&
                takes_automatic_function(o) && !o.bounds.none && !o.bounds.local && o.offsets == Offsets::Constant;
  plan.follows_turns = o.constraint == Constraint::Consistent && o.offsets == Offsets::Rigid && !o.bounds.none;
  plan.gives_loads_on_target = plan.gives_loads || gives_nodal_loads(o.constraint);
  plan.keeps_total = o.constraint != Constraint::Consistent;
  plan.reports_totals =
      integrates_cells(o.constraint) || (plan.gives_loads && o.max_distance) || (plan.keeps_total && o.report_totals);
  plan_components(o, facts.source.dimensions, plan);
  plan_what_it_lacks(o, facts, plan);
  plan.moves_rigidly = may_move_rigidly(o) && is_worth_keeping;
  return plan;
}

} // namespace rbfmap
