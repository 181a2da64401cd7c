// Weak scaling of a distributed mapping: mpirun -n RANKS rbfmap_scaling [WORKLOAD [cpu|cuda [VERTICES_PER_RANK]]]
//
// Bare points: `sphere`, `cube`, and `crossed`, which is the sphere with the two meshes cut along different axes.
// Cells: `quadrilaterals` and `hexahedra` by default, `pressure` on the first, and `integrals` on the cells of the
// second.

#include "benchmark.hpp"
#include "support/grids.hpp"

#include <rbfmap/mpi.hpp>

#ifdef RBFMAP_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

#include <sys/resource.h>

#include <functional>

namespace
{

using workloads::Cloud;
using workloads::Position;

/// This rank's part of a mesh cut by recursive bisection. `first_axis` makes the cuts of two meshes differ.
Cloud bisected(const Cloud &mesh, int rank, int size, int first_axis)
{
  std::vector<Position> points(mesh.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    points[i] = mesh[i];
  }
  std::span<Position> part = points;
  for (int axis = first_axis; size > 1; axis = (axis + 1) % 3) {
    const int lower = size / 2;
    const std::size_t split = part.size() * lower / size;
    std::ranges::nth_element(part, part.begin() + static_cast<std::ptrdiff_t>(split), {},
                             [&](const Position &p) { return p[axis]; });
    part = rank < lower ? part.first(split) : part.subspan(split);
    size = rank < lower ? lower : size - lower;
    rank -= rank < lower ? 0 : lower;
  }
  Cloud result;
  for (const Position &point : part) {
    result.add(point);
  }
  return result;
}

double over_ranks(double value, MPI_Op operation = MPI_MAX)
{
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, operation, MPI_COMM_WORLD);
  return value;
}

/// The median over some runs of the slowest rank's time.
template <class Work>
double slowest_ms(int runs, const Work &work, const std::function<void()> &before = {})
{
  std::vector<double> times(runs);
  for (double &time : times) {
    if (before) {
      before();
    }
    MPI_Barrier(MPI_COMM_WORLD);
    time = over_ranks(elapsed_ms(work));
  }
  return median(times);
}

/// With both arrays in the memory of the mapping's executor.
double map_ms(rbfmap::Mapping &mapping, const workloads::Values &field, std::size_t results)
{
#ifdef RBFMAP_HAS_CUDA
  if (mapping.report().executor == rbfmap::ExecutorKind::Cuda) {
    void *memory = nullptr;
    if (cudaMalloc(&memory, (field.size() + results) * sizeof(double)) != cudaSuccess ||
        cudaMemcpy(memory, field.data(), field.size() * sizeof(double), cudaMemcpyDefault) != cudaSuccess) {
      throw std::runtime_error("Cannot copy the field to the GPU.");
    }
    const std::unique_ptr<double, decltype(&cudaFree)> both(static_cast<double *>(memory), cudaFree);
    return slowest_ms(51, [&] { mapping.map({both.get(), field.size()}, {both.get() + field.size(), results}); });
  }
#endif
  workloads::Values result(results);
  return slowest_ms(11, [&] { mapping.map(field, result); });
}

void measure(const std::string &name, const workloads::Pair &parts, rbfmap::Options options, int rank, int size)
{
  std::optional<rbfmap::Mapping> mapping;
  const auto set_up = [&](const workloads::Pair &meshes) {
    return slowest_ms(
        3, [&] { mapping.emplace(meshes.source, meshes.target, options); }, [&] { mapping.reset(); });
  };
  // The same number of vertices on each rank with no communication at all shows what the machine itself loses.
  const double apart =
      set_up(name.starts_with("cube") ? workloads::cube(parts.source.size()) : workloads::sphere(parts.source.size()));
  options.communicator = rbfmap::communicator(MPI_COMM_WORLD);
  const double together = set_up(parts);
  const workloads::Values field = parts.source.sample(workloads::franke);
  const double map = map_ms(*mapping, field, parts.target.size());
  const double error = workloads::rms_difference(mapping->map(field), parts.target.sample(workloads::franke));
  const rbfmap::Report &report = mapping->report();
  const std::array figures{over_ranks(static_cast<double>(report.peak_memory_bytes) / 0x1p20),
                           over_ranks(static_cast<double>(report.halo_vertices.value())),
                           over_ranks(report.neighbor_ranks.value()),
                           std::sqrt(over_ranks(error * error, MPI_SUM) / size)};
  if (rank == 0) {
    std::printf("%-8s %2d ranks: set-up %7.1f ms (separate mappings %7.1f), map %6.2f ms, %4.0f MiB, halo %6.0f from "
                "%2.0f ranks, error %.1e%s\n",
                name.c_str(), size, together, apart, map, figures[0], figures[1], figures[2], figures[3],
                report.redistributed.value() ? ", redistributed" : "");
  }
}

/// This rank's block of a wavy sheet or of a solid, with so many cells along each edge.
workloads::Grid make_block(int dimension, int cells, int rank, int size)
{
  std::array<int, 3> blocks{0, 0, dimension == 2 ? 1 : 0};
  MPI_Dims_create(size, 3, blocks.data());
  const std::array first{rank % blocks[0], rank / blocks[0] % blocks[1], rank / blocks[0] / blocks[1]};
  return make_grid(dimension == 2 ? workloads::Quad : workloads::Hexa, cells, cells, dimension == 2 ? 0 : cells)
      .moved([&](Position p) {
        const Position at{p[0] + first[0], p[1] + first[1], p[2] + first[2]};
        return dimension == 2 ? Position{at[0], at[1], 0.1 * std::sin(3 * at[0]) * std::cos(2 * at[1])} : at;
      });
}

double peak_resident_mib()
{
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

void measure_cells(const std::string &name, std::size_t vertices, rbfmap::Options options, int rank, int size)
{
  const int dimension = name == "quadrilaterals" || name == "pressure" ? 2 : 3;
  const auto cells = static_cast<int>(std::lround(std::pow(vertices, 1.0 / dimension)));
  workloads::Grid source = make_block(dimension, cells - 1, rank, size);
  workloads::Grid target = make_block(dimension, cells + cells / 20, rank, size);
  source.on_cells = name == "pressure" || name == "integrals";
  target.on_cells = name == "integrals";
  options.set("constraint", name == "pressure"    ? "pressure-loads"
                            : name == "integrals" ? "integral-preserving"
                                                  : "consistent");
  options.communicator = rbfmap::communicator(MPI_COMM_WORLD);
  const workloads::Values field =
      source.sample([](Position p) { return std::sin(3 * p[0]) * std::cos(2 * p[1] + p[2]); });
  const double before = peak_resident_mib();
  std::optional<rbfmap::Mapping> mapping;
  const auto set_up = [&] {
    return slowest_ms(
        3, [&] { mapping.emplace(source, target, options); }, [&] { mapping.reset(); });
  };
  const double together = set_up();
  const double map = map_ms(*mapping, field, mapping->map(field).size());
  const std::array figures{over_ranks(peak_resident_mib() - before),
                           over_ranks(static_cast<double>(mapping->report().halo_vertices.value()))};
  options.communicator = {};
  const double apart = set_up();
  if (rank == 0) {
    std::printf("%-14s %2d ranks: set-up %7.1f ms (separate mappings %7.1f), map %6.2f ms, %4.0f MiB resident, "
                "halo %6.0f\n",
                name.c_str(), size, together, apart, map, figures[0], figures[1]);
  }
}

} // namespace

int main(int argc, char **argv)
try {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  rbfmap::Options options{.n_threads = 1};
  const std::string name = argc > 1 ? argv[1] : "sphere";
  const std::size_t vertices = argc > 3 ? std::stoul(argv[3]) : 250000;
  options.set("executor", argc > 2 ? argv[2] : "cpu");
  if (name == "quadrilaterals" || name == "hexahedra" || name == "pressure" || name == "integrals") {
    measure_cells(name, vertices, options, rank, size);
  } else if (name == "sphere" || name == "cube" || name == "crossed") {
    workloads::Pair meshes = (name == "cube" ? workloads::cube : workloads::sphere)(vertices * size);
    meshes = {bisected(meshes.source, rank, size, 0), bisected(meshes.target, rank, size, name == "crossed" ? 1 : 0)};
    measure(name, meshes, options, rank, size);
  } else {
    throw std::invalid_argument(
        "The workload is sphere, cube, crossed, quadrilaterals, hexahedra, pressure or integrals.");
  }
  MPI_Finalize();
  return 0;
} catch (const std::exception &error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
