#include "study/formula.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>
#include <numbers>
#include <string>

namespace rbfmap::study
{
namespace
{

struct Function {
  std::string_view name;
  double (*unary)(double) = nullptr;
  double (*binary)(double, double) = nullptr;
};

constexpr double (*power)(double, double) = [](double a, double b) { return b == 2 ? a * a : std::pow(a, b); };

constexpr Function functions[] = {
    {"abs", [](double a) { return std::abs(a); }},
    {"sqrt", [](double a) { return std::sqrt(a); }},
    {"exp", [](double a) { return std::exp(a); }},
    {"log", [](double a) { return std::log(a); }},
    {"ln", [](double a) { return std::log(a); }},
    {"log10", [](double a) { return std::log10(a); }},
    {"sin", [](double a) { return std::sin(a); }},
    {"cos", [](double a) { return std::cos(a); }},
    {"tan", [](double a) { return std::tan(a); }},
    {"asin", [](double a) { return std::asin(a); }},
    {"acos", [](double a) { return std::acos(a); }},
    {"atan", [](double a) { return std::atan(a); }},
    {"sinh", [](double a) { return std::sinh(a); }},
    {"cosh", [](double a) { return std::cosh(a); }},
    {"tanh", [](double a) { return std::tanh(a); }},
    {"floor", [](double a) { return std::floor(a); }},
    {"ceil", [](double a) { return std::ceil(a); }},
    {"sign", [](double a) { return a == 0 || std::isnan(a) ? a : std::copysign(1.0, a); }},
    {"atan2", nullptr, [](double a, double b) { return std::atan2(a, b); }},
    {"pow", nullptr, power},
    {"min", nullptr, [](double a, double b) { return a < b || std::isnan(a) ? a : b; }},
    {"max", nullptr, [](double a, double b) { return a > b || std::isnan(a) ? a : b; }},
};

constexpr bool is_digit(char character)
{
  return character >= '0' && character <= '9';
}

constexpr bool is_letter(char character)
{
  return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
}

} // namespace

class Formula::Parser
{
public:
  explicit Parser(std::string_view text) : text_(text) {}

  std::vector<Step> parse()
  {
    sum();
    if (peek() == ')') {
      fail("this bracket closes nothing. Remove it");
    }
    if (position_ < text_.size()) {
      fail("expected one of + - * / ^. Write a product as 2*x, and a decimal number as 0.5");
    }
    return steps_;
  }

private:
  [[noreturn]] void fail(std::string_view cause) const
  {
    throw FormulaError(fmt::format("At column {} of the formula, {}.", position_ + 1, cause));
  }

  char peek()
  {
    position_ = std::min(text_.find_first_not_of(" \t\r\n", position_), text_.size());
    return position_ < text_.size() ? text_[position_] : '\0';
  }

  bool take(std::string_view token)
  {
    peek();
    const bool found = text_.substr(position_).starts_with(token);
    position_ += found ? token.size() : 0;
    return found;
  }

  void expect(std::string_view token, std::string_view purpose)
  {
    if (!take(token)) {
      fail(fmt::format("expected \"{}\" {}", token, purpose));
    }
  }

  void sum()
  {
    product();
    while (peek() == '+' || peek() == '-') {
      const bool plus = text_[position_++] == '+';
      product();
      steps_.push_back(
          {.binary = plus ? +[](double a, double b) { return a + b; } : +[](double a, double b) { return a - b; }});
    }
  }

  void product()
  {
    factor();
    while (peek() == '*' || peek() == '/') {
      const bool times = text_[position_++] == '*';
      factor();
      steps_.push_back(
          {.binary = times ? +[](double a, double b) { return a * b; } : +[](double a, double b) { return a / b; }});
    }
  }

  /// Every recursion passes through here. As in mathematics, -x^2 is -(x^2) and 2^3^2 is 2^(3^2).
  void factor()
  {
    if (++depth_ > deepest) {
      fail(fmt::format("it is nested more than {} deep, which is the limit. Simplify it", deepest));
    }
    if (take("-")) {
      factor();
      steps_.push_back({.unary = [](double a) { return -a; }});
    } else if (take("+")) {
      factor();
    } else {
      operand();
      if (take("^") || take("**")) {
        factor();
        steps_.push_back({.binary = power});
      }
    }
    --depth_;
  }

  void operand()
  {
    if (take("(")) {
      sum();
      expect(")", "to close a bracket");
    } else if (is_digit(peek()) || peek() == '.') {
      number();
    } else if (is_letter(peek())) {
      name();
    } else {
      fail("expected a number, x, y, z, a function or a bracket");
    }
  }

  void number()
  {
    double value = 0;
    const auto result = std::from_chars(text_.data() + position_, text_.data() + text_.size(), value);
    if (result.ec != std::errc{}) {
      fail("the number is incomplete or out of range. Write it as 0.5 or 1e-3");
    }
    position_ = result.ptr - text_.data();
    steps_.push_back({.number = value});
  }

  void name()
  {
    const std::size_t start = position_;
    std::string word;
    for (; position_ < text_.size() && (is_letter(text_[position_]) || is_digit(text_[position_])); ++position_) {
      word += static_cast<char>(text_[position_] | 0x20); // lower case; digits have this bit already
    }
    if (word == "x" || word == "y" || word == "z") {
      return steps_.push_back({.axis = word[0] - 'x'});
    }
    if (word == "pi" || word == "e") {
      return steps_.push_back({.number = word == "e" ? std::numbers::e : std::numbers::pi});
    }
    std::string known = "x, y, z, pi, e";
    for (const Function &function : functions) {
      if (function.name == word) {
        return call(function);
      }
      known += fmt::format(", {}", function.name);
    }
    position_ = start;
    fail(fmt::format("\"{:.40}\" is unknown. The names are {}", word, known));
  }

  void call(const Function &function)
  {
    expect("(", fmt::format("after {}", function.name));
    sum();
    if (function.binary != nullptr) {
      expect(",", fmt::format("before the second argument of {}", function.name));
      sum();
    }
    expect(")", fmt::format("after the {} of {}", function.binary ? "two arguments" : "one argument", function.name));
    steps_.push_back({.unary = function.unary, .binary = function.binary});
  }

  std::string_view text_;
  std::size_t position_ = 0;
  int depth_ = 0;
  std::vector<Step> steps_;
};

Formula::Formula(std::string_view text)
{
  if (text.size() > longest) {
    throw FormulaError(fmt::format("The formula is longer than {} characters, the limit. Shorten it.", longest));
  }
  steps_ = Parser(text).parse();
}

double Formula::operator()(double x, double y, double z) const
{
  // A level of nesting leaves at most three values waiting: a first argument, a term and a factor.
  std::array<double, 3 * deepest + 1> stack;
  const std::array position{x, y, z};
  std::size_t size = 0;
  for (const Step &step : steps_) {
    if (step.unary != nullptr) {
      stack[size - 1] = step.unary(stack[size - 1]);
    } else if (step.binary != nullptr) {
      --size;
      stack[size - 1] = step.binary(stack[size - 1], stack[size]);
    } else {
      stack[size++] = step.axis >= 0 ? position[step.axis] : step.number;
    }
  }
  return size == 1 ? stack[0] : NAN; // a formula that was moved from has no steps
}

} // namespace rbfmap::study
