#include "ranks/ranks.hpp"

#include <algorithm>

namespace rbfmap
{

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
