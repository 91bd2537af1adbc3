//! Whether the collector and the heap's size leave room for compressed oops.

use super::flags::WHOLE;
use super::resolve::Settings;
use super::{Release, VmError};

const MIB: u64 = 1 << 20;
const COLLECTORS: [&str; 7] =
    ["UseSerialGC", "UseParallelGC", "UseConcMarkSweepGC", "UseG1GC", "UseEpsilonGC", "UseShenandoahGC", "UseZGC"];

/// Why this VM cannot compress its oops, if it cannot.
pub(super) fn obstacle(settings: &mut Settings, release: Release, alignment: u32) -> Result<Option<String>, VmError> {
    let collector = collector(settings, release)?;
    if collector == "UseZGC" {
        return Ok(Some("ZGC does not support them".to_owned()));
    }
    let limit = (u64::from(alignment) << 32) - margin(settings, collector, release);
    let too_large = |what: &str| Some(format!("{what} is above their limit of {}m", limit / MIB));
    for name in ["MaxHeapSize", "InitialHeapSize"] {
        if let Some(flag) = settings.flag(name).filter(|flag| flag.value > limit) {
            return Ok(too_large(&flag.given));
        }
    }
    let sized_from_ram = release.ram_sizing_overrides_compressed_oops()
        && settings.flag("MaxHeapSize").is_none()
        && settings.flag("UseCompressedOops").is_none();
    match (settings.number("MaxRAM"), settings.number("MaxRAMPercentage")) {
        (Some(ram), share) if sized_from_ram => {
            let heap = u128::from(ram) * u128::from(share.unwrap_or(WHOLE / 4)) / u128::from(WHOLE);
            return Ok(too_large("the heap that MaxRAM gives").filter(|_| heap > u128::from(limit)));
        }
        (None, Some(_)) if sized_from_ram => settings.notes.push(format!(
            "MaxRAMPercentage sizes the heap by the machine; assuming at most {}m (give -Xmx if it is larger)",
            limit / MIB
        )),
        _ => {}
    }
    Ok(None)
}

fn collector(settings: &Settings, release: Release) -> Result<&'static str, VmError> {
    let mut chosen = COLLECTORS.iter().filter_map(|name| settings.flag(name)).filter(|flag| flag.value == 1);
    match (chosen.next(), chosen.next()) {
        (Some(first), Some(second)) => Err(VmError::TwoCollectors(first.given.clone(), second.given.clone())),
        (Some(flag), None) if flag.name() == "UseShenandoahGC" && release.shenandoah_adds_a_word() => {
            let reason = "on JDK 12 this collector puts a forwarding word before every object";
            Err(VmError::NotModelled { given: flag.given.clone(), reason })
        }
        (Some(flag), None) => Ok(flag.name()),
        _ if release.defaults_to_g1() => Ok("UseG1GC"),
        _ => Ok("UseParallelGC"),
    }
}

/// The protected page below the heap, rounded up to the coarsest alignment the collector may pick.
fn margin(settings: &Settings, collector: &str, release: Release) -> u64 {
    let large_regions = release.g1_has_large_regions()
        && (settings.flag("G1HeapRegionSize").is_some() || !release.g1_limit_ignores_unused_regions());
    match collector {
        "UseG1GC" if large_regions => 512 * MIB,
        "UseG1GC" | "UseShenandoahGC" => 32 * MIB,
        _ => 2 * MIB,
    }
}
