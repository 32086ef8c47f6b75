// A sweep's results as one HTML page that needs no network.
#pragma once

#include "sim/study/sweep/outcome.h"

namespace mxtc::sweep {

/// Replaces report.html in the sweep's directory.
void write_page(const Outcome& outcome);

}  // namespace mxtc::sweep
