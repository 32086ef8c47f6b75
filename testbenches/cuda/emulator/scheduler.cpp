#include "testbenches/cuda/emulator/scheduler.h"

#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>
#include <stdexcept>
#include <vector>

namespace mxtc::emulator {
namespace {

using boost::context::fiber;

struct RunningThread {
  std::int64_t block_index = 0;
  int thread_index = 0;
  fiber scheduler;
  Barrier barrier = Barrier::kExit;
};

thread_local RunningThread running;

/// Calls resume(index) for each index in a range, and returns the barrier that all of them reach.
template <class Resume>
Barrier resume_each(int begin, int end, const Resume& resume) {
  const Barrier barrier = resume(begin);
  for (int index = begin + 1; index < end; ++index) {
    if (resume(index) != barrier) throw std::runtime_error("threads reached different barriers");
  }
  return barrier;
}

}  // namespace

void run_block(std::int64_t block_index, int thread_count, const std::function<void()>& body) {
  constexpr std::size_t kStackSize = 256 << 10;
  thread_local const boost::context::pooled_fixedsize_stack stacks(kStackSize);
  running.block_index = block_index;
  std::vector<fiber> threads(thread_count);
  for (fiber& thread : threads) {
    thread = fiber(std::allocator_arg, auto(stacks), [&](fiber&& scheduler) {
      running.scheduler = std::move(scheduler);
      body();
      running.barrier = Barrier::kExit;
      return std::move(running.scheduler);
    });
  }
  const auto resume_thread = [&](int index) {
    running.thread_index = index;
    threads[index] = std::move(threads[index]).resume();
    return running.barrier;
  };
  const auto resume_warp = [&](int index) {
    Barrier barrier = Barrier::kWarp;
    while (barrier == Barrier::kWarp) {
      barrier = resume_each(index * kWarpSize, (index + 1) * kWarpSize, resume_thread);
    }
    return barrier;
  };
  while (resume_each(0, thread_count / kWarpSize, resume_warp) != Barrier::kExit) {
  }
}

void wait_at(Barrier barrier) {
  running.barrier = barrier;
  fiber scheduler = std::move(running.scheduler).resume();
  running.scheduler = std::move(scheduler);
}

int get_thread_index() { return running.thread_index; }

std::int64_t get_block_index() { return running.block_index; }

}  // namespace mxtc::emulator
