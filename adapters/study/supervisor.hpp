#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <map>
#include <string>

namespace rbfmap::study
{

/// What a worker knows of the workers before it, and tells the next.
struct Casualties {
  /// Lies in memory that outlasts a worker.
  struct Shared {
    std::atomic<long> step; ///< the step to blame if the process ends now, or -1
    std::size_t reused;     ///< how many runs all workers together have found stored by an earlier study
  };

  Shared &shared;
  std::map<std::size_t, std::string> causes{}; ///< the steps that ended earlier workers, and why

  /// The steps before this one have been reported, and are not new.
  [[nodiscard]] std::size_t first_new() const { return causes.empty() ? 0 : causes.rbegin()->first; }
};

/// Runs the work in a child process and returns its exit status. Whenever a step gets that process killed, as the
/// system does when memory runs out, it starts the work again. An exception leaves through the child. The caller
/// must not have used CUDA.
int supervise(const std::function<int(Casualties &)> &work);

} // namespace rbfmap::study
