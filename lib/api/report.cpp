#include <rbfmap/report.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace rbfmap
{
namespace
{

std::string json(std::string_view text)
{
  // The name of a mesh may be any bytes.
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

template <class Value>
std::string json(Value value) requires std::is_scalar_v<Value>
{
  if constexpr (std::is_enum_v<Value>) {
    return json(to_string(value));
  } else {
    return std::isfinite(value) ? fmt::format("{}", value) : "null";
  }
}

template <class Value>
std::string json(const std::vector<Value> &values)
{
  std::vector<std::string> items;
  items.reserve(values.size());
  for (const Value &value : values) {
    items.push_back(json(value));
  }
  return fmt::format("[{}]", fmt::join(items, ", "));
}

struct Object {
  std::vector<std::string> lines;

  template <class Value>
  void add(std::string_view key, const Value &value)
  {
    lines.push_back(fmt::format("  {}: {}", json(key), json(value)));
  }

  template <class Value>
  void add(std::string_view key, const std::optional<Value> &value)
  {
    if (value) {
      add(key, *value);
    }
  }
};

} // namespace

std::string Report::to_json() const
{
  Object object;
#define RBFMAP_ADD(member) object.add(#member, member)
  RBFMAP_ADD(method);
  RBFMAP_ADD(constraint);
  RBFMAP_ADD(executor);
  RBFMAP_ADD(source_vertices);
  RBFMAP_ADD(target_vertices);
  RBFMAP_ADD(setup_seconds);
  RBFMAP_ADD(map_seconds);
  RBFMAP_ADD(memory_bytes);
  RBFMAP_ADD(peak_memory_bytes);
  RBFMAP_ADD(merged_vertices);
  RBFMAP_ADD(basis_function);
  RBFMAP_ADD(polynomial);
  RBFMAP_ADD(support_radius);
  RBFMAP_ADD(shape_parameter);
  RBFMAP_ADD(condition);
  RBFMAP_ADD(execution_mode);
  RBFMAP_ADD(amplification);
  RBFMAP_ADD(noise_gain);
  RBFMAP_ADD(largest_gap);
  RBFMAP_ADD(rms_gap);
  RBFMAP_ADD(clusters);
  RBFMAP_ADD(rough_clusters);
  RBFMAP_ADD(widened_clusters);
  RBFMAP_ADD(far_sites);
  RBFMAP_ADD(iterations);
  RBFMAP_ADD(residual);
  RBFMAP_ADD(ranks);
  RBFMAP_ADD(neighbor_ranks);
  RBFMAP_ADD(halo_vertices);
  RBFMAP_ADD(redistributed);
  RBFMAP_ADD(warnings);
#undef RBFMAP_ADD
  return fmt::format("{{\n{}\n}}", fmt::join(object.lines, ",\n"));
}

} // namespace rbfmap
