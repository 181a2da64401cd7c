#pragma once

#include "files/mesh_data.hpp"
#include "files/text.hpp"

namespace rbfmap::io
{

/// The type names of legacy VTK files, in lower case. The first name of each type is the one to write.
/// Those files may also have "vtktype" followed by a name from XML.
inline constexpr auto vtk_types = std::to_array<std::pair<std::string_view, NumberType>>({
    {"double", NumberType::Float64},
    {"float", NumberType::Float32},
    {"char", NumberType::Int8},
    {"unsigned_char", NumberType::UInt8},
    {"short", NumberType::Int16},
    {"unsigned_short", NumberType::UInt16},
    {"int", NumberType::Int32},
    {"unsigned_int", NumberType::UInt32},
    {"long", NumberType::Int64}, // meshio knows no other name in version 4.2
    {"unsigned_long", NumberType::UInt64},
    {"bit", NumberType::UInt8},
    {"signed_char", NumberType::Int8},
    {"vtkidtype", NumberType::Int64},
});

inline constexpr auto vtk_xml_types = std::to_array<std::pair<std::string_view, NumberType>>({
    {"Int8", NumberType::Int8},
    {"UInt8", NumberType::UInt8},
    {"Int16", NumberType::Int16},
    {"UInt16", NumberType::UInt16},
    {"Int32", NumberType::Int32},
    {"UInt32", NumberType::UInt32},
    {"Int64", NumberType::Int64},
    {"UInt64", NumberType::UInt64},
    {"Float32", NumberType::Float32},
    {"Float64", NumberType::Float64},
    {"Bit", NumberType::UInt8},
});

/// What VTK takes an array for.
struct VtkRole {
  std::string_view name;    ///< in XML
  std::string_view keyword; ///< in a legacy file; empty if that cannot hold the role
  std::size_t fewest_components;
  std::size_t most_components;
};

inline constexpr auto vtk_roles = std::to_array<VtkRole>({
    {"GlobalIds", "GLOBAL_IDS", 1, 1},
    {"PedigreeIds", "PEDIGREE_IDS", 1, 1},
    {"Normals", "NORMALS", 3, 3},
    {"TCoords", "TEXTURE_COORDINATES", 1, 3},
    {"Tensors", "TENSORS", 9, 9},
    {"Tensors", "TENSORS6", 6, 6},
    {"EdgeFlag", "EDGE_FLAGS", 1, 1},
    {"Vectors", "VECTORS", 3, 3},
    {"Scalars", "SCALARS", 1, 4},
    {"Tangents", "", 3, 3},
    {"RationalWeights", "", 1, 1},
    {"HigherOrderDegrees", "", 3, 3},
    {"ProcessIds", "", 1, 1},
});

template <typename Table>
std::string_view type_name(const Table &table, NumberType type)
{
  return std::find_if(table.begin(), table.end(), [&](const auto &entry) { return entry.second == type; })->first;
}

/// Looks a name up in either case.
template <typename Table>
std::optional<NumberType> type_named(const Table &table, std::string_view name)
{
  const auto found =
      std::ranges::find(table, lower_case(name), [](const auto &entry) { return lower_case(entry.first); });
  return found == table.end() ? std::nullopt : std::optional(found->second);
}

} // namespace rbfmap::io
