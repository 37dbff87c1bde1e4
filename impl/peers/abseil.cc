// `abseil`: absl::CondVar on absl::Mutex, with deadlock detection off as in a production build.
//
// Its header allows spurious wakeups, lets a wait that was both signalled and timed out report
// either, and promises neither an order nor an early destroy. Deadlines are on the wall clock.
#include <absl/synchronization/mutex.h>
#include <absl/time/time.h>

#include <new>

#include "condlab.h"
#include "support/clock.h"

namespace
{

absl::Mutex *as_mutex(void *mutex)
{
    return static_cast<absl::Mutex *>(mutex);
}

absl::CondVar *as_cond(void *cond)
{
    return static_cast<absl::CondVar *>(cond);
}

void mutex_init(void *mutex)
{
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    new (mutex) absl::Mutex;
}

int wait_until(void *cond, void *mutex, const timespec *deadline)
{
    absl::Duration left = absl::DurationFromTimespec(*deadline) - absl::Nanoseconds(now_ns());
    return as_cond(cond)->WaitWithTimeout(as_mutex(mutex), left) ? ETIMEDOUT : 0;
}

constexpr condlab_impl make_table()
{
    condlab_impl table{};
    table.interface_version = CONDLAB_INTERFACE_VERSION;
    table.name = "abseil";
    table.contract =
        CONDLAB_MAY_WAKE_SPURIOUSLY | CONDLAB_TIMEOUT_MAY_CONSUME_SIGNAL | CONDLAB_COARSE_DEADLINE;
    table.mutex_size = sizeof(absl::Mutex);
    table.mutex_init = mutex_init;
    table.mutex_destroy = [](void *mutex) { as_mutex(mutex)->~Mutex(); };
    table.lock = [](void *mutex) { as_mutex(mutex)->Lock(); };
    table.unlock = [](void *mutex) { as_mutex(mutex)->Unlock(); };
    table.cond_size = sizeof(absl::CondVar);
    table.cond_init = [](void *cond, void *) { new (cond) absl::CondVar; };
    table.cond_destroy = [](void *cond) { as_cond(cond)->~CondVar(); };
    table.wait = [](void *cond, void *mutex) { as_cond(cond)->Wait(as_mutex(mutex)); };
    table.signal = [](void *cond) { as_cond(cond)->Signal(); };
    table.broadcast = [](void *cond) { as_cond(cond)->SignalAll(); };
    table.wait_until = wait_until;
    table.version = [] { return "Abseil " PEER_VERSION ", deadlock detection off"; };
    return table;
}

} // namespace

const condlab_impl condlab_plugin = make_table();
