#include "study/study_file.hpp"

#include "files/text.hpp"

#include <rbfmap/error.hpp>

#include <fmt/core.h>
#ifdef RBFMAP_HAS_MUPARSER
#include <muParser.h>
#endif

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>

namespace rbfmap::study
{

#ifdef RBFMAP_HAS_MUPARSER

namespace
{

[[noreturn]] void refuse(std::size_t position, std::string_view cause)
{
  throw Error(ErrorCode::InvalidOption,
              fmt::format("At column {} of the formula: {}. Write a product as 2*x, a power as x^2, and a "
                          "decimal number as 0.5.",
                          position + 1, cause));
}

/// muparser knows no **, no sign before a sign, and no space before a function's bracket. Columns stay where they are.
std::string in_muparser_syntax(std::string_view formula)
{
  std::string text = io::lower_case(formula);
  std::ranges::replace_if(text, io::is_space, ' ');
  if (const auto at = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.+-*/^(), "); at != text.npos) {
    refuse(at, "this is none of + - * / ^");
  }
  for (std::size_t i = 1, last = 0; i < text.size(); ++i) {
    const auto is_sign = [&](std::size_t at) { return text[at] == '+' || text[at] == '-'; };
    if (text[i] == '*' && text[i - 1] == '*') {
      text.replace(i - 1, 2, "^ ");
    } else if (is_sign(i) && is_sign(last)) {
      text[last] = text[last] == text[i] ? '+' : '-';
      text[i] = ' ';
    } else if (text[i] == '(') {
      std::swap(text[++last], text[i]);
    } else if (text[i] != ' ') {
      last = i;
    }
  }
  return text;
}

struct FormulaParser : mu::Parser {
  std::array<double, 3> position{};
};

} // namespace

Formula parse_formula(std::string_view text)
{
  const auto shared = std::make_shared<FormulaParser>();
  FormulaParser &parser = *shared;
  try {
    parser.EnableOptimizer(false); // the optimizer would change the rounding
    parser.DefineVar("x", &parser.position[0]);
    parser.DefineVar("y", &parser.position[1]);
    parser.DefineVar("z", &parser.position[2]);
    parser.DefineConst("pi", std::numbers::pi);
    parser.DefineConst("e", std::numbers::e);
    parser.DefineFun(
        "floor", +[](double a) { return std::floor(a); });
    parser.DefineFun(
        "ceil", +[](double a) { return std::ceil(a); });
    parser.DefineFun(
        "pow", +[](double a, double b) { return std::pow(a, b); });
    // muparser's own sign, min and max would hide an undefined value.
    parser.DefineFun(
        "sign", +[](double a) { return a == 0 || std::isnan(a) ? a : std::copysign(1.0, a); });
    parser.DefineFun(
        "min", +[](double a, double b) { return a < b || std::isnan(a) ? a : b; });
    parser.DefineFun(
        "max", +[](double a, double b) { return a > b || std::isnan(a) ? a : b; });
    parser.SetExpr(in_muparser_syntax(text));
    parser.Eval();
  } catch (const mu::ParserError &error) {
    const std::string_view message = error.GetMsg();
    refuse(std::clamp<std::size_t>(std::max(error.GetPos(), 0), 0, text.size()),
           io::trim(message.substr(0, std::min(message.find("found at"), message.find("at position")))));
  }
  if (parser.GetNumResults() != 1) {
    refuse(text.find(','), "a comma stands outside a function");
  }
  return [shared](std::array<double, 3> position) {
    shared->position = position;
    return shared->Eval();
  };
}

#else

Formula parse_formula(std::string_view /*text*/)
{
  throw Error(ErrorCode::InvalidOption,
              "This build has no formulas. Install libmuparser-dev and build again, or use a built-in function.");
}

#endif

} // namespace rbfmap::study
