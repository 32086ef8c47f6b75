// Drives mx_unit_top on behalf of mxtc. Compiled with each model, never into mxtc.
#include "unit_harness.h"

#include <algorithm>
#include <cstring>

#include "verilated_model.h"

namespace mxtc::harness {
namespace {

constexpr int kResetCycles = 8;

class VerilatedUnit : public Unit {
 public:
  explicit VerilatedUnit(const UnitSetup& setup) : model_({}) {
    if (setup.wave != nullptr) model_.save_waves(setup.wave, setup.wave_from, setup.wave_until);
    model_->rst_ni = 0;
    model_->in_valid_i = 0;
    model_->out_ready_i = 0;
    while (cycle_ < 0) model_.tick(cycle_++);
    model_->rst_ni = 1;
  }

  UnitReply tick(bool in_valid, std::span<const std::uint32_t> in, bool out_ready,
                 std::span<std::uint32_t> out) override {
    model_->in_valid_i = in_valid;
    model_->out_ready_i = out_ready;
    std::ranges::copy(in, model_->in_i.data());
    model_->eval();
    const UnitReply reply{model_->in_ready_o != 0, model_->out_valid_o != 0};
    std::memcpy(out.data(), &model_->out_o, out.size_bytes());
    model_.tick(cycle_++);
    return reply;
  }

 private:
  VerilatedModel model_;
  std::int64_t cycle_ = -kResetCycles;
};

}  // namespace
}  // namespace mxtc::harness

extern "C" [[gnu::visibility("default")]] mxtc::harness::Unit* mxtc_create(
    const mxtc::harness::UnitSetup& setup) {
  return new mxtc::harness::VerilatedUnit(setup);
}
