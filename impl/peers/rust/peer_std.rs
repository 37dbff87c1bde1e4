//! `rust-std`: `std::sync::Condvar` on `std::sync::Mutex`.
//!
//! Its manual allows spurious wakeups, and promises no order and nothing about a timeout that
//! meets a signal. A waiter borrows the condvar until it returns, so there is no early destroy.

use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::Duration;

mod plugin;

type Guard = MutexGuard<'static, ()>;

const MAY_WAKE_SPURIOUSLY: u32 = 1 << 1;
const TIMEOUT_MAY_CONSUME_SIGNAL: u32 = 1 << 2;

const NAME: &[u8] = b"rust-std\0";
const CONTRACT: u32 = MAY_WAKE_SPURIOUSLY | TIMEOUT_MAY_CONSUME_SIGNAL;

fn lock(mutex: &'static Mutex<()>) -> Guard {
    mutex.lock().unwrap()
}

fn wait(cond: &Condvar, guard: Guard) -> Guard {
    cond.wait(guard).unwrap()
}

fn wait_for(cond: &Condvar, guard: Guard, time: Duration) -> (Guard, bool) {
    let (guard, result) = cond.wait_timeout(guard, time).unwrap();
    (guard, result.timed_out())
}
