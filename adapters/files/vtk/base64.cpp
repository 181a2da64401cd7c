#include "files/vtk/base64.hpp"

#include "files/text.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <ostream>

namespace rbfmap::io
{
namespace
{

constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr std::uint8_t no_digit = 64;

constexpr auto digits = [] {
  std::array<std::uint8_t, 256> table{};
  table.fill(no_digit);
  for (std::size_t digit = 0; digit < alphabet.size(); ++digit) {
    table[static_cast<unsigned char>(alphabet[digit])] = static_cast<std::uint8_t>(digit);
  }
  return table;
}();

std::uint32_t digit_of(char character)
{
  return digits[static_cast<unsigned char>(character)];
}

/// Decodes groups of four digits up to the first that holds anything else, and returns their number.
std::size_t decode_plain_groups(const char *text, std::size_t groups, char *bytes)
{
  for (std::size_t group = 0; group < groups; ++group, text += 4, bytes += 3) {
    const std::array four{digit_of(text[0]), digit_of(text[1]), digit_of(text[2]), digit_of(text[3])};
    if ((four[0] | four[1] | four[2] | four[3]) >= no_digit) {
      return group;
    }
    const std::uint32_t bits = four[0] << 18 | four[1] << 12 | four[2] << 6 | four[3];
    bytes[0] = static_cast<char>(bits >> 16);
    bytes[1] = static_cast<char>(bits >> 8);
    bytes[2] = static_cast<char>(bits);
  }
  return groups;
}

} // namespace

void write_base64(std::string_view bytes, std::ostream &stream)
{
  std::string text;
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, 3 << 14);
    bytes.remove_prefix(piece.size());
    text.assign((piece.size() + 2) / 3 * 4, '=');
    for (std::size_t start = 0; start < piece.size(); start += 3) {
      const std::size_t count = std::min<std::size_t>(3, piece.size() - start);
      std::uint32_t bits = 0;
      for (std::size_t i = 0; i < count; ++i) {
        bits |= std::uint32_t{static_cast<unsigned char>(piece[start + i])} << (16 - 8 * i);
      }
      for (std::size_t i = 0; i <= count; ++i) {
        text[start / 3 * 4 + i] = alphabet[bits >> (18 - 6 * i) & 63];
      }
    }
    stream << text;
  }
}

std::string Base64Reader::read(std::size_t count)
{
  std::string bytes(std::min(count, most_left()), '\0');
  std::size_t size = 0;
  do {
    const std::size_t spare = spare_.copy(bytes.data() + size, bytes.size() - size);
    spare_.erase(0, spare);
    size += spare;
    const std::size_t most_groups = std::min((bytes.size() - size) / 3, text_.size() / 4);
    const std::size_t groups = decode_plain_groups(text_.data(), most_groups, bytes.data() + size);
    text_.remove_prefix(4 * groups);
    size += 3 * groups;
  } while (size < bytes.size() && read_group());
  bytes.resize(size);
  return bytes;
}

bool Base64Reader::read_group()
{
  std::array<char, 4> group{};
  std::size_t padding = 0;
  for (std::size_t filled = 0; filled < group.size(); text_.remove_prefix(1)) {
    if (text_.empty()) {
      return false;
    }
    if (text_.front() == '=' && filled >= 2) {
      group[filled++] = alphabet[0];
      ++padding;
    } else if (!is_space(text_.front())) {
      group[filled++] = padding == 0 ? text_.front() : '=';
    }
  }
  std::array<char, 3> bytes{};
  if (decode_plain_groups(group.data(), 1, bytes.data()) == 0) {
    return false;
  }
  spare_.append(bytes.data(), bytes.size() - padding);
  return true;
}

} // namespace rbfmap::io
