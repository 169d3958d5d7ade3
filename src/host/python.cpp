#include "host/python.h"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <csignal>
#include <mutex>
#include <optional>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "host/server_shelf.h"
#include "host/wire.h"

namespace opvet {

namespace fs = std::filesystem;

// A Python process that has imported a framework and forks hosts from itself
// (python/opvet/host/__main__.py). Each request is one int: 0 to fork, or a pid to wait for.
class ForkServer {
 public:
  explicit ForkServer(Command command) : command_(std::move(command)) { command_.outlives_thread = true; }

  ~ForkServer() {
    if (answered_ && put_on_shelf(command_, link_) && process_) process_->abandon();
  }

  int fork(const ChildDescriptors& descriptors) {
    const std::lock_guard lock(mutex_);
    const std::array passed = {descriptors.messages, descriptors.arena, descriptors.output};
    if (std::optional<ServerLink> kept = link_.socket ? std::nullopt : take_from_shelf(command_)) {
      link_ = std::move(*kept);
      if (const auto pid = ask(0, passed)) return *pid;
      link_ = {};
    }
    start();
    if (const auto pid = ask(0, passed)) return *pid;
    process_.reset();
    link_ = {};
    if (interrupted()) throw Interrupted();
    throw Error("{} could not start: {}", command_.arguments[0], trim(output_));
  }

  int wait(int pid) {
    const std::lock_guard lock(mutex_);
    return ask(pid, {}).value_or(SIGKILL);
  }

 private:
  void start() {
    if (link_.socket) return;
    Pipe messages = make_socket_pair(SOCK_SEQPACKET);
    Pipe printed = make_pipe();
    process_ = spawn(command_, {.messages = messages.theirs.get(), .output = printed.theirs.get()});
    link_ = {std::move(messages.ours), std::move(printed.ours)};
    output_.clear();
  }

  std::optional<int> ask(int request, std::span<const int> descriptors) {
    if (!link_.socket) return std::nullopt;
    send_with_descriptors(link_.socket.get(), std::as_bytes(std::span(&request, 1)), descriptors);
    for (std::array<char, 4096> chunk{};;) {
      // Only the first fork can take long, as it waits for the imports.
      std::array<pollfd, 3> waits = {{{link_.output.get(), POLLIN, 0},
                                      {link_.socket.get(), POLLIN, 0},
                                      {answered_ ? -1 : interrupt_descriptor(), POLLIN, 0}}};
      if (poll(waits.data(), waits.size(), -1) < 0) continue;
      if (waits[0].revents != 0) {
        const ssize_t bytes = read(link_.output.get(), chunk.data(), chunk.size());
        if (bytes > 0) output_.append(chunk.data(), bytes);
        if (bytes == 0) link_.output = Descriptor();
        continue;
      }
      int answer = 0;
      answered_ =
          waits[1].revents != 0 && recv(link_.socket.get(), &answer, sizeof answer, 0) == sizeof answer;
      return answered_ ? std::optional(answer) : std::nullopt;
    }
  }

  Command command_;
  std::unique_ptr<Process> process_;  // None for a server from the shelf.
  ServerLink link_;
  std::string output_;
  bool answered_ = false;
  std::mutex mutex_;
};

class ForkedProcess : public Process {
 public:
  ForkedProcess(ForkServer& server, const ChildDescriptors& descriptors)
      : server_(server), pid_(server.fork(descriptors)) {}
  ~ForkedProcess() override { ForkedProcess::stop(); }

  int pid() const override { return pid_; }

  int stop() override {
    if (!status_) {
      kill_group(pid_);
      status_ = server_.wait(pid_);
    }
    return *status_;
  }

 private:
  ForkServer& server_;
  int pid_;
  std::optional<int> status_;
};

std::string find_python(const std::string& requested) {
  if (!requested.empty()) return requested;
  if (const char* named = std::getenv("OPVET_PYTHON"); named != nullptr && *named != '\0') return named;
  const fs::path own = resource_path(".venv") / "bin/python";
  return fs::exists(own) ? own.string() : "python3";
}

std::map<std::string, std::string> thread_limits(int threads) {
  std::map<std::string, std::string> limits;
  for (const char* name :
       {"OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "TF_NUM_INTRAOP_THREADS"}) {
    if (std::getenv(name) == nullptr) limits[name] = std::to_string(threads);
  }
  // OpenMP's idle threads otherwise spin for milliseconds, on cores that the next host or another job needs.
  if (std::getenv("GOMP_SPINCOUNT") == nullptr && std::getenv("OMP_WAIT_POLICY") == nullptr)
    limits["GOMP_SPINCOUNT"] = "3000";
  return limits;
}

struct PythonLauncher::State {
  Command command(const std::string& mode, const std::string& framework) const {
    std::map<std::string, std::string> environment = thread_limits(threads);
    // A host has glibc fill new memory with poison, and blocks from its per-thread cache would escape that.
    const char* tunables = std::getenv("GLIBC_TUNABLES");
    environment["GLIBC_TUNABLES"] = fmt::format("glibc.malloc.tcache_count=0:{}", tunables ? tunables : "");
    // Containers set this, and it turns TF32 on against every setting inside PyTorch.
    environment["TORCH_ALLOW_TF32_CUBLAS_OVERRIDE"] = "0";
    // By path, so that neither the working folder nor an installed opvet can stand in for this one's host.
    return {{find_python(python), "-u", resource_path("python/opvet") / "host/__main__.py", mode, framework},
            std::move(environment)};
  }

  std::string python;
  int threads;
  std::map<std::string, ForkServer> servers;
  std::mutex mutex;
};

PythonLauncher::PythonLauncher(const std::string& requested_python, int threads)
    : state_(new State{requested_python, threads}) {}

PythonLauncher::~PythonLauncher() = default;

Host::Launcher PythonLauncher::launcher(const std::string& framework) {
  if (framework != "numpy" && framework != "torch") {
    return [command = state_->command("serve", framework)](const ChildDescriptors& descriptors) {
      return spawn(command, descriptors);
    };
  }
  const std::lock_guard lock(state_->mutex);
  ForkServer& server =
      state_->servers.try_emplace(framework, state_->command("fork", framework)).first->second;
  return [&server](const ChildDescriptors& descriptors) -> std::unique_ptr<Process> {
    return std::make_unique<ForkedProcess>(server, descriptors);
  };
}

}  // namespace opvet
