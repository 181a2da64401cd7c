#include "study/study.hpp"

#include "files/temporary_file.hpp"
#include "study/figures.hpp"
#include "study/folder.hpp"
#include "study/markup.hpp"
#include "study/run.hpp"
#include "study/supervisor.hpp"

#include <fmt/core.h>

#include <cmath>

namespace rbfmap::study
{
namespace
{

class Runner
{
public:
  Runner(const Study &study, const Folder &folder, Casualties &casualties)
      : study_(study), folder_(folder), casualties_(casualties)
  {
  }

  void run_all()
  {
    for (const MeshSeries &series : study_.meshes) {
      for (std::size_t level = 0; level < series.levels.size(); ++level) {
        run_level(series, level);
      }
    }
    const std::vector<Series> all = make_series(rows_);
    if (const auto kept = folder_.keep_other_study(study_, all)) {
      fmt::print(stderr,
                 "rbfmap: warning: the folder had results that this study has not. Their report is now in {}.\n",
                 *kept);
    }
    folder_.write_tables(study_, all);
    write_report(study_, all, folder_);
    const std::size_t count = rows_.size();
    fmt::print(stderr, "rbfmap: {} run{} ({} new, {} stored, {} failed): {}\n", count, count == 1 ? "" : "s",
               count - casualties_.shared.reused - failed_, casualties_.shared.reused, failed_,
               folder_.path_of("report.html"));
    if (failed_ == count) {
      throw std::runtime_error("every run failed. The reasons are above, and in the report.");
    }
  }

private:
  void run_level(const MeshSeries &series, std::size_t level)
  {
    MeshPair meshes;
    const std::string unreadable = watch(2 * rows_.size(), [&] { meshes = load_meshes(series.levels[level]); });
    for (const io::MeshFile *file : {&meshes.source, &meshes.target}) {
      for (const std::string &warning : file->data.warnings) {
        say(fmt::format("rbfmap: warning: {}: {}\n", file->path, warning));
      }
      for (const io::TextColumn &column : file->data.text_columns) {
        say(fmt::format("rbfmap: warning: {}: {}\n", file->path, column.warning));
      }
    }
    for (const TestFunction &function : study_.functions) {
      for (const Variant &variant : study_.variants) {
        Row &row = rows_.emplace_back(Row{&series, level, &function, &variant});
        announce(row);
        const std::string failure = unreadable.empty() ? run(meshes, row) : unreadable;
        if (unreadable.empty()) {
          row.result.numbers["source_vertices"] = static_cast<double>(meshes.source.data.point_count());
          row.result.numbers["target_vertices"] = static_cast<double>(meshes.target.data.point_count());
        }
        if (!failure.empty()) {
          row.result.texts["failure"] = failure;
          ++failed_;
          say(fmt::format("failed: {}\n", printable(failure)));
        }
      }
    }
  }

  /// Does a step's work, and returns why it failed, if it did. Work that has ended a process is not done again.
  /// Each row has two steps: reading its meshes, and its run.
  std::string watch(std::size_t step, const std::function<void()> &work)
  {
    step_ = step;
    if (casualties_.causes.contains(step)) {
      return casualties_.causes.at(step);
    }
    std::string failure;
    casualties_.shared.step = static_cast<long>(step);
    try {
      work();
    } catch (const std::bad_alloc &) {
      failure = "Out of memory. Use smaller meshes.";
    } catch (const std::exception &error) {
      failure = error.what();
    }
    casualties_.shared.step = -1;
    return failure;
  }

  /// A new worker goes through the stored runs again, and does not repeat what the last has said.
  void say(const std::string &text) const
  {
    if (step_ >= casualties_.first_new()) {
      fmt::print(stderr, "{}", text);
    }
  }

  void announce(const Row &row) const
  {
    const std::string name = fmt::format("{} level {}, {}, {}", row.mesh->name, row.level + 1, row.function->name,
                                         variant_name(*row.variant));
    if (2 * rows_.size() - 1 > casualties_.first_new()) {
      fmt::print(stderr, "[{}/{}] {} ... ", rows_.size(), study_.runs_per_variant() * study_.variants.size(),
                 printable(name));
    }
  }

  /// Returns the reason of a failure. Failures are not stored, since their cause may pass. A folder that cannot be
  /// written ends the study.
  std::string run(const MeshPair &meshes, Row &row)
  {
    std::string inputs;
    std::optional<Result> stored;
    Outcome outcome;
    std::string failure = watch(2 * rows_.size() - 1, [&] {
      inputs = describe_inputs(study_, meshes, row);
      stored = folder_.find(inputs, study_.error_fields);
      outcome = stored ? Outcome{*stored} : perform(study_, meshes, row);
    });
    if (!failure.empty()) {
      return failure;
    }
    row.result = outcome.result;
    if (stored) {
      casualties_.shared.reused += step_ >= casualties_.first_new() ? 1 : 0;
    } else {
      folder_.store(inputs, row.result, study_.error_fields && outcome.error_field ? &*outcome.error_field : nullptr);
    }
    const double error = row.result.number("rms_error");
    say(fmt::format("{}, {:.3g} s{}\n", std::isnan(error) ? "no true field" : fmt::format("RMS error {:.2e}", error),
                    row.result.number("setup_seconds") + row.result.number("map_seconds"), stored ? " (stored)" : ""));
    return "";
  }

  const Study &study_;
  const Folder &folder_;
  Casualties &casualties_;
  std::vector<Row> rows_;
  std::size_t failed_ = 0;
  std::size_t step_ = 0;
};

} // namespace

int run_study(const std::string &file, const std::string &path)
{
  const Study plan = read_study(file);
  const Folder folder(path);
  return supervise([&](Casualties &casualties) {
    folder.leave_lock();
    io::TemporaryFile::remove_on_signals();
    Runner(plan, folder, casualties).run_all();
    return 0;
  });
}

} // namespace rbfmap::study
