use proptest::prelude::*;

use super::instruction::{Operation, decode};
use super::model::MethodSites;
use super::scan;
use crate::classes::class_file::{ClassFile, Cursor, Result};

const CACHE: &[u8] = include_bytes!("../../fixtures/sites/classes/com/acme/Cache.class");
const SHAPES: &[u8] = include_bytes!("../../fixtures/sites/classes/com/acme/Shapes.class");

fn methods(bytes: &[u8]) -> Result<Vec<MethodSites>> {
    scan::methods(&ClassFile::parse(bytes)?, "A")
}

fn method(name: &str) -> MethodSites {
    methods(SHAPES).unwrap().into_iter().find(|method| method.name == name).unwrap()
}

fn locked(name: &str) -> Vec<String> {
    method(name).sites.into_iter().map(|site| site.locked.map_or("?".to_owned(), |locked| locked.text)).collect()
}

/// For each block, `n` for a normal exit and `x` for an exception's.
fn exits(name: &str) -> Vec<String> {
    let letters = |site: &super::Site| site.exits.iter().map(|exit| if exit.exception { 'x' } else { 'n' }).collect();
    method(name).sites.iter().map(letters).collect()
}

#[test]
fn names_what_is_plain() {
    let expected = [
        "this",
        "com.acme.Shapes.class",
        "int[].class",
        "com.acme.Shapes.GLOBAL",
        "this.next.next",
        "this.stripes[...]",
        "(parameter 2)",
        "this.getClass()",
        "\"text\"",
        "new java.lang.Object",
    ];
    assert_eq!(locked("plain"), expected);
}

#[test]
fn names_nothing_that_depends_on_the_path_taken() {
    assert_eq!(locked("either"), ["?", "(local 2)", "(...).next"]);
}

#[test]
fn finds_the_receiver_of_a_call_under_its_arguments() {
    assert_eq!(locked("arguments"), ["this.next", "this.next", "this.next"]);
}

#[test]
fn pairs_exits_through_nesting_jumps_and_handlers() {
    assert_eq!(exits("nested"), ["nnnx", "nnx"]);
    assert_eq!(exits("guarded"), ["nnx", "nx", "nx", "nx"]);
    assert_eq!(exits("endless"), ["x"]);
}

#[test]
fn a_native_method_has_no_line_and_a_lookalike_is_no_site() {
    assert_eq!(method("outside").sites[0].place.line, None);
    assert!(methods(SHAPES).unwrap().iter().all(|method| method.name != "lookalikes"));
}

#[test]
fn operands_are_not_taken_for_instructions() {
    let mut code = vec![0x10, 0xc2, 0xc4, 0x84, 0, 0xc2, 0xc2, 0xc2, 0xaa, 0, 0, 0];
    code.extend([0xc2, 7, 7, 0xc2].map(u32::to_be_bytes).concat());
    code.extend([0xab, 0, 0, 0].into_iter().chain([0xc2, 1, 0xc2, 0xc2].map(u32::to_be_bytes).concat()).chain([0xc2]));
    let instructions = decode(Cursor::new(&code, 0)).unwrap();
    assert_eq!(instructions.iter().map(|it| it.offset).collect::<Vec<_>>(), [0, 2, 8, 28, 48]);
    assert_eq!(instructions[4].operation, Operation::Enter);
}

#[test]
fn a_switch_that_claims_billions_of_cases_is_cut_short() {
    let code = [[0xaa, 0, 0, 0], [0; 4], i32::MIN.to_be_bytes(), i32::MAX.to_be_bytes()].concat();
    assert!(decode(Cursor::new(&code, 0)).is_err());
}

proptest! {
    #![proptest_config(crate::testing::seeded(256))]

    #[test]
    fn a_damaged_class_gives_sites_or_an_error(
        original in prop::sample::select(vec![CACHE, SHAPES]),
        damage in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..6),
    ) {
        let mut bytes = original.to_vec();
        for (place, value) in damage {
            *place.get_mut(&mut bytes) = value;
        }
        for site in methods(&bytes).iter().flatten().flat_map(|method| &method.sites) {
            prop_assert!(site.kind == super::Kind::Block || site.exits.is_empty());
        }
    }
}
