//! What the property tests share.

use proptest::prelude::*;
use proptest::sample::{Index, subsequence};
use proptest::test_runner::RngSeed;

use crate::vm::{Release, Vm};

/// The same cases on every run. `PROPTEST_CASES` raises their number, for fuzzing.
pub fn seeded(cases: u32) -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").ok().and_then(|cases| cases.parse().ok()).unwrap_or(cases);
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

/// Any release, with any of the flags that it accepts.
pub fn any_vm() -> impl Strategy<Value = Vm> {
    const OPTIONS: &[&str] = &[
        "--bits 32",
        "--enable-preview",
        "-XX:-UseFieldFlattening",
        "-Xshare:off",
        "-Xshare:on",
        "-XX:-UseCompressedOops",
        "-XX:-UseCompressedClassPointers",
        "-XX:+UseCompactObjectHeaders",
        "-XX:-UseCompactObjectHeaders",
        "-XX:ObjectAlignmentInBytes=32",
        "-XX:-RestrictContended",
        "-XX:-EnableContended",
        "-XX:ContendedPaddingWidth=24",
        "-XX:FieldsAllocationStyle=0",
        "-XX:FieldsAllocationStyle=2",
        "-XX:-CompactFields",
        "-XX:-UseEmptySlotsInSupers",
        "-XX:-UseNewFieldLayout",
        "-XX:+UseBiasedLocking",
        "-XX:BiasedLockingDecayTime=900",
        "-XX:+UseHeavyMonitors",
        "-XX:LockingMode=0",
        "-XX:LockingMode=1",
        "-XX:LockingMode=2",
        "-XX:+UseObjectMonitorTable",
        "-XX:-UseObjectMonitorTable",
    ];
    (proptest::sample::select(Vec::from_iter(Release::all())), subsequence(OPTIONS, 0..8)).prop_map(
        |(release, options)| {
            format!("{release} -XX:+IgnoreUnrecognizedVMOptions {}", options.join(" ")).parse().unwrap()
        },
    )
}

/// `original` with a few bytes overwritten, and sometimes cut short.
pub fn damaged(original: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![any::<u8>(), Just(0), Just(0xff)];
    let edits = proptest::collection::vec((any::<Index>(), byte), 1..6);
    (edits, proptest::option::weighted(0.2, any::<Index>())).prop_map(move |(edits, cut)| {
        let mut bytes = original.clone();
        for (at, byte) in edits {
            *at.get_mut(&mut bytes) = byte;
        }
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
        bytes
    })
}
