// Hopper's own matrix instruction, as the reference for the `hopper` profile.
#pragma once

#include "golden/cuda/backend.h"

namespace mxtc::golden::cuda {

inline constexpr int kWgmmaRows = 64;
inline constexpr int kWgmmaCols = 8;

[[nodiscard]] bool has_hopper_gpu();

/// d += a·bᵀ, with one `wgmma` for each 32 bytes along K. The matrices are on device 0, and their
/// sizes are multiples of the instruction's. The work is queued on the default stream.
void accumulate_with_wgmma(const MatrixView& a, const MatrixView& b, const MatrixView& d);

}  // namespace mxtc::golden::cuda
