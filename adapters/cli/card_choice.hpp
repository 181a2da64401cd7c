#pragma once

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/map_report.hpp"
#include "files/load_cards.hpp"

namespace rbfmap::cli
{

/// Which card takes each mapped field. That follows from the field's constraint and its number of components.
io::LoadCards choose_cards(const io::MeshData &target, const std::vector<MapReport> &reports,
                           const MapArguments &arguments, Console &console);

} // namespace rbfmap::cli
