#pragma once

#include "files/text.hpp"

#include <algorithm>
#include <vector>

namespace rbfmap::study
{

using Words = std::vector<std::string_view>;

/// In lower case, and with - for _.
inline std::string normalised(std::string_view text)
{
  std::string result = io::lower_case(text);
  std::replace(result.begin(), result.end(), '_', '-');
  return result;
}

/// The choice that shares the longest sequence of letters with the word, for its length.
inline std::string_view nearest(std::string_view word, const Words &choices)
{
  const auto likeness = [&](std::string_view choice) {
    std::vector<int> shared(choice.size() + 1);
    for (const char letter : word.substr(0, 100)) {
      const std::vector<int> before = shared;
      for (std::size_t i = 0; i < choice.size(); ++i) {
        shared[i + 1] = letter == choice[i] ? before[i] + 1 : std::max(before[i + 1], shared[i]);
      }
    }
    return shared.back() / static_cast<double>(word.size() + choice.size());
  };
  return *std::max_element(choices.begin(), choices.end(), [&](auto a, auto b) { return likeness(a) < likeness(b); });
}

} // namespace rbfmap::study
