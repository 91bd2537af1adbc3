//! What shows that the headers below belong to another object than those above.
//!
//! ```text
//! Run 2        Object o = new Object();        a second object        Process finished with exit code 0
//! ```

use crate::paste::findings::Findings;
use crate::paste::text::{Cursor, Gap};

pub(super) const OPENERS: &[&str] = &["new", "another", "second", "third", "run", "process"];

/// What an experiment creates to act on the object that it already has.
const HELPERS: &[&str] = &["Thread", "Runnable", "Exception", "Latch", "Builder"];

pub(super) fn read(at: Cursor, found: &mut Findings) {
    let next = at.next();
    if next.gap.has(Gap::LINE) {
        return;
    }
    let is_announced = at.is_any(&["new", "another", "second", "third"])
        && next.is_any(&["object", "instance", "run", "program", "JVM", "experiment"])
        && !at.ahead(2).is_any(&["header", "internals"]);
    let is_allocated = at.is("new")
        && next.text.starts_with(|first: char| first.is_ascii_uppercase())
        && at.ahead(2).gap.has(Gap::OPEN)
        && !HELPERS.iter().any(|helper| next.text.ends_with(helper));
    let is_numbered_run = at.is("run") && at.gap.has(Gap::LINE) && next.is_decimal() && next.len() <= 2;
    if is_announced || is_allocated || is_numbered_run || at.after(&["process", "finished"]).is_some() {
        found.fresh_starts.push(at.place);
    }
}
