//! Finds the object headers in text as people paste it, and works out which VM wrote them.
//!
//! `text` cuts the paste into tokens. The recognisers in `forms` turn those into `findings`: raw
//! words and evidence. `infer` narrows the `candidates` to the VMs that fit, and an `entry` is one
//! word as those VMs read it.

mod candidates;
mod entry;
mod extent;
mod findings;
mod forms;
mod infer;
mod likelihood;
mod narrowing;
mod problem;
mod refusal;
mod remark;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod threads;
mod timeline;
mod verdict;

pub use entry::{Entry, Reading};
pub use problem::{Cause, Problem};
pub use remark::Remark;
pub use table::{GapCause, Mismatch, Subject, TableCheck, TableClass, TableGap, Tables, tables};
pub use threads::Threads;
pub use timeline::{Change, Identity, Step};
pub use verdict::Verdict;

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use candidates::{Candidates, VmSet};
use extent::Kind;
use findings::{Findings, Footing, Sighting, Source};
use infer::Inference;
use refusal::Refusals;
use text::Place;

use crate::mark::{MarkFormat, Part};
use crate::vm::{Bits, Vm, VmError, VmSpec};

/// The headers of one input. There is always a header or a problem.
pub struct Decoded<'a> {
    text: &'a str,
    sightings: Vec<Sighting>,
    inference: Inference,
    /// The names of the sets of VMs so far. A long log asks for the same few again and again.
    labels: Mutex<HashMap<VmSet, String>>,
    /// What could not be read, in order of appearance.
    pub problems: Vec<Problem>,
    /// The VM that the headers are read as, and why.
    pub verdict: Verdict,
    /// The verdict on each different JOL table that is whole.
    pub tables: Vec<TableCheck>,
    /// The threads of the dumps in the input. More may be added.
    pub threads: Threads,
}

/// Decodes every header in `text`: a paste, bare bytes or a `0x` word. `spec` is what the user
/// knows of the VM, and may be empty. Fails only if no VM agrees with `spec`.
pub fn decode<'a>(text: &'a str, spec: &VmSpec) -> Result<Decoded<'a>, VmError> {
    let (found, candidates) = read(text, spec)?;
    Ok(Decoded::new(found, candidates, spec))
}

/// Runs the recognisers over `text`.
fn read<'a>(text: &'a str, spec: &VmSpec) -> Result<(Findings<'a>, Candidates), VmError> {
    let candidates = Candidates::new(spec)?;
    let expects_compact = candidates.shared(candidates.plainest(candidates.all()), Kind::of) == Some(Kind::Compact);
    let mut found = Findings::new(text, expects_compact);
    found.expects_32_bits = spec.bits == Some(Bits::B32);
    if u32::try_from(text.len()).is_ok() {
        forms::scan(&mut found);
    } else {
        found.refuse(Footing::Firm, Place::default(), Cause::TooLarge);
    }
    Ok((found, candidates))
}

/// Decodes the header at each of `offsets` in raw memory.
pub fn decode_binary(memory: &[u8], offsets: &[u64], spec: &VmSpec) -> Result<Decoded<'static>, VmError> {
    let mut found = Findings::new("", false);
    for (at, &offset) in (0..).zip(offsets) {
        let place = Place { at, line: 0 };
        let sighting = match usize::try_from(offset).ok().and_then(|start| memory.get(start..)) {
            Some(bytes) if bytes.len() >= 4 => Sighting::in_memory(place, bytes),
            _ => Err(Cause::PastEnd { offset, size: memory.len() }),
        };
        let source = Source::Dump { address: Some(offset), has_more: false };
        found.add_or_refuse(Footing::Firm, place, sighting.map(|sighting| Sighting { source, ..sighting }));
    }
    Ok(Decoded::new(found, Candidates::new(spec)?, spec))
}

/// The threads that a thread dump or a crash report names.
pub fn threads(dump: &str) -> Threads {
    let mut found = Findings::new(&dump[..dump.floor_char_boundary(u32::MAX as usize)], false);
    forms::scan(&mut found);
    found.threads
}

impl<'a> Decoded<'a> {
    fn new(mut found: Findings<'a>, candidates: Candidates, spec: &VmSpec) -> Self {
        let (mut sightings, mut problems) = found.take_results();
        let (fitted, unchecked) = table::fit_all(found.tables.take(), spec);
        let mut inference = Inference::new(candidates, &sightings, &fitted, &mut found);
        let refusals = Refusals::new(&inference);
        let impossible =
            sightings.extract_if(.., |sighting| !inference.all_fit && inference.possible_for(sighting).is_empty());
        problems.extend(impossible.map(|sighting| Problem::at(sighting.place, refusals.cause(&sighting))));
        inference.choose_separately(&sightings);
        problems.sort_by_key(|problem| problem.line);
        if sightings.is_empty() && problems.is_empty() {
            problems.push(Problem { line: None, cause: why_nothing(found.text) });
        }
        let mut verdict = Verdict::new(&inference, &sightings, spec, found.left_out);
        verdict.notes.extend(unchecked);
        let mut decoded = Self {
            text: found.text,
            sightings,
            inference,
            labels: Mutex::default(),
            problems,
            verdict,
            tables: Vec::new(),
            threads: found.threads,
        };
        decoded.tables = fitted.iter().map(|table| table.check(&decoded.printers(table.place))).collect();
        decoded
    }

    /// The VMs that can have printed the table whose first row is at `place`, the plainest first.
    fn printers(&self, place: Place) -> Vec<Vm> {
        let Inference { candidates, possible, named, .. } = &self.inference;
        let index = self.sightings.partition_point(|sighting| sighting.place < place);
        let vms = match self.sightings.get(index).filter(|header| header.place.line == place.line) {
            Some(header) => self.inference.possible_for(header),
            None => self.inference.scope(place).1,
        };
        let vms = (vms & *named).non_empty().filter(|_| possible.is_some()).unwrap_or(vms);
        let plainest = candidates.plainest(vms);
        candidates.members(plainest).chain(candidates.members(vms.without(plainest))).map(|member| member.vm).collect()
    }

    /// The headers, in order of appearance. Each is decoded as it is asked for.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = Entry<'_>> + DoubleEndedIterator {
        self.entries_in(0..self.sightings.len())
    }

    /// Those of the headers whose indices are in `range`.
    pub fn entries_in(&self, range: Range<usize>) -> impl ExactSizeIterator<Item = Entry<'_>> + DoubleEndedIterator {
        (range.start..range.end.min(self.sightings.len())).map(|index| {
            let (sighting, vms) = (&self.sightings[index], self.inference.vms_of(index));
            Entry::new(sighting, vms, &self.inference.candidates, self.text, &self.threads)
        })
    }

    /// The VMs that read a header so: `JDK 8-23`.
    pub fn vm_of(&self, reading: &Reading) -> String {
        let candidates = &self.inference.candidates;
        let widened = || candidates.widened(reading.vms, self.inference.possible.unwrap_or(candidates.all()));
        let mut labels = self.labels.lock().unwrap_or_else(PoisonError::into_inner);
        labels.entry(reading.vms).or_insert_with(|| candidates.label(widened())).clone()
    }

    /// The VMs that keep the hash where `reading.format` does, if others read the word alike and keep it elsewhere.
    pub fn vm_of_format(&self, reading: &Reading) -> Option<String> {
        let (candidates, state) = (&self.inference.candidates, reading.header.state);
        let hash_shift =
            |format: MarkFormat| format.segments(state).into_iter().find(|it| it.part == Part::Hash).map(|it| it.shift);
        let drawn = hash_shift(reading.format);
        let all = candidates.widened(reading.vms, self.inference.possible.unwrap_or(candidates.all()));
        let alike = all & candidates.select(|vm| hash_shift(MarkFormat::of(vm)) == drawn);
        (candidates.releases(alike) != candidates.releases(all)).then(|| candidates.label(alike))
    }

    /// The option that chooses among an entry's readings.
    pub fn settled_by(&self, entry: &Entry) -> String {
        verdict::settling_option(&self.inference.candidates, entry)
    }
}

/// Why a text has no header in it.
fn why_nothing(text: &str) -> Cause {
    let text = text.trim();
    let is_long_hex = |(at, _)| text[at + 2..].bytes().take(8).filter(u8::is_ascii_hexdigit).count() == 8;
    if text.is_empty() {
        Cause::Empty
    } else if text.contains('\0') {
        Cause::NotText
    } else if text.len() <= 20 && text.bytes().all(|byte| byte.is_ascii_digit()) {
        Cause::UnknownRadix(text.to_owned())
    } else if text.match_indices("0x").any(is_long_hex) {
        Cause::OnlyAddresses
    } else {
        Cause::NoHeader
    }
}
