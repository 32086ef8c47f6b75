// The product on the tensor cores, for `ProductMethod::kExact` and `ProductMethod::kNative`.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "golden/cuda/kernels/block_products.h"
#include "golden/cuda/kernels/bounds.h"

namespace mxtc::golden::cuda {

/// Copies one operand's rows of a tile to shared memory, one block along K at a time.
template <int kRowCount, int kThreadCount>
class ChunkCopier {
 public:
  /// Rows beyond the operand repeat its last row.
  MXTC_DEVICE ChunkCopier(const LoadedOperand& operand, std::int64_t first_row)
      : source_(operand.chunks + get_first_chunk() * operand.codes.rows +
                std::min(first_row + get_row(), operand.codes.rows - 1)),
        stride_(kChunksPerPass * operand.codes.rows) {}

  MXTC_DEVICE void start_next_block(ChunkTile<kRowCount>& stage) {
    MXTC_UNROLL for (int chunk = 0; chunk < kChunksPerBlock; chunk += kChunksPerPass) {
      start_copy(&stage[get_first_chunk() + chunk][get_row()], source_);
      source_ += stride_;
    }
  }

 private:
  static constexpr int kChunksPerPass = kThreadCount / kRowCount;
  static_assert(kThreadCount % kRowCount == 0 && kChunksPerBlock % kChunksPerPass == 0);
  MXTC_DEVICE static int get_row() { return get_thread_index() % kRowCount; }
  MXTC_DEVICE static int get_first_chunk() { return get_thread_index() / kRowCount; }

  const Chunk* source_;
  std::int64_t stride_;
};

enum class Arithmetic : std::uint8_t {
  kNativeBf16,
  kNativeFp16,
  kExactFp32,  ///< Computes the tiles whose blocks are all exact in FP32, and marks the others.
  kExactFp64,  ///< Computes the marked tiles whose blocks are all exact in FP64, and unmarks them.
};

/// Each block of four warps computes kSize × kSize elements of D, 32 rows in each warp.
template <Arithmetic kArithmetic, int kSize>
struct TensorCoreKernel {
  static constexpr int kThreadCount = 4 * kWarpSize;
  static constexpr int kBlocksPerMultiprocessor =
      kSize > kTileSize || kArithmetic == Arithmetic::kExactFp64 ? 2 : 4;
  static constexpr int kStageCount = 4;
  struct Stage {
    ChunkTile<kSize> a;
    ChunkTile<kSize> b;
  };
  using Shared = std::array<Stage, kStageCount>;

  static constexpr std::int64_t count_blocks(const ProductArguments& arguments) {
    return ceil_div(arguments.d.rows, kSize) * ceil_div(arguments.d.cols, kSize);
  }

  MXTC_DEVICE static void run(const ProductArguments& arguments, Shared& stages) {
    const MatrixIndex tile = find_tile(arguments.d);
    if (!claim_tile(arguments, tile)) return;
    const int block_count = arguments.a.codes.cols / kBlockSize;
    ChunkCopier<kSize, kThreadCount> copier_a(arguments.a, tile.row);
    ChunkCopier<kSize, kThreadCount> copier_b(arguments.b, tile.col);
    const auto start_copies = [&](unsigned block) {
      if (static_cast<int>(block) < block_count) {
        copier_a.start_next_block(stages[block % kStageCount].a);
        copier_b.start_next_block(stages[block % kStageCount].b);
      }
      commit_copies();
    };
    MXTC_UNROLL for (int block = 0; block < kStageCount - 1; ++block) start_copies(block);

    const int warp_row = get_warp_index() * kWarpCols / kSize * kBlockSize;
    const int warp_col = get_warp_index() * kWarpCols % kSize;
    const MatrixIndex warp{tile.row + warp_row, tile.col + warp_col};
    const MatrixIndex thread{warp.row + get_lane_index() / 4, warp.col + get_lane_index() % 4 * 2};
    Sums sums{};
    if (arguments.c.data != nullptr) {
      const AccumulatorAccess access(arguments, thread);
      for_each_pair(sums, [&](int row, int col, float& first, float& second) {
        first = access.read_initial(row, col);
        second = access.read_initial(row, col + 1);
      });
    }
    std::uint32_t fp64_blocks = 0;
    MXTC_NO_UNROLL for (int block = 0; block < block_count; ++block, fp64_blocks >>= 1) {
      if (kArithmetic == Arithmetic::kExactFp64 && block % kWarpSize == 0) {
        fp64_blocks = find_fp64_blocks(arguments, warp, block);
      }
      wait_for_copies<kStageCount - 2>();
      synchronize_block();
      start_copies(block + kStageCount - 1);
      const Stage& stage = stages[static_cast<unsigned>(block) % kStageCount];
      const WarpOperands<kSize> operands{&stage.a, &stage.b, warp_row, warp_col};
      if (kArithmetic == Arithmetic::kExactFp64 && fp64_blocks % 2 != 0) {
        accumulate_in_fp64(operands, sums);
      } else {
        accumulate_in_fp32<kFormat, kIsExact>(operands, sums);
      }
    }
    const AccumulatorAccess access(arguments, thread);
    for_each_pair(sums, [&](int row, int col, float first, float second) {
      access.write_pair(row, col, first, second);
    });
  }

 private:
  static constexpr bool kIsExact = kArithmetic >= Arithmetic::kExactFp32;
  static constexpr Format kFormat =
      kArithmetic == Arithmetic::kNativeFp16 ? Format::kFp16 : Format::kBf16;
  static constexpr int kWarpCols = kSize * kSize / kThreadCount;
  using Sums = WarpSums<kWarpCols / kMmaCols>;

  /// Tiles run column by column within bands of rows, so that concurrent ones share operands in L2.
  MXTC_DEVICE static MatrixIndex find_tile(const MatrixView& d) {
    constexpr std::uint32_t kBandRows = 16;
    const std::uint32_t tiles_per_band = kBandRows * ceil_div(d.cols, kSize);
    const std::uint32_t index = get_block_index();
    const std::uint32_t first_row = index / tiles_per_band * kBandRows;
    const auto row_count = std::min<std::uint32_t>(ceil_div(d.rows, kSize) - first_row, +kBandRows);
    return {std::int64_t{first_row + index % tiles_per_band % row_count} * kSize,
            std::int64_t{index % tiles_per_band / row_count} * kSize};
  }

  /// Returns whether this kernel computes the tile, and updates its pending flags.
  MXTC_DEVICE static bool claim_tile(const ProductArguments& arguments, MatrixIndex tile) {
    if (!kIsExact) return true;
    constexpr bool kIsFp64 = kArithmetic == Arithmetic::kExactFp64;
    static_assert(!kIsFp64 || kSize == kTileSize);
    if (kIsFp64 && !get_pending_flag(arguments, tile)) return false;
    const int block_count = arguments.a.codes.cols / kBlockSize;
    bool is_exact = true;
    for (int block = get_thread_index(); block < block_count; block += kThreadCount) {
      const FragmentBounds a = read_bounds<kSize>(arguments.a, tile.row, block);
      const FragmentBounds b = read_bounds<kSize>(arguments.b, tile.col, block);
      is_exact &= kIsFp64 ? is_exact_in_fp64(a, b) : is_exact_in_fp32(a, b);
    }
    is_exact = is_true_in_block(is_exact);
    constexpr int kFlagsPerSide = kSize / kTileSize;
    const MatrixIndex position{tile.row + get_thread_index() / kFlagsPerSide * kTileSize,
                               tile.col + get_thread_index() % kFlagsPerSide * kTileSize};
    if (position.row < std::min(tile.row + kSize, arguments.d.rows) &&
        position.col < arguments.d.cols) {
      get_pending_flag(arguments, position) = !is_exact;
    }
    return is_exact;
  }

  /// Bit i is set if the warp's block `first_block` + i is not exact in FP32.
  MXTC_DEVICE static std::uint32_t find_fp64_blocks(const ProductArguments& arguments,
                                                    MatrixIndex warp, int first_block) {
    const int block_count = arguments.a.codes.cols / kBlockSize;
    const int block = std::min(first_block + get_lane_index(), block_count - 1);
    return get_warp_ballot(!is_exact_in_fp32(read_bounds<kBlockSize>(arguments.a, warp.row, block),
                                             read_bounds<kWarpCols>(arguments.b, warp.col, block)));
  }

  /// Calls visit(row, col, first, second) for this lane's sums, two adjacent columns at a time.
  template <class Visit>
  MXTC_DEVICE static void for_each_pair(Sums& sums, const Visit& visit) {
    MXTC_UNROLL for (int i = 0; i < kBlockSize / 8; ++i) {
      MXTC_UNROLL for (int j = 0; j < kWarpCols / kMmaCols; ++j) {
        MmaSums& pairs = sums[i / 2][j];
        visit(8 * i, kMmaCols * j, pairs[i % 2 * 2], pairs[i % 2 * 2 + 1]);
      }
    }
  }
};

}  // namespace mxtc::golden::cuda
