#pragma once

// The formats of tables: CSV, NumPy's and Tecplot's.

#include "files/mesh_data.hpp"

#include <iosfwd>
#include <string>
#include <string_view>

namespace rbfmap::io
{

/// Reads a header such as `x,y[,z],...` and a row per point, in the dialects that docs/reference/tables.md lists.
MeshData read_csv(std::string bytes, const std::string &file_name);

/// Reads a solver's export: Tecplot's layout, or else what `read_csv` reads.
MeshData read_export(std::string bytes, const std::string &file_name);

/// Writes the points and the point fields: CSV has no place for the rest.
void write_csv(const MeshData &mesh, std::ostream &stream);

/// A text as one entry of a CSV file: quoted if need be, and behind an apostrophe if a spreadsheet would compute it.
std::string csv_entry(std::string_view text);

/// Reads a plain array of the shape (n, 2) or (n, 3) as points, and a structured array as a table with CSV's names.
MeshData read_npy(std::string bytes, const std::string &file_name);

/// Writes the points and the point fields as a structured array, or points alone as a plain one.
void write_npy(const MeshData &mesh, std::ostream &stream);

/// Whether the text starts as Tecplot's ASCII files do.
bool is_tecplot(std::string_view text);

/// Reads the points of all zones, with their variables. The elements are left out.
MeshData read_tecplot(std::string_view text, const std::string &file_name);

} // namespace rbfmap::io
