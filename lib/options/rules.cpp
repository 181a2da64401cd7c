#include "options/rules.hpp"

#include "base/failure.hpp"
#include "options/keys.hpp"

#include <fmt/ranges.h>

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
  for_each_key(options, [&](const Key &key, const auto &value) { check_range(key, value, rules); });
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

} // namespace

std::optional<Violation> find_violation(const Options &options)
{
  const detail::FloatingPointScope environment; // comparing a NaN would trap
  Rules rules;
  check_keys(options, rules);
  check_function(options, rules);
  return rules.first;
}

void Options::validate() const
{
  if (const auto violation = find_violation(*this)) {
    throw Error(ErrorCode::InvalidOption, violation->message);
  }
}

} // namespace rbfmap
