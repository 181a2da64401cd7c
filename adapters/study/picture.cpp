#include "files/file_error.hpp"
#include "files/vtk/base64.hpp"
#include "study/figures.hpp"
#include "study/markup.hpp"

#include <fmt/core.h>
#ifdef RBFMAP_HAS_PNG
#include <png.h>
#endif

#include <algorithm>
#include <cmath>
#include <sstream>

namespace rbfmap::study
{
namespace
{

constexpr int shades = 24;
constexpr int decades = 3;
constexpr double sharpness = 2; // pixels per SVG unit
constexpr double margin = 10;   // around the mesh, inside the frame
constexpr double axis_room = 72;

using Colour = std::array<unsigned char, 3>;

struct Image {
  int width = 0;
  int height = 0;
  std::vector<unsigned char> pixels{}; ///< 0 for the background, or 1 plus a shade; row by row from the top
};

/// Dark for small errors and bright for large ones, along viridis, which also reads in grey.
Colour colour_of(int shade)
{
  constexpr Colour stops[] = {{68, 1, 84},    {72, 45, 123}, {59, 82, 139},  {44, 114, 142}, {33, 145, 140},
                              {40, 174, 128}, {94, 201, 98}, {173, 220, 48}, {253, 231, 37}};
  const double position = 8.0 * shade / (shades - 1);
  const int stop = std::min(static_cast<int>(position), 7);
  Colour colour{};
  for (int i = 0; i < 3; ++i) {
    colour[i] = static_cast<unsigned char>(std::lerp(stops[stop][i], stops[stop + 1][i], position - stop));
  }
  return colour;
}

/// The image as a PNG file inside a "data:" address. Empty in a build without libpng.
std::string png_address([[maybe_unused]] const Image &image)
{
#ifdef RBFMAP_HAS_PNG
  std::vector<Colour> palette{{255, 255, 255}};
  for (int shade = 0; shade < shades; ++shade) {
    palette.push_back(colour_of(shade));
  }
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.width = image.width;
  png.height = image.height;
  png.format = PNG_FORMAT_RGB_COLORMAP;
  png.colormap_entries = palette.size();
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&png, bytes.data(), &size, 0, image.pixels.data(), 0, palette.data()) == 0) {
    throw std::bad_alloc();
  }
  std::ostringstream address;
  address << "data:image/png;base64,";
  io::write_base64({bytes.data(), size}, address);
  return address.str();
#else
  return "";
#endif
}

/// Looks along the axis `depth`, from its positive end if `side` is 1.
struct View {
  int across;
  int up;
  int depth;
  double side;
};

class Scene
{
public:
  explicit Scene(const io::MeshData &mesh) : points_(mesh.points)
  {
    const io::Field *field = io::find_field(mesh.point_fields, "error_magnitude");
    if (field == nullptr || field->size() != mesh.point_count() || field->size() == 0) {
      throw io::FileError("An error field was changed. Delete it from the folder \"fields\", and run the study again.");
    }
    for (std::size_t i = 0; i < mesh.point_count(); ++i) {
      errors_.push_back(field->as_double(i));
      worst_ = errors_[i] > errors_[worst_] ? i : worst_;
      for (int axis = 0; axis < 3; ++axis) {
        low_[axis] = std::min(low_[axis], points_[3 * i + axis]);
        high_[axis] = std::max(high_[axis], points_[3 * i + axis]);
      }
    }
    // The faces of a volume would hide its inside. Other cells than these are shown by their vertices.
    using enum io::CellType;
    const bool is_surface = mesh.cells.dimension() == 2;
    for (std::size_t cell = 0; cell < mesh.cells.size() && is_surface; ++cell) {
      const io::CellType type = mesh.cells.types[cell];
      const auto corners = mesh.cells[cell];
      for (std::size_t k = 2; k < corners.size() && type >= Triangle && type <= Quad; ++k) {
        triangles_.insert(triangles_.end(),
                          {corners[type == TriangleStrip || type == Pixel ? k - 2 : 0], corners[k - 1], corners[k]});
      }
    }
  }

  Figure draw(const std::string &caption)
  {
    std::array axes{0, 1, 2};
    std::stable_sort(axes.begin(), axes.end(), [&](int a, int b) { return extent(a) > extent(b) * 1.05; });
    const bool slender = extent(axes[1]) < 0.45 * extent(axes[0]);
    if (!slender && axes[0] > axes[1]) {
      std::swap(axes[0], axes[1]);
    }
    std::vector<View> views{{axes[0], axes[1], axes[2], 1}};
    if (extent(axes[2]) > 1e-6 * extent(axes[0])) {
      views.push_back(triangles_.empty() ? View{axes[0], axes[2], axes[1], 1} : View{axes[0], axes[1], axes[2], -1});
    }
    const double longest = std::max(extent(axes[0]), extent(axes[1]));
    scale_ = longest > 0 ? (slender ? 760 : 330) / longest : 1;
    std::string svg;
    double x = axis_room;
    double y = 26;
    double width = 0;
    double height = 0;
    for (const View &view : views) {
      const std::vector<unsigned char> front = image_.pixels;
      render(view);
      if (view.side < 0 && image_.pixels == front) {
        break; // a single sheet looks the same from behind
      }
      svg += draw_view(view, x, y);
      width = std::max(width, x + size(view.across));
      height = std::max(height, y + size(view.up) + 44);
      (slender ? y : x) += slender ? size(view.up) + 70 : size(view.across) + axis_room;
    }
    const double bar = std::max(height - 70, 150.0);
    return {"error", caption, svg_document(width + 110, bar + 70, caption, svg + draw_colour_bar(width + 26, 26, bar)),
            width > 450};
  }

private:
  using Point = std::array<double, 4>; ///< column, row, nearness and error

  [[nodiscard]] double extent(int axis) const { return high_[axis] - low_[axis]; }
  [[nodiscard]] double size(int axis) const { return std::ceil(extent(axis) * scale_ + 2 * margin); }

  /// Where an error lies, from 0 at the bottom of the colour bar to 1 at its top.
  [[nodiscard]] double level(double error) const { return 1 + std::log10(error / errors_[worst_]) / decades; }

  [[nodiscard]] Point project(const View &view, std::size_t vertex) const
  {
    const double *p = &points_[3 * vertex];
    return {sharpness * (margin + (p[view.across] - low_[view.across]) * scale_),
            sharpness * (margin + (high_[view.up] - p[view.up]) * scale_), view.side * p[view.depth], errors_[vertex]};
  }

  void plot(int column, int row, double nearness, double error)
  {
    if (column < 0 || column >= image_.width || row < 0 || row >= image_.height) {
      return;
    }
    const int pixel = row * image_.width + column;
    if (nearness > nearness_[pixel]) {
      nearness_[pixel] = nearness;
      const double shade = std::fmin(std::fmax(level(error) * shades, 0), shades - 1);
      image_.pixels[pixel] = static_cast<unsigned char>(1 + shade);
    }
  }

  void fill(const Point &a, const Point &b, const Point &c)
  {
    const double area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
    const auto [x0, x1] = std::minmax({a[0], b[0], c[0]});
    const auto [y0, y1] = std::minmax({a[1], b[1], c[1]});
    for (int row = static_cast<int>(y0); row <= y1; ++row) {
      for (int column = static_cast<int>(x0); column <= x1; ++column) {
        const double dx = column + 0.5 - a[0];
        const double dy = row + 0.5 - a[1];
        const double v = (dx * (c[1] - a[1]) - dy * (c[0] - a[0])) / area;
        const double w = (dy * (b[0] - a[0]) - dx * (b[1] - a[1])) / area;
        if (v >= -1e-9 && w >= -1e-9 && v + w <= 1 + 1e-9) {
          const auto blend = [&](int i) { return a[i] + v * (b[i] - a[i]) + w * (c[i] - a[i]); };
          plot(column, row, blend(2), blend(3));
        }
      }
    }
  }

  void render(const View &view)
  {
    image_.width = static_cast<int>(sharpness * size(view.across));
    image_.height = static_cast<int>(sharpness * size(view.up));
    image_.pixels.assign(image_.width * image_.height, 0);
    nearness_.assign(image_.pixels.size(), -HUGE_VAL);
    for (std::size_t i = 0; i < triangles_.size(); i += 3) {
      fill(project(view, triangles_[i]), project(view, triangles_[i + 1]), project(view, triangles_[i + 2]));
    }
    if (std::count(image_.pixels.begin(), image_.pixels.end(), 0) < std::ssize(image_.pixels)) {
      return;
    }
    // Without a surface to see, larger errors go in front, so that none is hidden.
    const double share = static_cast<double>(image_.pixels.size()) / static_cast<double>(errors_.size());
    const int radius = static_cast<int>(std::clamp(0.7 * std::sqrt(share), 3.0, 8.0));
    for (std::size_t vertex = 0; vertex < errors_.size(); ++vertex) {
      const Point p = project(view, vertex);
      for (int dy = -radius; dy <= radius; ++dy) {
        for (int dx = -radius; dx <= radius; ++dx) {
          if (dx * dx + dy * dy <= radius * radius + radius / 2) {
            plot(static_cast<int>(p[0]) + dx, static_cast<int>(p[1]) + dy, p[3], p[3]);
          }
        }
      }
    }
  }

  [[nodiscard]] std::string draw_view(const View &view, double x, double y) const
  {
    const double width = size(view.across);
    const double height = size(view.up);
    const std::string box = fmt::format(R"(x="{}" y="{}" width="{}" height="{}")", x, y, width, height);
    const std::string address = png_address(image_);
    std::string svg = address.empty() ? svg_text(x + 6, y + 15, "start", "No picture: build rbfmap with libpng-dev.")
                                      : fmt::format(R"(<image {} xlink:href="{}"/>)", box, address);
    svg += fmt::format(R"(<rect {} fill="none" stroke="#000"/>)", box);
    const auto name = [](int axis) { return fmt::format(R"(<tspan font-style="italic">{}</tspan>)", "xyz"[axis]); };
    for (const double end : {0.0, 1.0}) {
      const auto label = [&](int axis) {
        const double value = low_[axis] + end * extent(axis);
        const double digits = std::log10(std::max(std::abs(value) / extent(axis), 1.0));
        return fmt::format("{:.{}g}", std::abs(value) < 1e-3 * extent(axis) ? 0 : value,
                           3 + static_cast<int>(std::fmin(digits, 6)));
      };
      const double column = x + margin + end * extent(view.across) * scale_;
      const double row = y + margin + (1 - end) * extent(view.up) * scale_;
      svg += svg_line(column, y + height, column, y + height + 4, "#000") + svg_line(x - 4, row, x, row, "#000") +
             svg_text(column, y + height + 18, "middle", label(view.across));
      svg += end == 0 || height > 36 ? svg_text(x - 7, row + 4.5, "end", label(view.up)) : "";
    }
    const Point worst = project(view, worst_);
    for (const char *ring : {R"(stroke="#fff" stroke-width="4")", R"(stroke="#000" stroke-width="1.5")"}) {
      svg += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="8" fill="none" {}/>)", x + worst[0] / sharpness,
                         y + worst[1] / sharpness, ring);
    }
    const char *how = triangles_.empty() ? "Projected along " : view.side > 0 ? "Surface facing +" : "Surface facing −";
    return svg + svg_text(x + width / 2, y + height + 22, "middle", name(view.across)) +
           svg_text(x - (height > 80 ? 18 : 60), y + height / 2 + 4, "middle", name(view.up)) +
           (extent(view.depth) > 0 ? svg_text(x, y - 7, "start", how + name(view.depth)) : "");
  }

  [[nodiscard]] std::string draw_colour_bar(double x, double y, double height) const
  {
    std::string svg;
    for (int shade = 0; shade < shades; ++shade) {
      const Colour colour = colour_of(shade);
      svg += fmt::format(R"(<rect x="{}" y="{}" width="14" height="{:.2f}" fill="#{:02x}{:02x}{:02x}"/>)", x, y,
                         height * (shades - shade) / shades, colour[0], colour[1], colour[2]);
    }
    const int highest = static_cast<int>(std::floor(std::log10(errors_[worst_])));
    for (int exponent = highest; exponent > highest - decades; --exponent) {
      const double at = y + height * (1 - level(std::pow(10.0, exponent)));
      svg += svg_line(x + 14, at, x + 19, at, "#000") + svg_text(x + 22, at + 4.5, "start", svg_power(exponent));
    }
    return svg + svg_text(x + 74, y + height / 2, "middle", "Magnitude of the error", true);
  }

  const std::vector<double> &points_;
  std::vector<double> errors_;
  std::vector<std::int64_t> triangles_;
  std::size_t worst_ = 0;
  std::array<double, 3> low_{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  std::array<double, 3> high_{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
  double scale_ = 1;
  Image image_;
  std::vector<double> nearness_;
};

} // namespace

Figure draw_error(const io::MeshData &mesh, const std::string &caption)
{
  return Scene(mesh).draw(caption);
}

} // namespace rbfmap::study
