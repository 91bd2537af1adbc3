use proptest::prelude::*;

use super::*;
use crate::testing::seeded;

fn vm(text: &str) -> Vm {
    text.parse().unwrap()
}

fn refusal(text: &str) -> String {
    text.parse::<Vm>().unwrap_err().to_string()
}

#[test]
fn headers_and_references_follow_the_release_and_the_flags() {
    let cases = [
        ("8", 12, 4),
        ("14 -XX:-UseCompressedOops", 16, 8),
        ("15 -XX:-UseCompressedOops", 12, 8),
        ("11 -XX:+UseZGC", 16, 8),
        ("17 -Xmx32736m", 12, 4),
        ("17 -Xmx32737m -XX:+UseCompressedOops", 12, 8),
        ("17 -Xmx40G -XX:ObjectAlignmentInBytes=16", 12, 4),
        ("17 -Xmx40g -Xmx1g", 12, 4),
        ("17 -Xms33g", 12, 8),
        ("17 -XX:MaxRAM=200g", 12, 8),
        ("11 -XX:MaxRAM=200g", 12, 4),
        ("17 -XX:MaxRAM=41g -XX:MaxRAMPercentage=75", 12, 8),
        ("17 -XX:MaxRAM=200g -XX:ErgoHeapSizeLimit=20g", 12, 4),
        ("21 -XX:MaxRAM=64g -XX:MaxRAMFraction=1", 12, 8),
        ("17 -noverify -p mods -m app/app.Main --patch-module app=fix -mx40g", 12, 8),
        ("17 --bits 32", 8, 4),
        ("25 -XX:+UseCompactObjectHeaders", 8, 4),
        ("25 -XX:+UseCompactObjectHeaders -XX:-UseCompressedClassPointers", 16, 4),
        ("27", 8, 4),
        ("27 -XX:-UseCompactObjectHeaders -XX:-UseCompressedClassPointers", 12, 4),
        ("1.8.0_392 -server -Dx=y --add-opens a/b=c -Xss1m", 12, 4),
    ];
    for (text, header, reference) in cases {
        assert_eq!((vm(text).header_size(), vm(text).reference_size()), (header, reference), "{text}");
    }
}

#[test]
fn mistakes_are_errors_that_name_the_cure() {
    let cases = [
        ("7", "from 8 to 28"),
        ("29", "from 8 to 28"),
        ("17 -Xms2g -Xmx1g", "does not start"),
        ("28 -XX:MaxRAM=8g", "in JDK 8 to 26"),
        ("28 --enable-preview -XX:-UseNullableAtomicValueFlattening", "not modelled"),
        ("-Xmx1g", "no JDK release"),
        ("17 21", "named twice"),
        ("17 XX:+UseZGC", "not part of a VM"),
        ("17 -XX:-UseCompressedOOPs", "'-XX:-UseCompressedOops'"),
        ("17 -XX:UseCompressedOops=false", "'-XX:-UseCompressedOops'"),
        ("17 -XX:-CompressedOops", "'-XX:-UseCompressedOops'"),
        ("17 -XX-UseCompressedOops", "'-XX:-UseCompressedOops'"),
        ("17 -XX:+ObjectAlignmentInBytes=16", "'-XX:ObjectAlignmentInBytes=16'"),
        ("25 -XX:+UseCompressedObjectHeaders", "'-XX:+UseCompactObjectHeaders'"),
        ("17 -XX:-UseCompressedPointers", "'-XX:-UseCompressedOops'"),
        ("17 -XMX40g", "'-Xmx40g'"),
        ("17 -Xmx40gb", "a size such as"),
        ("17 -XX:ObjectAlignmentInBytes=24", "power of two"),
        ("21 -XX:+UseBiasedLocking", "in JDK 8 to 17"),
        ("17 --bits 32 -XX:-UseCompressedOops", "only on 64-bit"),
        ("17 -XX:+UseZGC -XX:+UseG1GC", "two collectors"),
        ("17 -XX:Flags=.hotspotrc", "not modelled"),
    ];
    for (text, cure) in cases {
        assert!(refusal(text).contains(cure), "{text}: {}", refusal(text));
    }
}

#[test]
fn a_flag_without_effect_is_noted() {
    let notes = |text: &str| text.parse::<VmSpec>().unwrap().resolve_with_notes().unwrap().1.join("\n");
    assert_eq!(notes("17 -XX:-UseCompressedOops"), "");
    assert!(notes("17 -XX:+UseZGC -XX:+UseCompressedOops").contains("no effect"));
    assert!(notes("18 -XX:+UseBiasedLocking").contains("ignores"));
    assert!(notes("21 -XX:+IgnoreUnrecognizedVMOptions -XX:+UseCompactObjectHeaders").contains("ignores"));
    assert!(notes("24 -XX:+UseCompactObjectHeaders").contains("UnlockExperimentalVMOptions"));
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn a_vm_prints_as_a_string_that_names_it(vm in crate::testing::any_vm()) {
        prop_assert_eq!(vm.to_string().parse(), Ok(vm));
    }

    #[test]
    fn no_flag_panics(flag in "-X(X:[+-]?|mx|ms)?\\PC{0,12}") {
        if let Err(error) = format!("17 {flag}").parse::<Vm>() {
            prop_assert!(!error.to_string().is_empty());
        }
    }
}
