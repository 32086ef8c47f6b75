// Projections as the points of a sweep.
#pragma once

#include "sim/study/sweep/evaluator.h"

namespace mxtc::sweep {

/// A point that does not fit in memory keeps its figures, but is impossible and never the best.
[[nodiscard]] PointEvaluator make_projection_evaluator();

}  // namespace mxtc::sweep
