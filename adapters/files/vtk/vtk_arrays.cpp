#include "files/vtk/vtk_arrays.hpp"

#include "files/vtk/vtk_types.hpp"

namespace rbfmap::io::legacy
{
namespace
{

void require_room(const Cursor &cursor, std::size_t tuples, std::size_t components, std::size_t bits_each,
                  std::string_view what)
{
  check_components(components, what, cursor);
  if (tuples > 8 * cursor.rest().size() / bits_each / components) {
    fail_at(cursor,
            "{} announces {} x {} values, but only {} bytes follow. Check the count, and that the file is complete.",
            what, tuples, components, cursor.rest().size());
  }
}

void skip_metadata(Cursor &cursor, std::size_t components)
{
  if (!cursor.accept("METADATA")) {
    return;
  }
  cursor.finish_line();
  for (std::string entry; !(entry = lower_case(Cursor(cursor).finish_line())).empty();) {
    if (entry.find_first_of(" \t") != std::string::npos && !entry.starts_with("information ") &&
        !entry.starts_with("name ") && !entry.starts_with("data ")) {
      return; // the closing empty line is missing, and this is the next section
    }
    // A component without a name is an empty line, which does not end the block.
    for (std::size_t i = 0; i <= (entry == "component_names" ? components : 0) && !cursor.rest().empty(); ++i) {
      cursor.finish_line();
    }
  }
  cursor.finish_line();
}

} // namespace

std::string read_name(Cursor &cursor)
{
  const std::string_view text = cursor.word();
  if (text.empty()) {
    cursor.fail_expecting("the name of an array", text);
  }
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool is_escape = text[i] == '%' && i + 2 < text.size();
    const auto code = is_escape ? parse_hexadecimal(text.substr(i + 1, 2)) : std::nullopt;
    result += code ? static_cast<char>(*code) : text[i];
    i += code ? 2 : 0;
  }
  return result;
}

VtkType read_type(Cursor &cursor, std::string_view what)
{
  const std::string_view text = cursor.word();
  const std::string name = lower_case(text);
  const auto type =
      name.starts_with("vtktype") ? type_named(vtk_xml_types, name.substr(7)) : type_named(vtk_types, name);
  if (!type) {
    fail_at(cursor,
            "expected the type of {}, but found {}. Use double, float, int or another numeric type, and write a space "
            "in a name as %20.",
            what, cursor.describe(text));
  }
  return {*type, name == "vtkidtype" ? NumberType::Int32 : *type, name.ends_with("bit")};
}

template <typename Number>
std::vector<Number> read_numbers(Cursor &cursor, VtkType type, std::size_t tuples, std::size_t components,
                                 std::string_view what)
{
  require_room(cursor, tuples, components,
               !cursor.is_binary ? 8
               : type.is_bit     ? 1
                                 : 8 * stored_size(type.stored),
               what);
  const std::size_t count = tuples * components;
  std::vector<Number> result;
  if (cursor.is_binary) {
    cursor.finish_line();
    result = type.decode<Number>(count, std::endian::big, what, cursor,
                                 [&](std::size_t size) { return cursor.bytes(size, what); });
  }
  for (result.reserve(count); result.size() < count;) {
    const auto number = cursor.accept_number<Number>();
    if (!number) {
      const char *kind = std::is_integral_v<Number> ? "an integer" : "a number";
      cursor.fail_expecting(fmt::format("{} as value {} of {} in {}", kind, result.size() + 1, count, what),
                            cursor.word());
    }
    result.push_back(*number);
  }
  skip_metadata(cursor, components);
  return result;
}

template std::vector<double> read_numbers(Cursor &, VtkType, std::size_t, std::size_t, std::string_view);
template std::vector<std::int64_t> read_numbers(Cursor &, VtkType, std::size_t, std::size_t, std::string_view);
template std::vector<std::uint64_t> read_numbers(Cursor &, VtkType, std::size_t, std::size_t, std::string_view);

void skip_strings(Cursor &cursor, std::size_t tuples, std::size_t components, bool variants, std::string_view what)
{
  require_room(cursor, tuples, components, 8, what);
  cursor.finish_line();
  for (std::size_t i = 0; i < tuples * components; ++i) {
    const auto first = static_cast<unsigned char>(Cursor(cursor).bytes(1, what).front());
    if (!cursor.is_binary || variants) {
      cursor.finish_line();
      continue;
    }
    // The two highest bits say whether the length takes 8, 4, 2 or 1 bytes.
    std::size_t length = first & 63;
    for (const char byte : cursor.bytes(8 >> (first >> 6), what).substr(1)) {
      length = length << 8 | static_cast<unsigned char>(byte);
    }
    cursor.bytes(length, what);
  }
  skip_metadata(cursor, components);
}

} // namespace rbfmap::io::legacy
