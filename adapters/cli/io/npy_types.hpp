#pragma once

#include "io/mesh_data.hpp"

#include <array>
#include <cstdint>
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

/// Calls `work` with a zero of the type that NumPy stores.
template <typename Work>
void with_npy_type(NumberType type, const Work &work)
{
  switch (type) {
  case NumberType::Int8:
    return work(std::int8_t{});
  case NumberType::UInt8:
    return work(std::uint8_t{});
  case NumberType::Int16:
    return work(std::int16_t{});
  case NumberType::UInt16:
    return work(std::uint16_t{});
  case NumberType::Int32:
    return work(std::int32_t{});
  case NumberType::UInt32:
    return work(std::uint32_t{});
  case NumberType::Int64:
    return work(std::int64_t{});
  case NumberType::UInt64:
    return work(std::uint64_t{});
  case NumberType::Float32:
    return work(float{});
  case NumberType::Float64:
    return work(double{});
  }
}

} // namespace rbfmap::io
