// Recognises scales, zero points and the like by their names, so that none is dropped unnoticed.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sim/io/tensors/layouts.h"

namespace mxtc::tensors {

/// Whether this state quantises a layer's input, output or bias, and so leaves the weight as it is.
[[nodiscard]] bool is_activation_state(const ParameterName& parameter, std::string_view name);

class StateFinder {
 public:
  /// The tensors that look like quantisation state, and whose names extend `parameter`'s or belong
  /// to its module and to no other parameter there.
  [[nodiscard]] std::vector<std::string> find_state(const Checkpoint& checkpoint,
                                                    const ParameterName& parameter);

 private:
  struct ModuleState {
    std::map<std::string, std::vector<std::string>> by_parameter;
    std::vector<std::string> shared;
  };
  [[nodiscard]] static ModuleState scan_module(const Checkpoint& checkpoint,
                                               const std::string& module);

  std::map<std::string, ModuleState> modules_;
  std::size_t scanned_tensor_count_ = 0;
};

}  // namespace mxtc::tensors
