#include "ranks/ranks.hpp"
#include <algorithm>

#include <array>
#include <cstring>
#include <limits>

namespace rbfmap
{
namespace
{

/// An error that all ranks have.
class SharedError : public Error
{
public:
  using Error::Error;
};

/// Fails the collective call on all ranks with the exception that is being handled.
[[noreturn]] void share_failure(Communicator &ranks)
{
  std::string message = "The log callback threw an exception.";
  try {
    throw;
  } catch (const SharedError &) {
    throw;
  } catch (const Error &error) {
    ranks.share(error);
  } catch (const std::exception &error) {
    message = error.what();
  } catch (...) { // NOLINT(bugprone-empty-catch): it has no text
  }
  try {
    ranks.share({ErrorCode::Internal, message});
  } catch (const SharedError &) { // NOLINT(bugprone-empty-catch): the caller gets its own exception back
  }
  throw;
}

} // namespace

void together(Communicator *ranks, std::uint64_t purpose, const std::function<void()> &work)
{
  if (ranks == nullptr) {
    return as_guest(work);
  }
  ranks->set_purpose(purpose);
  try {
    as_guest(work);
    ranks->agree();
  } catch (...) {
    share_failure(*ranks);
  }
}

void run_before_together(Communicator *ranks, const std::function<void()> &work)
{
  const std::int64_t agreements = ranks != nullptr ? ranks->agreements() : 0;
  try {
    as_guest(work);
  } catch (...) {
    ranks != nullptr && ranks->agreements() == agreements ? share_failure(*ranks) : throw;
  }
}

Communicator::~Communicator() = default;

void Communicator::agree()
{
  vote(nullptr);
}

void Communicator::share(const Error &error)
{
  finish();
  vote(&error);
  throw error; // not reached: a vote with an error throws
}

void Communicator::vote(const Error *error)
{
  constexpr std::int64_t none = std::numeric_limits<std::int64_t>::max();
  ++agreements_;
  std::array<std::int64_t, 3> votes{error != nullptr ? place().rank : none, purpose_, -purpose_};
  minimum(votes);
  if (votes[0] == none) {
    if (votes[1] != -votes[2]) {
      throw SharedError(ErrorCode::InvalidInput, "The ranks differ in their call, options, dimensions or number of "
                                                 "components. Make the same call on all of them, empty ones too.");
    }
    return;
  }
  // The code, then the text. The minimum is what the one rank gives.
  std::array<std::int64_t, 512> words{};
  if (votes[0] == place().rank && error != nullptr) {
    words[0] = static_cast<std::int64_t>(error->code());
    std::strncpy(reinterpret_cast<char *>(&words[1]), error->what(), sizeof(words) - 2 * sizeof(words[0]));
  } else {
    words.fill(none);
  }
  minimum(words);
  throw SharedError(static_cast<ErrorCode>(words[0]),
                    fmt::format("On rank {}: {}", votes[0], reinterpret_cast<const char *>(&words[1])));
}

void share_findings(Communicator &ranks, Report &report)
{
  struct Findings {
    double amplification;
    std::int64_t letters;
  };
  std::string texts;
  for (const std::string &warning : report.warnings) {
    texts += warning + '\0';
  }
  const std::vector<Findings> all = gather_one(ranks, Findings{report.amplification.value_or(0), std::ssize(texts)});
  if (const double largest = std::ranges::max(all, {}, &Findings::amplification).amplification; largest > 0) {
    report.amplification = largest;
  }
  const auto first =
      std::ranges::find_if(all, [](const Findings &findings) { return findings.letters > 0; }) - all.begin();
  if (first == std::ssize(all)) {
    return;
  }
  std::vector<std::int64_t> lengths(all.size());
  lengths[first] = all[first].letters;
  const std::vector<char> letters = gather(ranks, texts.data(), lengths);
  for (std::size_t start = 0; texts.empty() && start < letters.size();
       start += std::string_view(&letters[start]).size() + 1) {
    report.warnings.push_back(fmt::format("On rank {}: {}", first, &letters[start]));
  }
}

} // namespace rbfmap
