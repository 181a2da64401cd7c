#pragma once

#include "cli/console.hpp"
#include "cli/map_options.hpp"
#include "files/field_choice.hpp"

namespace rbfmap::cli
{

/// The group's fields in this source. Says what is not mapped, or not as might be expected. `to_cells` tells whether
/// cell fields go to the target's cells.
io::FieldChoice choose_fields(const io::MeshFile &source, const io::MeshFile &target, const FieldGroup &group,
                              bool to_cells, const MapArguments &arguments, Console &console);

} // namespace rbfmap::cli
