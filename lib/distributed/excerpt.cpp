#include "distributed/excerpt.hpp"

namespace rbfmap
{
namespace
{

/// On a surface, so many lie within a twentieth of a region's width from any of its points.
constexpr Index landmarks_per_rank = 256;

/// Of the meshes' extent; ten times that within which `Places` joins the nodes of two blocks.
constexpr double rounding_slack = 1e-9;

} // namespace

Excerpt::Excerpt(const Context &context, std::shared_ptr<const Regions> own_regions, const HostElements &dealt,
                 Index held_values, Seams own_seams)
    : regions(std::move(own_regions)), held(held_values), seams(std::move(own_seams)),
      context_(context), mesh_{dealt.form}
{
  // Room for the rings costs no memory until it is used, and spares a copy of all.
  const auto make_room = [](auto &list, const auto &start) { list.reserve(start.size() + start.size() / 2); };
  make_room(mesh_.nodes, dealt.nodes);
  make_room(mesh_.cells, dealt.cells);
  make_room(mesh_.elements, dealt.elements);
  make_room(mesh_.links, dealt.links);
  const auto [elements, values] = append(dealt);
  owned_ = elements;
  owned_values_ = values;
  home_ = mesh_.size();
  take_samples();
  const bool needs_one = (is_bare() ? mesh_.values() : home_) == 0 && !landmarks_.empty();
  if (context.ranks.sum(int{needs_one}) > 0) {
    fetch(
        needs_one ? 1 : 0,
        [&](Index) {
          return Vicinity{{landmarks_[0], landmarks_[0]}};
        },
        !is_bare());
  }
}

std::array<Index, 2> Excerpt::append(const HostElements &more)
{
  std::vector<Vertex> nodes(more.nodes.size(), -1);
  std::vector<Vertex> cells(more.cells.size(), -1);
  const auto add = [](auto &numbers, auto &list, const auto &entry, const Item &item) {
    Vertex &number = numbers[key_of(item)];
    if (number < 0) {
      list.push_back(entry);
      number = static_cast<Vertex>(list.size() - 1);
    }
    return number;
  };
  Index values = 0;
  for (const bool takes_all : {false, true}) {
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (nodes[i] < 0 && (takes_all || is_here(more.nodes[i].at))) {
        nodes[i] = add(nodes_, mesh_.nodes, more.nodes[i], more.nodes[i]);
      }
    }
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (cells[i] < 0 && (takes_all || is_here(more.cells[i].item.at))) {
        cells[i] = add(cells_, mesh_.cells, more.cells[i], more.cells[i].item);
      }
    }
    values = takes_all ? values : mesh_.values();
  }
  const auto add_element = [&](Index e) {
    if (Vertex &number = elements_[more.elements[e].id]; number < 0) {
      number = static_cast<Vertex>(mesh_.size());
      HostElement &element = mesh_.elements.emplace_back(more.elements[e]);
      element.cell = more.form.lists_cells ? cells[element.cell] : 0;
      std::ranges::for_each(more.nodes_of(e), [&](Vertex node) { mesh_.links.push_back(nodes[node]); });
    }
  };
  std::vector<Index> ghosts;
  for (Index e = 0; e < more.size(); ++e) {
    is_here(more.centre_of(e)) ? add_element(e) : ghosts.push_back(e);
  }
  const Index elements = mesh_.size();
  std::ranges::for_each(ghosts, add_element);
  return {elements, values};
}

void Excerpt::take_samples()
{
  std::vector<bool> has_element(mesh_.nodes.size());
  std::ranges::for_each(mesh_.links, [&](Vertex node) { has_element[node] = true; });
  std::vector<Point> own;
  own.reserve(max(mesh_.values(), std::ssize(mesh_.nodes)) + context_.ranks.size() * landmarks_per_rank);
  for (Index i = 0; i < (is_bare() ? mesh_.values() : std::ssize(mesh_.nodes)); ++i) {
    is_bare() ? own.push_back(mesh_.value(i).at) : has_element[i] ? own.push_back(mesh_.nodes[i].at) : void();
  }
  std::vector<Point> samples;
  // An odd step does not stay in one column of a grid as often.
  for (Index i = 0; i < std::ssize(own); i += divide_up(std::ssize(own), landmarks_per_rank) | 1) {
    samples.push_back(own[i]);
  }
  const std::vector<Index> lengths = gather_one<Index>(context_.ranks.communicator(), std::ssize(samples));
  landmarks_ = gather(context_.ranks.communicator(), samples.data(), lengths);
  // This rank's nodes take the place of its samples, so all ranks have the same first landmark.
  const auto first = landmarks_.begin() + std::reduce(lengths.begin(), lengths.begin() + context_.ranks.own());
  own.insert(own.begin(), landmarks_.begin(), first);
  own.insert(own.end(), first + std::ssize(samples), landmarks_.end());
  landmarks_ = std::move(own);
}

std::vector<Point> Excerpt::list_nodes() const
{
  std::vector<Point> points(mesh_.nodes.size());
  std::ranges::transform(mesh_.nodes, points.begin(), &Item::at);
  return points;
}

std::vector<Point> Excerpt::list_owned_values() const
{
  std::vector<Point> points(owned_values_);
  for (Index i = 0; i < owned_values_; ++i) {
    points[i] = mesh_.value(i).at;
  }
  return points;
}

const Tree &Excerpt::tree() const
{
  if (tree_.size() == 0) {
    tree_ = context_.backend.trees().build(upload(context_.backend, landmarks_).view());
  }
  return tree_;
}

std::vector<double> Excerpt::bound_distances(std::span<const Point> points) const
{
  Backend &backend = context_.backend;
  const auto find_nearest = [&](const std::vector<Point> &places) {
    if (places.empty()) {
      return places;
    }
    const Buffer<Vertex> nearest = backend.trees().nearest(tree(), upload(backend, places).view());
    return download(backend, copy_points(backend, tree().points.view(), nearest).view());
  };
  // Points that follow each other are mostly neighbours, so one search serves several of those far from any seam.
  constexpr std::size_t run = 8;
  std::vector<Point> places;
  for (std::size_t i = 0; i < points.size(); i += run) {
    places.push_back(points[min(i + run / 2, points.size() - 1)]);
  }
  const std::vector<Point> of_runs = find_nearest(std::exchange(places, {}));
  std::vector<double> distances(points.size());
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < points.size(); ++i) {
    distances[i] = length(points[i] - of_runs[i / run]);
    if (!regions->holds(widened({points[i], points[i]}, 2 * distances[i]))) {
      open.push_back(i);
      places.push_back(points[i]);
    }
  }
  for (std::size_t k = 0; const Point nearest : find_nearest(places)) {
    distances[open[k]] = length(places[k] - nearest);
    ++k;
  }
  return distances;
}

std::vector<Nearby> Excerpt::survey(std::span<const Point> points) const
{
  Backend &backend = context_.backend;
  return points.empty() ? std::vector<Nearby>() : backend.trees().survey(tree(), upload(backend, points).view()).read();
}

void Excerpt::add_ring()
{
  const Index first = std::exchange(ringed_, std::ssize(mesh_.nodes));
  settled_ = mesh_.size();
  const auto around = [&](Index k) {
    const Point at = mesh_.nodes[first + k].at;
    return Vicinity{{at, at}, rounding_slack * regions->extent()};
  };
  fetch(is_bare() ? 0 : ringed_ - first, around, true);
}

void Excerpt::fetch(Index count, const std::function<Vicinity(Index)> &vicinity_of, bool by_nodes)
{
  Communicator &ranks = context_.ranks.communicator();
  PerRank<Vicinity> questions(context_.ranks.size());
  for (Index k = 0; k < count; ++k) {
    const Vicinity vicinity = vicinity_of(k);
    if (vicinity.box.low.x > vicinity.box.high.x) {
      continue;
    }
    regions->visit(widened(vicinity.box, vicinity.distance),
                   [&](int rank) { rank != context_.ranks.own() ? questions[rank].push_back(vicinity) : void(); });
  }
  questions = exchange(ranks, std::move(questions));

  const auto is_wanted = [&](Vertex e, const Vicinity &vicinity) {
    return !by_nodes || std::ranges::any_of(mesh_.nodes_of(e), [&](Vertex node) {
      return squared_distance(vicinity.box, mesh_.nodes[node].at) <= vicinity.distance * vicinity.distance;
    });
  };
  std::vector<Consignment> answers(questions.size());
  for (std::size_t rank = 0; rank < questions.size(); ++rank) {
    if (!search_ && !questions[rank].empty()) {
      std::vector<Box> boxes(is_bare() ? owned_values_ : home_);
      for (Index i = 0; i < std::ssize(boxes); ++i) {
        const Box box = is_bare() ? Box{mesh_.value(i).at, mesh_.value(i).at} : mesh_.box_of(i);
        boxes[i] = widened(box, usual_margin * size_of(box));
      }
      search_.emplace(context_.backend, std::move(boxes));
    }
    if (search_) {
      (is_bare() ? answers[rank].values : answers[rank].elements) = search_->find(questions[rank], is_wanted);
    }
  }
  append(send(ranks, mesh_, answers));
}

Ownership Excerpt::make_ownership(std::unique_ptr<Peers> &peers) const
{
  peers = make_peers(context_, *this);
  return {peers.get(), nullptr, owned_, settled_, regions->own(), landmarks_.empty() ? Point{} : landmarks_[0]};
}

} // namespace rbfmap
