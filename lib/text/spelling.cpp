#include "text/spelling.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace rbfmap
{
namespace
{

std::size_t edit_distance(std::string_view a, std::string_view b)
{
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

} // namespace

std::string suggest(std::string_view given, std::span<const std::string_view> choices)
{
  std::string text = normalised(given.substr(0, 100));
  if (text == "gpu") { // one edit from the opposite of what is meant
    text = "cuda";
  }
  // A choice that contains the text, as "compact-polynomial-c6" does "c6", counts as one edit away.
  const auto distance = [&](std::string_view choice) {
    return std::min<std::size_t>(edit_distance(text, choice), choice.find(text) != std::string_view::npos ? 1 : 1000);
  };
  const auto nearest =
      std::min_element(choices.begin(), choices.end(), [&](auto a, auto b) { return distance(a) < distance(b); });
  return fmt::format("Did you mean \"{}\"? The choices are {}.", *nearest, fmt::join(choices, ", "));
}

std::string normalised(std::string_view text)
{
  std::string result(text);
  for (char &letter : result) {
    letter = letter == '_' ? '-' : letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  return result;
}

} // namespace rbfmap
