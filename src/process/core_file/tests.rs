use proptest::prelude::*;
use proptest::sample::Index;

use goblin::elf::{header, note};

use super::contents::MANY_SEGMENTS;
use super::*;

const LIBRARY: &str = "/no/such/jdk/lib/server/libjvm.so";

fn words(values: &[u64]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// A core with two adjacent runs of memory at 0x1000, and two mapped files that it leaves out.
fn small_core() -> Vec<u8> {
    let mut files = words(&[2, PAGE, 0x8000, 0x9000, 0, 0xa000, 0xb000, 1]);
    files.extend(format!("{LIBRARY}\0/no/such/classes.jsa\0").bytes());
    let mut note = [5, files.len() as u32, note::NT_FILE].map(u32::to_le_bytes).concat();
    note.extend(b"CORE\0\0\0\0".iter().chain(&files));
    note.resize(note.len().next_multiple_of(4), 0);

    let data = 64 + 3 * 56;
    let mut core = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x04\0\x3e\0\x01\0\0\0".to_vec();
    core.extend(words(&[0, 64, 0]));
    core.extend([0, 0, 64, 56, 3, 0, 0, 0].map(u16::to_le_bytes).concat());
    core.extend(words(&[4, data + 8, 0, 0, note.len() as u64, 0, 4]));
    core.extend(words(&[1, data + 4, 0x1004, 0, 4, 4, 1]));
    core.extend(words(&[1, data, 0x1000, 0, 4, 4, 1]));
    core.extend(b"abcdefgh".iter().chain(&note));
    core
}

fn parse(bytes: &[u8]) -> Result<Core> {
    Core::of_bytes(bytes.to_vec())
}

#[test]
fn reads_across_segments_and_names_what_is_left_out() {
    let core = parse(&small_core()).unwrap();
    assert_eq!(core.bytes(Address(0x1002), 5).unwrap(), b"cdefg");
    assert!(matches!(core.bytes(Address(0x1006), 4), Err(ProcessError::Unreadable(Address(0x1008)))));
    assert!(matches!(core.pointer(Address(0x8000)), Err(ProcessError::LibraryMissing(why)) if why.contains(LIBRARY)));
    assert!(matches!(core.pointer(Address(0xa000)), Err(ProcessError::LeftOut(path)) if path.ends_with(".jsa")));
}

#[test]
fn takes_a_large_count_of_segments_from_the_first_section() {
    let mut core = small_core();
    let section = core.len() as u64;
    core[40..48].copy_from_slice(&section.to_le_bytes());
    core[56..58].copy_from_slice(&MANY_SEGMENTS.to_le_bytes());
    core.extend(words(&[0, 0, 0, 0, 1, 3 << 32, 0, 0]));
    assert_eq!(parse(&core).unwrap().bytes(Address(0x1000), 8).unwrap(), b"abcdefgh");
}

#[test]
fn a_core_that_is_cut_anywhere_is_called_truncated() {
    let core = small_core();
    for length in 4..core.len() {
        assert!(matches!(parse(&core[..length]), Err(ProcessError::Truncated { .. })), "at {length}");
    }
}

#[test]
fn another_processor_is_refused_by_name() {
    let mut core = small_core();
    core[18] = header::EM_AARCH64 as u8;
    assert!(parse(&core).err().unwrap().to_string().contains("AARCH64"));
}

proptest! {
    #![proptest_config(crate::testing::seeded(256))]

    #[test]
    fn a_damaged_core_gives_bytes_or_an_error(
        damage in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), Just(255)], 1..9usize), 1..6),
        address in prop_oneof![0xff0..0x1010u64, 0x8000..0xb000u64, any::<u64>()],
    ) {
        let mut bytes = small_core();
        for (place, value, run) in damage {
            let start = place.index(bytes.len());
            bytes.iter_mut().skip(start).take(run).for_each(|byte| *byte = value);
        }
        match parse(&bytes).and_then(|core| core.bytes(Address(address), 16)) {
            Ok(read) => prop_assert_eq!(read.len(), 16),
            Err(error) => prop_assert!(!error.to_string().is_empty()),
        }
    }
}
