#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>

namespace rbfmap::study
{

/// What a worker knows of the workers before it, and tells the next.
class Casualties
{
public:
  /// Why this run ended an earlier worker; empty if it did not.
  [[nodiscard]] std::string cause(std::size_t run) const { return causes_.contains(run) ? causes_.at(run) : ""; }

  /// The runs before this one have been reported, and are not new.
  [[nodiscard]] std::size_t first_new() const { return causes_.empty() ? 0 : causes_.rbegin()->first; }

  /// Names the run to blame if the process ends now, or none.
  void blame(std::optional<std::size_t> run) { shared_->run = run ? static_cast<long>(*run) : -1; }

  /// How many runs all workers together have found stored by an earlier study.
  std::size_t &reused() { return shared_->reused; }

private:
  /// In memory that outlasts a worker.
  struct Shared {
    std::atomic<long> run;
    std::size_t reused;
  };

  friend int supervise(const std::function<int(Casualties &)> &work);

  std::map<std::size_t, std::string> causes_;
  Shared *shared_ = nullptr;
};

/// Runs the work in a child process and returns its exit status. Whenever a run gets that process killed, as the
/// system does when memory runs out, it starts the work again. An exception leaves through the child. The caller
/// must not have used CUDA.
int supervise(const std::function<int(Casualties &)> &work);

} // namespace rbfmap::study
