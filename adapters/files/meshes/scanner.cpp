#include "files/meshes/scanner.hpp"

#include "files/file_error.hpp"

#include <fmt/core.h>

namespace rbfmap::io
{

std::string_view Scanner::line()
{
  const std::string_view rest = text_.substr(position_, text_.find('\n', position_) - position_);
  position_ = std::min(position_ + rest.size() + 1, text_.size());
  return trim(rest);
}

void Scanner::expect(std::string_view keyword)
{
  if (const std::string_view found = word(); found != keyword && lower_case(found) != lower_case(keyword)) {
    fail_expecting(excerpt(keyword), found);
  }
}

std::size_t Scanner::plausible(std::int64_t count, std::string_view what) const
{
  if (count < 0 || static_cast<std::size_t>(count) > remaining()) {
    fail(fmt::format("{} is {}, but only {} bytes follow. Check that the file is whole.", what, count, remaining()));
  }
  return count;
}

bool Scanner::skip_past(std::string_view mark)
{
  const std::size_t found = text_.find(mark, position_);
  position_ = found == std::string_view::npos ? position_ : found + mark.size();
  return found != std::string_view::npos;
}

void Scanner::fail(const std::string &message) const
{
  const std::string_view before = text_.substr(0, std::max<std::size_t>(position_, 1) - 1);
  if (before.find('\0') != std::string_view::npos) {
    throw FileError(fmt::format("{}: at byte {}: {}", file_name_, position_, message));
  }
  throw FileError(fmt::format("{}:{}: {}", file_name_, std::ranges::count(before, '\n') + 1, message));
}

void Scanner::fail_expecting(std::string_view what, std::string_view found) const
{
  fail(fmt::format("{} is due, but there is {}. Check that the file is whole, and that its counts are right.", what,
                   found.empty() ? "nothing" : excerpt(found)));
}

} // namespace rbfmap::io
