// Decides in which arithmetic the dot products of two fragments are exact.
//
// If the values of two blocks are multiples of the units u and v, every product and every partial
// sum is a multiple of u·v. By Cauchy–Schwarz, none exceeds the product of the blocks' norms. With
// width = norm / unit, they are therefore all exact in p bits if the two widths multiply to less
// than 2^p, in whichever order and with whichever rounding the tensor cores add them.
#pragma once

#include <algorithm>
#include <cstdint>

#include "golden/cuda/kernels/access.h"

namespace mxtc::golden::cuda {

/// Collects the norm and the unit of one block.
class BlockBounds {
 public:
  /// Adds values that are multiples of 2^unit_exponent.
  MXTC_DEVICE void add(double squared_norm, int unit_exponent) {
    squared_norm_ += squared_norm;
    if (squared_norm != 0) unit_exponent_ = std::min(unit_exponent_, unit_exponent);
  }

  /// Combines the blocks of all lanes of the warp.
  [[nodiscard]] MXTC_DEVICE FragmentBounds reduce_over_warp() const {
    const int norm_exponent = (floor_log2(squared_norm_) >> 1) + 1;
    const bool fits_bf16 = unit_exponent_ >= kFp32MinExponent && norm_exponent <= kFp32Bias;
    const auto squared_width = static_cast<float>(squared_norm_ * pow2(-2 * unit_exponent_));
    return {as_float(get_warp_max(fits_bf16 ? std::bit_cast<int>(squared_width) : kInfBits)),
            static_cast<std::int16_t>(-get_warp_max(-unit_exponent_)),
            static_cast<std::int16_t>(get_warp_max(norm_exponent))};
  }

 private:
  static constexpr int kUnitExponentOfZeros = 256;

  double squared_norm_ = 0;
  int unit_exponent_ = kUnitExponentOfZeros;
};

/// Bounds for one block of `kRowCount` rows of an operand. Rows beyond it repeat its last row.
template <int kRowCount>
MXTC_DEVICE FragmentBounds read_bounds(const LoadedOperand& operand, std::int64_t first_row,
                                       int block) {
  FragmentBounds combined{0, INT16_MAX, INT16_MIN};
  MXTC_UNROLL for (int row = 0; row < kRowCount; row += kBlockSize) {
    const std::int64_t fragment_row =
        std::min(first_row + row, operand.codes.rows - 1) / kBlockSize;
    const FragmentBounds bounds =
        operand.bounds[fragment_row * (operand.codes.cols / kBlockSize) + block];
    combined = {std::max(combined.squared_width, bounds.squared_width),
                std::min(combined.min_unit_exponent, bounds.min_unit_exponent),
                std::max(combined.max_norm_exponent, bounds.max_norm_exponent)};
  }
  return combined;
}

/// Whether the dot products fit a significand of `bits` bits.
MXTC_DEVICE bool fits_significand(const FragmentBounds& a, const FragmentBounds& b, int bits) {
  constexpr float kMargin = 0.999F;  // Covers the rounding errors in the widths.
  return a.squared_width * b.squared_width < kMargin * pow2<float>(2 * bits);
}

MXTC_DEVICE bool is_exact_in_fp32(const FragmentBounds& a, const FragmentBounds& b) {
  return fits_significand(a, b, kFp32MantissaBits + 1) &&
         a.min_unit_exponent + b.min_unit_exponent >= kFp32MinExponent &&
         a.max_norm_exponent + b.max_norm_exponent <= kFp32Bias;
}

MXTC_DEVICE bool is_exact_in_fp64(const FragmentBounds& a, const FragmentBounds& b) {
  return fits_significand(a, b, kFp64MantissaBits + 1);
}

}  // namespace mxtc::golden::cuda
