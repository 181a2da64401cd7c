#include "study/folder.hpp"

#include "files/file_error.hpp"
#include "files/files.hpp"
#include "files/formats.hpp"
#include "study/markup.hpp"
#include "study/meshes.hpp"

#include <rbfmap/system.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <unistd.h>

#include <ostream>
#include <set>

namespace rbfmap::study
{
namespace
{

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr int format_version = 1;
constexpr const char *marker_file = "rbfmap-study.json";
constexpr const char *temporaries = ".rbfmap-????????????????"; // as io::OutputFile names them

fs::path created(const std::string &path)
{
  std::error_code error;
  fs::create_directories(path, error);
  if (error) {
    throw io::FileError(fmt::format("cannot create the folder {}: {}. Choose another.", path, error.message()));
  }
  return path;
}

void sync_to_disk(const fs::path &path)
{
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  ::fsync(descriptor);
  ::close(descriptor);
}

bool matches(const fs::path &path, const char *pattern)
{
  return ::fnmatch(pattern, path.filename().c_str(), 0) == 0;
}

void remove_matching(const fs::path &folder, const char *pattern)
{
  for (const fs::directory_entry &entry : fs::directory_iterator(folder)) {
    if (entry.is_regular_file() && matches(entry, pattern)) {
      fs::remove(entry);
    }
  }
}

/// The result is a discarded value if the file is missing, damaged, or far larger or deeper than any that a study
/// writes.
Json read_json(const fs::path &path)
{
  std::error_code error;
  const bool readable = fs::file_size(path, error) < (1U << 20);
  const auto shallow = [](int depth, Json::parse_event_t, Json &) { return depth < 8; };
  return Json::parse(readable ? io::read_file(path) : "", shallow, false);
}

std::string dump(const Json &json)
{
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string field_name(const std::string &inputs)
{
  return fmt::format("fields/{}.vtu", digest(inputs));
}

std::string run_name(const std::string &inputs)
{
  return fmt::format("runs/{}.json", digest(inputs));
}

/// What tells the successful runs apart, and their errors. Times differ whenever a run is repeated.
std::set<std::string> findings_of(const Json &runs)
{
  std::set<std::string> findings;
  for (const Json &run : runs) {
    Json finding = Json::array();
    for (const char *key : {"mesh", "function", "options", "source_vertices", "target_vertices", "rms_error"}) {
      finding.push_back(run.at(key));
    }
    if (run.at("status") == "ok") {
      findings.insert(dump(finding));
    }
  }
  return findings;
}

} // namespace

Folder::Folder(const std::string &path) : path_(created(path)), lock_(::open(path.c_str(), O_RDONLY | O_CLOEXEC))
{
  // Some cluster file systems have no locks, which is no reason to fail.
  if (::flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw io::FileError(fmt::format("another study is running in {}. Wait for it, or choose another folder.", path));
  }
  io::TemporaryFile::remove_on_signals();
  claim();
  for (const char *name : {".", "runs", "fields", "plots"}) {
    remove_matching(created(path_ / name), temporaries);
  }
}

void Folder::claim() const
{
  if (!fs::exists(path_ / marker_file)) {
    for (const fs::directory_entry &entry : fs::directory_iterator(path_)) {
      if (!matches(entry, temporaries)) {
        throw io::FileError(fmt::format("{} is not empty and is no study's folder, so it was left as it is. Choose a "
                                        "new or empty folder.",
                                        path_.string()));
      }
    }
    return write(marker_file, dump({{"format", format_version}}));
  }
  const Json json = read_json(path_ / marker_file);
  if (!json.contains("format") || !json["format"].is_number_unsigned() || json["format"] == 0) {
    throw io::FileError(
        fmt::format("{} is damaged, so the folder was left as it is. Choose a new folder.", path_of(marker_file)));
  }
  if (json["format"] > format_version) {
    throw io::FileError(fmt::format("{} has format {}, and this rbfmap reads up to {}. Update rbfmap, or choose a new "
                                    "folder.",
                                    path_.string(), json["format"].dump(), format_version));
  }
}

std::optional<Result> Folder::find(const std::string &inputs, bool with_field) const
{
  try {
    const Json json = read_json(path_ / run_name(inputs));
    if (json.at("format") != format_version || json.at("version") != std::string(version()) ||
        json.at("inputs") != printable(inputs)) {
      return std::nullopt;
    }
    Result result;
    json.at("numbers").get_to(result.numbers);
    json.at("texts").get_to(result.texts);
    json.at("warnings").get_to(result.warnings);
    result.texts.erase("error_field");
    if (with_field && result.numbers.contains("max_error")) {
      std::error_code error;
      if (json.at("field_bytes") != fs::file_size(path_ / field_name(inputs), error) || error) {
        return std::nullopt;
      }
      result.texts["error_field"] = field_name(inputs);
    }
    return result;
  } catch (const Json::exception &) {
    return std::nullopt;
  }
}

void Folder::keep_other_release(const std::string &inputs) const
{
  const Json json = read_json(path_ / run_name(inputs));
  const std::string release = json.contains("version") && json["version"].is_string() ? json["version"] : "";
  if (release.empty() || release == version() || release.find_first_not_of("0123456789.") != std::string::npos) {
    return;
  }
  for (const std::string &name : {field_name(inputs), run_name(inputs)}) {
    const fs::path kept = path_ / ("rbfmap-" + release) / name;
    if (fs::exists(path_ / name)) {
      created(kept.parent_path());
      fs::rename(path_ / name, kept);
    }
  }
}

void Folder::store(const std::string &inputs, Result &result, const io::MeshData *field) const
{
  keep_other_release(inputs);
  Json json{{"format", format_version},    {"version", std::string(version())},
            {"inputs", printable(inputs)}, {"numbers", result.numbers},
            {"texts", result.texts},       {"warnings", result.warnings}};
  if (field != nullptr) {
    const std::string name = field_name(inputs);
    fs::remove(path_ / run_name(inputs)); // an earlier run must not be found beside this one's field
    io::write_file(path_of(name), [&](std::ostream &stream) { io::format_of(name).write(*field, stream); });
    json["field_bytes"] = fs::file_size(path_ / name);
    result.texts["error_field"] = name;
    sync_to_disk(path_ / name);
  }
  write(run_name(inputs), dump(json));
  sync_to_disk(path_ / run_name(inputs));
}

void Folder::leave_lock() const
{
  ::close(lock_);
}

std::optional<std::string> Folder::keep_other_study(const Study &study, const std::vector<Series> &all) const
{
  if (!fs::exists(path_ / "results.json")) {
    return std::nullopt;
  }
  try {
    const Json old = Json::parse(io::read_file(path_of("results.json")));
    if (dump(old.at("title")) == dump(study.title) &&
        std::ranges::includes(findings_of(runs_json(all)), findings_of(old.at("runs")))) {
      return std::nullopt;
    }
  } catch (const Json::exception &) { // NOLINT(bugprone-empty-catch): what cannot be compared is kept
  }
  int number = 1;
  while (!fs::create_directory(path_ / fmt::format("earlier-{}", number))) {
    ++number;
  }
  fs::path kept = path_ / fmt::format("earlier-{}", number);
  for (const char *name : {"report.html", "results.csv", "results.json"}) {
    if (fs::exists(path_ / name)) {
      fs::copy_file(path_ / name, kept / name);
    }
  }
  return kept;
}

void Folder::write_tables(const Study &study, const std::vector<Series> &all) const
{
  write("results.csv", runs_csv(all));
  write("results.json", dump({{"format", format_version},
                              {"version", std::string(version())},
                              {"title", study.title},
                              {"runs", runs_json(all)}}));
}

void Folder::clear_figures() const
{
  for (const char *pattern : {"[0-9]*-spacing.svg", "[0-9]*-time.svg", "[0-9]*-sweep.svg", "[0-9]*-error.svg"}) {
    remove_matching(path_ / "plots", pattern);
  }
}

void Folder::write(const std::string &name, std::string_view content) const
{
  io::write_file(path_of(name), [&](std::ostream &stream) { stream << content; });
}

} // namespace rbfmap::study
