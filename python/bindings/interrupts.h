#pragma once

#include <memory>

#include "db/objects/object_store.h"
#include "db/store/progress_handler.h"
#include "db/store/sharing/waiting.h"
#include "profdb/database.h"
#include "python/bindings/bindings.h"

namespace profdb::python {

/// If so, Python's exception is set.
inline bool is_interrupted() {
  const py::gil_scoped_acquire locked;
  return PyErr_CheckSignals() != 0;
}

/// Whether this thread is in work that may take the GIL. Other work may hold a lock that Python is waiting
/// for.
inline thread_local bool may_take_gil = false;

/// Does work whose waits for other processes Ctrl-C can stop.
template <class Work>
auto with_interruptible_waits(const Work& work) {
  const db::StopWaiting at_interrupt(is_interrupted);
  const std::unique_ptr<bool, void (*)(bool*)> restore(&may_take_gil, [](bool* flag) { *flag = false; });
  may_take_gil = true;
  try {
    return work();
  } catch (const Error&) {
    if (PyErr_Occurred()) throw py::error_already_set();
    throw;
  }
}

/// Does work on the database that Ctrl-C can stop. The work may let go of the GIL.
template <class Work>
auto with_interrupts(const Database& database, const Work& work) {
  constexpr int kStepsBetweenChecks = 100'000;
  const auto handler = with_interruptible_waits(
      [&] { return db::ProgressHandler(db::connection_of(database), kStepsBetweenChecks, is_interrupted); });
  return with_interruptible_waits(work);
}

}  // namespace profdb::python
