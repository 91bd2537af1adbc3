//! The primitives that the lock is built on: the standard library's, or loom's for the models.

use std::sync::PoisonError;
#[cfg(not(loom))]
pub(super) use std::{
    sync::atomic::{AtomicBool, AtomicU64, fence},
    sync::{Condvar, Mutex, MutexGuard},
    thread::yield_now,
};

#[cfg(loom)]
pub(super) use loom::{
    sync::atomic::{AtomicBool, AtomicU64, fence},
    sync::{Condvar, Mutex, MutexGuard},
    thread::yield_now,
};

pub(super) use super::cell::Cell;

/// None of a caller's code runs under the lock's own mutexes, so poison says nothing about their data.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Guards a collection that is only for looking things up. Nothing is waited for under it, so it may be
/// used anywhere. The lock's protocol must not lean on the order that it gives, so loom does not see it.
#[derive(Default)]
pub(super) struct Lookup<T>(std::sync::Mutex<T>);

impl<T> Lookup<T> {
    pub(super) fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
