//! HotSpot's start-up rules: from flags to a [`Vm`], and back.

use super::flags::{Flag, Reception};
use super::{
    Biasing, Bits, ContendedScope, FieldAllocator, ReferencePlacement, Release, ThinLocking, Vm, VmError, VmSettings,
    VmSpec, heap_size,
};

const DEFAULT_ALIGNMENT: u32 = 8;
const DEFAULT_PADDING: u32 = 128;

/// The flags that one release applies, and what a person should be told about them.
pub(super) struct Settings<'a> {
    applied: Vec<&'a Flag>,
    pub(super) notes: Vec<String>,
}

impl<'a> Settings<'a> {
    fn new(spec: &'a VmSpec, release: Release, bits: Bits) -> Result<Self, VmError> {
        let has_option = |option: &str| spec.other_options.iter().any(|given| given == option);
        let mut settings = Self { applied: Vec::new(), notes: Vec::new() };
        for flag in &spec.flags {
            match flag.reception(release, bits) {
                Reception::Rejected(error) if !has_option("-XX:+IgnoreUnrecognizedVMOptions") => return Err(error),
                Reception::Rejected(_) | Reception::Ignored => {
                    settings.notes.push(format!("JDK {release} ignores {}", flag.given));
                }
                Reception::Locked(unlock) if !has_option(&unlock) => {
                    settings.notes.push(format!("a real JDK {release} needs {unlock} before {}", flag.given));
                    settings.applied.push(flag);
                }
                Reception::Locked(_) | Reception::Applied => settings.applied.push(flag),
            }
        }
        Ok(settings)
    }

    pub(super) fn flag(&self, name: &str) -> Option<&'a Flag> {
        self.applied.iter().rev().find(|flag| flag.name() == name).copied()
    }

    pub(super) fn number(&self, name: &str) -> Option<u64> {
        self.flag(name).map(|flag| flag.value)
    }

    fn switch(&self, name: &str, default: bool) -> bool {
        self.number(name).map_or(default, |value| value == 1)
    }

    /// A switch that HotSpot turns off, whatever was asked, where there is an obstacle.
    fn switch_unless(&mut self, name: &str, default: bool, obstacle: Option<&str>) -> bool {
        if let (Some(obstacle), true) = (obstacle, self.switch(name, false)) {
            self.notes.push(format!("-XX:+{name} has no effect: {obstacle}"));
        }
        obstacle.is_none() && self.switch(name, default)
    }
}

pub(super) fn resolve(spec: &VmSpec, release: Release, bits: Bits) -> Result<(Vm, Vec<String>), VmError> {
    let mut settings = Settings::new(spec, release, bits)?;
    let wide = bits == Bits::B64;
    let alignment = settings.number("ObjectAlignmentInBytes").map_or(DEFAULT_ALIGNMENT, |bytes| bytes as u32);

    let obstacle = heap_size::obstacle(&mut settings, release, alignment)?;
    let compressed_oops = settings.switch_unless("UseCompressedOops", wide, obstacle.as_deref());
    let obstacle = (release.class_pointers_need_compressed_oops() && !compressed_oops)
        .then_some("on this release they need compressed oops");
    let compressed_class_pointers = settings.switch_unless("UseCompressedClassPointers", wide, obstacle);
    let obstacle = (!compressed_class_pointers).then_some("they need compressed class pointers");
    let compact_headers =
        settings.switch_unless("UseCompactObjectHeaders", release.compact_headers_by_default(), obstacle);

    let thin_locking = thin_locking(&mut settings, release, compact_headers);
    let obstacle = (thin_locking != ThinLocking::Lightweight).then_some("it needs lightweight locking");
    let monitor_table = compact_headers
        || settings.switch_unless("UseObjectMonitorTable", release.monitor_table_by_default(), obstacle);
    // Despite its name, this flag only sends each lock to the runtime, which still stack-locks it.
    let obstacle = settings.switch("UseHeavyMonitors", false).then_some("-XX:+UseHeavyMonitors turns it off");
    let biased = settings.switch_unless("UseBiasedLocking", release.biased_by_default(), obstacle);

    let vm = Vm(VmSettings {
        release,
        bits,
        compressed_oops,
        compressed_class_pointers,
        compact_headers,
        alignment,
        allocator: allocator(&settings, release),
        contended: match (settings.switch("EnableContended", true), settings.switch("RestrictContended", true)) {
            (false, _) => ContendedScope::Nobody,
            (true, true) => ContendedScope::JdkClasses,
            (true, false) => ContendedScope::AllClasses,
        },
        contended_padding: settings.number("ContendedPaddingWidth").map_or(DEFAULT_PADDING, |bytes| bytes as u32),
        thin_locking,
        biasing: biased.then(|| biasing(release, |name| settings.number(name))),
        monitor_table,
        values: None,
    });
    let mut notes = settings.notes;
    let shares = release.shares_classes_by_default() && !spec.other_options.iter().any(|given| given == "-Xshare:off");
    if shares && field_flags(&vm).iter().any(|flag| flag != "-XX:-RestrictContended") {
        notes.push(
            "assuming -Xshare:off: JDK classes from a CDS archive keep the layout that they were archived with"
                .to_owned(),
        );
    }
    if release.is_newer_than_known() {
        notes.push(format!(
            "JDK {release} is newer than any that oopscope knows; assuming JDK {}'s rules",
            Release::NEWEST
        ));
    }
    Ok((vm, notes))
}

fn thin_locking(settings: &mut Settings, release: Release, compact_headers: bool) -> ThinLocking {
    match settings.number("LockingMode") {
        Some(mode @ (0 | 1)) if compact_headers => {
            settings.notes.push(format!("-XX:LockingMode={mode} has no effect: compact headers need mode 2"));
            ThinLocking::Lightweight
        }
        Some(0) => ThinLocking::Never,
        Some(1) => ThinLocking::Stack,
        Some(_) => ThinLocking::Lightweight,
        None => release.default_thin_locking(),
    }
}

const BIAS_FLAGS: [&str; 4] = [
    "BiasedLockingStartupDelay",
    "BiasedLockingBulkRebiasThreshold",
    "BiasedLockingBulkRevokeThreshold",
    "BiasedLockingDecayTime",
];

fn biasing(release: Release, given: impl Fn(&str) -> Option<u64>) -> Biasing {
    let [delay, rebias, revoke, decay] = BIAS_FLAGS.map(given);
    Biasing {
        startup_delay: delay.unwrap_or(release.default_bias_delay()),
        rebias_threshold: rebias.unwrap_or(20),
        revoke_threshold: revoke.unwrap_or(40),
        decay_time: decay.unwrap_or(25_000),
    }
}

fn allocator(settings: &Settings, release: Release) -> FieldAllocator {
    if settings.switch("UseNewFieldLayout", release.has_best_fit_allocator()) {
        return FieldAllocator::BestFit { use_inherited_holes: settings.switch("UseEmptySlotsInSupers", true) };
    }
    let references = match settings.number("FieldsAllocationStyle") {
        Some(0) => ReferencePlacement::First,
        Some(2) => ReferencePlacement::BesideInherited,
        _ => ReferencePlacement::Last,
    };
    FieldAllocator::Grouped { references, fill_gap: settings.switch("CompactFields", true) }
}

/// The flag for a switch that is not at its default.
fn changed(name: &str, value: bool, default: bool) -> Option<String> {
    (value != default).then(|| format!("-XX:{}{name}", if value { '+' } else { '-' }))
}

/// The flags that give `vm` from its release and word size.
pub(super) fn flags_of(vm: &Vm) -> Vec<String> {
    let (release, wide) = (vm.release, vm.bits == Bits::B64);
    let class_pointers = wide && (vm.compressed_oops || !release.class_pointers_need_compressed_oops());
    let compact = vm.compressed_class_pointers && release.compact_headers_by_default();
    let lightweight = vm.thin_locking == ThinLocking::Lightweight;
    let table = vm.compact_headers || (lightweight && release.monitor_table_by_default());

    let mut flags = Vec::new();
    flags.extend(changed("UseCompressedOops", vm.compressed_oops, wide));
    flags.extend(changed("UseCompressedClassPointers", vm.compressed_class_pointers, class_pointers));
    flags.extend(changed("UseCompactObjectHeaders", vm.compact_headers, compact));
    if vm.alignment != DEFAULT_ALIGNMENT {
        flags.push(format!("-XX:ObjectAlignmentInBytes={}", vm.alignment));
    }
    flags.extend(field_flags(vm));
    if vm.thin_locking != release.default_thin_locking() {
        flags.push(String::from(match vm.thin_locking {
            ThinLocking::Never => "-XX:LockingMode=0",
            ThinLocking::Stack => "-XX:LockingMode=1",
            ThinLocking::Lightweight => "-XX:LockingMode=2",
        }));
    }
    flags.extend(changed("UseObjectMonitorTable", vm.monitor_table, table));
    flags.extend(changed("UseBiasedLocking", vm.biasing.is_some(), release.biased_by_default()));
    if let Some(given) = vm.biasing {
        let values = |b: Biasing| [b.startup_delay, b.rebias_threshold, b.revoke_threshold, b.decay_time];
        let pairs = values(given).into_iter().zip(values(biasing(release, |_| None)));
        let differing = BIAS_FLAGS.iter().zip(pairs).filter(|(_, (value, default))| value != default);
        flags.extend(differing.map(|(name, (value, _))| format!("-XX:{name}={value}")));
    }
    flags
}

/// Those of the flags of `vm` that move fields without changing the header or references.
pub(super) fn field_flags(vm: &Vm) -> Vec<String> {
    let mut flags = Vec::new();
    match vm.contended {
        ContendedScope::Nobody => flags.push("-XX:-EnableContended".to_owned()),
        ContendedScope::JdkClasses => {}
        ContendedScope::AllClasses => flags.push("-XX:-RestrictContended".to_owned()),
    }
    if vm.contended_padding != DEFAULT_PADDING {
        flags.push(format!("-XX:ContendedPaddingWidth={}", vm.contended_padding));
    }
    match vm.allocator {
        FieldAllocator::BestFit { use_inherited_holes } => {
            flags.extend(changed("UseEmptySlotsInSupers", use_inherited_holes, true));
        }
        FieldAllocator::Grouped { references, fill_gap } => {
            flags.extend(changed("UseNewFieldLayout", false, vm.release.has_best_fit_allocator()));
            flags.extend(changed("CompactFields", fill_gap, true));
            match references {
                ReferencePlacement::First => flags.push("-XX:FieldsAllocationStyle=0".to_owned()),
                ReferencePlacement::Last => {}
                ReferencePlacement::BesideInherited => flags.push("-XX:FieldsAllocationStyle=2".to_owned()),
            }
        }
    }
    flags
}
