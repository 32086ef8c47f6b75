// What mxtc sees of one Verilated unit. Compiled into both.
#pragma once

#include <cstdint>
#include <span>

namespace mxtc::harness {

struct UnitReply {
  bool in_ready = false;
  bool out_valid = false;
};

/// A unit that has been through its reset.
class Unit {
 public:
  virtual ~Unit() = default;

  /// One cycle: gives the outputs as they are just before the rising edge that ends it.
  virtual UnitReply tick(bool in_valid, std::span<const std::uint32_t> in, bool out_ready,
                         std::span<std::uint32_t> out) = 0;
};

struct UnitSetup {
  const char* wave = nullptr;
  std::int64_t wave_from = 0;
  std::int64_t wave_until = 0;
};

using UnitFactory = Unit*(const UnitSetup&);

}  // namespace mxtc::harness
