#include "sim/engine/run/kernel.h"

// The SystemC library refers to this, but only its own main() calls it.
extern "C" [[gnu::weak]] int sc_main(int, char*[]) { return 1; }

namespace mxtc {
namespace {

std::mutex kernel_mutex;

}  // namespace

Kernel::Kernel()
    : turn_(kernel_mutex),
      outer_(sc_core::sc_curr_simcontext),
      context_(std::make_unique<sc_core::sc_simcontext>()) {
  sc_core::sc_curr_simcontext = context_.get();
}

Kernel::~Kernel() {
  context_.reset();
  sc_core::sc_curr_simcontext = outer_;
}

}  // namespace mxtc
