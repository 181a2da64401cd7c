#pragma once

#include "files/text.hpp"

#include <span>
#include <vector>

namespace rbfmap::io
{

struct Codec {
  std::string_view vtk_name;
  std::size_t most_ratio; ///< no valid block expands by more
  /// Whether the block fills `output` and, if `whole`, ends there. Null if this build lacks the library.
  bool (*expand)(std::string_view block, std::span<char> output, bool whole);
};

/// Throws for an unknown name, and if this build lacks the library.
const Codec &find_codec(std::string_view vtk_name, const Place &place);

struct CompressedBlock {
  std::string_view bytes;
  std::size_t start; ///< in the expanded data
  std::size_t size;  ///< once expanded
};

/// Empty if a block is damaged. The sizes are not trusted: memory grows with what the blocks prove to hold.
std::optional<std::string> decompress(const Codec &codec, const std::vector<CompressedBlock> &blocks);

} // namespace rbfmap::io
