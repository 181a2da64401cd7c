#pragma once

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string_view>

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

  /// Throws `FormulaError`.
  explicit Formula(std::string_view text);

  /// Not finite where the expression is undefined. For one thread at a time.
  double operator()(double x, double y, double z) const;

private:
  struct Parser;
  std::shared_ptr<Parser> parser_;
};

} // namespace rbfmap::study
