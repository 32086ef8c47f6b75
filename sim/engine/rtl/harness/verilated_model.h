// A Verilated top with its context, clock and waves. Compiled with each model, never into mxtc.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>

#include "Vtop.h"
#include "verilated.h"
#if VM_TRACE
#include "verilated_fst_c.h"
#endif
#if VM_COVERAGE
#include <unistd.h>

#include <cstdlib>

#include "verilated_cov.h"
#endif

// Verilator would end the process; mxtc still has a report to write.
// NOLINTBEGIN(misc-definitions-in-headers)
void vl_fatal(const char* filename, int linenum, const char*, const char* msg) {
  throw std::runtime_error(std::string(filename) + ":" + std::to_string(linenum) + ": " + msg);
}
void vl_stop(const char* filename, int linenum, const char* hier) {
  vl_fatal(filename, linenum, hier, "an assertion failed");
}
void vl_finish(const char* filename, int linenum, const char* hier) {
  vl_fatal(filename, linenum, hier, "the design called $finish");
}
// NOLINTEND(misc-definitions-in-headers)

namespace mxtc::harness {

class VerilatedModel {
 public:
  explicit VerilatedModel(std::span<const char*> plusargs) {
    Verilated::threadContextp(&context_);
    context_.commandArgs(static_cast<int>(plusargs.size()), plusargs.data());
    // Registers without a reset start as repeatable noise, so that a missing reset shows.
    // Coverage would count that noise as toggles.
    context_.randReset(VM_COVERAGE ? 0 : 2);
    context_.randSeed(1);
    context_.traceEverOn(VM_TRACE != 0);
    top_ = std::make_unique<Vtop>(&context_);
  }

#if VM_COVERAGE
  /// Each run leaves a file of its own in MXTC_COVERAGE_DIR, or else in the working directory.
  ~VerilatedModel() {
    const char* directory = std::getenv("MXTC_COVERAGE_DIR");
    std::string path = std::string(directory != nullptr ? directory : ".") + "/coverage-XXXXXX.dat";
    ::close(::mkstemps(path.data(), 4));
    context_.coveragep()->write(path.c_str());
  }
#endif

  /// Saves the cycles from `first` to `last`, if the model was built with waves.
  void save_waves([[maybe_unused]] const char* path, std::int64_t first, std::int64_t last) {
    first_saved_ = first;
    last_saved_ = last;
#if VM_TRACE
    top_->trace(&waves_, 99);
    waves_.open(path);
#endif
  }

  /// Inputs are set while the clock is low, and outputs read after the edge, so nothing races.
  void tick(std::int64_t cycle) {
    for (int edge = 1; edge <= 2; ++edge) {
      top_->clk_i = edge == 2;
      top_->eval();
#if VM_TRACE
      // Cycle n starts with the rising edge at time 10n.
      const std::int64_t time = 10 * cycle + 5 * edge;
      if (time >= 0 && cycle + 1 >= first_saved_ && cycle <= last_saved_) {
        waves_.dump(static_cast<std::uint64_t>(time));
      }
#else
      static_cast<void>(cycle);
#endif
    }
  }

  Vtop* operator->() const { return top_.get(); }

 private:
  VerilatedContext context_;
  std::unique_ptr<Vtop> top_;
#if VM_TRACE
  VerilatedFstC waves_;
#endif
  std::int64_t first_saved_ = 0;
  std::int64_t last_saved_ = -1;
};

}  // namespace mxtc::harness
