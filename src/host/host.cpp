#include "host/host.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "host/process_facts.h"
#include "host/wire.h"

namespace opvet {
namespace {

using nlohmann::json;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// Small results go here, which spares a round trip to allocate them.
constexpr std::size_t kScratchBytes = std::size_t{1} << 20;
constexpr std::size_t kKeptOutputBytes = 16384;
constexpr std::size_t kShownOutputBytes = 2000;
constexpr Seconds kStartTimeout(600);
// A process fills some tens of megabytes in this time.
constexpr std::chrono::milliseconds kWatchInterval(20);
// For a request marked "imports": a short --timeout is meant for the operator, not for loading its framework.
constexpr Seconds kLeastImportTimeout(60);

std::string ending_text(int status) {
  if (WIFEXITED(status)) return fmt::format("the worker exited with status {}", WEXITSTATUS(status));
  const int signal = WTERMSIG(status);
  const char* abbreviation = sigabbrev_np(signal);
  return fmt::format("the worker was killed by SIG{} ({})", abbreviation != nullptr ? abbreviation : "RT",
                     signal == SIGKILL ? "most likely it ran out of memory" : strsignal(signal));
}

}  // namespace

struct Host::State {
  void start() {
    Pipe messages = make_socket_pair(SOCK_STREAM);
    Pipe printed = make_pipe();
    process = launcher({messages.theirs.get(), arena.descriptor(), printed.theirs.get()});
    socket = std::move(messages.ours);
    output_pipe = std::move(printed.ours);
    messages.theirs = Descriptor();
    printed.theirs = Descriptor();
    fcntl(output_pipe.get(), F_SETFL, O_NONBLOCK);
    // Its own children may hold the socket open after it has died.
    exit_watch = Descriptor(static_cast<int>(syscall(SYS_pidfd_open, process->pid(), 0)));
    // When memory runs out, the system should take the worker and leave the run.
    std::ofstream(fmt::format("/proc/{}/oom_score_adj", process->pid())) << 1000;
    buffer = {};
    try {
      next_message(Clock::now(), kStartTimeout, false);
      look(false);
    } catch (const HostDied& death) {
      throw Error("a worker could not start: {}", death.what());
    }
  }

  void stop() {
    if (process) ++generation;
    process.reset();
    if (memory != nullptr) memory->add(-std::exchange(grown, 0));
    seen = {};
  }

  // Growth that is not `counted` is the cost of having the process at all.
  void look(bool counted) {
    if (!process || memory == nullptr) return;
    const Footprint now = footprint_of(process->pid());
    if (now.library_bytes != seen.library_bytes) {
      for (std::string& file : libraries_of(process->pid())) loaded.insert(std::move(file));
    }
    const std::int64_t growth = counted ? std::max(now.own_bytes - seen.own_bytes, -grown) : 0;
    grown += growth;
    memory->add(growth);
    seen = now;
  }

  void hold_to_limit() {
    if (memory == nullptr) return;
    look(true);
    try {
      memory->check(result_bytes);
    } catch (const OverMemory&) {
      stop();
      throw;
    }
  }

  // False once it has all that is there for now.
  bool read_output() {
    std::array<char, 65536> chunk;
    const ssize_t bytes = read(output_pipe.get(), chunk.data(), chunk.size());
    if (bytes == 0) output_pipe = Descriptor();
    if (bytes <= 0) return false;
    output.append(chunk.data(), bytes);
    if (output.size() > kKeptOutputBytes) output.erase(0, output.size() - kKeptOutputBytes);
    return true;
  }

  [[noreturn]] void died(const std::string& hang = {}) {
    if (hang.empty()) {
      // A process that calls exit() closes its socket before it ends.
      pollfd ended{exit_watch.get(), POLLIN, 0};
      poll(&ended, 1, exit_watch ? 2000 : 100);
    }
    const int status = process->stop();
    stop();
    for (int chunks = 0; chunks < 16 && read_output();) ++chunks;
    std::string text = hang.empty() ? ending_text(status) : hang;
    const std::string_view printed = trim(output);
    if (!printed.empty()) {
      text += fmt::format("; its last output:\n{}",
                          printed.substr(printed.size() - std::min(printed.size(), kShownOutputBytes)));
    }
    throw HostDied(text, !hang.empty(), hang.empty() && WIFSIGNALED(status) ? WTERMSIG(status) : 0);
  }

  json next_message(Clock::time_point started, Seconds limit, bool watched) {
    json message;
    for (Clock::time_point looked = started; !buffer.take(message);) {
      if (watched && Clock::now() - looked >= kWatchInterval) {
        hold_to_limit();
        looked = Clock::now();
      }
      const double left = Seconds(limit - (Clock::now() - started)).count();
      if (left <= 0)
        died(fmt::format("no answer after {} s (--timeout), so the worker was stopped", limit.count()));
      std::array<pollfd, 4> waits = {{{socket.get(), POLLIN, 0},
                                      {output_pipe.get(), POLLIN, 0},
                                      {exit_watch.get(), POLLIN, 0},
                                      {interrupt_descriptor(), POLLIN, 0}}};
      if (poll(waits.data(), waits.size(), kWatchInterval.count()) <= 0) continue;
      if (waits[3].revents != 0) {
        stop();
        throw Interrupted();
      }
      if (waits[1].revents != 0) read_output();
      if (waits[0].revents != 0 ? !buffer.fill(socket.get()) : waits[2].revents != 0) died();
    }
    if (!message.is_object()) {
      stop();
      throw HostDied("the worker sent an unreadable answer", false, 0);
    }
    return message;
  }

  json lend(std::size_t bytes) {
    const auto& slot = results.emplace_back(arena.slot(bytes));
    known[slot->slot_offset] = slot;
    return slot_json(*slot);
  }

  Arena& arena;
  Launcher launcher;
  Seconds timeout;
  MemoryWatch* memory;
  std::unique_ptr<Process> process;
  Descriptor socket;
  Descriptor output_pipe;
  Descriptor exit_watch;
  MessageBuffer buffer;
  std::string output;
  int generation = 0;
  Footprint seen;
  std::int64_t grown = 0;
  std::size_t result_bytes = 0;  // Of this call.
  bool settled = true;
  std::set<std::string> loaded;
  std::map<std::int64_t, std::weak_ptr<const Storage>> known;  // By slot offset.
  std::vector<std::shared_ptr<const Storage>> copies;          // Made by send() for the next call.
  std::vector<std::shared_ptr<const Storage>> results;         // What the last reply may point into.
};

Host::Host(Arena& arena, Launcher launcher, Seconds timeout, MemoryWatch* memory)
    : state_(new State{arena, std::move(launcher), timeout, memory}) {}

Host::~Host() { state_->stop(); }

json Host::call(json request) {
  State& state = *state_;
  state.results = std::exchange(state.copies, {});
  state.output.clear();
  if (!state.process) state.start();
  const auto started = Clock::now();
  const bool imports = request.contains("imports");
  const Seconds limit = std::max(state.timeout, imports ? kLeastImportTimeout : Seconds(0));
  state.result_bytes = 0;
  state.settled = false;
  request["scratch"] = state.lend(kScratchBytes);
  for (json message = std::move(request);;) {
    if (!send_message(state.socket.get(), message)) state.died();
    json reply = state.next_message(started, limit, !imports);
    if (const auto bytes = reply.find("allocate"); bytes != reply.end()) {
      state.result_bytes += bytes->get<std::size_t>();
      state.hold_to_limit();
      try {
        message = {{"slot", state.lend(bytes->get<std::size_t>())}};
      } catch (const Error&) {
        state.stop();
        throw;
      }
      continue;
    }
    if (imports) state.look(false);
    if (const auto files = reply.find("loaded"); files != reply.end() && files->is_array()) {
      for (const json& file : *files) state.loaded.insert(file.get<std::string>());
    }
    if (reply.contains("retire") && reply["retire"] == true) restart();
    if (reply.contains("error")) throw Error("{}", reply["error"].get<std::string>());
    if (reply.contains("skip")) throw Skip("{}", reply["skip"].get<std::string>());
    return reply;
  }
}

json Host::send(const Tensor& tensor) {
  if (!tensor.present()) return nullptr;
  const Tensor shared = state_->arena.share(tensor);
  state_->copies.push_back(shared.storage);
  state_->known[shared.storage->slot_offset] = shared.storage;
  return tensor_json(shared);
}

Tensor Host::receive(const json& tensor) const {
  if (tensor.is_null()) return {};
  const auto found = state_->known.find(tensor.at("slot").at(0).get<std::int64_t>());
  auto storage = found == state_->known.end() ? nullptr : found->second.lock();
  if (!storage) throw Error("a worker answered with memory that it was not lent");
  return tensor_in_slot(tensor, std::move(storage));
}

int Host::generation() const { return state_->generation; }

const std::string& Host::last_output() const { return state_->output; }

void Host::settle() {
  if (!std::exchange(state_->settled, true)) state_->look(true);
}

std::vector<std::string> Host::take_loaded_files() {
  const std::set<std::string> files = std::exchange(state_->loaded, {});
  return {files.begin(), files.end()};
}

void Host::restart() {
  settle();
  state_->stop();
}

}  // namespace opvet
