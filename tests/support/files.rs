//! Inputs that tests assemble themselves.

use std::io::Write;

use rawzip::{CompressionMethod, ZipArchiveWriter};
use tempfile::TempDir;

use super::{Run, command, run};

/// A folder that is removed when the test ends.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs the binary in this folder.
    pub fn oopscope(&self, args: &[&str]) -> Run {
        run(command().current_dir(&self.0).args(args), b"")
    }
}

/// A class file with these internal names, and fields as pairs of name and descriptor.
pub fn class_file(name: &str, superclass: &str, fields: &[(&str, &str)]) -> Vec<u8> {
    let numbers =
        |numbers: &[usize]| numbers.iter().flat_map(|&number| (number as u16).to_be_bytes()).collect::<Vec<u8>>();
    let mut bytes = numbers(&[0xcafe, 0xbabe, 0, 52, 5 + 2 * fields.len()]);
    bytes.extend([7, 0, 3, 7, 0, 4]);
    for text in [name, superclass].into_iter().chain(fields.iter().flat_map(|&(name, descriptor)| [name, descriptor])) {
        bytes.extend([&[1], &numbers(&[text.len()])[..], text.as_bytes()].concat());
    }
    bytes.extend(numbers(&[0x21, 1, 2, 0, fields.len()]));
    bytes.extend((0..fields.len()).flat_map(|at| numbers(&[0, 5 + 2 * at, 6 + 2 * at, 0])));
    bytes.extend(numbers(&[0, 0]));
    bytes
}

/// A zip archive. Nested jars are stored, as Spring Boot does it, and all else is deflated.
pub fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipArchiveWriter::new(Vec::new());
    for &(path, contents) in entries {
        let stored = path.starts_with("BOOT-INF/lib/");
        let method = if stored { CompressionMethod::STORE } else { CompressionMethod::DEFLATE };
        let (mut entry, config) = archive.new_file(path).compression_method(method).start().unwrap();
        let mut counted = config.wrap(Vec::new());
        counted.write_all(contents).unwrap();
        let (_, descriptor) = counted.finish().unwrap();
        if stored {
            entry.write_all(contents).unwrap();
        } else {
            let mut deflated = flate2::write::DeflateEncoder::new(&mut entry, flate2::Compression::default());
            deflated.write_all(contents).and_then(|()| deflated.try_finish()).unwrap();
        }
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap()
}
