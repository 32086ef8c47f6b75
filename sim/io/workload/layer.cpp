#include "sim/io/workload/layer.h"

namespace mxtc::workload {

Layer make_pass_layer(const Layer& forward, Pass pass) {
  Layer layer = forward;
  layer.pass = pass;
  if (pass == Pass::kInputGradient) {
    layer.n = forward.k;
    layer.k = forward.n;
    layer.transpose_a = false;
    layer.transpose_b = !forward.transpose_b;
  } else if (pass == Pass::kWeightGradient) {
    // The gradient takes the shape in which B is stored.
    layer.m = forward.transpose_b ? forward.k : forward.n;
    layer.n = forward.transpose_b ? forward.n : forward.k;
    layer.k = forward.m;
    layer.transpose_a = !(forward.transpose_b && forward.transpose_a);
    layer.transpose_b = forward.transpose_b || !forward.transpose_a;
  }
  return layer;
}

std::vector<Layer> make_pass_layers(std::span<const Layer> forward, std::span<const Pass> passes) {
  std::vector<Layer> layers;
  for (const Pass pass : passes) {
    for (const Layer& layer : forward) layers.push_back(make_pass_layer(layer, pass));
  }
  return layers;
}

}  // namespace mxtc::workload
