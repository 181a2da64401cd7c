#pragma once

// Every rank makes the whole meshes, hands rbfmap its part of them, and puts the results together again.

#include "mapping/methods.hpp"

#include <rbfmap/mpi.hpp>

#include <numeric>

inline rbfmap::Communicator::Place world()
{
  rbfmap::Communicator::Place place;
  MPI_Comm_rank(MPI_COMM_WORLD, &place.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &place.size);
  return place;
}

inline Options distributed(const std::string &entries = "")
{
  Options result = options(entries);
  result.communicator = rbfmap::communicator(MPI_COMM_WORLD);
  return result;
}

enum class Cut { AlongX, AlongY, Random, Uneven };

/// This rank's vertices of a mesh.
struct Part {
  std::size_t whole;
  std::vector<std::size_t> vertices;
  Cloud cloud;

  /// `Uneven` leaves the first rank empty, and gives the last nearly all.
  Part(const Cloud &mesh, Cut cut) : whole(mesh.size()), cloud{.dimensions = mesh.dimensions}
  {
    const auto [rank, size] = world();
    const Values keys = cut == Cut::Random ? noise(whole, whole)
                                           : mesh.sample([&](Position p) { return p[cut == Cut::AlongY ? 1 : 0]; });
    std::vector<std::size_t> order(whole);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return keys[i]; });
    const auto start = [&, size = size](int r) {
      return cut != Cut::Uneven || r == size ? whole * r / size : std::min<std::size_t>(whole, 7 * std::max(r - 1, 0));
    };
    for (std::size_t k = start(rank); k < start(rank + 1); ++k) {
      vertices.push_back(order[k]);
      cloud.add(mesh[order[k]]);
    }
  }

  [[nodiscard]] Values take(const Values &field, std::size_t components = 1) const
  {
    Values result;
    for (const std::size_t vertex : vertices) {
      result.insert(result.end(), &field[vertex * components], &field[vertex * components] + components);
    }
    return result;
  }

  [[nodiscard]] Values assemble(const Values &own, std::size_t components = 1) const
  {
    Values result(whole * components);
    for (std::size_t i = 0; i < own.size(); ++i) {
      result[vertices[i / components] * components + i % components] = own[i];
    }
    MPI_Allreduce(MPI_IN_PLACE, result.data(), static_cast<int>(result.size()), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return result;
  }
};

/// A distributed mapping that takes and returns whole fields.
struct Distributed {
  Part source;
  Part target;
  Mapping mapping;

  Distributed(const Pair &meshes, std::array<Cut, 2> cuts, const std::string &entries = "")
      : source(meshes.source, cuts[0]), target(meshes.target, cuts[1]),
        mapping(source.cloud, target.cloud, distributed(entries))
  {
  }

  Values map(const Values &field, int components = 1)
  {
    return target.assemble(mapping.map(source.take(field, components), components), components);
  }

  Values map_transposed(const Values &field, int components = 1)
  {
    return source.assemble(mapping.map_transposed(target.take(field, components), components), components);
  }
};

template <class Check>
void for_each_partition(const Check &check)
{
  for (const std::array<Cut, 2> cuts : {std::array{Cut::AlongX, Cut::AlongX},
                                        {Cut::AlongX, Cut::AlongY},
                                        {Cut::Random, Cut::Random},
                                        {Cut::Uneven, Cut::AlongY},
                                        {Cut::AlongY, Cut::Uneven}}) {
    BOOST_TEST_CONTEXT("cuts " << static_cast<int>(cuts[0]) << " and " << static_cast<int>(cuts[1]))
    {
      check(cuts);
    }
  }
}
