#pragma once

#include "files/mesh_data.hpp"

#include <array>
#include <string_view>
#include <utility>

namespace rbfmap::io
{

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// NumPy's codes without the byte order. The first code of each type is the one to write.
inline constexpr auto npy_types = std::to_array<std::pair<std::string_view, NumberType>>({
    {"f8", NumberType::Float64},
    {"f4", NumberType::Float32},
    {"i1", NumberType::Int8},
    {"i2", NumberType::Int16},
    {"i4", NumberType::Int32},
    {"i8", NumberType::Int64},
    {"u1", NumberType::UInt8},
    {"u2", NumberType::UInt16},
    {"u4", NumberType::UInt32},
    {"u8", NumberType::UInt64},
    {"b1", NumberType::UInt8},
});

} // namespace rbfmap::io
