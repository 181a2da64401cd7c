#pragma once

#include "files/binary.hpp"
#include "files/text.hpp"

namespace rbfmap::io
{

/// Reads words and numbers that spaces separate, on whatever lines. `what` names a thing in messages.
class Scanner
{
public:
  Scanner(std::string_view text, std::string_view file_name) : text_(text), file_name_(file_name) {}

  /// Empty at the end.
  std::string_view word() { return next_word(text_, position_); }

  /// The rest of this line, trimmed.
  std::string_view line();

  /// In either case.
  void expect(std::string_view keyword);

  template <typename Number>
  Number number(std::string_view what)
  {
    while (position_ < text_.size() && is_space(text_[position_])) {
      ++position_;
    }
    Number value{};
    const char *end = text_.data() + text_.size();
    const auto result = std::from_chars(text_.data() + position_, end, value);
    if (result.ec == std::errc{} && (result.ptr == end || is_space(*result.ptr))) {
      position_ = result.ptr - text_.data();
      return value;
    }
    const std::string_view text = word();
    std::optional<Number> other;
    if constexpr (std::is_floating_point_v<Number>) {
      other = parse_number(text, Notation::Table);
    } else {
      other = parse_number<Number>(text);
    }
    return other ? *other : (fail_expecting(what, text), value);
  }

  /// The next bytes as a number of this machine's byte order.
  template <typename Number>
  Number stored(std::string_view what)
  {
    if (remaining() < sizeof(Number)) {
      fail_expecting(what, "");
    }
    Number value{};
    std::memcpy(&value, text_.data() + position_, sizeof value);
    position_ += sizeof value;
    return value;
  }

  /// Throws unless the rest of the file has a byte for each of so many things.
  [[nodiscard]] std::size_t plausible(std::int64_t count, std::string_view what) const;

  /// Moves behind the next place where the text has this. Says whether there is one.
  bool skip_past(std::string_view mark);

  [[nodiscard]] std::size_t remaining() const { return text_.size() - position_; }

  [[noreturn]] void fail(const std::string &message) const;
  [[noreturn]] void fail_expecting(std::string_view what, std::string_view found) const;

private:
  std::string_view text_;
  std::string_view file_name_;
  std::size_t position_ = 0;
};

} // namespace rbfmap::io
