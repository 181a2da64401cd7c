#include "files/mesh_reader.hpp"

#include "files/file_error.hpp"
#include "files/pieces.hpp"

#include <numeric>
#include <set>

namespace rbfmap::io
{

MeshData read_blocks(const std::vector<Block> &blocks, const Names &parts, const std::string &file_name)
{
  Names names;
  for (const Block &block : blocks) {
    names.insert(names.end(), block.names.begin(), block.names.end());
  }
  std::set<std::string> wanted;
  bool are_blocks = !parts.empty();
  for (const std::string &part : parts) {
    const std::size_t found = find_name(names, part);
    are_blocks = are_blocks && found < names.size();
    wanted.insert(found < names.size() ? names[found] : part);
  }
  if (blocks.size() == 1 && !parts.empty() && !are_blocks) {
    return blocks.front().read(parts);
  }
  std::vector<MeshData> pieces;
  for (const Block &block : blocks) {
    if (are_blocks && std::ranges::none_of(block.names, [&](const auto &name) { return wanted.contains(name); })) {
      continue;
    }
    MeshData &piece = pieces.emplace_back(block.read({}));
    for (const std::string &name : are_blocks ? Names() : block.names) {
      Part &part = piece.parts.emplace_back(Part{name});
      std::vector<std::int64_t> &members = piece.cells.size() > 0 ? part.cells : part.points;
      members.resize(piece.cells.size() > 0 ? piece.cells.size() : piece.point_count());
      std::iota(members.begin(), members.end(), 0);
    }
  }
  if (have_two_orders(pieces)) {
    throw FileError(file_name + ": " + two_orders);
  }
  return extract_parts(join_pieces(std::move(pieces)), are_blocks ? Names() : parts, file_name);
}

} // namespace rbfmap::io
