#pragma once

// The arrays of a legacy VTK file. `what` names the section in messages.

#include "files/cursor.hpp"
#include "files/vtk/vtk_rules.hpp"

namespace rbfmap::io::legacy
{

/// The name of an array, with its %XX escapes undone.
std::string read_name(Cursor &cursor);

VtkType read_type(Cursor &cursor, std::string_view what);

/// Reads `tuples` times `components` numbers and their metadata, as double, int64_t or uint64_t.
template <typename Number>
std::vector<Number> read_numbers(Cursor &cursor, VtkType type, std::size_t tuples, std::size_t components,
                                 std::string_view what);

/// Passes over an array of strings or of variants, and over its metadata.
void skip_strings(Cursor &cursor, std::size_t tuples, std::size_t components, bool variants, std::string_view what);

} // namespace rbfmap::io::legacy
