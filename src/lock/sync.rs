//! The primitives that the lock is built on: the standard library's, or loom's for the models.

#[cfg(not(loom))]
pub(super) use std::{
    cell::Cell,
    sync::atomic::{AtomicBool, AtomicU64, fence},
    sync::{Condvar, Mutex, MutexGuard},
    thread::yield_now,
};

#[cfg(loom)]
pub(super) use loom::{
    cell::Cell,
    sync::atomic::{AtomicBool, AtomicU64, fence},
    sync::{Condvar, Mutex, MutexGuard},
    thread::yield_now,
};

/// None of a caller's code runs under the lock's own mutexes, so poison says nothing about their data.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
