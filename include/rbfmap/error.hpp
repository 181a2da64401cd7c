#pragma once

#include <rbfmap/export.h>

#include <stdexcept>
#include <string>

namespace rbfmap
{

/// The kind of a failure. The values equal those of `rbfmap_status` in the C API.
enum class ErrorCode {
  InvalidInput = 1,   ///< coordinates, cells, values or sizes
  InvalidOption = 2,  ///< the configuration
  SingularSystem = 3, ///< a matrix that cannot be factorised
  OutOfMemory = 4,
  ExecutorUnavailable = 5,
  Internal = 6, ///< a failure of the device or of a library that rbfmap calls
  NotConverged = 7,
};

/// What rbfmap throws. The message names the cause and a remedy.
class RBFMAP_API Error : public std::runtime_error
{
public:
  Error(ErrorCode code, const std::string &message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

private:
  ErrorCode code_;
};

} // namespace rbfmap
