//! Every inflated monitor.

use std::io::{self, Write};

use super::wording::{self, address};
use crate::process::{Holder, Inspected};
use crate::report::palette::{self, paint};
use crate::report::text::{counted, grouped, paragraph};

/// The names in a queue, unless all are asked for.
const NAMES: usize = 8;

/// Writes the first `top` of `objects`.
pub fn write_monitors(
    out: &mut dyn Write,
    width: usize,
    objects: &[Inspected],
    top: usize,
    verbose: bool,
) -> io::Result<()> {
    let limit = if verbose { usize::MAX } else { NAMES };
    let mut was_idle = false;
    for object in objects.iter().take(top) {
        let (holder, queues) = (&object.lock.holder, &object.lock.queues);
        let is_idle = *holder == Holder::Nobody && queues.blocked_count() + queues.waiting_count() == 0;
        if !(is_idle && was_idle) {
            writeln!(out)?;
        }
        was_idle = is_idle;
        let title = paint(wording::class(object), palette::TITLE) + if is_idle { ", idle" } else { "" };
        paragraph(out, width, &format!("{}  ", address(object.address)), &title)?;
        if is_idle {
            continue;
        }
        let mut fact = |label: String, text: String| {
            paragraph(out, width, &paint(format_args!("  {label:<17} "), palette::QUIET), &text)
        };
        fact("Holder".to_owned(), wording::holder(holder))?;
        for (label, count, names, unnamed) in [
            ("Blocked", queues.blocked_count(), &queues.blocked, queues.unnamed_blocked),
            ("Waiting", queues.waiting_count(), &queues.waiting, queues.unnamed_waiting),
        ] {
            if count > 0 {
                fact(format!("{label} ({})", grouped(count)), wording::threads(names, unnamed, limit))?;
            }
        }
    }
    let shown = if top < objects.len() { format!("; {} listed", grouped(top as u64)) } else { String::new() };
    writeln!(out, "\n{}{shown}", counted(objects.len() as u64, "inflated monitor"))
}
