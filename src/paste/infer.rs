//! Works out which VM wrote a paste, and keeps the evidence.
//!
//! First comes what is certain: banners, the sizes of rows, and bits that some VMs never set.
//! What is then still open is narrowed by what is likely, a release's default flags among it.

use foldhash::HashMap;

use super::candidates::{Candidates, Decoding, VmSet};
use super::findings::{Banner, Findings, Sighting};
use super::likelihood::{grave_doubt, slight_doubt};
use super::shape::Kind;
use super::text::Place;
use crate::mark::{Header, LockState};

/// One fact that ruled VMs out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evidence {
    pub line: Option<u32>,
    pub fact: String,
    /// Whether it is proof, and not only likely.
    pub is_certain: bool,
}

pub(super) struct Inference {
    pub candidates: Candidates,
    /// Each banner, with the candidates that it leaves for the headers below it.
    banners: Vec<(Place, VmSet)>,
    /// The candidates for the headers above the first banner.
    preface: VmSet,
    hashes: HashMap<u32, u32>,
    /// The VMs that can have written every header; `None` if no one VM can.
    pub possible: Option<VmSet>,
    /// Those of them that the headers are read as.
    pub favoured: VmSet,
    pub evidence: Vec<Evidence>,
    pub notes: Vec<String>,
}

/// Narrows a set of VMs step by step, and notes each step that a reader would see.
struct Narrowing<'a> {
    candidates: &'a Candidates,
    set: VmSet,
    evidence: Option<&'a mut Vec<Evidence>>,
}

impl Narrowing<'_> {
    /// Keeps only the VMs in `kept`, unless that leaves none.
    fn keep(&mut self, kept: VmSet, line: u32, is_certain: bool, fact: impl FnOnce() -> Option<String>) {
        let Some(kept) = (self.set & kept).non_empty().filter(|&kept| kept != self.set) else { return };
        let before = std::mem::replace(&mut self.set, kept);
        let usual = |set| self.candidates.widened(self.candidates.plainest(set), set);
        if let Some(evidence) = &mut self.evidence
            && self.candidates.describe(usual(before)) != self.candidates.describe(usual(kept))
            && let Some(fact) = fact()
        {
            evidence.push(Evidence { line: Some(line).filter(|&line| line > 0), fact, is_certain });
        }
    }

    /// Keeps the VMs under which `sighting` reads as `wanted`.
    fn prefer(
        &mut self,
        sighting: &Sighting,
        wanted: impl Fn(&Decoding) -> bool,
        fact: impl FnOnce() -> Option<String>,
    ) {
        let kept = self.candidates.decodings(sighting, self.set).filter(wanted).map(|decoding| decoding.vms).collect();
        self.keep(kept, sighting.place.line, false, fact);
    }

    fn drop_doubtful(&mut self, sightings: &[Sighting], doubt: fn(&Header, u64) -> Option<&'static str>) {
        for sighting in sightings {
            let (candidates, set) = (self.candidates, self.set);
            if candidates.has_one_format(set) {
                return;
            }
            let doubt = |decoding: &Decoding| doubt(&decoding.header, decoding.word.0);
            let reason =
                || candidates.decodings(sighting, set).find_map(|decoding| doubt(&decoding)).map(str::to_owned);
            self.prefer(sighting, |decoding| doubt(decoding).is_none(), reason);
        }
    }

    /// Applies all that is likely and not certain, the strongest first.
    fn favour(&mut self, sightings: &[Sighting], hashes: &HashMap<u32, u32>) {
        for sighting in sightings.iter().filter(|_| !hashes.is_empty()) {
            let (candidates, set) = (self.candidates, self.set);
            let printed = |decoding: &Decoding| hashes.get(&decoding.header.hash?).copied();
            let line = || candidates.decodings(sighting, set).find_map(|decoding| printed(&decoding));
            let fact = || line().map(|line| format!("its hash is the one printed on line {line}"));
            self.prefer(sighting, |decoding| printed(decoding).is_some(), fact);
        }
        for [unlocked, locked] in sightings.array_windows() {
            // Two words that differ in their lock bits alone.
            if matches!(unlocked.word ^ locked.word, 1 | 3) {
                let fact = || Some("the locked word keeps the bits of the one before it".to_owned());
                self.prefer(locked, |decoding| decoding.header.age.is_some(), fact);
            }
        }
        self.drop_doubtful(sightings, grave_doubt);
        self.set = self.candidates.plainest(self.set);
        self.drop_doubtful(sightings, slight_doubt);
    }
}

impl Inference {
    pub fn new(candidates: Candidates, sightings: &[Sighting], found: &mut Findings) -> Self {
        let banners: Vec<_> = found.banners.iter().map(|(place, banner)| (*place, candidates.under(banner))).collect();
        // A banner may be printed after the headers; it speaks for them if no other contradicts it.
        let common = banners.iter().fold(candidates.all(), |common, &(_, set)| common & set);
        let preface = if common.is_empty() && banners.len() > 1 { candidates.all() } else { common };
        let (hashes, favoured) = (std::mem::take(&mut found.hashes), candidates.all());
        let mut inference = Self {
            candidates,
            banners,
            preface,
            hashes,
            possible: None,
            favoured,
            evidence: Vec::new(),
            notes: Vec::new(),
        };
        let mut evidence = Vec::new();
        let mut notes = Vec::new();
        let candidates = &inference.candidates;
        let mut narrowing = Narrowing { candidates, set: candidates.all(), evidence: Some(&mut evidence) };
        match inference.prove(&mut narrowing, sightings, found) {
            Ok(()) => {
                notes.extend(follow_versions(&mut narrowing, found));
                inference.possible = Some(narrowing.set);
                narrowing.favour(sightings, &inference.hashes);
                inference.favoured = narrowing.set;
                inference.evidence = evidence;
            }
            Err(line) => {
                notes.push(format!(
                    "the VM that wrote line {line} cannot have written the headers above it, so each header is read on its own"
                ));
                inference.favoured = sightings.iter().map(|sighting| inference.vms_of(sighting)).collect();
            }
        }
        inference.notes = notes;
        inference
    }

    /// Narrows by what is certain. Fails with the line of a header that needs another VM than those before it.
    fn prove(&self, narrowing: &mut Narrowing, sightings: &[Sighting], found: &Findings) -> Result<(), u32> {
        let candidates = &self.candidates;
        for sighting in sightings {
            let (banner, scope) = self.scope(sighting.place);
            let within = narrowing.set & scope;
            let fitting = candidates.fitting(sighting, within);
            if fitting.is_empty() && !candidates.fitting(sighting, scope).is_empty() {
                return Err(sighting.place.line);
            }
            if fitting.is_empty() || fitting == narrowing.set {
                continue;
            }
            if let Some((place, banner)) = banner.map(|index| found.banners[index]) {
                narrowing.keep(scope, place.line, true, || Some(banner_fact(&banner)));
            }
            let line = sighting.place.line;
            narrowing.keep(candidates.fitting_shape(sighting, within), line, true, || {
                Some(sighting.shape.fact().to_owned())
            });
            let before = narrowing.set;
            narrowing.keep(fitting, line, true, || word_fact(candidates, sighting, before, fitting).map(str::to_owned));
        }
        Ok(())
    }

    /// The number of the banner that speaks for `place`, and the candidates that it leaves.
    pub fn scope(&self, place: Place) -> (Option<usize>, VmSet) {
        match self.banners.partition_point(|(banner, _)| *banner < place).checked_sub(1) {
            Some(index) => (Some(index), self.banners[index].1),
            None => ((self.preface != self.candidates.all()).then_some(0), self.preface),
        }
    }

    pub fn banner_line(&self, index: usize) -> u32 {
        self.banners[index].0.line
    }

    /// The VMs that can have written `sighting`, given the rest of the paste.
    pub fn possible_for(&self, sighting: &Sighting) -> VmSet {
        let (_, scope) = self.scope(sighting.place);
        self.candidates.fitting(sighting, self.possible.map_or(scope, |possible| possible & scope))
    }

    /// The VMs that a sighting is read as, given that it is possible at all.
    pub fn vms_of(&self, sighting: &Sighting) -> VmSet {
        if self.possible.is_some() {
            return self.favoured;
        }
        let mut narrowing =
            Narrowing { candidates: &self.candidates, set: self.possible_for(sighting), evidence: None };
        narrowing.favour(std::slice::from_ref(sighting), &self.hashes);
        narrowing.set
    }
}

/// Narrows to the releases that the paste names. Returns a note if none of them can be right.
fn follow_versions(narrowing: &mut Narrowing, found: &Findings) -> Option<String> {
    let &(first, line) = found.releases.first()?;
    let named = narrowing.candidates.select(|vm| found.releases.iter().any(|(release, _)| *release == vm.release));
    let is_contradicted = !named.meets(narrowing.set);
    let fact =
        if found.releases.len() == 1 { format!("it names JDK {first}") } else { "it names some releases".to_owned() };
    narrowing.keep(named, line, false, || Some(fact));
    is_contradicted.then(|| {
        format!(
            "line {line} names JDK {first}, but the headers are read as {}",
            narrowing.candidates.label(narrowing.set)
        )
    })
}

fn banner_fact(banner: &Banner) -> String {
    match banner {
        Banner::Bits(bits) => format!("the banner says {}-bit", bits.count()),
        Banner::Compact => "the banner says Lilliput, which is compact headers".to_owned(),
        Banner::Vm(vm) => format!("the banner says JDK {vm}"),
    }
}

/// What it is about the word that only `after`, of the VMs in `before`, can have written.
fn word_fact(candidates: &Candidates, sighting: &Sighting, before: VmSet, after: VmSet) -> Option<&'static str> {
    let header = candidates.decodings(sighting, candidates.plainest(after)).next()?.header;
    let narrow = candidates.of_kinds(&[Kind::Narrow]);
    Some(match header.state {
        _ if after.without(narrow).is_empty() && before.without(narrow).non_empty().is_some() => {
            "the 8 bytes are no 64-bit mark, but they are a 32-bit one and a class pointer"
        }
        LockState::Biasable | LockState::Biased => "the low bits 101 are a bias, which went with JDK 18",
        _ if header.class_id.is_some_and(|id| id > 0) && header.pointer.is_none() => "the top bits hold a class id",
        LockState::Unlocked if header.hash.is_some() => "the hash fits in only one of its two positions",
        LockState::Thin if header.pointer.is_some() => "the thin word is an address",
        LockState::Thin => "the thin word is no address",
        _ if before.meets(narrow) && !after.meets(narrow) => "bytes 4-7 are no class pointer, so the mark has 8 bytes",
        _ => return None,
    })
}
