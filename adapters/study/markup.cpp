#include "study/markup.hpp"

#include "files/xml.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace rbfmap::study
{

std::string printable(std::string_view text)
{
  using nlohmann::json;
  std::string result = json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
  std::ranges::replace_if(
      result, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  return result;
}

std::string escaped(std::string_view text)
{
  return io::escape_xml(printable(text));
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
