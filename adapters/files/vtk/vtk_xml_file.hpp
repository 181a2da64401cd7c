#pragma once

#include "files/mesh_data.hpp"
#include "files/vtk/compression.hpp"
#include "files/xml.hpp"

#include <bit>
#include <string>
#include <string_view>
#include <vector>

namespace rbfmap::io
{

/// The elements of a VTK XML file, and the numbers of its arrays in whatever encoding.
class VtkXmlFile
{
public:
  VtkXmlFile(std::string bytes, std::string file_name);
  VtkXmlFile(const VtkXmlFile &) = delete;
  VtkXmlFile &operator=(const VtkXmlFile &) = delete;

  [[nodiscard]] const std::string &name() const { return file_name_; }
  [[nodiscard]] const XmlElement &root() const { return root_; }

  /// An attribute that is a count. Without a fallback, it must be there.
  [[nodiscard]] std::size_t count(const XmlElement &element, std::string_view key,
                                  std::optional<std::size_t> fallback = std::nullopt) const;

  [[nodiscard]] NumberType type(const XmlElement &array) const;

  /// An array's values as double, int64_t or uint64_t. Throws unless there are `tuples` times `components` of them.
  template <typename Number>
  std::vector<Number> numbers(const XmlElement &array, std::size_t tuples, std::size_t components = 1);

  [[noreturn]] void fail(const XmlElement &element, std::string_view message) const;

private:
  class Input;

  void read_encoding();
  void find_appended_data(std::string_view rest);

  template <typename Number>
  std::vector<Number> parse_text(const XmlElement &array, std::size_t size) const;

  /// The result may lie in `storage`.
  std::string_view read_bytes(const XmlElement &array, bool appended, std::size_t size, std::string &storage);
  std::string read_blocks(const XmlElement &array, Input &input, std::size_t size) const;
  std::vector<std::uint64_t> read_header(const XmlElement &array, Input &input, std::size_t entries) const;
  std::string_view take(const XmlElement &array, Input &input, std::size_t size, std::string &storage) const;
  void require_size(const XmlElement &array, std::size_t stated, std::size_t needed) const;

  std::string bytes_;
  std::string file_name_;
  XmlElement root_;
  std::endian order_ = std::endian::little;
  NumberType header_type_ = NumberType::UInt32;
  std::optional<std::string_view> appended_;
  bool appended_is_raw_ = false;
  std::size_t unclaimed_; ///< bytes that no array has used, so that arrays cannot multiply the data by sharing them
};

} // namespace rbfmap::io
