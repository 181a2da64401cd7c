#pragma once

#include <string>
#include <vector>

namespace rbfmap::io
{

/// The files that a file lists or includes, and theirs in turn: the steps of a series, blocks, pieces, and the includes
/// of a deck. Those that no reader opens count too, such as other steps, or what a deck includes after its model.
std::vector<std::string> belongings_of(const std::string &path);

} // namespace rbfmap::io
