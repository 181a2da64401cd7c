#include "precice/preload/mesh_post.hpp"

#include "files/files.hpp"

#include <fmt/core.h>

#include <fstream>
#include <thread>

namespace rbfmap::coupling
{
namespace
{

struct Head {
  std::int64_t ranks;
  std::int64_t dimensions;
  std::array<std::size_t, 4> lengths; ///< of the coordinates, then the simplices
};

/// Calls `visit(array, its place in the head's lengths)`.
void for_each_array(auto &mesh, const auto &visit)
{
  visit(mesh.coordinates, 0);
  for (int k = 0; k < 3; ++k) {
    visit(mesh.simplices[k], k + 1);
  }
}

} // namespace

void MeshPost::clear() const
{
  std::error_code missing;
  for (const auto &entry : std::filesystem::directory_iterator(folder, missing)) {
    if (entry.path().filename().string().starts_with(prefix())) {
      std::filesystem::remove(entry);
    }
  }
}

void MeshPost::send(const SolverMesh &part, int rank, int ranks) const
{
  Head head{ranks, part.dimensions, {}};
  for_each_array(part, [&](const auto &array, int k) { head.lengths[k] = array.size(); });
  io::write_file(path_of(rank), [&](std::ostream &stream) {
    stream.write(reinterpret_cast<const char *>(&head), sizeof(head));
    for_each_array(part, [&](const auto &array, int) {
      stream << std::string_view(reinterpret_cast<const char *>(array.data()), std::span(array).size_bytes());
    });
  });
}

void MeshPost::withdraw(int rank) const
{
  std::error_code missing;
  std::filesystem::remove(path_of(rank), missing);
}

std::vector<SolverMesh> MeshPost::receive() const
{
  std::vector<SolverMesh> parts;
  for (Head head{1, 0, {}}; std::ssize(parts) < head.ranks;) {
    const std::string path = path_of(parts.size());
    while (!std::filesystem::exists(path)) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    std::ifstream file(path, std::ios::binary);
    file.read(reinterpret_cast<char *>(&head), sizeof(head));
    for_each_array(parts.emplace_back(SolverMesh{static_cast<int>(head.dimensions)}), [&](auto &array, int k) {
      array.resize(file ? head.lengths[k] : 0);
      file.read(reinterpret_cast<char *>(array.data()), static_cast<std::streamsize>(array.size() * sizeof(array[0])));
    });
    if (!file) {
      throw std::runtime_error(
          fmt::format("cannot read {}. Check that no other run uses this exchange directory.", path));
    }
  }
  return parts;
}

} // namespace rbfmap::coupling
