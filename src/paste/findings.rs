//! What the recognisers yield: raw words, evidence about their VM, and what could not be read.

use foldhash::HashMap;

use super::extent::Extent;
use super::problem::{Cause, Problem};
use super::table::TableSet;
use super::text::Place;
use super::threads::Threads;
use crate::mark::LockState;
use crate::vm::{Bits, Release, Vm};

/// A header as it stands in the input, before any VM is assumed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sighting {
    pub place: Place,
    /// Its first eight bytes as a number, or as many as there are.
    pub word: u64,
    pub extent: Extent,
    pub class: ClassBytes,
    pub source: Source,
}

impl Sighting {
    pub fn new(place: Place, word: u64, extent: Extent) -> Self {
        Self { place, word, extent, class: ClassBytes::Absent, source: Source::Bare }
    }

    /// The header that `bytes` start with, in memory order.
    pub fn in_memory(place: Place, bytes: &[u8]) -> Result<Self, Cause> {
        let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte));
        let class = match bytes.len() {
            4 => return Ok(Self::new(place, number(bytes), Extent::Half)),
            count @ ..8 => return Err(Cause::ByteCount(count)),
            8..12 => ClassBytes::Absent,
            12..16 => ClassBytes::Following4(number(&bytes[8..12]) as u32),
            _ => ClassBytes::Following8(number(&bytes[8..16])),
        };
        Ok(Self { class, ..Self::new(place, number(&bytes[..8]), Extent::Memory) })
    }
}

/// What the input shows of the class word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ClassBytes {
    Absent,
    /// The input says that this is the class word, and how wide it is.
    Stated4(u32),
    Stated8(u64),
    /// Only that these bytes come after a 64-bit mark.
    Following4(u32),
    Following8(u64),
}

/// What else the input says of a header.
#[derive(Clone, Copy, Debug)]
pub(super) enum Source {
    Bare,
    /// Digits that make a mark only when read in memory order.
    Reversed,
    Jol {
        title: Option<Title>,
        annotation: Option<Annotation>,
    },
    /// A dump or a debugger's print. `has_more`: it is long enough to hold further objects.
    Dump {
        address: Option<u64>,
        has_more: bool,
    },
}

/// Where the class name of JOL's title stands in the text.
#[derive(Clone, Copy, Debug)]
pub(super) struct Title {
    pub start: u32,
    pub end: u32,
}

impl Title {
    pub fn name(self, text: &str) -> &str {
        &text[self.start as usize..self.end as usize]
    }
}

/// What JOL says of a word, in the parenthesis after it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Annotation {
    /// `None` for `(Lilliput)`.
    pub state: Option<LockState>,
    /// Its hash, thread or pointer; 0 if it gives none.
    pub value: u64,
    pub epoch: Option<u8>,
    pub age: Option<u8>,
}

/// What a banner says of the VM that wrote the headers below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Banner {
    Bits(Bits),
    Compact,
    Vm(Vm),
}

/// How sure a recogniser is that it is looking at a header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Footing {
    /// The text says so.
    Firm,
    /// It only has the look of one. Beside firm headers, such values are commentary on them.
    Loose,
}

#[derive(Default)]
struct Tier {
    sightings: Vec<Sighting>,
    problems: Vec<Problem>,
}

/// The JOL block that is being read.
#[derive(Default)]
pub(super) struct Frame {
    pub title: Option<Title>,
    /// The title before it. One that repeats shares its place, which keeps the name in the cache.
    pub last_title: Option<Title>,
    /// Goes up at each title, line of column heads and footer. Rows pair only within one frame.
    pub serial: u32,
}

#[derive(Default)]
pub(super) struct Findings<'a> {
    pub text: &'a str,
    /// Whether the user has named a VM with compact headers.
    pub expects_compact: bool,
    /// Whether the user has named a 32-bit VM.
    pub expects_32_bits: bool,
    pub frame: Frame,
    pub banners: Vec<(Place, Banner)>,
    /// The releases that `java -version` or a command line names, each with its first line.
    pub releases: Vec<(Release, u32)>,
    /// The identity hashes that the program itself printed, each with its first line.
    pub hashes: HashMap<u32, u32>,
    pub threads: Threads,
    pub tables: TableSet<'a>,
    /// The first line with a value that looks like a mark and was not decoded.
    pub left_out: Option<u32>,
    firm: Tier,
    loose: Tier,
}

impl<'a> Findings<'a> {
    pub fn new(text: &'a str, expects_compact: bool) -> Self {
        Self { text, expects_compact, ..Self::default() }
    }

    pub fn has_firm(&self) -> bool {
        !self.firm.sightings.is_empty()
    }

    pub fn add(&mut self, footing: Footing, sighting: Sighting) {
        match footing {
            Footing::Firm => self.firm.sightings.push(sighting),
            Footing::Loose if self.has_firm() => self.pass_over(&sighting),
            Footing::Loose => self.loose.sightings.push(sighting),
        }
    }

    pub fn refuse(&mut self, footing: Footing, place: Place, cause: Cause) {
        match footing {
            Footing::Firm => self.firm.problems.push(Problem::at(place, cause)),
            Footing::Loose if self.has_firm() => {}
            Footing::Loose => self.loose.problems.push(Problem::at(place, cause)),
        }
    }

    pub fn add_or_refuse(&mut self, footing: Footing, place: Place, sighting: Result<Sighting, Cause>) {
        match sighting {
            Ok(sighting) => self.add(footing, sighting),
            Err(cause) => self.refuse(footing, place, cause),
        }
    }

    /// The newest firm sighting, if it stands at `place`.
    pub fn firm_at(&mut self, place: Place) -> Option<&mut Sighting> {
        self.firm.sightings.last_mut().filter(|sighting| sighting.place == place)
    }

    pub fn leave_out(&mut self, line: u32) {
        self.left_out = Some(self.left_out.map_or(line, |first| first.min(line)));
    }

    fn pass_over(&mut self, sighting: &Sighting) {
        if sighting.extent != Extent::Half && super::likelihood::is_no_address(sighting.word) {
            self.leave_out(sighting.place.line);
        }
    }

    /// The sightings that count, in order of appearance, and the problems.
    pub fn take_results(&mut self) -> (Vec<Sighting>, Vec<Problem>) {
        let (Tier { mut sightings, mut problems }, mut loose) =
            (std::mem::take(&mut self.firm), std::mem::take(&mut self.loose));
        if sightings.is_empty() {
            // Four stray bytes beside whole marks are a hash or a class word, and no fault.
            if loose.sightings.iter().any(|sighting| sighting.extent != Extent::Half) {
                let halves = loose.sightings.extract_if(.., |sighting| sighting.extent == Extent::Half);
                halves.for_each(|half| self.leave_out(half.place.line));
            }
            sightings = loose.sightings;
            problems.append(&mut loose.problems);
        } else {
            loose.sightings.iter().for_each(|sighting| self.pass_over(sighting));
        }
        sightings.sort_unstable_by_key(|sighting| sighting.place);
        (sightings, problems)
    }
}
