#pragma once

// preCICE writes its exports and watch points within `advance`, before rbfmap can map what has arrived. So they hold
// the nearest vertex's values, and these functions put the mapped ones in. Each returns false if it cannot find their
// place.

#include <span>
#include <string>

namespace rbfmap::coupling
{

/// Amends the last line of a watch point's log.
bool amend_watch_point(const std::string &path, const std::string &data, std::span<const double> value);

/// Amends a .vtk, .vtu, .vtp or .csv file.
bool amend_export(const std::string &path, const std::string &data, std::span<const double> values, int components);

} // namespace rbfmap::coupling
