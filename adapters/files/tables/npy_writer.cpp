#include "files/binary.hpp"
#include "files/tables/formats.hpp"
#include "files/tables/npy_literal.hpp"
#include "files/tables/npy_types.hpp"
#include "files/tables/table.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <ostream>

namespace rbfmap::io
{
namespace
{

constexpr char byte_order = std::endian::native == std::endian::little ? '<' : '>';

/// The declared type, unless that would lose something: a text file may give a `float` more digits than it holds.
NumberType stored_type(const Field &field)
{
  NumberType result = field.type;
  with_stored_type(field.type, [&]<typename Stored>(Stored) {
    std::visit(
        [&]<typename Number>(const std::vector<Number> &numbers) {
          const auto changes = [](Number number) {
            return number == number && static_cast<Number>(static_cast<Stored>(number)) != number; // NOLINT: NaN stays
          };
          if (std::is_integral_v<Number> != std::is_integral_v<Stored> || std::ranges::any_of(numbers, changes)) {
            result = !std::is_integral_v<Number> ? NumberType::Float64
                     : std::is_signed_v<Number>  ? NumberType::Int64
                                                 : NumberType::UInt64;
          }
        },
        field.values);
  });
  return result;
}

struct RowMember {
  const Field *field;
  NumberType type;
  std::string_view code; ///< such as f8

  [[nodiscard]] std::size_t size() const { return field->components * stored_size(type); }
};

std::string describe(const MeshData &mesh, const std::vector<RowMember> &members)
{
  const std::size_t axes = axis_count(mesh);
  if (members.empty()) {
    return fmt::format("{{'descr': '{}f8', 'fortran_order': False, 'shape': ({}, {}), }}", byte_order,
                       mesh.point_count(), axes);
  }
  std::string list;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    list += fmt::format("('{}', '{}f8'), ", "xyz"[axis], byte_order);
  }
  FieldNames names("NPY");
  for (const RowMember &member : members) {
    const Field &field = *member.field;
    names.claim(field.name, field.name);
    list += fmt::format("({}, '{}{}'{}), ", string_literal(field.name), byte_order, member.code,
                        field.components == 1 ? "" : fmt::format(", ({},)", field.components));
  }
  return fmt::format("{{'descr': [{}], 'fortran_order': False, 'shape': ({},), }}", list, mesh.point_count());
}

void write_header(std::string text, std::ostream &stream)
{
  constexpr std::size_t alignment = 64;
  const bool is_long = text.size() + alignment > 0xFFFF;
  const std::size_t length_size = is_long ? 4 : 2;
  text.append(alignment - 1 - (npy_magic.size() + 2 + length_size + text.size()) % alignment, ' ') += '\n';
  stream << npy_magic << (is_long ? '\2' : '\1') << '\0';
  for (std::size_t byte = 0; byte < length_size; ++byte) {
    stream << static_cast<char>(text.size() >> (8 * byte));
  }
  stream << text;
}

/// Puts a member's values for `count` rows from `first` on into rows that lie `stride` bytes apart.
void store(const RowMember &member, std::size_t first, std::size_t count, char *to, std::size_t stride)
{
  const std::size_t components = member.field->components;
  with_stored_type(member.type, [&]<typename Stored>(Stored) {
    std::visit(
        [&](const auto &numbers) {
          for (std::size_t row = 0; row < count; ++row) {
            for (std::size_t component = 0; component < components; ++component) {
              const auto number = static_cast<Stored>(numbers[(first + row) * components + component]);
              std::memcpy(to + row * stride + component * sizeof number, &number, sizeof number);
            }
          }
        },
        member.field->values);
  });
}

} // namespace

void write_npy(const MeshData &mesh, std::ostream &stream)
{
  const std::size_t point_size = axis_count(mesh) * sizeof(double);
  std::size_t row_size = point_size;
  std::vector<RowMember> members;
  for (const Field &field : mesh.point_fields) {
    const NumberType type = stored_type(field);
    const auto known = std::ranges::find_if(npy_types, [&](const auto &entry) { return entry.second == type; });
    members.push_back({&field, type, known->first});
    row_size += members.back().size();
  }
  write_header(describe(mesh, members), stream);

  const std::size_t block_rows = 1 + (std::size_t{1} << 16) / row_size;
  std::string block;
  for (std::size_t first = 0; first < mesh.point_count(); first += block_rows) {
    const std::size_t count = std::min(block_rows, mesh.point_count() - first);
    block.resize(count * row_size);
    for (std::size_t row = 0; row < count; ++row) {
      std::memcpy(&block[row * row_size], &mesh.points[3 * (first + row)], point_size);
    }
    std::size_t offset = point_size;
    for (const RowMember &member : members) {
      store(member, first, count, &block[offset], row_size);
      offset += member.size();
    }
    stream << block;
  }
}

} // namespace rbfmap::io
