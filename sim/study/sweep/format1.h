// Reads the sweep directories of mxtc 0.1.0, whose journal holds rows and no description.
#pragma once

#include "sim/study/sweep/description.h"
#include "sim/study/sweep/journal.h"

namespace mxtc::sweep {

/// Takes the description from the report.html in the journal's directory or, without one, derives
/// it from results.csv. Rows that only the CSV files have are inserted into `journal`, so that
/// rewriting those files loses nothing. Throws InputError.
[[nodiscard]] Description import_format1(Journal& journal);

}  // namespace mxtc::sweep
