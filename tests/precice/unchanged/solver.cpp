// A solver that knows only preCICE: solver NAME SUBSTEPS (MESH READ WRITE)... [mpi]
//
// On each mesh it writes a smooth function of place and time, plus 0.4 times what it has read; "-" is no data. Vertices
// come from MESH.RANK.vertices and cells from MESH.RANK.cells, and each reading goes to a line of MESH.RANK.READ.
// If MESH.RANK.corners tells the kind of the cells, it gives them without being asked.

#include <precice/precice.hpp>

#include <mpi.h>

#include <cfenv>
#include <cmath>
#include <fstream>
#include <iostream>
#include <iterator>
#include <vector>

namespace
{

template <class Number>
std::vector<Number> read_numbers(const std::string &path)
{
  std::ifstream file(path);
  return {std::istream_iterator<Number>(file), {}};
}

/// What preCICE gets from a string literal: the name and its NUL.
std::string literal(const std::string &name)
{
  return name + '\0';
}

struct Interface {
  Interface(precice::Participant &participant, char **words, int rank)
      : mesh(literal(words[0])), input(literal(words[1])), output(literal(words[2])),
        dimensions(participant.getMeshDimensions(mesh)),
        components(participant.getDataDimensions(mesh, input[0] != '-' ? input : output))
  {
    const std::string stem = words[0] + std::string(".") + std::to_string(rank) + ".";
    coordinates = read_numbers<double>(stem + "vertices");
    ids.resize(coordinates.size() / dimensions);
    participant.setMeshVertices(mesh, coordinates, ids);
    values.resize(ids.size() * components);
    log.open(stem + words[1]);
    log.precision(17);
    const std::vector<int> cells = read_numbers<int>(stem + "cells");
    const std::vector<int> chosen = read_numbers<int>(stem + "corners");
    const int usual = participant.requiresMeshConnectivityFor(mesh) ? 2 * dimensions - 2 : 0;
    if (const int corners = chosen.empty() ? usual : chosen[0]; corners == 2) {
      participant.setMeshEdges(mesh, cells);
    } else if (corners == 3) {
      participant.setMeshTriangles(mesh, cells);
    } else if (corners == 4) {
      participant.setMeshQuads(mesh, cells);
    }
  }

  void read(const precice::Participant &participant, double time)
  {
    if (input[0] != '-') {
      participant.readData(mesh, input, ids, time, values);
      std::copy(values.begin(), values.end(), std::ostream_iterator<double>(log, " "));
      log << '\n';
    }
  }

  /// One vertex at a time, as some adapters do.
  void write(precice::Participant &participant, double time) const
  {
    for (std::size_t i = 0; i < ids.size() && output[0] != '-'; ++i) {
      std::vector<double> result(components);
      for (int c = 0; c < components; ++c) {
        const double phase = 2 * coordinates[i * dimensions] - coordinates[i * dimensions + 1] + c + time;
        result[c] = 2 + std::sin(phase) + 0.4 * values[i * components + c];
      }
      participant.writeData(mesh, output, {&ids[i], 1}, result);
    }
  }

  std::string mesh;
  std::string input;
  std::string output;
  int dimensions;
  int components;
  std::vector<double> coordinates;
  std::vector<int> ids;
  std::vector<double> values;
  std::ofstream log;
};

void run(int argc, char **argv, int rank, int size)
{
  precice::Participant participant(literal(argv[1]), "precice-config.xml", rank, size);
  std::vector<Interface> interfaces;
  for (int k = 3; k + 2 < argc; k += 3) {
    interfaces.emplace_back(participant, argv + k, rank);
  }
  if (participant.requiresInitialData()) {
    for (const Interface &interface : interfaces) {
      interface.write(participant, 0);
    }
  }
  participant.initialize();
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  const double longest = 0.25 / std::stoi(argv[2]);
  for (double time = 0, saved = 0; participant.isCouplingOngoing();) {
    saved = participant.requiresWritingCheckpoint() ? time : saved;
    const double step = std::min(longest, participant.getMaxTimeStepSize());
    time += step;
    for (Interface &interface : interfaces) {
      interface.read(participant, step);
      interface.write(participant, time);
    }
    participant.advance(step);
    time = participant.requiresReadingCheckpoint() ? saved : time;
  }
  participant.finalize();
}

} // namespace

int main(int argc, char **argv)
{
  const bool has_mpi = argc % 3 == 1;
  int rank = 0;
  int size = 1;
  if (has_mpi) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
  }
  try {
    run(argc, argv, rank, size);
  } catch (const precice::Error &error) {
    std::cerr << "Caught: " << error.what() << '\n';
    return 3;
  } catch (const std::exception &) {
    return 4;
  }
  return has_mpi ? MPI_Finalize() : 0;
}
