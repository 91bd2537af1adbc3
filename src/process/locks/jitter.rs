//! Random pauses between the reads of a word.
//!
//! Each read takes a cache line from the thread that is locking, so that thread's loop falls into
//! step with reads that come evenly. They would then meet it at the same point every time.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use crate::parallel::spin_for;

/// A pause must be able to span a loop that is as long as two reads.
const READS_IN_A_PAUSE: u32 = 4;
/// The read that was timed may have been held up.
const LONGEST_PAUSE: Duration = Duration::from_micros(100);

#[derive(Clone, Copy)]
pub(super) struct Jitter {
    longest: Duration,
}

impl Jitter {
    pub(super) const NONE: Self = Self { longest: Duration::ZERO };

    pub(super) fn for_reads_of(one_read: Duration) -> Self {
        Self { longest: LONGEST_PAUSE.min(one_read * READS_IN_A_PAUSE) }
    }

    pub(super) fn pause(self) {
        if !self.longest.is_zero() {
            let share = RandomState::new().hash_one(()) as f64 / u64::MAX as f64;
            spin_for(self.longest.mul_f64(share));
        }
    }
}
