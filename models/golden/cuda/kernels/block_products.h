// One warp's work on one block along K, on the tensor cores.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "golden/cuda/kernels/access.h"

namespace mxtc::golden::cuda {

/// One instruction's part of D, and the registers that hold each lane's share of its operands.
inline constexpr int kMmaRows = 16;
inline constexpr int kMmaCols = 8;
using MmaSums = std::array<float, 4>;
using MmaWords = std::array<std::uint32_t, 4>;
/// A block of A for two instructions along K. A block of B is one `MmaWords`.
using MmaBlockA = std::array<MmaWords, 2>;

/// One block along K of some rows of an operand, in shared memory.
template <std::size_t kRowCount>
using ChunkTile = std::array<std::array<Chunk, kRowCount>, kChunksPerBlock>;

/// A warp computes 32 rows of D.
template <std::size_t kMmaCount>
using WarpSums = std::array<std::array<MmaSums, kMmaCount>, kBlockSize / kMmaRows>;

/// Where a warp finds its operands: from `row` of `a` and from row `col` of `b`.
template <std::size_t kSize>
struct WarpOperands {
  const ChunkTile<kSize>* a;
  const ChunkTile<kSize>* b;
  int row;
  int col;

  [[nodiscard]] MXTC_DEVICE MmaBlockA load_a(int index) const {
    const int lane = get_lane_index();
    const int lane_row = row + index * kMmaRows + lane % kMmaRows;
    return {load_matrices(&(*a)[lane / kMmaRows][lane_row]),
            load_matrices(&(*a)[lane / kMmaRows + 2][lane_row])};
  }

  [[nodiscard]] MXTC_DEVICE MmaWords load_b(int index) const {
    const int lane = get_lane_index();
    return load_matrices(&(*b)[lane / kMmaCols][col + index * kMmaCols + lane % kMmaCols]);
  }
};

/// With `kIsExact`, each block is summed from +0 and then added by one IEEE addition, which gives
/// `exact` if the block's sum is exact in FP32. Without, the device's own rule accumulates.
template <Format kFormat, bool kIsExact, std::size_t kSize, std::size_t kMmaCount>
MXTC_DEVICE void accumulate_in_fp32(const WarpOperands<kSize>& operands,
                                    WarpSums<kMmaCount>& sums) {
  const std::array<MmaBlockA, 2> a{operands.load_a(0), operands.load_a(1)};
  const auto add_sums = [](MmaSums& target, const MmaSums& block_sums) {
    MXTC_UNROLL for (int i = 0; i < 4; ++i) target[i] += block_sums[i];
  };
  if constexpr (kHasWgmma && kMmaCount * kMmaCols == kSize) {
    MXTC_UNROLL for (int i = 0; i < 2; ++i) {
      std::array<MmaSums, kMmaCount> block_sums;  // The instruction does not read them.
      multiply_in_warpgroup<kFormat, !kIsExact>(a[i], operands.b, kIsExact ? block_sums : sums[i]);
      MXTC_UNROLL for (std::size_t j = 0; kIsExact && j < kMmaCount; ++j)
          add_sums(sums[i][j], block_sums[j]);
    }
  } else {
    MXTC_UNROLL for (std::size_t j = 0; j < kMmaCount; ++j) {
      const MmaWords b = operands.load_b(j);
      MXTC_UNROLL for (int i = 0; i < 2; ++i) {
        MmaSums block_sums{};
        multiply_accumulate<kFormat>(a[i][0], b[0], b[1], kIsExact ? block_sums : sums[i][j]);
        multiply_accumulate<kFormat>(a[i][1], b[2], b[3], kIsExact ? block_sums : sums[i][j]);
        if (kIsExact) add_sums(sums[i][j], block_sums);
      }
    }
  }
}

/// The high word of the double with the fields of BF16 `index` of `word`: its value · 2^-896.
MXTC_DEVICE std::uint32_t widen_fields(std::uint32_t word, int index) {
  return static_cast<std::int32_t>(word << (index == 0 ? 16 : 0)) >> 3 & 0x8FFF'E000;
}

/// The value · 2^896, which cancels B's factor. Shifts cost less than conversion instructions.
MXTC_DEVICE double widen_a(std::uint32_t word, int index) {
  const std::uint32_t fields = widen_fields(word, index);
  return make_double((fields & ~kSignBit) == 0 ? 0 : fields + (2 * (kFp64Bias - kFp32Bias) << 20));
}

/// Gives `exact` if the block's sum is exact in FP64. The order along K differs from that of the
/// BF16 instruction, but equally for A and B.
template <std::size_t kSize, std::size_t kMmaCount>
MXTC_DEVICE void accumulate_in_fp64(const WarpOperands<kSize>& operands,
                                    WarpSums<kMmaCount>& sums) {
  std::array<std::array<std::array<double, 8>, 2>, 2> a;
  MXTC_UNROLL for (int i = 0; i < 2; ++i) {
    const MmaBlockA words = operands.load_a(i);
    MXTC_UNROLL for (int k = 0; k < 16; ++k) {
      a[i][k / 8][k % 8] = widen_a(words[k / 8][k % 8 / 4 * 2 + k % 2], k / 2 % 2);
    }
  }
  MXTC_UNROLL for (std::size_t j = 0; j < kMmaCount; ++j) {
    const MmaWords words = operands.load_b(j);
    std::array<std::array<double, 4>, 2> b;
    MXTC_UNROLL for (int k = 0; k < 8; ++k) {
      b[k / 4][k % 4] = make_double(widen_fields(words[k / 2], k % 2));
    }
    MXTC_UNROLL for (int i = 0; i < 2; ++i) {
      std::array<double, 4> block_sums{};
      multiply_accumulate(a[i][0], b[0], block_sums);
      multiply_accumulate(a[i][1], b[1], block_sums);
      MXTC_UNROLL for (int index = 0; index < 4; ++index) {
        // Rounding to odd leaves the conversion to FP32 as the only rounding that counts.
        float& sum = sums[i][j][index];
        const double lower = fma_down(block_sums[index], 1, sum);
        const double upper = fma_up(block_sums[index], 1, sum);
        const std::uint32_t low_word = std::bit_cast<std::array<std::uint32_t, 2>>(lower)[0];
        sum = static_cast<float>(low_word % 2 != 0 ? lower : upper);
      }
    }
  }
}

}  // namespace mxtc::golden::cuda
