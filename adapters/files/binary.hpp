#pragma once

#include "files/mesh_data.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string_view>
#include <vector>

namespace rbfmap::io
{

/// Calls `call` with a zero of the C++ type that `type` stands for.
template <typename Call>
auto with_stored_type(NumberType type, const Call &call)
{
  switch (type) {
  case NumberType::Int8:
    return call(std::int8_t{});
  case NumberType::UInt8:
    return call(std::uint8_t{});
  case NumberType::Int16:
    return call(std::int16_t{});
  case NumberType::UInt16:
    return call(std::uint16_t{});
  case NumberType::Int32:
    return call(std::int32_t{});
  case NumberType::UInt32:
    return call(std::uint32_t{});
  case NumberType::Int64:
    return call(std::int64_t{});
  case NumberType::UInt64:
    return call(std::uint64_t{});
  case NumberType::Float32:
    return call(float{});
  default:
    return call(double{});
  }
}

inline std::size_t stored_size(NumberType type)
{
  return with_stored_type(type, [](auto zero) { return sizeof zero; });
}

constexpr bool is_real(NumberType type)
{
  return type == NumberType::Float32 || type == NumberType::Float64;
}

/// The values of a field of this type: what `read` returns for a zero of the type that holds them in memory.
template <typename Read>
Values read_values_of(NumberType type, const Read &read)
{
  if (is_real(type)) {
    return read(double{});
  }
  if (type == NumberType::UInt64) {
    return read(std::uint64_t{});
  }
  return read(std::int64_t{});
}

/// The numbers that `bytes` store as `type`, which must not be real if `Number` is an integer.
template <typename Number>
std::vector<Number> decode_numbers(std::string_view bytes, NumberType type, std::endian order)
{
  return with_stored_type(type, [&](auto zero) {
    std::array<char, sizeof zero> stored{};
    std::vector<Number> numbers(bytes.size() / stored.size());
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      std::memcpy(stored.data(), bytes.data() + i * stored.size(), stored.size());
      if (order != std::endian::native) {
        std::reverse(stored.begin(), stored.end());
      }
      numbers[i] = static_cast<Number>(+std::bit_cast<decltype(zero)>(stored));
    }
    return numbers;
  });
}

} // namespace rbfmap::io
