#include "files/cursor.hpp"

#include "text/encoding.hpp"

namespace rbfmap::io
{

bool Cursor::next_line()
{
  while (position_ < text_.size()) {
    line_ = text_.substr(position_, text_.find('\n', position_) - position_);
    position_ = std::min(position_ + line_.size() + 1, text_.size());
    if (std::ranges::any_of(line_, [](char c) { return c != ' ' && c != ',' && c != ';' && c != '\t' && c != '"'; })) {
      return true;
    }
  }
  return false;
}

Cursor Cursor::within_line(std::size_t column) const
{
  Cursor words(text_.substr(0, line_.data() + line_.size() - text_.data()), file_name_, first_line_,
               "the end of the line");
  words.position_ = words.text_.size() - line_.size() + column;
  return words;
}

std::string_view Cursor::finish_line()
{
  const std::string_view taken = rest().substr(0, rest().find('\n'));
  position_ = std::min(position_ + taken.size() + 1, text_.size());
  return trim(taken);
}

std::string_view Cursor::word()
{
  const std::size_t start = word_start();
  position_ = std::find_if(text_.begin() + start, text_.end(), [](char c) { return is_space(c); }) - text_.begin();
  return text_.substr(start, position_ - start);
}

bool Cursor::accept(std::string_view keyword)
{
  // Look only as far as the keyword could reach, since binary data may follow.
  const std::size_t start = word_start();
  const std::string_view found = text_.substr(start, keyword.size());
  const std::size_t end = start + found.size();
  const bool matches =
      (end == text_.size() || is_space(text_[end])) && (found == keyword || lower_case(found) == lower_case(keyword));
  position_ = matches ? end : position_;
  return matches;
}

void Cursor::expect(std::string_view keyword)
{
  if (!accept(keyword)) {
    fail_expecting(keyword, word());
  }
}

std::string_view Cursor::bytes(std::size_t size, std::string_view what)
{
  if (size > rest().size()) {
    fail_at(*this, "{} needs {} more bytes, but only {} bytes follow. Check the count, and that the file is complete.",
            what, size, rest().size());
  }
  position_ += size;
  return text_.substr(position_ - size, size);
}

std::string Cursor::describe(std::string_view word) const
{
  if (word.empty()) {
    return end_name_;
  }
  return is_utf8(word) ? excerpt(word) : "binary data";
}

void Cursor::fail_expecting(std::string_view what, std::string_view found) const
{
  fail_at(*this, "expected {}, but found {}. Check the value, the counts before it, and that the file is complete.",
          what, describe(found));
}

Cursor::operator Place() const
{
  Place place(file_name_, first_line_);
  place.read = text_.substr(0, position_);
  place.is_binary = is_binary;
  return place;
}

} // namespace rbfmap::io
