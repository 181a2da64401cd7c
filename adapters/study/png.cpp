#include "study/png.hpp"

#include <zlib.h>

#include <new>

namespace rbfmap::study
{
namespace
{

using Bytes = std::vector<unsigned char>;

void append_word(Bytes &bytes, std::size_t word)
{
  for (const int shift : {24, 16, 8, 0}) {
    bytes.push_back(static_cast<unsigned char>(word >> shift));
  }
}

void append_chunk(Bytes &png, const std::string &type, const Bytes &data)
{
  append_word(png, data.size());
  const std::size_t start = png.size();
  png.insert(png.end(), type.begin(), type.end());
  png.insert(png.end(), data.begin(), data.end());
  append_word(png, crc32_z(0, &png[start], png.size() - start));
}

std::string base64(const Bytes &bytes)
{
  constexpr const char *letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); i += 3) {
    const auto at = [&](std::size_t k) { return i + k < bytes.size() ? bytes[i + k] : 0U; };
    const unsigned group = at(0) << 16 | at(1) << 8 | at(2);
    for (std::size_t k = 0; k < 4; ++k) {
      text += i + k <= bytes.size() ? letters[group >> (18 - 6 * k) & 63] : '=';
    }
  }
  return text;
}

} // namespace

std::string png_address(const Image &image, const std::vector<Colour> &palette)
{
  Bytes header;
  append_word(header, image.width);
  append_word(header, image.height);
  for (const unsigned char byte : {8, 3, 0, 0, 0}) { // 8 bits, a palette, and no interlacing
    header.push_back(byte);
  }
  Bytes colours;
  for (const Colour &colour : palette) {
    colours.insert(colours.end(), colour.begin(), colour.end());
  }
  Bytes rows;
  for (auto row = image.pixels.begin(); row != image.pixels.end(); row += image.width) {
    rows.push_back(0); // no filter
    rows.insert(rows.end(), row, row + image.width);
  }
  uLongf size = compressBound(rows.size());
  Bytes packed(size);
  if (compress(packed.data(), &size, rows.data(), rows.size()) != Z_OK) {
    throw std::bad_alloc();
  }
  packed.resize(size);

  Bytes png{0x89, 'P', 'N', 'G', '\r', '\n', 0x1A, '\n'};
  append_chunk(png, "IHDR", header);
  append_chunk(png, "PLTE", colours);
  append_chunk(png, "IDAT", packed);
  append_chunk(png, "IEND", {});
  return "data:image/png;base64," + base64(png);
}

} // namespace rbfmap::study
