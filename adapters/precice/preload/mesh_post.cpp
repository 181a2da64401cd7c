#include "precice/preload/mesh_post.hpp"

#include <fmt/core.h>

#include <cstring>
#include <filesystem>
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

MeshPost::MeshPost(const std::string &folder, const std::string &name)
    : folder_(folder), prefix_("precice-" + name + ".")
{
}

void MeshPost::clear() const
{
  std::error_code missing;
  for (const auto &entry : std::filesystem::directory_iterator(folder_, missing)) {
    if (entry.path().filename().string().starts_with(prefix_)) {
      std::filesystem::remove(entry);
    }
  }
}

void MeshPost::send(const SolverMesh &mesh, int rank, int ranks) const
{
  const std::string path = fmt::format("{}/{}{}", folder_, prefix_, rank);
  Head head{ranks, mesh.dimensions, {}};
  for_each_array(mesh, [&](const auto &array, int k) { head.lengths[k] = array.size(); });
  std::ofstream file(path + "~", std::ios::binary);
  file.write(reinterpret_cast<const char *>(&head), sizeof(head));
  for_each_array(mesh, [&](const auto &array, int) {
    file.write(reinterpret_cast<const char *>(array.data()),
               static_cast<std::streamsize>(array.size() * sizeof(array[0])));
  });
  file.close();
  if (!file) {
    throw std::runtime_error(
        fmt::format("cannot write {}: {}. Make room in the exchange directory.", path, std::strerror(errno)));
  }
  std::filesystem::rename(path + "~", path);
}

void MeshPost::withdraw(int rank) const
{
  std::error_code missing;
  std::filesystem::remove(fmt::format("{}/{}{}", folder_, prefix_, rank), missing);
}

std::vector<SolverMesh> MeshPost::receive() const
{
  std::vector<SolverMesh> parts;
  for (Head head{1, 0, {}}; std::ssize(parts) < head.ranks;) {
    const std::string path = fmt::format("{}/{}{}", folder_, prefix_, parts.size());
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
