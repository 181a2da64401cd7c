#pragma once

#include <rbfmap/options.hpp>

namespace rbfmap
{

struct Violation {
  std::string_view key; ///< the one to blame, so that a file can give its line
  std::string message;
};

/// The first value that is out of range, or does nothing together with the others.
std::optional<Violation> find_violation(const Options &options);

} // namespace rbfmap
