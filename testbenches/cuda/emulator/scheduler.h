// Runs the threads of one CUDA block as fibers on the calling thread.
#pragma once

#include <cstdint>
#include <functional>

namespace mxtc::emulator {

inline constexpr int kWarpSize = 32;

enum class Barrier : std::uint8_t { kWarp, kBlock, kExit };

/// Each warp runs up to a block barrier before the next warp starts, and each lane up to a warp
/// barrier before the next lane starts, so that a missing barrier changes results. Throws
/// std::runtime_error if the threads of a warp or block stop at different kinds of barrier.
void run_block(std::int64_t block_index, int thread_count, const std::function<void()>& body);

// For `body`.
void wait_at(Barrier barrier);
[[nodiscard]] int get_thread_index();
[[nodiscard]] std::int64_t get_block_index();

}  // namespace mxtc::emulator
