#pragma once

#include <filesystem>
#include <vector>

namespace rbfmap::io
{

/// A new, hidden file. It goes with this object.
class TemporaryFile
{
public:
  /// Throws `std::system_error`.
  explicit TemporaryFile(const std::filesystem::path &folder);
  TemporaryFile(const TemporaryFile &) = delete;
  TemporaryFile &operator=(const TemporaryFile &) = delete;
  ~TemporaryFile();

  [[nodiscard]] const char *path() const;

  /// Makes such files go too if a signal, such as Ctrl-C's, ends the process. A program calls this, not a library.
  static void remove_on_signals();

  /// While one of these exists, such a signal waits, whichever thread it reaches. A library may use it too.
  class SignalDelay
  {
  public:
    SignalDelay();
    SignalDelay(const SignalDelay &) = delete;
    SignalDelay &operator=(const SignalDelay &) = delete;
    ~SignalDelay();

  private:
    std::vector<int> caught_; ///< the signals that had no handler before
  };

  struct Slot;

private:
  Slot *slot_ = nullptr;
};

} // namespace rbfmap::io
