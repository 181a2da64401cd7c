#include "study/markup.hpp"

#include <fmt/core.h>

#include <cmath>

namespace rbfmap::study
{
namespace
{

/// The bytes of the first character, or 0 if it is not UTF-8 that XML allows.
std::size_t character_length(std::string_view text)
{
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) {
    return 1;
  }
  const std::size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) {
    return 0;
  }
  unsigned code = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) {
      return 0;
    }
    code = code << 6 | (byte & 0x3F);
  }
  const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  const bool reserved = (code >= 0xD800 && code < 0xE000) || code == 0xFFFE || code == 0xFFFF || code > 0x10FFFF;
  return overlong || reserved ? 0 : length;
}

} // namespace

std::string printable(std::string_view text)
{
  std::string result;
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    const bool control = static_cast<unsigned char>(text[0]) < ' ' || text[0] == 0x7F;
    result += length == 0 ? "\xEF\xBF\xBD" : control ? " " : text.substr(0, length);
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return result;
}

std::string escaped(std::string_view text)
{
  std::string result;
  for (const char character : printable(text)) {
    const bool special = std::string_view("<>&\"'").find(character) != std::string_view::npos;
    result += special ? fmt::format("&#{};", static_cast<int>(character)) : std::string(1, character);
  }
  return result;
}

bool is_whole(double number)
{
  return std::abs(number) < 1e15 && number == std::floor(number);
}

std::string svg_document(double width, double height, std::string_view title, std::string_view content)
{
  return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" )"
                     R"(width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" role="img" font-size="13" )"
                     R"(font-family="Helvetica, Arial, sans-serif"><title>{2}</title>)"
                     R"(<rect width="100%" height="100%" fill="#fff"/>{3}</svg>)"
                     "\n",
                     width, height, escaped(title), content);
}

std::string svg_text(double x, double y, std::string_view anchor, std::string_view markup, bool upright)
{
  return fmt::format(R"svg(<text transform="translate({:.1f} {:.1f}){}" text-anchor="{}">{}</text>)svg", x, y,
                     upright ? " rotate(-90)" : "", anchor, markup);
}

std::string svg_line(double x1, double y1, double x2, double y2, std::string_view colour)
{
  return fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}"/>)", x1, y1, x2, y2, colour);
}

std::string svg_power(int exponent)
{
  return fmt::format(R"(10<tspan dy="-5" font-size="10">{}{}</tspan>)", exponent < 0 ? "−" : "", std::abs(exponent));
}

} // namespace rbfmap::study
