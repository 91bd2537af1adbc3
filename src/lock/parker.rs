//! Puts one thread to sleep until another gives it a permit.

use std::sync::PoisonError;
use std::time::{Duration, Instant};

use super::sync::{Condvar, Mutex, lock};

#[derive(Default)]
struct Signals {
    permit: bool,
    /// Ends a doze as if its time were up.
    alarm: bool,
}

pub(super) struct Parker {
    signals: Mutex<Signals>,
    changed: Condvar,
}

impl Parker {
    pub(super) fn new() -> Self {
        Self { signals: Mutex::new(Signals::default()), changed: Condvar::new() }
    }

    /// Sleeps until there is a permit, and takes it. Never returns without one.
    pub(super) fn park(&self) {
        let mut signals = lock(&self.signals);
        while !signals.permit {
            signals = self.changed.wait(signals).unwrap_or_else(PoisonError::into_inner);
        }
        signals.permit = false;
    }

    /// Sleeps until there is a permit or the time is up, and leaves the permit.
    pub(super) fn doze(&self, timeout: Duration) {
        let start = Instant::now();
        let mut signals = lock(&self.signals);
        while !(signals.permit || signals.alarm)
            && let Some(left) = timeout.checked_sub(start.elapsed()).filter(|left| !left.is_zero())
        {
            signals = self.changed.wait_timeout(signals, left).unwrap_or_else(PoisonError::into_inner).0;
        }
        signals.alarm = false;
    }

    pub(super) fn unpark(&self) {
        lock(&self.signals).permit = true;
        self.changed.notify_one();
    }

    pub(super) fn end_doze(&self) {
        lock(&self.signals).alarm = true;
        self.changed.notify_one();
    }
}
