#pragma once

// Which mappings rbfmap takes over. For each, the participant provides a *twin* of the mesh that it receives. rbfmap
// maps between the solver's mesh and the twin, and preCICE only copies between the twin and the received mesh. So the
// exchanged meshes and the acceleration stay as they are. Every participant makes the same plan from the same file.

#include "precice/case/configuration.hpp"

namespace rbfmap::coupling
{

/// Names the YAML file of `--config` to the solver's process.
inline constexpr const char *options_variable = "RBFMAP_PRECICE_OPTIONS";

struct Takeover {
  const ConfiguredMapping *mapping;
  std::string participant;
  bool is_read;
  bool is_shown; ///< whether an export or a watch point has the solver's mesh
  Constraint constraint;
  std::string own_mesh;
  std::string received_mesh;
  std::string provider; ///< of the received mesh
  std::string twin;
  std::string folder; ///< the exchange directory of both participants
  std::vector<std::string> data;

  [[nodiscard]] bool needs_cells() const
  {
    return constraint == Constraint::ScaledConsistentSurface || constraint == Constraint::ScaledConsistentVolume;
  }
};

struct Plan {
  explicit Plan(const std::string &path);

  /// A takeover's options: those of the XML, or those of the file in `options_variable`, which has no losses.
  /// Throws if that file does not fit the configuration.
  [[nodiscard]] ImportedMapping options_of(const Takeover &takeover) const;

  Configuration configuration;
  std::vector<Takeover> takeovers;
  std::vector<std::pair<const ConfiguredMapping *, std::string>> kept; ///< what stays with preCICE, and why
};

/// What messages call a mapping, such as "Solid-Mesh to Fluid-Mesh".
std::string describe(const ConfiguredMapping &mapping);

/// The XML that preCICE runs the case with.
std::string rewrite(const Plan &plan);

/// The XML of a coupling that only connects the same participants, through the same directories and ports. Each
/// provides one 2D mesh, named by `greeting_mesh`.
std::string write_greeting(const Plan &plan);
std::string greeting_mesh(const std::string &participant);

} // namespace rbfmap::coupling
