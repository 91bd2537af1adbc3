//! A counted heap together with its VM: what every report starts from.

use super::census::Census;
use super::histogram::Histogram;
use super::mode::{self, Mode};
use super::shapes::Shapes;
use super::sizes::{Corrections, Sizes};
use super::spacing::{self, Fit};
use super::tally::Tally;
use crate::hprof::Flaw;
use crate::vm::dumps::FILLER_ARRAYS;
use crate::vm::{Bits, Release, Vm, VmError, VmSpec};

/// What the dump shows of its VM.
#[derive(Clone, Debug)]
pub struct Evidence {
    /// The VM that the dump points to, before any flag of the user's.
    pub vm: Vm,
    /// Where the release was found.
    pub version: Option<String>,
    /// Constants of `Unsafe`, with their values.
    pub constants: Vec<(&'static str, u64)>,
    /// The greatest power of two that divides every id; `None` if the ids are no addresses.
    pub id_multiple: Option<u64>,
    /// How the distances between objects bear that VM out.
    pub fit: Fit,
    /// What neither the dump nor the user settles, so that it is assumed.
    pub unsettled: Vec<&'static str>,
    /// Whether the user's flags go against what the dump settles.
    pub overridden: bool,
}

/// A class whose instances are counted at the distance between them, not at their layout's size.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Measured {
    pub class: String,
    pub by_fields: u64,
    pub by_addresses: u64,
}

/// Why the figures fall short of the whole heap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shortfall {
    Flaw(Flaw),
    /// This many objects are left out, as the dump does not describe their classes.
    UnknownClasses(u64),
    /// This many arrays are longer than a record can be, and count at the length that was dumped.
    ClippedArrays(u64),
}

pub struct Inventory {
    pub(super) census: Census,
    pub(super) shapes: Shapes,
    corrections: Corrections,
    /// The VM that sizes are given for.
    pub vm: Vm,
    pub evidence: Evidence,
    pub measured: Vec<Measured>,
    pub shortfalls: Vec<Shortfall>,
    /// What resolving the user's flags had to say.
    pub notes: Vec<String>,
}

impl Inventory {
    /// Works out the VM. Whatever `named` gives overrides the dump.
    pub fn new(census: Census, named: &VmSpec) -> Result<Self, VmError> {
        let (found, version, is_sure) = match census.version.release(&census.table) {
            Some((release, version, is_sure)) => (Some(release), Some(version), is_sure),
            None => (None, None, false),
        };
        let release = found.filter(|_| is_sure).or(named.release).or(found).unwrap_or(Release::DEFAULT);
        let shapes = Shapes::new(&census, release);
        let mode = Mode::of(&census, &shapes, release);
        let (vm, notes) = layered(named, &mode.vm).resolve_with_notes()?;

        let differs = essentials(&vm) != essentials(&mode.vm);
        let plain = Sizes::new(&shapes, &vm);
        let trusts_addresses = !differs && mode.alignment_is_settled && mode.fit.is_good();
        let corrections = if trusts_addresses { spacing::corrections(&census, &plain, &vm) } else { <_>::default() };
        let mut measured: Vec<_> = (corrections.iter())
            .filter_map(|(&class, &change)| {
                let by_fields = plain.instance(class)?.total();
                let by_addresses = by_fields.saturating_add_signed(change);
                Some(Measured { class: census.table.name(class), by_fields, by_addresses })
            })
            .collect();
        measured.sort();

        let evidence = Evidence {
            vm: mode.vm,
            version,
            unsettled: unsettled(&mode, is_sure, named),
            overridden: contradicts(&vm, &mode, is_sure),
            constants: mode.constants,
            id_multiple: mode.id_multiple,
            fit: mode.fit,
        };
        Ok(Self {
            shortfalls: shortfalls(&census, &shapes),
            census,
            shapes,
            corrections,
            vm,
            evidence,
            measured,
            notes,
        })
    }

    /// What a `--vm` string means here. With a release it stands alone; without one it changes
    /// the dump's own VM.
    pub fn projection(&self, spec: &VmSpec) -> VmSpec {
        if spec.release.is_some() { spec.clone() } else { layered(spec, &self.vm) }
    }

    /// Whether data follows the end of the dump.
    pub fn has_trailer(&self) -> bool {
        self.census.pass.has_trailer
    }

    /// Whether `int[]` may include filler arrays that the VM itself would count apart.
    pub fn hides_fillers(&self) -> bool {
        FILLER_ARRAYS.into_iter().any(|name| self.census.table.boot_class(name).is_some())
    }

    /// The names of all classes in the dump, with instances or without.
    pub fn class_names(&self) -> impl Iterator<Item = String> {
        let Census { table, tally, .. } = &self.census;
        let arrays = tally.arrays().map(|(elements, _)| table.array_name(elements));
        table.classes().iter().map(|class| table.name(class.id)).chain(arrays)
    }

    /// The whole heap, on its own VM and on each of `projections`.
    pub fn histogram(&self, projections: &[Vm]) -> Histogram {
        self.histogram_of(&self.census.tally, projections)
    }

    pub(super) fn histogram_of(&self, tally: &Tally, projections: &[Vm]) -> Histogram {
        let sizes: Vec<_> = std::iter::once(&self.vm).chain(projections).map(|vm| self.sizes(vm)).collect();
        Histogram::new(tally, &self.census.table, self.shapes.class_class, &sizes)
    }

    pub(super) fn sizes(&self, vm: &Vm) -> Sizes<'_> {
        Sizes::new(&self.shapes, vm).corrected(&self.corrections)
    }
}

/// `named` over `base`, less the flags of `base` that another release or word size would reject.
fn layered(named: &VmSpec, base: &Vm) -> VmSpec {
    let (release, bits) = (named.release.unwrap_or(base.release), named.bits.unwrap_or(base.bits));
    // The dump's own experimental flags need no note.
    named.over(&mode::accepted(release, bits, base.to_string().split(' ').chain(["-XX:+UnlockExperimentalVMOptions"])))
}

/// What can be worked out from a dump.
fn essentials(vm: &Vm) -> impl PartialEq {
    (vm.release, vm.bits, vm.header_size(), vm.reference_size(), vm.alignment)
}

/// Whether `vm` goes against the dump, and does not just settle what the dump leaves open.
fn contradicts(vm: &Vm, mode: &Mode, release_is_sure: bool) -> bool {
    let sizes = |vm: &Vm| (vm.bits, vm.header_size(), vm.reference_size());
    (release_is_sure && vm.release != mode.vm.release)
        || (mode.header_is_settled && sizes(vm) != sizes(&mode.vm))
        || (mode.alignment_is_settled && vm.alignment != mode.vm.alignment)
}

fn unsettled(mode: &Mode, release_is_sure: bool, named: &VmSpec) -> Vec<&'static str> {
    let names = |flags: &[&str]| flags.iter().any(|flag| named.names_flag(flag));
    let header_is_settled = mode.header_is_settled || named.bits.unwrap_or(mode.vm.bits) == Bits::B32;
    let settled = [
        ("release", release_is_sure || named.release.is_some()),
        // The old hprof agent numbers objects with 4-byte ids on any VM.
        ("word size", mode.vm.bits == Bits::B64 || mode.header_is_settled || named.bits.is_some()),
        ("reference size", header_is_settled || names(&["UseCompressedOops", "MaxHeapSize", "UseZGC"])),
        ("header size", header_is_settled || names(&["UseCompressedClassPointers", "UseCompactObjectHeaders"])),
        ("alignment", mode.alignment_is_settled || names(&["ObjectAlignmentInBytes"])),
    ];
    settled.into_iter().filter(|(_, is_settled)| !is_settled).map(|(what, _)| what).collect()
}

fn shortfalls(census: &Census, shapes: &Shapes) -> Vec<Shortfall> {
    let shapeless = census.tally.instances().filter(|&(class, _)| shapes.place(class).is_none());
    let unknown = census.tally.orphans() + shapeless.map(|(_, bucket)| bucket.count).sum::<u64>();
    let all = [
        census.pass.flaw.clone().map(Shortfall::Flaw),
        (unknown > 0).then_some(Shortfall::UnknownClasses(unknown)),
        (census.clipped_arrays > 0).then_some(Shortfall::ClippedArrays(census.clipped_arrays)),
    ];
    all.into_iter().flatten().collect()
}
