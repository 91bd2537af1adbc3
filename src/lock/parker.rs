//! Puts one thread to sleep until another gives it a permit.

use std::sync::PoisonError;
use std::time::{Duration, Instant};

use super::sync::{Condvar, Mutex, lock};

pub(super) struct Parker {
    permit: Mutex<bool>,
    given: Condvar,
}

impl Parker {
    pub(super) fn new() -> Self {
        Self { permit: Mutex::new(false), given: Condvar::new() }
    }

    /// Sleeps until there is a permit, and takes it. Never returns without one.
    pub(super) fn park(&self) {
        let mut permit = lock(&self.permit);
        while !*permit {
            permit = self.given.wait(permit).unwrap_or_else(PoisonError::into_inner);
        }
        *permit = false;
    }

    /// Sleeps until there is a permit or the time is up, and leaves the permit.
    pub(super) fn doze(&self, timeout: Duration) {
        let start = Instant::now();
        let mut permit = lock(&self.permit);
        while !*permit && let Some(left) = timeout.checked_sub(start.elapsed()).filter(|left| !left.is_zero()) {
            permit = self.given.wait_timeout(permit, left).unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    pub(super) fn unpark(&self) {
        *lock(&self.permit) = true;
        self.given.notify_one();
    }
}
