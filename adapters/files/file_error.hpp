#pragma once

#include <stdexcept>

namespace rbfmap::io
{

/// A file that cannot be read, understood or written. The message names the cause and a remedy.
class FileError : public std::runtime_error
{
public:
  using std::runtime_error::runtime_error;
};

} // namespace rbfmap::io
