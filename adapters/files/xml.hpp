#pragma once

#include "files/file_error.hpp"

#include <memory>
#include <optional>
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
  std::string_view bulk; ///< see `parse_xml_head`
  std::shared_ptr<const std::string> file_name{};

  operator Place() const { return {*file_name, line}; }

  /// The text, wherever it is kept.
  [[nodiscard]] std::string_view content() const { return bulk.empty() ? text : bulk; }

  [[nodiscard]] std::optional<std::string_view> attribute(std::string_view key) const;

  /// The first child of that name, or null.
  [[nodiscard]] const XmlElement *child(std::string_view child_name) const;
};

/// Returns the root element. Throws `FileError` for malformed XML, for nesting beyond `deepest_xml`, and for a DOCTYPE,
/// so that no entity can be declared.
XmlElement parse_xml(std::string_view bytes, const std::string &file_name);

struct XmlHead {
  XmlElement root;
  std::optional<std::string_view> rest; ///< what follows the start tag of the last element, if there is one
};

/// Like `parse_xml`, for files that are mostly data. It stops at an element named `last`, whose content need not be
/// XML. Long plain text may be neither checked nor copied: `bulk` then points at it in `bytes`.
XmlHead parse_xml_head(std::string_view bytes, const std::string &file_name, std::string_view last);

/// Any bytes as the text of an element or attribute. Text that is not UTF-8 is taken for Latin-1,
/// and a control character that XML forbids becomes its picture.
std::string escape_xml(std::string_view text);

} // namespace rbfmap::io
