#include "files/own_output.hpp"

#include "files/files.hpp"
#include "files/formats.hpp"
#include "files/meshes/nastran_cards.hpp"
#include "files/meshes/readers.hpp"
#include "files/text.hpp"
#include "files/xml.hpp"

namespace rbfmap::io
{
namespace
{

class Belongings
{
public:
  std::vector<std::string> paths;

  /// `deck` is the deck that includes the file, or else the file itself.
  void search(const std::string &path, const std::string &deck)
  {
    const Format *format = find_format(deck);
    if (format == nullptr || !searched_.insert(path)) {
      return;
    }
    try {
      if (format->extension == ".vtm" || format->extension.starts_with(".pv")) {
        search_list(parse_xml(read_file(path), path), path);
      } else if (format->read == read_abaqus || format->read == read_nastran) {
        const std::string text = normalize_text(read_file(path), path);
        format->read == read_abaqus ? search_abaqus({text, path}, path, deck)
                                    : search_nastran({text, path}, path, deck);
      }
    } catch (const FileError &) { // NOLINT(bugprone-empty-catch): the reader reports a broken file, if it needs it
    }
  }

private:
  void search_list(const XmlElement &element, const std::string &list)
  {
    for (const char *key : {"file", "Source"}) {
      if (const auto name = element.attribute(key)) {
        const std::string path = paths.emplace_back(beside(list, *name));
        search(path, path);
      }
    }
    for (const XmlElement &child : element.children) {
      search_list(child, list);
    }
  }

  /// Any keyword may have INPUT= or FILE=, also on a line that continues it.
  void search_abaqus(Cursor lines, const std::string &file, const std::string &deck)
  {
    for (std::string_view keyword; lines.next_line();) {
      std::string_view rest = trim(lines.line());
      keyword = rest.starts_with('*') ? trim(rest.substr(1)) : keyword;
      for (std::size_t sign = 0; !keyword.starts_with('*') && (sign = rest.find('=')) != std::string_view::npos;) {
        const std::string key = lower_case(trim(rest.substr(0, sign).substr(rest.rfind(',', sign) + 1)));
        rest = trim(rest.substr(sign + 1));
        if (key == "input" || key == "file") {
          const auto name =
              rest.starts_with('"') ? rest.substr(1, rest.find('"', 1) - 1) : rest.substr(0, rest.find(','));
          const std::string path = paths.emplace_back(included_path(trim(name), file, deck));
          search(path, lower_case(keyword).starts_with("include") ? deck : "");
        }
      }
    }
  }

  void search_nastran(Cursor lines, const std::string &file, const std::string &deck)
  {
    while (lines.next_line()) {
      if (const auto name = included_name(lines)) {
        const std::string path = paths.emplace_back(included_path(*name, file, deck));
        search(path, deck);
      }
    }
  }

  ListedFiles searched_;
};

} // namespace

std::vector<std::string> belongings_of(const std::string &path)
{
  Belongings belongings;
  belongings.search(path, path);
  return std::move(belongings.paths);
}

} // namespace rbfmap::io
