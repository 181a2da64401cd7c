#include "options/rules.hpp"

#include "base/failure.hpp"
#include "options/frames.hpp"
#include "options/keys.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace rbfmap
{
namespace
{

/// Keeps the first rule that is broken.
struct Rules {
  std::optional<Violation> first;

  void forbid(bool broken, std::string_view key, std::string_view reason)
  {
    if (broken && !first) {
      first = {key, fmt::format("{} {}.", key, reason)};
    }
  }
};

template <class Value>
void check_range(const Key &key, const Value &value, Rules &rules)
{
  if constexpr (std::is_same_v<Value, int> || std::is_same_v<Value, double>) {
    if (!(value >= key.low && value <= key.high)) {
      rules.forbid(true, key.name,
                   fmt::format("is {}, but must lie between {} and {}", value, static_cast<Value>(key.low),
                               static_cast<Value>(key.high)));
    }
  } else if constexpr (std::is_enum_v<Value>) {
    to_string(value); // throws for a number that was cast to the enumeration
  } else if constexpr (requires { value.has_value(); }) {
    if (value) {
      check_range(key, *value, rules);
    }
  }
}

void check_keys(const Options &options, Rules &rules)
{
  Options numbers = options;
  numbers.fill_value = std::isnan(options.fill_value) ? 0 : options.fill_value;
  for_each_key(numbers, [&](const Key &key, const auto &value) { check_range(key, value, rules); });
  for_each_key(options, [&]<class Value>(const Key &key, const Value &value) {
    if (!key.serves(row_of(options.method)) && value != Value{}) {
      rules.forbid(
          true, key.name,
          fmt::format("does nothing for method {}. Remove it, or change the method", to_string(options.method)));
    }
  });
  rules.forbid(options.dead_axes == std::array{true, true, true}, "z-dead",
               "leaves no axis, together with x-dead and y-dead. Keep at least one alive");
}

void check_function(const Options &o, Rules &rules)
{
  const bool custom = !o.basis_library.empty() || o.custom_basis != nullptr;
  rules.forbid(custom && !is_global(o.method), "basis-library",
               "serves the global methods only. Set method to rbf-global-direct or rbf-global-iterative");
  rules.forbid(!o.basis_library.empty() && o.custom_basis != nullptr, "basis-library",
               "and custom_basis both give a function. Keep one");
  rules.forbid(custom && o.basis_function != BasisFunction::Auto && o.basis_function != BasisFunction::Custom,
               "basis-function", "and basis-library both give a function. Keep one");
  rules.forbid(!custom && o.basis_function == BasisFunction::Custom, "basis-function",
               "is custom, but no function is given. Add basis-library");
  const BasisFunction function = custom ? BasisFunction::Custom : o.basis_function;
  const auto takes_shape = [](const FunctionRow &row) { return row.has_shape && row.name != "custom"; };
  const auto unused = [&](std::string_view instead) {
    return fmt::format("does nothing for basis-function {}. {}", to_string(function), instead);
  };
  rules.forbid(o.support_radius && function != BasisFunction::Auto && !has_support_radius(function), "support-radius",
               unused(has_shape_parameter(function) ? "Use shape-parameter" : "Remove it"));
  rules.forbid(
      o.shape_parameter && !has_shape_parameter(function), "shape-parameter",
      unused(fmt::format("Remove it, or choose {}", fmt::join(names_where(basis_functions, takes_shape), ", "))));
  rules.forbid(o.shape_parameter && o.support_radius, "shape-parameter",
               "and support-radius both set the Gaussian's width. Give only one");
  rules.forbid(o.smoothing != 0 && function == BasisFunction::Auto, "smoothing",
               "is measured against the basis function's values. Name a basis-function too");
  rules.forbid(o.degree && o.polynomial == Polynomial::Off, "degree",
               "does nothing with \"polynomial: off\". Remove one");
}

void check_pairs(const Options &o, Rules &rules)
{
  const double low = o.bounds.low.value_or(-infinity);
  const double high = o.bounds.high.value_or(infinity);
  rules.forbid(!(low <= high && low < infinity && high > -infinity), "bounds",
               "holds no finite value. Give the lower end first");
  rules.forbid(o.bounds.local && (o.bounds.low || o.bounds.high), "bounds", "is both local and a range. Keep one");
  rules.forbid(o.bounds.none && o.bounds, "bounds", "is both none and a limit. Keep one");
  rules.forbid(o.bounds.local && is_global(o.method), "bounds",
               "is local, but a global method has no values around a site. Give a range, or change the method");
  rules.forbid(o.non_negative && (is_global(o.method) || o.method == Method::PumDirect), "non-negative",
               "has the stencils of rbf-local, since this method's weights are negative in places. Remove the method");
  rules.forbid(o.method == Method::Overlaps && !integrates_cells(o.constraint), "method",
               "is overlaps, which gives integrals. Choose integral-preserving, nodal-loads or pressure-loads");
  rules.forbid(o.non_negative &&
                   (o.basis_function != BasisFunction::Auto || o.support_radius || o.polynomial || o.degree),
               "non-negative", "has weights of its own. Remove basis-function, support-radius, polynomial and degree");
  rules.forbid(o.non_negative && (o.vertices_per_cluster || o.relative_overlap || o.project_to_input), "non-negative",
               "has no clusters. Remove vertices-per-cluster, relative-overlap and project-to-input");
  rules.forbid(o.non_negative && o.precision != Precision::Auto, "non-negative", "has no clusters. Remove precision");
  rules.forbid(o.precision == Precision::Mixed && o.max_amplification > 1e30, "precision",
               "is mixed, which cannot hold the weights that max-amplification allows. Remove one of them");
  rules.forbid(o.non_negative && o.neighbors > 64, "neighbors",
               "is at most 64 with non-negative, whose weights vanish beyond. Lower it");
  const bool has_offsets = o.offsets != Offsets::Constant;
  rules.forbid(has_offsets && (is_scaled(o.constraint) || o.constraint == Constraint::IntegralPreserving), "offsets",
               "carries displacements or forces, and this constraint gives a density. Remove it, or take nodal-loads");
  rules.forbid(o.fluid_side != FluidSide::Auto && o.constraint != Constraint::PressureLoads, "fluid-side",
               "tells from where a pressure pushes. Remove it, or make the constraint pressure-loads");
  rules.forbid(has_offsets && o.bounds.local, "offsets",
               "leaves the range of the values around a site. Remove it, or remove \"bounds: local\"");
  rules.forbid(has_offsets && o.non_negative && gives_nodal_loads(o.constraint), "offsets",
               "keeps a moment by opposing forces. Remove it, or remove non-negative");
  rules.forbid(has_offsets && o.dead_axes != std::array<bool, 3>{}, "offsets",
               "needs every axis for its levers. Remove x-dead, y-dead and z-dead");
  rules.forbid(o.method == Method::ShapeFunctions && o.dead_axes != std::array<bool, 3>{}, "method",
               "is shape-functions, whose cells need every axis. Remove x-dead, y-dead and z-dead");
  rules.forbid(o.method == Method::ShapeFunctions && has_offsets, "offsets",
               "is not implemented for shape-functions. Remove the method");
  rules.forbid(integrates_cells(o.constraint) && o.dead_axes != std::array<bool, 3>{}, "constraint",
               "integrates over cells, which need every axis. Remove x-dead, y-dead and z-dead");
  rules.forbid(o.fill_value != 0 && !o.max_distance && o.constraint != Constraint::IntegralPreserving, "fill-value",
               "does nothing, since every target takes part. Add max-distance");
}

void check_frames(const Options &o, Rules &rules)
{
  // As coordinates are.
  const auto check = [&](std::string_view key, std::span<const double> numbers, std::optional<int> direction) {
    rules.forbid(!std::ranges::all_of(numbers, [](double value) { return std::abs(value) <= 1e100; }), key,
                 "must hold finite numbers, within 1e100 of 0");
    rules.forbid(direction && length(read_point(numbers.data(), *direction, 3)) < 1e-100, key,
                 "has a direction of length 0. Give one such as 0, 0, 1");
  };
  const auto size_of = [](int axis) { return std::abs(axis); };
  rules.forbid(!std::ranges::is_permutation(o.source_axes, std::array{1, 2, 3}, {}, size_of, size_of), "source-axes",
               "must name each axis once, as [x, -z, y] does");
  check("source-rotation", o.source_rotation, 0);
  check("source-shift", o.source_shift, std::nullopt);
  check("axis", o.axis, 1);
  int through_axis = 0;
  for (const auto &plane : o.mirror) {
    check("mirror", plane, 0);
    const double sine =
        length(cross(unit_vector(read_point(plane.data(), 0, 3)), unit_vector(read_point(o.axis.data(), 1, 3))));
    through_axis += holds_axis(plane, o) ? 1 : 0;
    rules.forbid(o.sectors > 1 && (holds_axis(plane, o) ? through_axis > 1 : sine > 1e-4), "mirror",
                 "does not fit the sectors. Give at most one plane through the axis, and one square to it");
  }
  rules.forbid(!rules.first && (o.mirror.size() > 15 || list_reflections(o.mirror).empty()), "mirror",
               "has planes whose images never end. Give planes that meet at 90°, or at another whole part of 180°");
  rules.forbid(o.axis != Options{}.axis && o.sectors == 1 && !o.revolve, "axis",
               "does nothing by itself. Add sectors or revolve");
  rules.forbid(o.revolve && (o.sectors > 1 || !o.mirror.empty()), "revolve",
               "gives every angle already. Remove sectors and mirror");
  rules.forbid(o.revolve && o.constraint == Constraint::Consistent && (o.two_sided || o.offsets != Offsets::Constant),
               "revolve",
               "looks each site up in the section, where it has no side and no lever. Remove two-sided and offsets");
  rules.forbid(o.revolve && o.constraint == Constraint::Conservative && o.two_sided, "revolve",
               "spreads each load over a ring, which has no side. Remove two-sided, or take nodal-loads");
  rules.forbid(o.revolve && o.dead_axes != std::array<bool, 3>{}, "revolve",
               "needs every axis. Remove x-dead, y-dead and z-dead");
  rules.forbid(o.field_kind != FieldKind::Auto &&
                   (o.offsets != Offsets::Constant || o.constraint == Constraint::PressureLoads),
               "field-kind", "is known with offsets and with pressure-loads. Remove it");
}

} // namespace

std::optional<Violation> find_violation(const Options &options)
{
  const detail::FloatingPointScope environment; // comparing a NaN would trap
  Rules rules;
  check_keys(options, rules);
  check_function(options, rules);
  check_pairs(options, rules);
  check_frames(options, rules);
  rules.forbid(options.summation == Summation::Fast && options.execution_mode == ExecutionMode::MinimalCompute,
               "summation", "is fast, which stores no matrix. Remove it, or remove execution-mode");
  return rules.first;
}

void Options::validate() const
{
  if (const auto violation = find_violation(*this)) {
    throw Error(ErrorCode::InvalidOption, violation->message);
  }
}

} // namespace rbfmap
