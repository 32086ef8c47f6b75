// The work in a list of layers, without timing them.
#pragma once

#include "sim/io/workload/checked.h"
#include "sim/io/workload/layer.h"

namespace mxtc::workload {

inline std::int64_t count_macs(std::span<const Layer> layers) {
  std::int64_t macs = 0;
  for (const Layer& layer : layers) {
    macs = add_checked({macs, multiply_checked({layer.m, layer.n, layer.k, layer.repeat})});
  }
  return macs;
}

}  // namespace mxtc::workload
