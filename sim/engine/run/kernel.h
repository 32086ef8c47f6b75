// SystemC elaborates once per simulation context, so each run gets a context of its own.
#pragma once

#include <memory>
#include <mutex>
#include <systemc>

namespace mxtc {

/// Create one before any module, and let it outlive them all. Other threads wait their turn.
class Kernel {
 public:
  Kernel();
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel();

  /// Returns when no process has anything left to do.
  static void run() { sc_core::sc_start(); }

 private:
  std::unique_lock<std::mutex> turn_;
  sc_core::sc_simcontext* outer_;
  std::unique_ptr<sc_core::sc_simcontext> context_;
};

}  // namespace mxtc
