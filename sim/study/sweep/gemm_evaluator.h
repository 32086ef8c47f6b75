// Evaluates the points of a sweep over cores, numerics and workloads: cycles, stalls, cost and
// error.
#pragma once

#include "sim/study/sweep/evaluator.h"

namespace mxtc::sweep {

/// With `area`, each point's core is also synthesised; throws std::runtime_error without Yosys.
[[nodiscard]] PointEvaluator make_gemm_evaluator(bool area = false);

}  // namespace mxtc::sweep
