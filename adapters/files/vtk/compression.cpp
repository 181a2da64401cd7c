#include "files/vtk/compression.hpp"

#include <lz4.h>
#include <zlib.h>
#ifdef RBFMAP_HAS_LZMA
#include <lzma.h>
#endif

#include <future>
#include <thread>

namespace rbfmap::io
{
namespace
{

bool expand_zlib(std::string_view block, std::span<char> output, bool whole)
{
  uLongf size = output.size();
  const int status = uncompress(reinterpret_cast<Bytef *>(output.data()), &size,
                                reinterpret_cast<const Bytef *>(block.data()), block.size());
  return status == (whole ? Z_OK : Z_BUF_ERROR) && size == output.size();
}

bool expand_lz4(std::string_view block, std::span<char> output, bool whole)
{
  if (std::max(block.size(), output.size()) > LZ4_MAX_INPUT_SIZE) {
    return false;
  }
  const auto stored = static_cast<int>(block.size());
  const auto size = static_cast<int>(output.size());
  return size == (whole ? LZ4_decompress_safe(block.data(), output.data(), stored, size)
                        : LZ4_decompress_safe_partial(block.data(), output.data(), stored, size, size));
}

#ifdef RBFMAP_HAS_LZMA
bool expand_lzma(std::string_view block, std::span<char> output, bool whole)
{
  constexpr std::uint64_t most_memory = 80 << 20; // the highest level needs 65 MiB
  lzma_stream stream = LZMA_STREAM_INIT;
  lzma_ret status = lzma_stream_decoder(&stream, most_memory, 0);
  stream.next_in = reinterpret_cast<const std::uint8_t *>(block.data());
  stream.avail_in = block.size();
  stream.next_out = reinterpret_cast<std::uint8_t *>(output.data());
  stream.avail_out = output.size();
  while (status == LZMA_OK) {
    status = lzma_code(&stream, LZMA_FINISH);
  }
  const bool filled = stream.avail_out == 0;
  lzma_end(&stream);
  return status == (whole ? LZMA_STREAM_END : LZMA_BUF_ERROR) && filled;
}
#else
constexpr decltype(Codec::expand) expand_lzma = nullptr;
#endif

constexpr std::array codecs{
    Codec{"vtkZLibDataCompressor", 1032, expand_zlib},
    Codec{"vtkLZ4DataCompressor", 255, expand_lz4},
    Codec{"vtkLZMADataCompressor", 8192, expand_lzma},
};

/// Expands the blocks side by side, as far as `output` reaches.
bool expand_blocks(const Codec &codec, std::span<const CompressedBlock> blocks, std::span<char> output)
{
  constexpr std::size_t bytes_per_thread = 1 << 21;
  const std::size_t threads = std::clamp<std::size_t>(
      std::min<std::size_t>(output.size() / bytes_per_thread, std::thread::hardware_concurrency()), 1, 8);
  const auto expand_share = [&](std::size_t first) {
    for (std::size_t i = first; i < blocks.size() && blocks[i].start < output.size(); i += threads) {
      const CompressedBlock &block = blocks[i];
      const std::size_t room = std::min(block.size, output.size() - block.start);
      if (!codec.expand(block.bytes, output.subspan(block.start, room), room == block.size)) {
        return false;
      }
    }
    return true;
  };
  std::vector<std::future<bool>> others;
  for (std::size_t thread = 1; thread < threads; ++thread) {
    others.push_back(std::async(expand_share, thread));
  }
  return expand_share(0) && std::all_of(others.begin(), others.end(), [](auto &other) { return other.get(); });
}

} // namespace

const Codec &find_codec(std::string_view vtk_name, const Place &place)
{
  const auto *codec = std::ranges::find(codecs, vtk_name, &Codec::vtk_name);
  if (codec == codecs.end() || codec->expand == nullptr) {
    fail_at(place, "the compressor {} is {}. Save the file with zlib or LZ4.", excerpt(vtk_name),
            codec == codecs.end() ? "unknown" : "not in this build of rbfmap, which found no liblzma");
  }
  return *codec;
}

std::optional<std::string> decompress(const Codec &codec, const std::vector<CompressedBlock> &blocks)
{
  constexpr std::size_t trusted_ratio = 8;
  std::size_t room = 1 << 20;
  for (const CompressedBlock &block : blocks) {
    room += trusted_ratio * block.bytes.size();
  }
  std::string output;
  for (std::span<const CompressedBlock> left = blocks; !left.empty(); room *= trusted_ratio) {
    output.resize(std::min(room, blocks.back().start + blocks.back().size));
    if (!expand_blocks(codec, left, output)) {
      return std::nullopt;
    }
    while (!left.empty() && left.front().start + left.front().size <= output.size()) {
      left = left.subspan(1);
    }
  }
  return output;
}

} // namespace rbfmap::io
