//! The lines of a thread dump or a crash report that give a thread's address.
//!
//! ```text
//! "main" #1 prio=5 os_prio=31 tid=0x00007fda19000800 nid=0x1c03 runnable
//! 0x00007fda19000800 JavaThread "main" [_thread_blocked, id=7171]
//! ```

use crate::paste::findings::Findings;
use crate::paste::text::{Cursor, Gap};

pub(super) const OPENERS: &[&str] = &["tid", "JavaThread"];

/// How far from the address a name is looked for.
const REACH: usize = 1024;
const QUOTES: [char; 3] = ['"', '“', '”'];

pub(super) fn read<'t>(at: Cursor<'t>, found: &mut Findings) -> Option<Cursor<'t>> {
    if at.is("tid") && at.next().is_prefixed() && at.next().gap.has(Gap::EQUALS) {
        let before = at.place.before(found.text, REACH);
        let before = html_escape::decode_html_entities(before.rsplit("tid=").next()?);
        let (before, between) = before.rsplit_once(QUOTES)?;
        // A name may hold quotes, but its opening one follows no letter.
        let opens = |&(at, _): &(usize, &str)| !before[..at].trim_end_matches('\\').ends_with(char::is_alphanumeric);
        let (start, quote) =
            before.rmatch_indices(QUOTES).find(opens).or_else(|| before.match_indices(QUOTES).next())?;
        if between.contains("prio=") || !between.contains('\n') {
            found.threads.insert(at.next().hex()?, Some(before[start + quote.len()..].trim_end_matches('\\')));
        }
        Some(at.ahead(2))
    } else if at.is("JavaThread") && at.previous().is_prefixed() {
        let after = at.place.onward(found.text, REACH).strip_prefix("JavaThread \"")?;
        found.threads.insert(at.previous().hex()?, Some(after.lines().next()?.rsplit_once('"')?.0));
        Some(at.next())
    } else {
        None
    }
}
