#include "files/binary.hpp"
#include "files/tables/formats.hpp"
#include "files/tables/npy_literal.hpp"
#include "files/tables/npy_types.hpp"
#include "files/tables/table.hpp"
#include "files/text.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace rbfmap::io
{
namespace
{

constexpr std::size_t longest_header = std::size_t{1} << 20;

/// A member of a structured array's rows, or a column of a plain array.
struct Member {
  std::string name;
  std::string code;                 ///< such as <f8
  std::optional<NumberType> type{}; ///< none for text, dates, complex numbers and the like
  std::size_t size = 0;             ///< of one component, in bytes
  std::size_t components = 1;
  std::size_t offset = 0; ///< in its row
};

class NpyReader
{
public:
  NpyReader(std::string_view bytes, const std::string &file_name) : data_(bytes), file_name_(file_name) {}

  MeshData read()
  {
    const Literal header = read_header();
    const Literal &description = entry(header, "descr");
    const std::vector<std::size_t> shape = read_shape(entry(header, "shape"));
    const std::string &order = entry(header, "fortran_order").text;
    if (order != "True" && order != "False") {
      damaged("fortran_order is neither True nor False");
    }
    const bool plain = description.kind == Literal::Kind::String;
    by_columns_ = plain && order == "True";
    plain ? describe_plain(description.text, shape) : describe_structured(description, shape);
    rows_ = shape[0];

    std::vector<std::string> names;
    names.reserve(members_.size());
    for (const Member &member : members_) {
      names.push_back(member.name);
    }
    TableLayout layout = lay_out(names, file_name_);
    check_members(layout);
    if (rows_ > data_.size() / row_size_) {
      fail_at(file_name_,
              "the header announces {} rows of {} bytes, but only {} bytes follow. The file is truncated: copy or save "
              "it again.",
              rows_, row_size_, data_.size());
    }
    if (const std::size_t extra = data_.size() - rows_ * row_size_; extra > 0) {
      layout.warnings.push_back(fmt::format("the {} bytes after the first array are left out.", extra));
    }
    std::vector<Field> columns;
    columns.reserve(members_.size());
    for (const Member &member : members_) {
      columns.push_back(member.type ? read_column(member) : Field{});
    }
    return assemble(layout, std::move(columns));
  }

private:
  Literal read_header()
  {
    if (!data_.starts_with(npy_magic)) {
      fail_at(file_name_,
              "this is no NPY file. Save one array with numpy.save; archives (.npz) and pickles are not read.");
    }
    const auto version = static_cast<unsigned char>(take(npy_magic.size() + 2)[npy_magic.size()]);
    if (version < 1 || version > 3) {
      fail_at(file_name_, "NPY version {} is not known. Save the array in version 1, 2 or 3.", version);
    }
    std::size_t length = 0;
    int shift = 0;
    for (const char byte : take(version == 1 ? 2 : 4)) {
      length |= std::size_t{static_cast<unsigned char>(byte)} << std::exchange(shift, shift + 8);
    }
    if (length > longest_header) {
      fail_at(file_name_, "the NPY header is longer than the limit of 1 MiB. Save fewer fields.");
    }
    return parse_literal(take(length), version == 3, file_name_);
  }

  std::string_view take(std::size_t count)
  {
    if (count > data_.size()) {
      fail_at(file_name_, "the file ends within its header. It is truncated: copy or save it again.");
    }
    return std::exchange(data_, data_.substr(count)).substr(0, count);
  }

  [[nodiscard]] const Literal &entry(const Literal &dict, std::string_view key) const
  {
    for (std::size_t i = 0; i + 1 < dict.items.size(); i += 2) {
      if (dict.items[i].text == key) {
        return dict.items[i + 1];
      }
    }
    damaged(fmt::format("{} is missing", key));
  }

  [[nodiscard]] std::vector<std::size_t> read_shape(const Literal &tuple) const
  {
    if (tuple.kind != Literal::Kind::Group) {
      damaged("a shape is no tuple");
    }
    std::vector<std::size_t> shape;
    for (const Literal &item : tuple.items) {
      const std::string_view text = item.text;
      const auto extent = parse_number<std::size_t>(text.substr(0, text.find('L'))); // Python 2 writes 3L
      if (!extent) {
        damaged(fmt::format("a shape holds {}", excerpt(text)));
      }
      shape.push_back(*extent);
    }
    return shape;
  }

  void describe_plain(const std::string &code, const std::vector<std::size_t> &shape)
  {
    const Member member = typed("", code);
    if (shape.size() != 2 || shape[1] < 2 || shape[1] > 3) {
      std::string extents;
      for (const std::size_t extent : shape) {
        extents += fmt::format("{}{}", extents.empty() ? "" : ", ", extent);
      }
      fail_at(file_name_,
              "the shape ({}) does not tell which numbers are coordinates. Save points as (n, 2) or (n, 3), or name "
              "the columns: numpy.rec.fromarrays(a.T, names=\"x,y,z,f\").",
              extents);
    }
    add_axes(member, shape[1]);
  }

  void describe_structured(const Literal &description, const std::vector<std::size_t> &shape)
  {
    if (shape.size() != 1) {
      fail_at(file_name_, "the structured array has {} dimensions. Save a.ravel(), with a row per point.",
              shape.size());
    }
    const bool has_x = std::ranges::any_of(description.items, [](const Literal &item) {
      return !item.items.empty() && column_key(item.items[0].text) == "x";
    });
    for (const Literal &item : description.items) {
      const Member member = read_member(item);
      if (!has_x && lower_case(member.name) == "points" && (member.components == 2 || member.components == 3)) {
        add_axes(member, member.components);
      } else {
        add(member);
      }
    }
  }

  [[nodiscard]] Member read_member(const Literal &item) const
  {
    const std::vector<Literal> &parts = item.items;
    if (parts.size() < 2 || parts.size() > 3) {
      damaged("a field is not (name, type) or (name, type, shape)");
    }
    const Literal &label = parts[0].items.empty() ? parts[0] : parts[0].items.back(); // (title, name)
    if (label.kind != Literal::Kind::String) {
      damaged("a field's name is not in quotes");
    }
    const std::string &name = label.text;
    if (parts[1].kind == Literal::Kind::Group) {
      fail_at(file_name_, "the field {} has fields of its own. Save them side by side.", excerpt(name));
    }
    Member member = typed(name, parts[1].text);
    for (const std::size_t extent : parts.size() == 3 ? read_shape(parts[2]) : std::vector<std::size_t>{}) {
      member.components = std::min(member.components * std::min(extent, most_columns + 1), most_columns + 1);
    }
    if (member.components == 0) {
      member.type.reset();
    }
    return member;
  }

  [[nodiscard]] Member typed(const std::string &name, const std::string &code) const
  {
    if (code.size() >= 2 && code[1] == 'O') {
      fail_at(file_name_,
              "the array holds Python objects, and pickles are never read. Convert it to numbers with astype.");
    }
    const auto size = code.size() < 3 ? std::nullopt : parse_number<std::uint32_t>(code.substr(2, code.find('[') - 2));
    if (!size || code.find_first_of("<>|=") != 0) {
      damaged(fmt::format("the type {} is not known", excerpt(code)));
    }
    Member member{name, code, std::nullopt, std::size_t{*size} * (code[1] == 'U' ? 4 : 1)};
    for (const auto &[known, type] : npy_types) {
      if (code.substr(1) == known) {
        member.type = type;
      }
    }
    return member;
  }

  void add_axes(Member member, std::size_t count)
  {
    member.components = 1;
    for (std::size_t axis = 0; axis < count; ++axis) {
      member.name = "xyz"[axis];
      add(member);
    }
  }

  void add(Member member)
  {
    column_count_ += member.components;
    if (column_count_ > most_columns) {
      fail_at(file_name_, "a row has more than {} values, which is the limit. Save fewer fields.", most_columns);
    }
    member.offset = row_size_;
    row_size_ += member.size * member.components;
    members_.push_back(std::move(member));
  }

  /// Drops the fields that hold no numbers, and refuses such a member as part of anything larger.
  void check_members(TableLayout &layout) const
  {
    const auto require_scalars = [&](const std::vector<std::size_t> &columns) {
      for (const std::size_t column : columns) {
        if (const Member &member = members_[column]; !member.type || member.components != 1) {
          fail_at(file_name_, "{} must be one number per point, but is {} of the type {}. Save it as one float64.",
                  excerpt(member.name), member.components, excerpt(member.code));
        }
      }
    };
    require_scalars(layout.axes);
    std::erase_if(layout.fields, [&](const ColumnGroup &field) {
      const Member &first = members_[field.columns[0]];
      if (field.columns.size() > 1) {
        require_scalars(field.columns);
      } else if (!first.type) {
        layout.warnings.push_back(left_out(field.name, "no float32, float64 or integers but " + excerpt(first.code)));
      }
      return !first.type;
    });
  }

  [[nodiscard]] Field read_column(const Member &member) const
  {
    const std::size_t size = member.size * member.components;
    std::string bytes(rows_ * size, '\0');
    for (std::size_t row = 0; row < rows_; ++row) {
      data_.copy(&bytes[row * size], size,
                 by_columns_ ? member.offset * rows_ + row * size : member.offset + row * row_size_);
    }
    const char mark = member.code[0];
    const std::endian order = mark == '<' ? std::endian::little : mark == '>' ? std::endian::big : std::endian::native;
    const NumberType type = *member.type;
    const auto decode = [&](auto zero) { return decode_numbers<decltype(zero)>(bytes, type, order); };
    return {member.name, member.components, type, read_values_of(type, decode)};
  }

  [[noreturn]] void damaged(const std::string &fault) const
  {
    fail_at(file_name_, "in the NPY header, {}. Save the array again with numpy.save.", fault);
  }

  std::string_view data_; ///< what has not been read
  const std::string &file_name_;
  std::vector<Member> members_;
  std::size_t rows_ = 0;
  std::size_t row_size_ = 0;
  std::size_t column_count_ = 0;
  bool by_columns_ = false;
};

} // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): every format has this signature
MeshData read_npy(std::string bytes, const std::string &file_name)
{
  return NpyReader(bytes, file_name).read();
}

} // namespace rbfmap::io
