use std::io::Write;

use proptest::prelude::*;

use super::*;
use crate::testing::{damaged, seeded};

const STRINGS: &[u8] = b"\0java.base\0java/lang\0Sample\0class\0zip\0compact-cp\0(L;)V\0";

fn string_at(text: &str) -> u8 {
    memchr::memmem::find(STRINGS, format!("\0{text}\0").as_bytes()).unwrap() as u8 + 1
}

/// A class file that ends after its constant pool.
const CLASS: &[u8] = b"\xca\xfe\xba\xbe\0\0\0\x34\0\x03\x01\0\x06Sample\x01\0\x15(Ljava/lang/Sample;)V";

fn layer(method: &str, body: &[u8], size: usize) -> Vec<u8> {
    let sizes = [body.len() as u64, size as u64].map(u64::to_le_bytes).concat();
    [&0xcafe_fafa_u32.to_le_bytes()[..], &sizes, &[string_at(method), 0, 0, 0, 0, 0, 0, 0, 1], body].concat()
}

/// An image of one class, with its strings shared and then deflated.
fn image() -> Vec<u8> {
    let [name, outline, package] = ["Sample", "(L;)V", "java/lang"].map(string_at);
    let shared = layer(
        "compact-cp",
        &[&CLASS[..10], &[23, 0xc0, name, 25, 0, 0, 0, outline, 0xa4, 0xc0, package, 0xc0, name]].concat(),
        CLASS.len(),
    );
    let mut deflated = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::default());
    deflated.write_all(&shared).unwrap();
    let stored = layer("zip", &deflated.finish().unwrap(), shared.len());

    let values = [string_at("java.base"), package, name, string_at("class"), 0, stored.len() as u8, CLASS.len() as u8];
    let location: Vec<u8> = (1..).zip(values).flat_map(|(kind, value)| [kind << 3, value]).chain([0]).collect();
    let index = [MAGIC, 1 << 16, 0, 1, 1, location.len() as u32, STRINGS.len() as u32, u32::MAX, 0];
    [&index.map(u32::to_le_bytes).concat(), &location, STRINGS, &stored].concat()
}

fn open(bytes: Vec<u8>) -> Result<Image, ShapeError> {
    Image::of("modules".to_owned(), bytes.into())
}

#[test]
fn a_compressed_class_is_found_and_restored() {
    let image = open(image()).unwrap();
    assert_eq!(image.read(&image.find("java/lang/Sample").unwrap(), &mut Inflater::default()).unwrap(), CLASS);
    assert!(image.find("java/lang/Other").is_none());
    assert_eq!(image.classes_in(BASE_MODULE).len(), 1);
}

proptest! {
    #![proptest_config(seeded(2048))]

    #[test]
    fn a_damaged_image_is_read_or_refused(bytes in damaged(image())) {
        let read = open(bytes).and_then(|image| {
            let classes = image.classes_named(Query::Where(&|_| true)).into_iter().chain(image.find("java/lang/Sample"));
            classes.map(|class| image.read(&class, &mut Inflater::default()).map(<[u8]>::len)).sum::<Result<usize, _>>()
        });
        if let Err(error) = read {
            prop_assert!(error.place.to_string().starts_with("modules"));
        }
    }
}
