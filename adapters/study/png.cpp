#include "study/png.hpp"

#include "files/vtk/base64.hpp"

#ifdef RBFMAP_HAS_PNG
#include <png.h>
#endif

#include <sstream>

namespace rbfmap::study
{

std::string png_address([[maybe_unused]] const Image &image, [[maybe_unused]] const std::vector<Colour> &palette)
{
#ifdef RBFMAP_HAS_PNG
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.width = image.width;
  png.height = image.height;
  png.format = PNG_FORMAT_RGB_COLORMAP;
  png.colormap_entries = palette.size();
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&png, bytes.data(), &size, 0, image.pixels.data(), 0, palette.data()) == 0) {
    throw std::bad_alloc();
  }
  std::ostringstream address;
  address << "data:image/png;base64,";
  io::write_base64({bytes.data(), size}, address);
  return address.str();
#else
  return "";
#endif
}

} // namespace rbfmap::study
