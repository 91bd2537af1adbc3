//! HotSpot's `synchronized` as a Rust lock: biased, thin and inflated, on one atomic mark word.
//!
//! A [`Runtime`] follows the rules of one [`Vm`](crate::vm::Vm). Each thread that uses it attaches
//! once, and passes its [`Thread`] to every call, so there is no global or thread-local state.
//!
//! ```
//! use oopscope::lock::Runtime;
//! use oopscope::mark::LockState;
//!
//! let runtime = Runtime::new(&"11".parse()?)?;
//! let mailbox = runtime.class().object(None);
//! let me = runtime.attach();
//!
//! let mut guard = mailbox.lock(&me);
//! assert_eq!(mailbox.header().state, LockState::Biased);
//!
//! std::thread::scope(|scope| {
//!     scope.spawn(|| {
//!         let me = runtime.attach();
//!         let guard = mailbox.lock(&me);
//!         *guard.borrow_mut() = Some(42);
//!         guard.notify();
//!     });
//!     while guard.borrow().is_none() {
//!         guard.wait()?;
//!     }
//!     Ok::<(), oopscope::lock::MonitorError>(())
//! })?;
//! assert_eq!(*guard.borrow(), Some(42));
//! assert_eq!(mailbox.header().state, LockState::Inflated);
//!
//! drop(guard);
//! runtime.deflate();
//! assert_eq!(mailbox.header().state, LockState::Unlocked);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Safety of the data
//!
//! The lock is re-entrant, so a thread may have several guards of one object. They share one
//! borrow flag, as in a [`RefCell`](std::cell::RefCell), and [`Object::wait`] refuses to give the
//! lock away while the data is borrowed. Guards may be dropped in any order, and a panic unlocks
//! without poisoning. The lock of a leaked guard stays held until its [`Thread`] is dropped.
//!
//! The only `unsafe` that bears on memory is the claim that an [`Object`] may be shared, which holds if
//! the lock excludes. The addresses in a word are real, but none is followed as a pointer: each is
//! looked up, with a check, in storage that the runtime owns.
//!
//! # The word
//!
//! ```text
//! from       to         by                                  how
//! biasable   biased     the first locker                    compare-and-swap
//! biased     biased     its thread, locking or unlocking    no write
//! biased     unlocked   anyone, if idle                     with its thread stopped
//! biased     thin       anyone, if held                     with its thread stopped
//! unlocked   thin       a locker; and back                  compare-and-swap
//! thin       inflated   anyone                              compare-and-swap, under the monitor table's mutex
//! inflated   unlocked   anyone, if idle                     with every thread stopped
//! ```

mod barrier;
mod bias;
mod cell;
mod class;
mod dispatch;
mod event;
mod hash;
mod heap;
mod inflation;
mod lightweight;
mod monitor;
mod object;
mod parker;
mod pool;
mod queues;
mod records;
mod runtime;
mod safepoint;
mod snapshot;
mod stack;
mod sync;
mod thread;

#[cfg(all(test, loom))]
mod models;
#[cfg(all(test, not(loom)))]
mod tests;

pub use class::Class;
pub use event::{Biasability, Event, EventKind, InflationCause, ObjectId, Stopped, ThreadId, VoidBias};
pub use object::{Guard, MonitorError, Object, Wakeup};
pub use runtime::{Runtime, RuntimeBuilder, UnsupportedVm};
pub use snapshot::{ClassSnapshot, MonitorSnapshot, RecordSnapshot, Snapshot};
pub(crate) use thread::Alarm;
pub use thread::Thread;
