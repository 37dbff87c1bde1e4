//! `parking_lot`: its `Condvar` on its `Mutex`.
//!
//! Its manual rules out spurious wakeups. Waiters leave its queue from the front, and one that was
//! notified never reports a timeout. A waiter borrows the condvar until it returns, so there is no
//! early destroy.

use parking_lot::{Condvar, Mutex, MutexGuard};
use std::time::Duration;

mod plugin;

type Guard = MutexGuard<'static, ()>;

const WAKES_IN_ORDER: u32 = 1 << 0;

const NAME: &[u8] = b"parking_lot\0";
const CONTRACT: u32 = WAKES_IN_ORDER;

fn lock(mutex: &'static Mutex<()>) -> Guard {
    mutex.lock()
}

fn wait(cond: &Condvar, mut guard: Guard) -> Guard {
    cond.wait(&mut guard);
    guard
}

fn wait_for(cond: &Condvar, mut guard: Guard, time: Duration) -> (Guard, bool) {
    let timed_out = cond.wait_for(&mut guard, time).timed_out();
    (guard, timed_out)
}
