//! Lock transitions as they happen, for `live` and `inspect --watch`.

mod line;

pub use line::{StepColumns, StepLine, StepWriter};
