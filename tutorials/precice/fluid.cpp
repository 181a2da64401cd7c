// The participant that maps with rbfmap: displacements in, forces out.

#include "panel.hpp"

#include <rbfmap/precice.hpp>

#include <algorithm>
#include <cstdio>
#include <iostream>

int main(int argc, char **argv)
try {
  const std::vector<double> xyz = panel_vertices(57, 43);
  std::vector<double> displacement(xyz.size());
  std::vector<double> force(xyz.size());

  precice::Participant participant("Fluid", argc > 1 ? argv[1] : "precice-config.xml", 0, 1);
  rbfmap::PreciceMapping solid(participant, "Solid-Mesh", {xyz});
  participant.initialize();
  for (const std::string &warning : solid.read_report().warnings) {
    std::cerr << "Fluid: " << warning << '\n';
  }

  double time = 0;
  double error = 0;
  while (participant.isCouplingOngoing()) {
    const double step = participant.getMaxTimeStepSize();
    time += step;
    solid.read("Displacement", step, displacement);

    const std::vector<double> exact = panel_displacement(xyz, time);
    for (std::size_t i = 0; i < xyz.size(); ++i) {
      error = std::max(error, std::abs(displacement[i] - exact[i]));
      force[i] = i % 3 == 2 ? 3 * panel_lift(time) / static_cast<double>(xyz.size()) : 0;
    }

    solid.write("Force", force);
    participant.advance(step);
  }
  participant.finalize();

  std::printf("Fluid: the displacement is off by at most %.1e\n", error);
  return error < 1e-5 ? 0 : 1;
} catch (const std::exception &failure) {
  std::cerr << "Fluid: " << failure.what() << '\n';
  return 1;
}
