//! A memory barrier that one thread runs on behalf of all, so that the others need none.
#![allow(unsafe_code)]

use std::sync::atomic::Ordering::SeqCst;

use super::sync::fence;

/// How a thread's "I am busy" is ordered against another's "stop".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Barrier {
    /// The stopping thread has the kernel interrupt the others, which need only a compiler fence.
    Asymmetric,
    /// Both sides fence. This works everywhere.
    Symmetric,
}

impl Barrier {
    pub(super) fn best_available() -> Self {
        if kernel::register() { Self::Asymmetric } else { Self::Symmetric }
    }

    /// The stopping thread's half.
    pub(super) fn run(self) {
        fence(SeqCst);
        if self == Self::Asymmetric {
            assert!(kernel::interrupt_all(), "membarrier failed after the kernel had accepted its registration");
            fence(SeqCst);
        }
    }
}

#[cfg(all(target_os = "linux", not(any(loom, miri))))]
mod kernel {
    pub(super) fn register() -> bool {
        membarrier(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) && interrupt_all()
    }

    pub(super) fn interrupt_all() -> bool {
        membarrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED)
    }

    fn membarrier(command: libc::c_int) -> bool {
        // SAFETY: the call takes three integers, and reads and writes no memory of ours.
        unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) == 0 }
    }
}

#[cfg(not(all(target_os = "linux", not(any(loom, miri)))))]
mod kernel {
    pub(super) fn register() -> bool {
        false
    }

    pub(super) fn interrupt_all() -> bool {
        false
    }
}
