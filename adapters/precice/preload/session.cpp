#include "precice/preload/session.hpp"

#include "precice/preload/greeting.hpp"
#include "precice/preload/ports.hpp"

#include <fmt/core.h>

#include <dlfcn.h>

#include <algorithm>

namespace rbfmap::coupling
{
namespace
{

/// The function that preCICE calls: the program's own, or else that of the MPI which preCICE has brought.
template <class Function>
Function *find_mpi(const Precice &precice, const char *name)
{
  void *found = dlsym(RTLD_DEFAULT, name);
  return reinterpret_cast<Function *>(found != nullptr ? found : dlsym(precice.library, name));
}

void check_parallel(const Plan &plan, const Participant &participant)
{
  for (const Takeover &taken : plan.takeovers) {
    if (taken.participant == participant.name && participant.size > 1 &&
        (taken.needs_cells() || !taken.has_received_centres())) {
      plan.configuration.refuse(*taken.mapping->element,
                                fmt::format("preCICE lets a parallel participant only read consistently and write "
                                            "conservatively. Move this mapping to {}, or run on one rank.",
                                            taken.provider));
    }
  }
}

} // namespace

Session::Session(Participant participant, const std::string &path) : participant_(std::move(participant)), plan_(path)
{
  const io::XmlElement *configured =
      find_child(plan_.configuration.root(), "participant", {{"name", participant_.name}});
  if (plan_.has_choice && configured != nullptr) {
    check_parallel(plan_, participant_);
    start_mpi();
    note_fixed_ports(plan_.configuration.root());
    rehearse(participant_, plan_);
    plan_.settle(greet(participant_, plan_));
  }
  if (participant_.rank == 0 && configured != nullptr) {
    tell_plan();
  }
  if (plan_.takeovers.empty() || configured == nullptr) {
    participant_.construct(path);
    return;
  }
  outputs_.emplace(*configured, participant_, links_);
  participant_.construct_from(rewrite(plan_));
  try {
    make_links();
  } catch (...) {
    participant_.precice.destroy(self());
    throw;
  }
}

void Session::tell_plan() const
{
  for (const auto &[mapping, reason] : plan_.kept) {
    if (value_of(*mapping->participant, "name") == participant_.name) {
      say(fmt::format("{}: stays with preCICE, since {}", describe(*mapping), reason));
    }
  }
  std::ranges::for_each(plan_.find_idle_options(participant_.name), say);
  if (!plan_.takeovers.empty()) {
    say(fmt::format("preCICE's log speaks of a temporary file and of nearest neighbours, since it runs a copy of {} in "
                    "which it only hands values to and from rbfmap",
                    plan_.configuration.path()));
  }
}

void Session::make_links()
{
  const auto record = [&](const std::string &mesh) -> SolverMesh & {
    return meshes_[mesh] = {participant_.precice.mesh_dimensions(self(), name_of(mesh))};
  };
  for (const Takeover &takeover : plan_.takeovers) {
    if (takeover.provider == participant_.name) {
      record(takeover.received_mesh);
    } else if (takeover.participant == participant_.name) {
      links_.emplace_back(plan_, takeover, participant_, record(takeover.own_mesh));
    }
  }
}

/// Starts MPI if the solver has not. Otherwise preCICE would, and the greeting would then end MPI for good.
void Session::start_mpi()
{
  const auto is_started = find_mpi<int(int *)>(participant_.precice, "MPI_Initialized");
  if (int flag = 0; is_started != nullptr && is_started(&flag) == 0 && flag == 0) {
    owns_mpi_ = find_mpi<int(int *, char ***)>(participant_.precice, "MPI_Init")(nullptr, nullptr) == 0;
  }
}

SolverMesh *Session::mesh(std::string_view name)
{
  const auto found = meshes_.find(name);
  return found != meshes_.end() && !is_initialized_ ? &found->second : nullptr;
}

bool Session::needs_cells(std::string_view mesh) const
{
  return std::ranges::any_of(plan_.takeovers, [&](const Takeover &takeover) {
    return takeover.needs_cells() && (takeover.own_mesh == mesh || takeover.received_mesh == mesh);
  });
}

bool Session::wants_cells(std::string_view mesh) const
{
  return !without_cells_.contains(mesh) && std::ranges::any_of(plan_.takeovers, [&](const Takeover &takeover) {
    return takeover.wants_cells &&
           mesh == (takeover.has_received_centres() ? takeover.received_mesh : takeover.own_mesh);
  });
}

void Session::drop_cells(std::string_view mesh, std::string_view reason)
{
  meshes_.find(mesh)->second.simplices = {};
  without_cells_.emplace(mesh);
  say(fmt::format("warning: {} is mapped without its cells, since {}", mesh, reason));
}

Post Session::post_of(const Takeover &takeover) const
{
  return {takeover.folder, takeover.provider, fmt::format("{} for {}", takeover.received_mesh, takeover.participant),
          participant_.rank == 0 ? fmt::format("{} to initialise, with {}", takeover.provider, takeover.received_mesh)
                                 : ""};
}

bool Session::note(const Post &post)
{
  const bool is_new = std::ranges::count(sent_, post) == 0;
  is_new ? sent_.push_back(post) : void();
  return is_new;
}

void Session::set_up_links()
{
  const auto among_ranks = [&](const Link &link, const std::string &topic) {
    const Post post(link.takeover.folder, participant_.name, topic, "the other ranks of " + participant_.name);
    note(post);
    return post;
  };
  const MachineShare share = participant_.size > 1 && !links_.empty()
                                 ? MachineShare(among_ranks(links_.front(), "machines"), participant_)
                                 : MachineShare();
  for (Link &link : links_) {
    if (outputs_->watches(link.takeover)) {
      outputs_->find_watch_points(link, among_ranks(link, "watch points of " + link.takeover.twin));
    }
  }
  // Every link places its twin, since preCICE cannot even connect with an empty one.
  std::optional<std::string> failure;
  for (Link &link : links_) {
    try {
      const auto posts = [&](const std::string &topic) {
        return among_ranks(link, topic + " of " + link.takeover.twin);
      };
      link.set_up(post_of(link.takeover), posts, share);
    } catch (const Error &error) {
      failure = failure.value_or(error.what());
    }
  }
  if (failure) {
    fail(*failure);
  }
  std::ranges::for_each(links_, &Link::flush);
}

void Session::initialize()
{
  if (!outputs_ || is_initialized_) {
    return participant_.precice.initialize(self());
  }
  for (const Takeover &takeover : plan_.takeovers) {
    if (takeover.provider == participant_.name && note(post_of(takeover))) {
      send_mesh(post_of(takeover), participant_, meshes_.at(takeover.received_mesh));
    }
  }
  // The partners notice a failure only once they are connected.
  std::exception_ptr failure;
  try {
    set_up_links();
  } catch (const std::runtime_error &) {
    failure = std::current_exception();
  }
  try {
    participant_.precice.initialize(self());
  } catch (const std::runtime_error &) {
    failure = failure ? failure : std::current_exception();
  }
  is_initialized_ = true;
  for (const Post &post : sent_) {
    post.withdraw(participant_.rank);
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
  outputs_->amend();
}

void Session::advance(double step)
{
  for (Link &link : links_) {
    is_initialized_ ? link.flush() : void();
    link.forget();
  }
  participant_.precice.advance(self(), step);
  if (outputs_) {
    outputs_->amend();
  }
}

void Session::write(Name mesh, Name data, Ids ids, Numbers values)
{
  participant_.precice.write(self(), mesh, data, ids, values);
  for (Link &link : links_) {
    if (link.carries(text_of(mesh), text_of(data))) {
      link.write(std::string(text_of(data)), {ids.data, ids.size}, {values.data, values.size});
    }
  }
}

void Session::read(Name mesh, Name data, Ids ids, double time, Span<double> values)
{
  const auto link = std::ranges::find_if(
      links_, [&](const Link &one) { return one.takeover.is_read && one.carries(text_of(mesh), text_of(data)); });
  if (link == links_.end()) {
    return participant_.precice.read(self(), mesh, data, ids, time, values);
  }
  const std::vector<double> &all = link->read(std::string(text_of(data)), time);
  const auto components = static_cast<std::size_t>(participant_.precice.data_dimensions(self(), mesh, data));
  const auto is_known = [&](int id) { return id >= 0 && id * components < all.size(); };
  if (values.size != ids.size * components || !std::all_of(ids.data, ids.data + ids.size, is_known)) {
    fail(fmt::format("cannot read \"{}\" on {} into {} values for {} vertex IDs. Give {} for each, and the IDs from "
                     "setMeshVertices.",
                     text_of(data), text_of(mesh), values.size, ids.size, components));
  }
  for (std::size_t k = 0; k < ids.size; ++k) {
    std::copy_n(&all[ids.data[k] * components], components, values.data + k * components);
  }
}

void Session::finish() noexcept
{
  try {
    if (outputs_ && participant_.rank == 0) {
      outputs_->remove_series();
    }
  } catch (const std::exception &error) {
    std::fputs(error.what(), stderr);
  }
  links_.clear();
  if (std::exchange(owns_mpi_, false)) {
    find_mpi<int()>(participant_.precice, "MPI_Finalize")();
  }
}

} // namespace rbfmap::coupling
