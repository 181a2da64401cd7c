#pragma once

#include "precice/case/plan.hpp"

namespace rbfmap::coupling
{

/// The XML that preCICE runs the case with.
std::string rewrite(const Plan &plan);

/// The XML of a coupling that only connects the same participants, through the same directories and ports. Each
/// provides one 2D mesh, named by `greeting_mesh`.
std::string write_greeting(const Plan &plan);
std::string greeting_mesh(const std::string &participant);

} // namespace rbfmap::coupling
