// Starts a solver with the library that stands in front of preCICE; see adapters/precice/preload.

#include "cli/commands.hpp"
#include "files/file_error.hpp"
#include "precice/case/plan.hpp"

#include <rbfmap/system.hpp>

#include <fmt/core.h>

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>

namespace rbfmap::cli
{
namespace
{

/// The precice-config.xml to check before the solver starts. The run itself uses the file that the solver names.
std::optional<std::string> find_case(const PreciceArguments &arguments)
{
  for (const char *usual : {"precice-config.xml", "../precice-config.xml"}) {
    if (!arguments.precice_config && std::filesystem::exists(usual)) {
      return usual;
    }
  }
  return arguments.precice_config;
}

std::string find_preload()
{
  Dl_info library{};
  dladdr(version().data(), &library);
  std::string path = std::filesystem::canonical(library.dli_fname).replace_filename("librbfmap_preload.so");
  if (!std::filesystem::exists(path)) {
    throw io::FileError(fmt::format("{} is missing. Build or install all of rbfmap.", path));
  }
  if (path.find_first_of(" :") != path.npos) {
    throw io::FileError(
        fmt::format("LD_PRELOAD cannot name {}, which has a space or a colon. Move rbfmap to a path without.", path));
  }
  return path;
}

} // namespace

void run_precice(const PreciceArguments &arguments)
{
  if (arguments.config) {
    read_configuration(*arguments.config);
    setenv(coupling::options_variable, std::filesystem::absolute(*arguments.config).c_str(), 1);
  } else {
    unsetenv(coupling::options_variable);
  }
  if (const std::optional<std::string> path = find_case(arguments)) {
    const coupling::Plan plan(*path);
    for (const coupling::Takeover &takeover : plan.takeovers) {
      std::ignore = plan.options_of(takeover); // throws if they do not fit
    }
  }
  const char *others = std::getenv("LD_PRELOAD"); // a sanitizer must stay the first
  setenv("LD_PRELOAD", ((others != nullptr ? others + std::string(":") : "") + find_preload()).c_str(), 1);

  execvp(arguments.solver[0], arguments.solver);
  throw io::FileError(
      fmt::format("cannot start {}: {}. Check its name and the PATH.", arguments.solver[0], std::strerror(errno)));
}

} // namespace rbfmap::cli
