#pragma once

#include "study/results.hpp"

#include <span>

namespace rbfmap::study
{

struct Figure {
  std::string kind; ///< ends the file's name
  std::string caption;
  std::string svg;
  bool wide = false; ///< needs the whole width of the page
};

/// The series of one mesh series and one function.
using Section = std::span<const Series>;

/// Error against spacing, against time, and against each swept option, as far as there is something to show.
std::vector<Figure> plot(Section section);

/// The mapping's name, with the values of its swept options.
std::string variant_name(const Variant &variant);

} // namespace rbfmap::study
