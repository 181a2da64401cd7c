#pragma once

// Collective steps that cannot hang. Each begins with `Communicator::agree`, once it has allocated what it needs. A
// rank that has failed since the last step is in `Communicator::share` instead, and so all of them throw.

#include "base/failure.hpp"
#include "runtime/backend.hpp"

#include <rbfmap/communicator.hpp>
#include <rbfmap/report.hpp>

#include <algorithm>
#include <numeric>
#include <vector>

namespace rbfmap
{

/// Runs a collective call, or what precedes one. What fails before it has reached the other ranks fails there too.
void run_before_together(Communicator *ranks, const std::function<void()> &work);

/// The same. A reference makes a function without allocating, which could fail on this rank alone.
template <class Work>
void before_together(Communicator *ranks, const Work &work)
{
  run_before_together(ranks, std::cref(work));
}

/// A list for each rank.
template <class T>
using PerRank = std::vector<std::vector<T>>;

/// Tells each rank the length of its list, and returns what they tell this one.
template <class T>
std::vector<std::int64_t> exchange_lengths(Communicator &ranks, const PerRank<T> &lists)
{
  std::vector<std::int64_t> to(lists.size());
  std::vector<std::int64_t> from(lists.size());
  for (std::size_t rank = 0; rank < lists.size(); ++rank) {
    to[rank] = std::ssize(lists[rank]);
  }
  ranks.agree();
  ranks.all_to_all(to, from);
  return from;
}

/// Sends each rank its list, and returns theirs for this one.
template <class T>
PerRank<T> exchange(Communicator &ranks, PerRank<T> lists)
{
  const std::vector<std::int64_t> lengths = exchange_lengths(ranks, lists);
  PerRank<T> result(lists.size());
  std::vector<Communicator::Message> sends;
  std::vector<Communicator::Message> receives;
  for (int rank = 0; rank < std::ssize(lists); ++rank) {
    if (rank == ranks.place().rank) {
      result[rank] = std::move(lists[rank]);
    } else {
      result[rank].resize(lengths[rank]);
      sends.push_back({rank, lists[rank].data(), lists[rank].size() * sizeof(T)});
      receives.push_back({rank, result[rank].data(), result[rank].size() * sizeof(T)});
    }
  }
  ranks.agree();
  ranks.start(sends, receives);
  ranks.finish();
  return result;
}

/// Every rank's values, by rank. `lengths` is how many each has.
template <class T>
std::vector<T> gather(Communicator &ranks, const T *own, std::vector<std::int64_t> lengths)
{
  std::vector<T> all(std::reduce(lengths.begin(), lengths.end()));
  for (std::int64_t &length : lengths) {
    length *= sizeof(T);
  }
  ranks.agree();
  ranks.all_gather(own, lengths, all.data());
  return all;
}

template <class T>
std::vector<T> gather_one(Communicator &ranks, const T &own)
{
  return gather(ranks, &own, std::vector<std::int64_t>(ranks.place().size, 1));
}

template <class T>
std::vector<T> gather_lists(Communicator &ranks, const std::vector<T> &own)
{
  return gather(ranks, own.data(), gather_one<std::int64_t>(ranks, std::ssize(own)));
}

/// Sends each question to `rank_of(question)`, where `answer(lists)` replaces those of all ranks. Returns the answers
/// in the questions' order.
template <class T, class RankOf, class Answer>
std::vector<T> ask(Communicator &ranks, const std::vector<T> &questions, const RankOf &rank_of, const Answer &answer)
{
  PerRank<T> lists(ranks.place().size);
  std::vector<int> asked(questions.size());
  std::ranges::transform(questions, asked.begin(), rank_of);
  lists[ranks.place().rank].reserve(std::ranges::count(asked, ranks.place().rank));
  for (std::size_t k = 0; k < questions.size(); ++k) {
    lists[asked[k]].push_back(questions[k]);
  }
  lists = exchange(ranks, std::move(lists));
  answer(lists);
  lists = exchange(ranks, std::move(lists));
  std::vector<T> answers(questions.size());
  for (std::size_t k = answers.size(); k-- > 0;) {
    answers[k] = lists[asked[k]].back();
    lists[asked[k]].pop_back();
  }
  return answers;
}

/// A term of a sum that has a key.
struct Keyed {
  std::uint64_t key;
  Point value;
};

/// The processes that hold a mapping's meshes. One process is one rank, and exchanges nothing. All calls are
/// collective.
class Ranks
{
public:
  explicit Ranks(Communicator *communicator = nullptr)
      : communicator_(communicator != nullptr && communicator->place().size > 1 ? communicator : nullptr)
  {
  }

  [[nodiscard]] bool are_several() const { return communicator_ != nullptr; }
  [[nodiscard]] int size() const { return are_several() ? communicator_->place().size : 1; }
  [[nodiscard]] int own() const { return are_several() ? communicator_->place().rank : 0; }
  /// Only of several.
  [[nodiscard]] Communicator &communicator() const { return *communicator_; }

  /// Replaces each value by those of all ranks, joined in their order.
  template <class T, class Join = std::plus<>>
  void join(std::span<T> values, const Join &join_two = {}) const
  {
    if (are_several()) {
      const auto all = gather(*communicator_, values.data(), std::vector<std::int64_t>(size(), std::ssize(values)));
      for (std::size_t i = 0; i < all.size(); ++i) {
        T &value = values[i % values.size()];
        value = i < values.size() ? all[i] : join_two(value, all[i]);
      }
    }
  }

  template <class T>
  [[nodiscard]] T sum(T value) const
  {
    join(std::span<T>(&value, 1));
    return value;
  }

  template <class T>
  [[nodiscard]] T largest(T value) const
  {
    join(std::span<T>(&value, 1), std::ranges::max);
    return value;
  }

  /// Sums values in the executor's memory.
  void add_up(Backend &backend, double *values, Index count) const
  {
    if (are_several()) {
      std::vector<double> sums(count);
      backend.download(sums.data(), values, count * sizeof(double));
      join<double>(sums);
      backend.upload(values, sums.data(), count * sizeof(double));
    }
  }

  /// Replaces each value by the sum of those that have its key, on any rank.
  [[nodiscard]] std::vector<Keyed> add_up_by_key(std::vector<Keyed> terms) const;

  /// How many different keys there are.
  [[nodiscard]] Index count_distinct(std::span<const std::uint64_t> keys) const;

  /// Only of several. Each row begins with the bits of a distance, and becomes that of the rank where that is least.
  void keep_nearest(std::span<std::int64_t> rows, std::size_t width) const;

private:
  Communicator *communicator_;
};

/// Gives every rank the largest amplification, and one without warnings those of the first rank that has any.
void share_findings(Communicator &ranks, Report &report);

} // namespace rbfmap
