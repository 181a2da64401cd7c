#pragma once

#include "files/tables/csv_syntax.hpp"

namespace rbfmap::io::csv
{

struct Header {
  Cursor line;                    ///< where it stands; without a header, the first row
  std::vector<std::string> names; ///< some may be empty, but not the last
  char separator;                 ///< of the rows
  bool is_given = true;           ///< false if the names are only assumed
};

/// Finds the header among titles and comments. Throws if there is none, unless the rows can only be points.
Header find_header(const Cursor &lines);

} // namespace rbfmap::io::csv
