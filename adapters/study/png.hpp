#pragma once

#include <array>
#include <string>
#include <vector>

namespace rbfmap::study
{

using Colour = std::array<unsigned char, 3>;

struct Image {
  int width = 0;
  int height = 0;
  std::vector<unsigned char> pixels{}; ///< places in a palette, row by row from the top
};

/// The image as a PNG file inside a "data:" address. Empty in a build without libpng.
std::string png_address(const Image &image, const std::vector<Colour> &palette);

} // namespace rbfmap::study
