//! A monitor's three queues, and the order in which each release serves them.

use std::collections::VecDeque;

use crate::vm::locking::WakeOrder;

/// Whom a notification is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Waiters {
    Oldest,
    All,
}

pub(super) struct Queues<T> {
    /// HotSpot's `cxq`: recent arrivals, newest first.
    pub(super) contention: VecDeque<T>,
    /// Served from the front, and refilled from `contention` only once it is empty.
    pub(super) entry: VecDeque<T>,
    /// Oldest first.
    pub(super) waiting: VecDeque<T>,
}

impl<T: Clone + PartialEq> Queues<T> {
    pub(super) fn new() -> Self {
        Self { contention: VecDeque::new(), entry: VecDeque::new(), waiting: VecDeque::new() }
    }

    /// Whether any thread is queued for the lock itself.
    pub(super) fn has_contenders(&self) -> bool {
        !(self.contention.is_empty() && self.entry.is_empty())
    }

    pub(super) fn arrive(&mut self, thread: T, order: WakeOrder) {
        match order {
            WakeOrder::FirstFirst => self.entry.push_back(thread),
            _ => self.contention.push_front(thread),
        }
    }

    /// The thread to wake. It keeps its place at the front of `entry` until it has the lock.
    pub(super) fn successor(&mut self) -> Option<T> {
        if self.entry.is_empty() {
            std::mem::swap(&mut self.entry, &mut self.contention);
        }
        self.entry.front().cloned()
    }

    /// Makes the oldest waiter a contender.
    pub(super) fn notify_next(&mut self, waiters: Waiters, order: WakeOrder) -> Option<T> {
        let waiter = self.waiting.pop_front()?;
        if self.entry.is_empty() && !(order == WakeOrder::LastFirst && waiters == Waiters::All) {
            self.entry.push_back(waiter.clone());
        } else {
            self.arrive(waiter.clone(), order);
        }
        Some(waiter)
    }

    /// Fails if `thread` has been notified.
    pub(super) fn stop_waiting(&mut self, thread: &T) -> bool {
        let place = self.waiting.iter().position(|waiter| waiter == thread);
        place.and_then(|place| self.waiting.remove(place)).is_some()
    }
}
