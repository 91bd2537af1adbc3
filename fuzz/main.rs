//! One program for every parser, so that the crate is linked once. `PARSER` chooses.
#![no_main]

use std::sync::LazyLock;

static PARSER: LazyLock<fn(&[u8])> = LazyLock::new(|| oopscope::fuzzing::parser(&std::env::var("PARSER").unwrap()));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| PARSER(bytes));
