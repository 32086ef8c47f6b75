#include "sim/study/sweep/pool.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <format>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "sim/support/descriptor.h"
#include "sim/support/process.h"

namespace mxtc::sweep {
namespace {

/// These two return false once the other end has gone.
bool send_all(int socket, const void* data, std::size_t size) {
  for (const char* next = static_cast<const char*>(data); size > 0;) {
    const ssize_t count = TEMP_FAILURE_RETRY(send(socket, next, size, MSG_NOSIGNAL));
    if (count <= 0) return false;
    next += count;
    size -= count;
  }
  return true;
}

bool receive_all(int socket, void* data, std::size_t size) {
  for (char* next = static_cast<char*>(data); size > 0;) {
    const ssize_t count = TEMP_FAILURE_RETRY(recv(socket, next, size, 0));
    if (count <= 0) return false;
    next += count;
    size -= count;
  }
  return true;
}

/// Never unwinds or exits normally: the caller's destructors and buffers are not the worker's.
[[noreturn]] void serve_tasks(int socket, pid_t parent, const PoolJob& job) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  for (std::int64_t task = 0; receive_all(socket, &task, sizeof task);) {
    const std::string reply = job.compute(task);
    const std::size_t size = reply.size();
    if (!send_all(socket, &size, sizeof size) || !send_all(socket, reply.data(), size)) break;
  }
  _exit(0);
}

class Worker {
 public:
  explicit Worker(const PoolJob& job) {
    Descriptor worker_socket;
    std::tie(socket_, worker_socket) = make_socket_pair();
    const pid_t parent = getpid();
    std::fflush(nullptr);
    pid_ = check_call(fork(), "cannot start a worker");
    if (pid_ == 0) serve_tasks(worker_socket.get(), parent, job);
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    if (pid_ == 0) return;
    kill(pid_, SIGKILL);
    reap();
  }

  [[nodiscard]] int socket() const { return socket_.get(); }
  [[nodiscard]] std::int64_t task() const { return task_; }

  /// A worker that is already dead shows as one that gives no reply.
  void assign(std::int64_t task) {
    task_ = task;
    send_all(socket(), &task, sizeof task);
  }

  [[nodiscard]] std::optional<std::string> receive_reply() const {
    std::size_t size = 0;
    if (!receive_all(socket(), &size, sizeof size)) return std::nullopt;
    std::string text(size, '\0');
    if (!receive_all(socket(), text.data(), size)) return std::nullopt;
    return text;
  }

  [[nodiscard]] std::string describe_exit_status() {
    const int status = reap();
    if (!WIFSIGNALED(status)) {
      return std::format("its worker exited with status {}", WEXITSTATUS(status));
    }
    return std::format("its worker was killed by signal {} ({})", WTERMSIG(status),
                       strsignal(WTERMSIG(status)));
  }

 private:
  int reap() { return wait_for_process(std::exchange(pid_, 0)); }

  pid_t pid_ = 0;
  Descriptor socket_;
  std::int64_t task_ = 0;
};

std::vector<pollfd> wait_for_replies(const std::vector<std::unique_ptr<Worker>>& workers,
                                     const PoolJob& job) {
  std::vector<pollfd> events;
  events.reserve(workers.size());
  for (const auto& worker : workers) events.push_back({worker->socket(), POLLIN, 0});
  constexpr int kTimeoutMilliseconds = 1000;
  while (check_call(TEMP_FAILURE_RETRY(poll(events.data(), events.size(), kTimeoutMilliseconds)),
                    "cannot wait for workers") == 0) {
    job.on_idle();
  }
  return events;
}

}  // namespace

void run_pool(std::span<const std::int64_t> tasks, int workers, const PoolJob& job) {
  auto next = tasks.begin();
  const auto assign_next_task = [&](std::unique_ptr<Worker>& worker) {
    if (next == tasks.end()) return worker.reset();
    if (!worker) worker = std::make_unique<Worker>(job);
    worker->assign(*next++);
  };
  std::vector<std::unique_ptr<Worker>> pool(std::max(workers, 1));
  std::ranges::for_each(pool, assign_next_task);
  for (std::erase(pool, nullptr); !pool.empty(); std::erase(pool, nullptr)) {
    const std::vector<pollfd> events = wait_for_replies(pool, job);
    for (std::size_t index = 0; index < pool.size(); ++index) {
      if (events[index].revents == 0) continue;
      std::unique_ptr<Worker>& worker = pool[index];
      const std::int64_t task = worker->task();
      if (const std::optional<std::string> reply = worker->receive_reply()) {
        assign_next_task(worker);
        job.on_reply(task, *reply);
      } else {
        job.on_crash(task, worker->describe_exit_status());
        worker.reset();
        assign_next_task(worker);
      }
    }
  }
}

}  // namespace mxtc::sweep
