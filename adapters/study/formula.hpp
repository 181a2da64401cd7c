#pragma once

#include <cstddef>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace rbfmap::study
{

/// A formula that cannot be understood. The message names the column and a remedy.
class FormulaError : public std::runtime_error
{
public:
  using std::runtime_error::runtime_error;
};

/// An arithmetic expression of x, y and z, such as "sin(4*x) + y^2".
class Formula
{
public:
  static constexpr std::size_t longest = 4096; ///< characters
  static constexpr int deepest = 64;           ///< brackets, signs and powers within each other

  /// Throws `FormulaError`.
  explicit Formula(std::string_view text);

  /// Not finite where the expression is undefined.
  double operator()(double x, double y, double z) const;

private:
  class Parser;

  /// One instruction of a stack machine: applies the function that it has, or else pushes a coordinate or the number.
  struct Step {
    double (*unary)(double) = nullptr;
    double (*binary)(double, double) = nullptr;
    int axis = -1;
    double number = 0;
  };

  std::vector<Step> steps_;
};

} // namespace rbfmap::study
