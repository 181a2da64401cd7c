#pragma once

#include <iosfwd>
#include <string>
#include <string_view>

namespace rbfmap::io
{

void write_base64(std::string_view bytes, std::ostream &stream);

/// Decodes text bit by bit. White space and padding may stand anywhere between groups of four, as writers of VTK files
/// encode an array's header and its data either together or apart.
class Base64Reader
{
public:
  explicit Base64Reader(std::string_view text) : text_(text) {}

  /// No more bytes than these can follow.
  [[nodiscard]] std::size_t most_left() const { return spare_.size() + text_.size() / 4 * 3; }

  /// The next bytes; fewer than `count` if the text ends or is no longer base64.
  std::string read(std::size_t count);

private:
  bool read_group();

  std::string_view text_;
  std::string spare_; ///< decoded, and not yet asked for
};

} // namespace rbfmap::io
