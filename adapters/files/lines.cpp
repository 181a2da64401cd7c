#include "files/lines.hpp"

#include "files/file_error.hpp"

#include <algorithm>
#include <utility>

namespace rbfmap::io
{

bool Lines::next()
{
  if (std::exchange(again_, false)) {
    return true;
  }
  while (!rest_.empty()) {
    line_ = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(line_.size() + 1, rest_.size()));
    ++number_;
    if (std::ranges::any_of(line_, [](char c) { return c != ' ' && c != ',' && c != ';' && c != '\t' && c != '"'; })) {
      return true;
    }
  }
  return false;
}

void Lines::step_back()
{
  again_ = true;
}

std::string Lines::place() const
{
  return std::string(file_name_) + ':' + std::to_string(std::max<std::size_t>(number_, 1));
}

void Lines::fail(const std::string &message) const
{
  throw FileError(place() + ": " + message);
}

} // namespace rbfmap::io
