// The spelling of every key and value.

#include "base/text.hpp"
#include "config/spelling.hpp"

#include <rbfmap/options.hpp>

#include <algorithm>
#include <charconv>

namespace rbfmap
{
namespace
{

using Names = std::span<const std::string_view>;

// Each list is in the order of its enumeration.
constexpr std::string_view methods[] = {
    "rbf", "rbf-global-direct", "nearest-neighbor", "rbf-pum-direct", "rbf-global-iterative", "rbf-local"};
constexpr std::string_view constraints[] = {"consistent", "conservative", "scaled-consistent-surface",
                                            "scaled-consistent-volume"};
constexpr std::string_view basis_functions[] = {"auto",
                                                "compact-polynomial-c0",
                                                "compact-polynomial-c2",
                                                "compact-polynomial-c4",
                                                "compact-polynomial-c6",
                                                "compact-polynomial-c8",
                                                "compact-tps-c2",
                                                "gaussian",
                                                "inverse-multiquadrics",
                                                "multiquadrics",
                                                "thin-plate-splines",
                                                "volume-splines",
                                                "cubic",
                                                "quintic",
                                                "custom"};
constexpr std::string_view polynomials[] = {"separate", "on", "off"};
constexpr std::string_view executors[] = {"auto", "cpu", "cuda"};
constexpr std::string_view execution_modes[] = {"auto", "minimal-compute", "minimal-memory"};

template <class Enum>
std::string_view name_of(Enum value, Names names)
{
  const auto position = static_cast<std::size_t>(value);
  if (position >= names.size()) {
    fail(ErrorCode::InvalidOption, "An option holds the number {}, which is none of its values.", position);
  }
  return names[position];
}

/// The text given for a key.
struct Value {
  std::string_view key;
  std::string_view text;

  template <class Enum>
  void read(Enum &to, Names names) const
  {
    const auto found = std::find(names.begin(), names.end(), normalised(text));
    if (found == names.end()) {
      fail(ErrorCode::InvalidOption, "\"{}\" is no value of {}. {}", text, key, suggest(text, names));
    }
    to = static_cast<Enum>(found - names.begin());
  }

  [[nodiscard]] std::optional<bool> truth() const
  {
    const std::string word = normalised(text);
    if (word == "true" || word == "yes" || word == "y" || word == "on" || word == "1") {
      return true;
    }
    return word == "false" || word == "no" || word == "n" || word == "off" || word == "0" ? std::optional(false)
                                                                                          : std::nullopt;
  }

  [[nodiscard]] std::string path() const
  {
    if (text.empty() || text == "[...]") {
      fail(ErrorCode::InvalidOption, "\"{}\" is no value of {}. Write the path of a file.", text, key);
    }
    return std::string(text);
  }

  void read(bool &to) const
  {
    const auto value = truth();
    if (!value) {
      fail(ErrorCode::InvalidOption, "\"{}\" is no value of {}. Write true or false.", text, key);
    }
    to = *value;
  }

  void read(std::optional<bool> &to) const
  {
    bool value = false;
    read(value);
    to = value;
  }

  template <class Number>
  [[nodiscard]] Number number(std::string_view alternative = "") const
  {
    Number value{};
    const char *end = text.data() + text.size();
    const auto result = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, value);
    if (result.ec != std::errc{} || result.ptr != end) {
      fail(ErrorCode::InvalidOption, "\"{}\" is no value of {}. Write {}{}.", text, key,
           std::is_integral_v<Number> ? "a whole number" : "a number such as 0.5 or 1e-3", alternative);
    }
    return value;
  }

  template <class Number>
  void read(std::optional<Number> &to) const
  {
    to = normalised(text) == "auto" ? std::nullopt : std::optional(number<Number>(", or auto"));
  }

  void read(std::optional<Polynomial> &to) const
  {
    // Programs that write YAML 1.1 turn the bare words on and off into true and false.
    Polynomial value = truth().value_or(false) ? Polynomial::On : Polynomial::Off;
    const bool automatic = normalised(text) == "auto";
    if (!truth() && !automatic) {
      read(value, polynomials);
    }
    to = automatic ? std::nullopt : std::optional(value);
  }
};

struct Key {
  std::string_view name;
  void (*read)(Options &, const Value &);
};

constexpr Key keys[] = {
    {"method", [](Options &o, const Value &v) { v.read(o.method, methods); }},
    {"constraint", [](Options &o, const Value &v) { v.read(o.constraint, constraints); }},
    {"basis-function", [](Options &o, const Value &v) { v.read(o.basis_function, basis_functions); }},
    {"basis-library", [](Options &o, const Value &v) { o.basis_library = v.path(); }},
    {"support-radius", [](Options &o, const Value &v) { v.read(o.support_radius); }},
    {"shape-parameter", [](Options &o, const Value &v) { v.read(o.shape_parameter); }},
    {"polynomial", [](Options &o, const Value &v) { v.read(o.polynomial); }},
    {"degree", [](Options &o, const Value &v) { v.read(o.degree); }},
    {"smoothing", [](Options &o, const Value &v) { o.smoothing = v.number<double>(); }},
    {"x-dead", [](Options &o, const Value &v) { v.read(o.dead_axes[0]); }},
    {"y-dead", [](Options &o, const Value &v) { v.read(o.dead_axes[1]); }},
    {"z-dead", [](Options &o, const Value &v) { v.read(o.dead_axes[2]); }},
    {"dimensions", [](Options &o, const Value &v) { v.read(o.dimensions); }},
    {"vertices-per-cluster", [](Options &o, const Value &v) { v.read(o.vertices_per_cluster); }},
    {"relative-overlap", [](Options &o, const Value &v) { v.read(o.relative_overlap); }},
    {"project-to-input", [](Options &o, const Value &v) { v.read(o.project_to_input); }},
    {"max-amplification", [](Options &o, const Value &v) { v.read(o.max_amplification); }},
    {"neighbors", [](Options &o, const Value &v) { v.read(o.neighbors); }},
    {"solver-rtol", [](Options &o, const Value &v) { v.read(o.solver_rtol); }},
    {"max-iterations", [](Options &o, const Value &v) { v.read(o.max_iterations); }},
    {"warm-start", [](Options &o, const Value &v) { v.read(o.warm_start); }},
    {"preconditioner", [](Options &o, const Value &v) { v.read(o.preconditioner); }},
    {"execution-mode", [](Options &o, const Value &v) { v.read(o.execution_mode, execution_modes); }},
    {"executor", [](Options &o, const Value &v) { v.read(o.executor, executors); }},
    {"gpu-device-id", [](Options &o, const Value &v) { v.read(o.gpu_device_id); }},
    {"n-threads", [](Options &o, const Value &v) { v.read(o.n_threads); }},
};

} // namespace

void Options::set(std::string_view key, std::string_view value)
{
  const std::string name = normalised(key);
  std::vector<std::string_view> names;
  for (const Key &known : keys) {
    if (known.name == name) {
      return known.read(*this, {known.name, value});
    }
    names.push_back(known.name);
  }
  fail(ErrorCode::InvalidOption, "\"{}\" is no option. {}", key, suggest(key, names));
}

std::string_view to_string(Method value)
{
  return name_of(value, methods);
}

std::string_view to_string(Constraint value)
{
  return name_of(value, constraints);
}

std::string_view to_string(BasisFunction value)
{
  return name_of(value, basis_functions);
}

std::string_view to_string(Polynomial value)
{
  return name_of(value, polynomials);
}

std::string_view to_string(ExecutorKind value)
{
  return name_of(value, executors);
}

std::string_view to_string(ExecutionMode value)
{
  return name_of(value, execution_modes);
}

} // namespace rbfmap
