#include "cli/commands.hpp"

#include <rbfmap/options.hpp>

#include <fmt/core.h>

namespace rbfmap::cli
{

void run_check(const std::string &config)
{
  for (const auto &[name, options] : read_configuration(config)) {
    fmt::print("{}: {}valid ({}, {})\n", config, name.empty() ? "" : fmt::format("mapping \"{}\" is ", name),
               to_string(options.method), to_string(options.constraint));
  }
}

} // namespace rbfmap::cli
