#pragma once

#include "precice/preload/participant.hpp"

#include <cstring>
#include <filesystem>

namespace rbfmap::coupling
{

/// Carries data from all ranks of a participant to any process, as files in preCICE's `precice-run`. Each rank sends a
/// summary, which every reader gets, and a body, of which a reader takes what it needs.
class Post
{
public:
  /// `sender` and `topic` go into the files' names. `subject` is what a reader says that it waits for.
  Post(const std::string &folder, const std::string &sender, const std::string &topic, std::string subject);

  /// Removes what a sender has left in an earlier run. None of its ranks may have sent yet.
  static void clear(const std::string &folder, const std::string &sender);

  /// The summaries of all ranks are equally long. The first rank waits for them, and joins them into one file.
  template <class T>
  void send(const Identity &sender, std::span<const T> summary, std::string_view body = {}) const
  {
    send_bytes(sender, {reinterpret_cast<const char *>(summary.data()), summary.size_bytes()}, body);
  }

  /// Waits for the summaries, which come in the order of the ranks.
  template <class T>
  [[nodiscard]] std::vector<T> receive() const
  {
    const std::string bytes = receive_bytes();
    std::vector<T> summaries(bytes.size() / sizeof(T));
    std::memcpy(summaries.data(), bytes.data(), summaries.size() * sizeof(T));
    return summaries;
  }

  /// Among a participant's ranks: each sends, and gets the summaries of all.
  template <class T>
  [[nodiscard]] std::vector<T> gather(const Identity &own, std::span<const T> summary, std::string_view body = {}) const
  {
    send(own, summary, body);
    return receive<T>();
  }

  /// Reads from the body of a rank whose summary has been received.
  void read(std::size_t rank, std::int64_t offset, std::span<std::byte> bytes) const;

  void withdraw(int rank) const;

  bool operator==(const Post &other) const { return stem_ == other.stem_; }

private:
  void send_bytes(const Identity &sender, std::string_view summary, std::string_view body) const;
  [[nodiscard]] std::string receive_bytes() const;
  [[nodiscard]] std::string path_of(std::size_t rank) const { return stem_ + std::to_string(rank); }
  void wait_for(const std::string &path) const;

  std::string stem_;
  std::string subject_;
};

} // namespace rbfmap::coupling
