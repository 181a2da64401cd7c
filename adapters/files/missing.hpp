#pragma once

// Values that stand for no data.

#include "files/mapping_input.hpp"

namespace rbfmap::io
{

/// The file's marks, with those points hidden where a component of the field is one of the values.
std::vector<Mark> hide_missing(const MeshFile &file, const Field &field, const std::vector<double> &missing);

/// A value that programs use for no data, if the field has one far from its other values.
std::optional<double> find_fill_value(const MeshFile &file, const Field &field);

} // namespace rbfmap::io
