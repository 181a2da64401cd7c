#include "files/formats.hpp"

#include "files/file_error.hpp"
#include "files/files.hpp"
#include "files/tables/csv.hpp"
#include "files/tables/npy.hpp"
#include "files/text.hpp"
#include "files/vtk/vtk.hpp"

#include <fmt/core.h>

#include <array>
#include <filesystem>

namespace rbfmap::io
{
namespace
{

constexpr std::string_view only_read =
    "files with this extension can be read, but not written. Write a .vtu file, or a .csv file.";

void refuse_to_write(const MeshData & /*mesh*/, std::ostream & /*stream*/)
{
  throw FileError(std::string(only_read));
}

constexpr std::array formats{
    Format{".csv", false, read_csv, write_csv},           Format{".vtk", true, read_vtk, write_vtk},
    Format{".vtu", true, read_vtk_xml, write_vtu},        Format{".vtp", true, read_vtk_xml, refuse_to_write},
    Format{".pvtu", true, read_vtk_xml, refuse_to_write}, Format{".pvtp", true, read_vtk_xml, refuse_to_write},
    Format{".npy", false, read_npy, write_npy},           Format{".txt", false, read_export, refuse_to_write},
    Format{".dat", false, read_export, refuse_to_write},  Format{".raw", false, read_export, refuse_to_write},
    Format{".xy", false, read_export, refuse_to_write},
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

const Format &output_format_of(const std::string &path)
{
  const Format &format = format_of(path);
  if (format.write == refuse_to_write) {
    throw FileError(fmt::format("{}: {}", path, only_read));
  }
  return format;
}

std::vector<std::string> losses_in(const Format &format, const MeshData &mesh)
{
  if (format.write == write_csv) {
    return {};
  }
  std::vector<std::string> losses = format.write == write_vtk ? losses_in_vtk(mesh) : std::vector<std::string>{};
  for (const TextColumn &column : mesh.text_columns) {
    losses.push_back(column.warning + " Write a .csv file to keep it.");
  }
  for (const Field &field : mesh.point_fields) {
    if (!field.spellings.empty()) {
      losses.push_back(fmt::format("the column {} becomes numbers, which alters entries such as {}. Write a .csv file "
                                   "to keep them.",
                                   excerpt(field.name), excerpt(field.spellings.begin()->second)));
    }
  }
  return losses;
}

MeshData read_mesh(const std::string &path)
{
  const Format &format = format_of(path);
  return format.read(read_file(path), path);
}

} // namespace rbfmap::io
