#include "files/meshes/readers.hpp"

#include "files/text.hpp"

#include <set>

namespace rbfmap::io
{
namespace
{

/// Whether a stem ends in a tensor's first index, as "stress_x", "StressX" and "SIGX" beside "SIGYY" do, and "Flux" and
/// "VELOCITY" do not.
bool is_tensor_row(const std::string &stem, const std::set<std::string> &lower_names)
{
  const std::size_t last = stem.find_last_not_of('_');
  std::string sibling = lower_case(stem);
  const char row = sibling[last];
  if (row < 'x' || row > 'z') {
    return false;
  }
  const char before = last > 0 ? stem[last - 1] : '_';
  const bool stands_apart = before == '_' || before == ' ' || (stem[last] != row && before >= 'a' && before <= 'z');
  return stands_apart || std::ranges::any_of(std::string_view("xyz"), [&](char other) {
           sibling[last] = other;
           return other != row && lower_names.contains(sibling + other);
         });
}

} // namespace

void join_components(std::vector<Field> &fields)
{
  std::set<std::string> lower_names;
  for (const Field &field : fields) {
    lower_names.insert(lower_case(field.name));
  }
  for (Field &first : fields) {
    const std::string stem = first.name.substr(0, first.name.size() - 1);
    const std::string name = stem.substr(0, stem.find_last_not_of('_') + 1);
    if (name.empty() || lower_case(first.name).back() != 'x' || is_tensor_row(stem, lower_names) ||
        find_field(fields, name) != nullptr) {
      continue;
    }
    std::vector<Field *> axes{&first};
    for (const char axis : std::string_view(first.name.back() == 'x' ? "yz" : "YZ")) {
      const Field *next = find_field(fields, stem + axis);
      if (next == nullptr || next->components != 1) {
        break;
      }
      axes.push_back(&fields[next - fields.data()]);
    }
    if (axes.size() == 1 || first.components != 1) {
      continue;
    }
    std::vector<double> values(axes.size() * first.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = axes[i % axes.size()]->as_double(i / axes.size());
    }
    std::ranges::for_each(axes, [](Field *axis) { axis->components = 0; });
    first = {name, axes.size(), NumberType::Float64, std::move(values)};
  }
  std::erase_if(fields, [](const Field &field) { return field.components == 0; });
}

} // namespace rbfmap::io
