#include "study/meshes.hpp"

#include "files/formats.hpp"
#include "study/workloads.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace rbfmap::study
{
namespace
{

using workloads::Position;

io::MeshData mesh_of(const workloads::Cloud &cloud)
{
  return {.points = cloud.moved([](Position p) { return p; }).coordinates};
}

template <workloads::Pair (*make)(std::size_t)>
void clouds(std::size_t vertices, MeshPair &pair)
{
  const workloads::Pair made = make(vertices);
  pair.source.data = mesh_of(made.source);
  pair.target.data = mesh_of(made.target);
}

/// Two triangulations of the unit square, flat or bent. The target's is skewed, so that few vertices match.
template <bool bent>
void grids(std::size_t vertices, MeshPair &pair)
{
  const auto triangulate = [](int side, double skew) {
    io::MeshData mesh = mesh_of(workloads::grid(side, side).moved([&](Position p) {
      const double x = p[0] + skew * p[0] * (1 - p[0]) * (0.5 + p[1]);
      const double y = p[1] - skew * p[1] * (1 - p[1]) * (0.5 + p[0]);
      return Position{x, y, bent ? 0.4 + 0.15 * std::sin(3 * x + 2 * y) : 0};
    }));
    const std::vector<std::int64_t> corners = workloads::triangles(side, side);
    for (std::size_t i = 0; i < corners.size(); i += 3) {
      mesh.cells.add(io::CellType::Triangle, {&corners[i], 3});
    }
    return mesh;
  };
  const auto side = static_cast<int>(std::lround(std::sqrt(vertices)));
  pair.source.data = triangulate(side, 0);
  pair.target.data = triangulate(side + 1, 0.2);
}

constexpr std::pair<std::string_view, void (*)(std::size_t, MeshPair &)> generators[] = {
    {"sphere", clouds<workloads::sphere>},
    {"cube", clouds<workloads::cube>},
    {"graded", clouds<workloads::graded>},
    {"square", clouds<workloads::square>},
    {"grid", grids<false>},
    {"wall", grids<true>},
};

template <class Number>
std::string digest_of(const std::vector<Number> &numbers)
{
  return digest({reinterpret_cast<const char *>(numbers.data()), numbers.size() * sizeof(Number)});
}

std::string identify(const std::vector<io::Field> &fields)
{
  std::string parts;
  for (const io::Field &field : fields) {
    parts += digest(field.name) + std::visit([](const auto &values) { return digest_of(values); }, field.values);
  }
  return parts;
}

/// A digest of the mesh as it was read. Its file will not do, since that may only list its pieces.
std::string identify(const io::MeshData &mesh)
{
  return digest(digest_of(mesh.points) + digest_of(mesh.cells.types) + digest_of(mesh.cells.offsets) +
                digest_of(mesh.cells.connectivity) + identify(mesh.point_fields));
}

/// The mean distance to the nearest other vertex. The vertices are sorted along a skew direction, and the search goes
/// outwards from evenly spread samples.
double mean_spacing(const io::MeshData &mesh)
{
  constexpr std::size_t most_samples = 20'000;
  std::vector<std::array<double, 4>> points;
  for (auto p = mesh.points.begin(); p != mesh.points.end(); p += 3) {
    const double along = 0.7549 * p[0] + 0.5698 * p[1] + 0.3247 * p[2];
    if (std::isfinite(along)) {
      points.push_back({along, p[0], p[1], p[2]});
    }
  }
  std::sort(points.begin(), points.end());
  points.erase(std::unique(points.begin(), points.end()), points.end());
  double sum = 0;
  double samples = 0;
  for (std::size_t i = 0; i < points.size(); i += points.size() / most_samples + 1) {
    double nearest = HUGE_VAL; // squared
    const auto within_reach = [&](std::size_t j) {
      const auto squared = [&](int k) { return (points[j][k] - points[i][k]) * (points[j][k] - points[i][k]); };
      nearest = std::min(nearest, squared(1) + squared(2) + squared(3));
      return squared(0) < nearest;
    };
    for (std::size_t j = i + 1; j < points.size() && within_reach(j); ++j) {
    }
    for (std::size_t j = i; j > 0 && within_reach(j - 1); --j) {
    }
    sum += std::sqrt(nearest);
    ++samples;
  }
  return sum / samples;
}

} // namespace

std::vector<std::string_view> generator_names()
{
  std::vector<std::string_view> names;
  for (const auto &generator : generators) {
    names.push_back(generator.first);
  }
  return names;
}

MeshPair load_meshes(const Level &level)
{
  MeshPair pair;
  for (const auto &[name, generate] : generators) {
    if (name == level.generator) {
      generate(level.vertices, pair);
      pair.identity = fmt::format("{} {}", name, level.vertices);
      pair.source.path = pair.target.path = fmt::format("the generated {}", name);
    }
  }
  if (level.generator.empty()) {
    pair.source = {level.source, io::read_mesh(level.source)};
    pair.target = {level.target, io::read_mesh(level.target)};
    pair.identity = fmt::format("files {} {}", identify(pair.source.data), identify(pair.target.data));
  }
  pair.source_spacing = mean_spacing(pair.source.data);
  pair.target_spacing = mean_spacing(pair.target.data);
  return pair;
}

std::string identify_cell_fields(const MeshPair &meshes)
{
  return digest(identify(meshes.source.data.cell_fields) + " " + identify(meshes.target.data.cell_fields));
}

std::string digest(std::string_view bytes)
{
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) {
    hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  }
  return fmt::format("{:016x}", hash);
}

} // namespace rbfmap::study
