#pragma once

#include "files/mesh_data.hpp"
#include "study/results.hpp"

#include <filesystem>

namespace rbfmap::study
{

/// A study's output folder. Each file appears whole or not at all, and each run is on the disk when it is stored.
class Folder
{
public:
  /// Creates or opens the folder. Throws if it holds something else, has a later format, or is in use.
  explicit Folder(const std::string &path);

  /// What this version stored for these inputs, unless that is damaged or lacks an error field that is wanted.
  [[nodiscard]] std::optional<Result> find(const std::string &inputs, bool with_field) const;

  /// Stores the field, if not null, and notes its name in the result.
  void store(const std::string &inputs, Result &result, const io::MeshData *field) const;

  /// In a forked child: lets the lock end with the parent, which a new study may follow at once.
  void leave_lock() const;

  /// If the last report has another title, or results that these lack, copies it and its tables to a new folder
  /// inside this one, and returns that.
  [[nodiscard]] std::optional<std::string> keep_other_study(const Study &study, const std::vector<Series> &all) const;

  /// Writes results.csv and results.json.
  void write_tables(const Study &study, const std::vector<Series> &all) const;

  /// Removes the numbered figures of an earlier report.
  void clear_figures() const;

  void write(const std::string &name, std::string_view content) const;
  [[nodiscard]] std::string path_of(const std::string &name) const { return path_ / name; }

private:
  void claim() const;
  /// Moves another release's run for these inputs, and its field, to a folder with that release's name.
  void keep_other_release(const std::string &inputs) const;

  std::filesystem::path path_;
  int lock_; ///< the folder's descriptor, which stays open and locked until the process ends
};

/// Writes report.html, and each of its figures as a file.
void write_report(const Study &study, const std::vector<Series> &all, const Folder &folder);

} // namespace rbfmap::study
