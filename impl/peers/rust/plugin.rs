//! The table of `condlab.h`, over the `Mutex`, `Condvar` and `Guard` of the crate that includes it.
//!
//! Rust unlocks by dropping a guard, and C by a call, so the holder's guard is kept beside the
//! mutex. The C side passes aligned objects that never move, and unlocks on the thread that locked.

use std::cell::UnsafeCell;
use std::mem::{size_of, MaybeUninit};
use std::os::raw::{c_char, c_int, c_long, c_uint};
use std::time::Duration;

use crate::{Condvar, Guard, Mutex};

const CLOCK_MONOTONIC: c_int = 1;
const ETIMEDOUT: c_int = 110;

#[repr(C)]
struct Timespec {
    seconds: c_long,
    nanoseconds: c_long,
}

impl Timespec {
    fn since_boot(&self) -> Duration {
        Duration::new(self.seconds.max(0) as u64, self.nanoseconds as u32)
    }
}

extern "C" {
    fn clock_gettime(clock: c_int, now: *mut Timespec) -> c_int;
}

struct Lock {
    mutex: Mutex<()>,
    guard: UnsafeCell<MaybeUninit<Guard>>,
}

impl Lock {
    unsafe fn keep(&self, guard: Guard) {
        (*self.guard.get()).write(guard);
    }

    unsafe fn take(&self) -> Guard {
        (*self.guard.get()).assume_init_read()
    }
}

unsafe extern "C" fn mutex_init(lock: *mut Lock) {
    lock.write(Lock {
        mutex: Mutex::new(()),
        guard: UnsafeCell::new(MaybeUninit::uninit()),
    });
}

unsafe extern "C" fn destroy<T>(object: *mut T) {
    object.drop_in_place();
}

unsafe extern "C" fn lock(lock: *const Lock) {
    (*lock).keep(crate::lock(&(*lock).mutex));
}

unsafe extern "C" fn unlock(lock: *const Lock) {
    drop((*lock).take());
}

unsafe extern "C" fn cond_init(cond: *mut Condvar, _: *const Lock) {
    cond.write(Condvar::new());
}

unsafe extern "C" fn wait(cond: &Condvar, lock: &Lock) {
    lock.keep(crate::wait(cond, lock.take()));
}

/// Both condvars time their waits on the monotonic clock, from a later reading than this one.
unsafe extern "C" fn wait_until(cond: &Condvar, lock: &Lock, deadline: &Timespec) -> c_int {
    let mut now = Timespec { seconds: 0, nanoseconds: 0 };
    clock_gettime(CLOCK_MONOTONIC, &mut now);
    let left = deadline.since_boot().saturating_sub(now.since_boot());
    let (guard, timed_out) = crate::wait_for(cond, lock.take(), left);
    lock.keep(guard);
    if timed_out {
        ETIMEDOUT
    } else {
        0
    }
}

extern "C" fn signal(cond: &Condvar) {
    cond.notify_one();
}

extern "C" fn broadcast(cond: &Condvar) {
    cond.notify_all();
}

extern "C" fn version() -> *const c_char {
    concat!(env!("PEER_VERSION"), "\0").as_ptr().cast()
}

#[repr(C)]
struct Table {
    interface_version: c_int,
    name: &'static u8,
    contract: c_uint,
    mutex_size: usize,
    mutex_init: unsafe extern "C" fn(*mut Lock),
    mutex_destroy: unsafe extern "C" fn(*mut Lock),
    lock: unsafe extern "C" fn(*const Lock),
    unlock: unsafe extern "C" fn(*const Lock),
    cond_size: usize,
    cond_init: unsafe extern "C" fn(*mut Condvar, *const Lock),
    cond_destroy: unsafe extern "C" fn(*mut Condvar),
    wait: unsafe extern "C" fn(&Condvar, &Lock),
    signal: extern "C" fn(&Condvar),
    broadcast: extern "C" fn(&Condvar),
    wait_until: unsafe extern "C" fn(&Condvar, &Lock, &Timespec) -> c_int,
    version: extern "C" fn() -> *const c_char,
    /// From `cond_init_near_wrap` to `wait_cancellable`.
    left_out: [usize; 6],
}

#[no_mangle]
static condlab_plugin: Table = Table {
    interface_version: 1,
    name: &crate::NAME[0],
    contract: crate::CONTRACT,
    mutex_size: size_of::<Lock>(),
    mutex_init,
    mutex_destroy: destroy,
    lock,
    unlock,
    cond_size: size_of::<Condvar>(),
    cond_init,
    cond_destroy: destroy,
    wait,
    signal,
    broadcast,
    wait_until,
    version,
    left_out: [0; 6],
};
