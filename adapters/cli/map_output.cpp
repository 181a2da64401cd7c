#include "cli/map_output.hpp"

#include "cli/card_choice.hpp"
#include "files/field_choice.hpp"
#include "files/formats.hpp"
#include "files/load_cards.hpp"
#include "files/matrix_market.hpp"
#include "files/text.hpp"

#include <fmt/format.h>

#include <ostream>

namespace rbfmap::cli
{
namespace
{

/// Empty if the path cannot be resolved; opening it then says why.
std::filesystem::path resolve(const std::string &path)
{
  std::error_code error;
  return io::resolve(path, error);
}

/// Refuses a further output that is one of the files taken so far, and takes it.
void claim_path(const std::string &what, const std::string &path, std::vector<std::string> &taken)
{
  const std::filesystem::path resolved = resolve(path);
  for (const std::string &other : taken) {
    if (!resolved.empty() && resolved == resolve(other)) {
      throw UsageError(fmt::format("--{0} would overwrite {1}. Give the {0} a file of its own.", what, other));
    }
  }
  taken.push_back(path);
}

} // namespace

MapOutput::MapOutput(const MapArguments &arguments, Console &console) : arguments_(arguments), console_(console)
{
  io::TemporaryFile::remove_on_signals();
  std::vector<std::string> taken{arguments.source, arguments.target, arguments.output, arguments.config.value_or("")};
  if (arguments.report) {
    claim_path("report", *arguments.report, taken);
    report_.emplace(*arguments.report);
  }
  if (arguments.matrix) {
    claim_path("matrix", *arguments.matrix, taken);
    matrices_.emplace_back(*arguments.matrix);
  }
  for (const std::string &path : arguments.matrix_factors) {
    claim_path("matrix-factors", path, taken);
    matrices_.emplace_back(path);
  }
  if (io::extension_of(arguments.output) == ".pvd") {
    holds_cells_ = true;
    series_.emplace(arguments.output);
    return;
  }
  if (io::takes_cards(arguments.output) && arguments.move) {
    throw UsageError("--move gives a mesh, and a deck is written only as load cards. Write a .vtu or .csv file.");
  }
  holds_cells_ = !io::takes_cards(arguments.output) && io::output_format_of(arguments.output).holds_cells;
  file_.emplace(arguments.output);
}

void MapOutput::check(const io::MeshFile &source, const io::MeshFile &target)
{
  inputs_.insert(source.path);
  inputs_.insert(source.data.piece_files.begin(), source.data.piece_files.end());
  inputs_.insert(target.data.piece_files.begin(), target.data.piece_files.end());
  if (io::takes_cards(arguments_.output)) {
    io::require_labels(target.data, target.path);
  } else if (!holds_cells_ && !std::ranges::all_of(target.data.cell_fields, io::is_identifier)) {
    console_.warn(fmt::format("{} cannot hold the cell fields of {}. Write a .vtu file to keep them.",
                              arguments_.output, target.path));
  }
}

void MapOutput::add(double time, const io::MeshFile &target, const std::vector<MapReport> &reports)
{
  const std::string &path = arguments_.output;
  bool holds_target = false;
  if (series_) {
    series_->add(time, target.data);
  } else if (io::takes_cards(path)) {
    const io::LoadCards cards = choose_cards(target.data, reports, arguments_, console_);
    file_->write([&](std::ostream &stream) { io::write_cards(target.data, cards, path, stream); });
  } else {
    const io::Format &format = io::output_format_of(path);
    const std::vector<std::string> losses = io::losses_in(format, target.data);
    for (const std::string &loss : losses) {
      console_.warn(fmt::format("{}: {}", path, loss));
    }
    file_->write([&](std::ostream &stream) { format.write(target.data, stream); });
    holds_target =
        losses.empty() && target.data.warnings.empty() && !arguments_.move && arguments_.target_parts.empty();
  }
  if (!holds_target) {
    inputs_.insert(target.path);
  }
  ++steps_;
}

/// A copy of a series would list steps that have been replaced, so that is refused.
void MapOutput::keep_inputs() const
{
  if (series_) {
    std::set<std::filesystem::path> written{resolve(arguments_.output)};
    for (std::size_t step = 0; step < steps_; ++step) {
      written.insert(resolve(series_->path_of(step)));
    }
    for (const std::string &input : inputs_) {
      if (written.contains(resolve(input))) {
        throw UsageError(fmt::format("the series would overwrite {}. Give the output another name.", input));
      }
    }
    return;
  }
  const auto replaced = std::ranges::find_if(inputs_, [&](const std::string &path) { return file_->replaces(path); });
  if (replaced != inputs_.end() && io::takes_cards(arguments_.output)) {
    throw UsageError(fmt::format(
        "the load cards would replace {}. Give them a file of their own, and include that in the deck.", *replaced));
  }
  if (replaced != inputs_.end()) {
    console_.warn(fmt::format("the output replaces {}. The old file is kept as {}.", *replaced, file_->keep_old()));
  }
}

void MapOutput::commit(const std::array<SparseMatrix, 3> &matrices, const std::string &report)
{
  for (std::size_t i = 0; i < matrices_.size(); ++i) {
    matrices_[i].write([&](std::ostream &stream) { io::write_matrix_market(matrices.at(i), stream); });
  }
  if (report_) {
    report_->write([&](std::ostream &stream) { stream << report; });
  }
  keep_inputs();
  if (report_) {
    report_->commit();
  }
  std::ranges::for_each(matrices_, &io::OutputFile::commit);
  series_ ? series_->commit() : file_->commit();
}

} // namespace rbfmap::cli
