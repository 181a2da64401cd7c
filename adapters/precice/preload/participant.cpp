#include "precice/preload/participant.hpp"

#include <fmt/core.h>

#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <stdexcept>

namespace precice
{

/// The C++ runtime takes this for preCICE's class, since both have the same name.
class [[gnu::visibility("default")]] Error : public std::runtime_error
{
public:
  using std::runtime_error::runtime_error;
};

} // namespace precice

namespace rbfmap::coupling
{

void Participant::construct(const Identity &identity, const std::string &path) const
{
  const auto &[name, rank, size, communicator] = identity;
  communicator ? precice.construct_on(self, name_of(name), name_of(path), rank, size, *communicator)
               : precice.construct(self, name_of(name), name_of(path), rank, size);
}

void Participant::construct_from(const Identity &identity, const std::string &xml) const
{
  std::string path = std::filesystem::temp_directory_path() / "rbfmap-precice-config-XXXXXX";
  const int descriptor = mkstemp(path.data());
  const bool is_written = descriptor >= 0 && close(descriptor) == 0 && std::ofstream(path) << xml << std::flush;
  try {
    if (!is_written) {
      fail(fmt::format("cannot write {}: {}. Set TMPDIR to a folder with room.", path, std::strerror(errno)));
    }
    construct(identity, path);
  } catch (...) {
    std::remove(path.c_str());
    throw;
  }
  std::remove(path.c_str());
}

std::vector<int> Participant::set_vertices(const std::string &mesh, std::span<const double> coordinates) const
{
  std::vector<int> ids(coordinates.size() / precice.mesh_dimensions(self, name_of(mesh)));
  precice.set_vertices(self, name_of(mesh), {coordinates.data(), coordinates.size()}, {ids.data(), ids.size()});
  return ids;
}

void say(std::string_view line)
{
  std::fputs(fmt::format("rbfmap: {}\n", line).c_str(), stderr);
}

void fail(const std::string &message)
{
  say("error: " + message);
  throw ::precice::Error("rbfmap: " + message);
}

} // namespace rbfmap::coupling
