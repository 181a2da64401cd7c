#pragma once

#include "files/mesh_data.hpp"
#include "files/xml.hpp"

#include <bit>

namespace rbfmap::io
{

/// An attribute that is a count. Without a fallback, it must be there.
std::size_t count_in(const XmlElement &element, std::string_view key, std::optional<std::size_t> fallback = {});

NumberType type_of_array(const XmlElement &array);

/// The elements of a VTK XML file, and the numbers of its arrays in whatever encoding.
class VtkXmlFile
{
public:
  VtkXmlFile(std::string bytes, const std::string &file_name);
  VtkXmlFile(const VtkXmlFile &) = delete;
  VtkXmlFile &operator=(const VtkXmlFile &) = delete;

  [[nodiscard]] const XmlElement &root() const { return root_; }

  /// An array's values as double, int64_t or uint64_t. Throws unless there are `tuples` times `components` of them.
  template <typename Number>
  std::vector<Number> numbers(const XmlElement &array, std::size_t tuples, std::size_t components = 1);

private:
  void find_appended_data(std::string_view rest);

  /// Decodes and expands the `size` bytes of an array. The result may lie in `storage`.
  std::string_view read_bytes(const XmlElement &array, bool appended, std::size_t size, std::string &storage);

  std::string bytes_;
  XmlElement root_;
  std::endian order_ = std::endian::little;
  NumberType header_type_ = NumberType::UInt32;
  std::optional<std::string_view> appended_;
  bool appended_is_raw_ = false;
  std::size_t unclaimed_; ///< bytes that no array has used, so that arrays cannot multiply the data by sharing them
};

/// The points and cells of a `<Piece>` of any kind of data set.
MeshData read_geometry(VtkXmlFile &file, const XmlElement &data_set, const XmlElement &piece);

} // namespace rbfmap::io
