// The dither unit's draws.
#if defined(MXTC_SIMD_DITHER) == defined(HWY_TARGET_TOGGLE)
#ifdef MXTC_SIMD_DITHER
#undef MXTC_SIMD_DITHER
#else
#define MXTC_SIMD_DITHER
#endif

#include "golden/simd/leap_table.h"
#include "golden/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace mxtc::golden::HWY_NAMESPACE {

/// One byte of each lane's state.
inline constexpr hn::FixedTag<std::uint8_t, kBlockSize> kPlane;
using Plane = decltype(Zero(kPlane));

HWY_INLINE void find_starts(DitherSeed seed, Plane (&nibbles)[kStateNibbles]) {
  Plane bytes[kStateBytes];
  MXTC_UNROLL for (int byte = 0; byte < kStateBytes; ++byte) {
    bytes[byte] = Set(kPlane, static_cast<std::uint8_t>(seed.lo >> 8 * byte));
    MXTC_UNROLL for (int n = 0; n < kStateNibbles; ++n) {
      bytes[byte] ^= Load(kPlane, kLeapTables.lane_starts[n][seed.hi >> 4 * n & 0xF][byte]);
    }
  }
  bytes[0] =
      IfThenElse(Or3(bytes[0], bytes[1], bytes[2]) == Zero(kPlane), Set(kPlane, 1), bytes[0]);
  MXTC_UNROLL for (int byte = 0; byte < kStateBytes; ++byte) {
    nibbles[2 * byte] = bytes[byte] & Set(kPlane, 0xF);
    nibbles[2 * byte + 1] = hn::ShiftRight<4>(bytes[byte]);
  }
}

HWY_INLINE void store_states(const Plane (&bytes)[kStateBytes], Block& states) {
  constexpr hn::RepartitionToWide<decltype(kPlane)> kHalves;
  constexpr hn::RepartitionToWide<decltype(kHalves)> kWords;
  const std::array low{ZipLower(kHalves, bytes[0], bytes[1]),
                       ZipUpper(kHalves, bytes[0], bytes[1])};
  const std::array high{ZipLower(kHalves, bytes[2], Zero(kPlane)),
                        ZipUpper(kHalves, bytes[2], Zero(kPlane))};
  MXTC_UNROLL for (int i = 0; i < 2; ++i) {
    StoreU(ZipLower(kWords, low[i], high[i]), kWords, &states[2 * i * MaxLanes(kWords)]);
    StoreU(ZipUpper(kWords, low[i], high[i]), kWords, &states[(2 * i + 1) * MaxLanes(kWords)]);
  }
}

inline void draw(DitherSeed seed, std::span<Block> draws) {
  Plane nibbles[kStateNibbles];
  find_starts(seed, nibbles);
  for (std::size_t row = 0; row < draws.size(); ++row) {
    Plane bytes[kStateBytes];
    MXTC_UNROLL for (int byte = 0; byte < kStateBytes; ++byte) {
      bytes[byte] = Zero(kPlane);
      MXTC_UNROLL for (int n = 0; n < kStateNibbles; ++n) {
        bytes[byte] ^=
            TableLookupBytes(LoadDup128(kPlane, kLeapTables.row_draws[row][n][byte]), nibbles[n]);
      }
    }
    store_states(bytes, draws[row]);
  }
}

}  // namespace mxtc::golden::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
