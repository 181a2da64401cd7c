#include "io/formats.hpp"

#include "io/csv.hpp"
#include "io/file_error.hpp"
#include "io/files.hpp"
#include "io/text.hpp"
#include "io/vtk.hpp"

#include <fmt/core.h>

#include <array>
#include <filesystem>

namespace rbfmap::io
{
namespace
{

constexpr std::array formats{
    Format{".csv", false, read_csv, write_csv},
    Format{".vtk", true, read_vtk, write_vtk},
    Format{".vtu", true, nullptr, write_vtu},
};

} // namespace

const Format &format_of(const std::string &path)
{
  const std::string extension = lower_case(std::filesystem::path(path).extension().string());
  std::string known;
  for (const Format &format : formats) {
    if (format.extension == extension) {
      return format;
    }
    known += fmt::format("{}{}", known.empty() ? "" : ", ", format.extension);
  }
  throw FileError(fmt::format("{}: the extension \"{}\" is not a supported mesh format. Use one of {}; ParaView and "
                              "meshio convert other formats.",
                              path, extension, known));
}

MeshData read_mesh(const std::string &path)
{
  const Format &format = format_of(path);
  if (format.read == nullptr) {
    throw FileError(fmt::format("{}: {} files can only be written. Convert it to .vtk.", path, format.extension));
  }
  return format.read(read_file(path), path);
}

} // namespace rbfmap::io
