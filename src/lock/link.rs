//! Pointers between the lock's structures, and why each may be followed and shared.
//!
//! The runtime owns every target, and every `Thread` and `Object` keeps the runtime alive.
//!
//! | Target | Is freed | So a link may be followed |
//! |---|---|---|
//! | `ThreadState`, `Record` | with the runtime | always |
//! | `Head` | at a safepoint, once its `Object` is gone and no record in use names it | from a record in use, a lock stack or a monitor |
//! | `Monitor` | at a safepoint, once idle or once its `Head` is freed | during an operation, while queued on it, or from a record in use |
//!
//! A `Link` never leaves the `lock` module, whose code must keep to this table.
#![allow(unsafe_code)]

use std::ops::Deref;
use std::ptr::{self, NonNull};

use super::heap::Head;
use super::monitor::Monitor;
use super::records::Record;
use super::thread::ThreadState;

/// The types in the table above.
pub(super) trait OwnedByRuntime {}

impl OwnedByRuntime for ThreadState {}
impl OwnedByRuntime for Record {}
impl OwnedByRuntime for Head {}
impl OwnedByRuntime for Monitor {}

pub(super) struct Link<T: OwnedByRuntime>(NonNull<T>);

impl<T: OwnedByRuntime> Link<T> {
    /// `target` must already be where the runtime keeps it.
    #[inline]
    pub(super) fn to(target: &T) -> Self {
        Self(NonNull::from(target))
    }

    /// The reverse of [`Self::address`], for an address that a word of this runtime holds.
    #[inline]
    pub(super) fn at(address: u64) -> Option<Self> {
        NonNull::new(ptr::with_exposed_provenance_mut(address as usize)).map(Self)
    }

    #[inline]
    pub(super) fn address(self) -> u64 {
        self.0.as_ptr().expose_provenance() as u64
    }
}

impl<T: OwnedByRuntime> Deref for Link<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the target is alive, by the table above, and is only ever borrowed as shared.
        unsafe { self.0.as_ref() }
    }
}

impl<T: OwnedByRuntime> Clone for Link<T> {
    #[inline]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: OwnedByRuntime> Copy for Link<T> {}

impl<T: OwnedByRuntime> PartialEq for Link<T> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

// SAFETY: a link is a shared reference in all but lifetime.
unsafe impl<T: OwnedByRuntime + Sync> Send for Link<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: OwnedByRuntime + Sync> Sync for Link<T> {}

// SAFETY: its cells are used by the one `Thread` that has it, which is not `Sync`, during an operation
// or under the world's mutex; and by another thread only while that one has it stopped.
unsafe impl Sync for ThreadState {}
// SAFETY: as for `ThreadState`. Besides, an inflating thread reads the displaced word, but only after it
// has taken the record out of the mark word, which keeps the owner from reusing it until it is done.
unsafe impl Sync for Record {}
// SAFETY: its one cell, the recursion count, is used by the monitor's owner during an operation, and by
// others only at a safepoint. Ownership passes by release and acquire.
unsafe impl Sync for Monitor {}
