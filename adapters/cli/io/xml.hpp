#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace rbfmap::io
{

/// The most elements that may lie inside one another. It bounds the recursion of whatever walks or frees a tree.
inline constexpr std::size_t deepest_xml = 100;

/// Names keep their prefix, as in "mapping:rbf", since namespaces are not processed. All text is UTF-8.
struct XmlElement {
  std::string name;
  std::vector<std::pair<std::string, std::string>> attributes; ///< in the file's order
  std::string text;                                            ///< all that lies between the children, joined
  std::size_t line = 0;                                        ///< of the start tag, from 1
  std::vector<XmlElement> children;

  [[nodiscard]] std::optional<std::string_view> attribute(std::string_view key) const;

  /// The first child of that name, or null.
  [[nodiscard]] const XmlElement *child(std::string_view child_name) const;
};

/// Returns the root element. Throws `FileError` for malformed XML, for nesting beyond `deepest_xml`, and for a DOCTYPE,
/// so that no entity can be declared.
XmlElement parse_xml(std::string_view bytes, const std::string &file_name);

/// Any bytes as the text of an element or attribute. A byte that is not part of a UTF-8 character that XML allows is
/// taken for Latin-1, and a control character that XML forbids becomes its picture.
std::string escape_xml(std::string_view text);

} // namespace rbfmap::io
