// The keys of a config.json that a Transformer does not reflect.
#pragma once

#include <string>
#include <vector>

#include "sim/io/workload/model_config.h"
#include "sim/io/workload/transformer.h"

namespace mxtc::workload {

inline constexpr KeyAliases kLayerKeys{"num_hidden_layers", "n_layer", "n_layers", "num_layers"};
inline constexpr KeyAliases kHiddenKeys{"n_embed", "hidden_size", "n_embd", "d_model"};
inline constexpr KeyAliases kHeadKeys{"num_attention_heads", "n_head", "n_heads", "num_heads"};
inline constexpr KeyAliases kMlpWidthKeys{"intermediate_size", "n_inner", "ffn_dim",
                                          "ffn_hidden_size"};
inline constexpr KeyAliases kExpertCountKeys{"num_local_experts", "n_routed_experts", "num_experts",
                                             "moe_num_experts"};

/// Throws InputError if a key adds or removes weights in a way that Transformer cannot describe.
void reject_unmodelled_keys(const ModelConfig& config);

/// Compares `model` with the keys that its family does not read. One that contradicts its layers,
/// hidden size, heads, experts or latent attention is an InputError. Returns a note for each other
/// contradiction, for sizes that are the family's defaults, and for parts that are left out.
[[nodiscard]] std::vector<std::string> check_unread_keys(const ModelConfig& config,
                                                         const Transformer& model);

}  // namespace mxtc::workload
