#pragma once

#include <cfenv>

namespace rbfmap::detail
{

/// Gives a thread a floating-point environment for a scope, and then its own again: traps, flags and rounding mode.
/// Kernels compute with infinities, and in vector lanes that they discard, so they need the default one.
class FloatingPointScope
{
public:
  explicit FloatingPointScope(const std::fenv_t *wanted = FE_DFL_ENV) noexcept
  {
    std::fegetenv(&own_);
    std::fesetenv(wanted);
  }

  FloatingPointScope(const FloatingPointScope &) = delete;
  FloatingPointScope &operator=(const FloatingPointScope &) = delete;
  ~FloatingPointScope() { std::fesetenv(&own_); }

private:
  std::fenv_t own_;
};

} // namespace rbfmap::detail
