// An ordinary preCICE participant, which knows nothing of rbfmap.

#include "panel.hpp"

#include <precice/precice.hpp>

#include <algorithm>
#include <cstdio>
#include <iostream>

int main(int argc, char **argv)
try {
  const std::vector<double> xyz = panel_vertices(30, 24);
  std::vector<precice::VertexID> ids(xyz.size() / 3);
  std::vector<double> force(xyz.size());

  precice::Participant participant("Solid", argc > 1 ? argv[1] : "precice-config.xml", 0, 1);
  participant.setMeshVertices("Solid-Mesh", xyz, ids);
  participant.initialize();

  double time = 0;
  double error = 0;
  while (participant.isCouplingOngoing()) {
    const double step = participant.getMaxTimeStepSize();
    participant.readData("Solid-Mesh", "Force", ids, 0, force);

    double lift = 0;
    for (std::size_t i = 2; i < force.size(); i += 3) {
      lift += force[i];
    }
    error = std::max(error, std::abs(lift - panel_lift(time)));

    time += step;
    participant.writeData("Solid-Mesh", "Displacement", ids, panel_displacement(xyz, time));
    participant.advance(step);
  }
  participant.finalize();

  std::printf("Solid: the sum of the forces is off by at most %.1e\n", error);
  return error < 1e-8 ? 0 : 1;
} catch (const std::exception &failure) {
  std::cerr << "Solid: " << failure.what() << '\n';
  return 1;
}
