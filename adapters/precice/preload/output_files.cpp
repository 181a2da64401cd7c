#include "precice/preload/outputs.hpp"

#include "files/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <vector>

namespace rbfmap::coupling
{
namespace
{

using Words = std::vector<std::string_view>;

Words split(std::string_view text, std::string_view separators)
{
  Words words;
  for (std::size_t end = 0, start = 0; (start = text.find_first_not_of(separators, end)) != text.npos;) {
    end = std::min(text.find_first_of(separators, start), text.size());
    words.push_back(text.substr(start, end - start));
  }
  return words;
}

/// Where a data's first component is. A table's vector has a column for each axis.
std::size_t find_column(const Words &header, const std::string &data, std::size_t components, char first_axis)
{
  return std::ranges::find(header, components > 1 ? data + first_axis : data) - header.begin();
}

/// The numbers of a file that belong to a data, in the order of its values. Empty unless there are so many.
Words find_numbers(std::string_view text, std::string_view path, const std::string &data, std::size_t vertices,
                   std::size_t components)
{
  Words all;
  std::size_t first = 0;
  std::size_t width = components > 1 ? 3 : 1;
  if (path.ends_with(".csv")) {
    const Words header = split(text.substr(0, text.find('\n')), ";");
    all = split(text, ";\n");
    width = header.size();
    const std::size_t column = find_column(header, data, components, 'X');
    first = column + components <= width ? width + column : all.size();
  } else {
    const std::string head = !path.ends_with(".vtk") ? fmt::format("type=\"Float64\" Name=\"{}\" ", data)
                             : components > 1        ? fmt::format("\nVECTORS {} double", data)
                                                     : fmt::format("\nSCALARS {} double\nLOOKUP_TABLE", data);
    if (const std::size_t place = text.rfind(head); place != text.npos) {
      all = split(text.substr(std::min(text.find('\n', place + head.size()), text.size())), " \n");
    }
  }
  Words numbers;
  for (std::size_t k = 0; k < vertices * components && first + (vertices - 1) * width + components <= all.size(); ++k) {
    numbers.push_back(all[first + k / components * width + k % components]);
  }
  return numbers;
}

} // namespace

bool amend_watch_point(const std::string &path, const std::string &data, std::span<const double> value)
{
  // preCICE keeps the file open, so the numbers are replaced where they stand.
  constexpr std::streamoff width = 15;
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
  std::string head;
  std::getline(file, head);
  const Words header = split(head, " ");
  const std::streamoff size = file.seekg(0, std::ios::end).tellg();
  std::string tail(std::max<std::streamoff>(std::min(size, 2 * width * std::ssize(header)), 0), ' ');
  const std::streamoff start = size - std::ssize(tail);
  file.seekg(start).read(tail.data(), std::ssize(tail));
  const Words lines = split(tail, "\n");
  const Words numbers = lines.size() > 1 ? split(lines.back(), " ") : Words();
  const std::size_t column = find_column(header, data, value.size(), '0');
  if (numbers.size() != header.size() || column + value.size() > header.size()) {
    return false;
  }
  for (std::size_t c = 0; c < value.size(); ++c) {
    const std::string_view old = numbers[column + c];
    const double number = std::abs(value[c]) < 1e-99 ? 0 : value[c];
    file.seekp(start + (old.data() + old.size() - tail.data()) - width)
        << fmt::format("{:15.{}e}", number, std::abs(number) < 9e99 ? 8 : 7);
  }
  return static_cast<bool>(file.flush());
}

bool amend_export(const std::string &path, const std::string &data, std::span<const double> values, int components)
{
  const std::string text = io::read_file(path);
  const Words numbers = find_numbers(text, path, data, values.size() / components, components);
  if (numbers.size() != values.size()) {
    return false;
  }
  std::ofstream file(path, std::ios::binary);
  const char *done = text.data();
  for (std::size_t k = 0; k < values.size(); ++k) {
    file << std::string_view(done, numbers[k].data()) << fmt::format("{}", values[k]);
    done = numbers[k].data() + numbers[k].size();
  }
  return static_cast<bool>(file << done << std::flush);
}

} // namespace rbfmap::coupling
