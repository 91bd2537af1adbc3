//! Lock scenarios, and the real threads that act them out on [`crate::lock`].

pub mod builtin;
mod error;
pub mod jit;
mod parser;
mod runner;
mod scenario;
mod spawn;
pub mod stress;
mod worker;

#[cfg(all(test, not(loom)))]
mod tests;

pub use error::ScenarioError;
pub use parser::{MAX_TEXT, MAX_THREADS, Parser};
pub use runner::{Outcome, Runner};
pub use scenario::{Act, Names, Step};
