#include "testbenches/cuda/wgmma.h"

#include "golden/cuda/platform/runtime.h"

namespace mxtc::golden::cuda {
namespace {

constexpr int kWarpgroupSize = 128;
constexpr int kChunksPerStep = 2;

/// Without swizzling: each run of 8 rows of one chunk is contiguous.
template <int kRowCount>
__device__ std::uint64_t make_descriptor(const Chunk (&tile)[kChunksPerStep][kRowCount]) {
  constexpr std::uint64_t kChunkStride = kRowCount;  // In units of 16 bytes, as is the address.
  constexpr std::uint64_t kRunStride = 8;
  return (__cvta_generic_to_shared(tile) >> 4 & 0x3FFF) | kChunkStride << 16 | kRunStride << 32;
}

__device__ void run_instruction(Format a, Format b, std::uint64_t a_descriptor,
                                std::uint64_t b_descriptor, float (&sums)[4]) {
#define MXTC_WGMMA(shape_and_types, transposes)                    \
  asm volatile(                                                    \
      "wgmma.fence.sync.aligned;"                                  \
      "wgmma.mma_async.sync.aligned." shape_and_types              \
      " {%0, %1, %2, %3}, %4, %5, 1, 1, 1" transposes              \
      ";"                                                          \
      "wgmma.commit_group.sync.aligned;"                           \
      "wgmma.wait_group.sync.aligned 0;"                           \
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3]) \
      : "l"(a_descriptor), "l"(b_descriptor)                       \
      : "memory")
  if (a == Format::kBf16) {
    MXTC_WGMMA("m64n8k16.f32.bf16.bf16", ", 0, 0");
  } else if (a == Format::kFp16) {
    MXTC_WGMMA("m64n8k16.f32.f16.f16", ", 0, 0");
  } else if (a == Format::kTf32) {
    MXTC_WGMMA("m64n8k8.f32.tf32.tf32", "");
  } else if (a == Format::kFp8E4m3 && b == Format::kFp8E4m3) {
    MXTC_WGMMA("m64n8k32.f32.e4m3.e4m3", "");
  } else if (a == Format::kFp8E4m3) {
    MXTC_WGMMA("m64n8k32.f32.e4m3.e5m2", "");
  } else if (b == Format::kFp8E4m3) {
    MXTC_WGMMA("m64n8k32.f32.e5m2.e4m3", "");
  } else {
    MXTC_WGMMA("m64n8k32.f32.e5m2.e5m2", "");
  }
#undef MXTC_WGMMA
}

__global__ void accumulate_tile(MatrixView a, MatrixView b, MatrixView d) {
  __shared__ __align__(128) Chunk a_tile[kChunksPerStep][kWgmmaRows];
  __shared__ __align__(128) Chunk b_tile[kChunksPerStep][kWgmmaCols];
  const int thread = threadIdx.x;
  const int first_row = blockIdx.y * kWgmmaRows;
  const int first_col = blockIdx.x * kWgmmaCols;
  const auto get_sum = [&](int index) -> float& {
    const int row = first_row + thread / 32 * 16 + thread % 32 / 4 + index / 2 * 8;
    return reinterpret_cast<float*>(d.data +
                                    row * d.row_stride)[first_col + thread % 4 * 2 + index % 2];
  };
  const auto read_chunk = [](const MatrixView& matrix, int row, int index) {
    return reinterpret_cast<const Chunk*>(matrix.data + row * matrix.row_stride)[index];
  };
  float sums[4] = {get_sum(0), get_sum(1), get_sum(2), get_sum(3)};
  for (int first = 0; first * sizeof(Chunk) < a.row_stride; first += kChunksPerStep) {
    const int chunk = thread % kChunksPerStep;
    const int row = thread / kChunksPerStep;
    a_tile[chunk][row] = read_chunk(a, first_row + row, first + chunk);
    if (row < kWgmmaCols) b_tile[chunk][row] = read_chunk(b, first_col + row, first + chunk);
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    run_instruction(a.format, b.format, make_descriptor(a_tile), make_descriptor(b_tile), sums);
    __syncthreads();
  }
  for (int index = 0; index < 4; ++index) get_sum(index) = sums[index];
}

}  // namespace

bool has_hopper_gpu() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess && get_properties(0).compute_capability == 90;
}

void accumulate_with_wgmma(const MatrixView& a, const MatrixView& b, const MatrixView& d) {
  accumulate_tile<<<dim3(d.cols / kWgmmaCols, d.rows / kWgmmaRows), kWarpgroupSize>>>(a, b, d);
  check_status(cudaGetLastError(), "launch wgmma");
}

}  // namespace mxtc::golden::cuda
