//! Writes `layouts/jdk.shapes`, the built-in shapes, from one JDK of each confirmed release.
//!
//! ```sh
//! cargo run --release --example jdk_shapes ~/.cache/oopscope-jdks/{8,9,10,11,17,2{0..8}}
//! ```

use std::path::Path;

use oopscope::shape::Jdk;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let jdks = std::env::args_os().skip(1).map(|home| Jdk::open(Path::new(&home))).collect::<Result<Vec<_>, _>>()?;
    let table = Path::new(env!("CARGO_MANIFEST_DIR")).join("layouts/jdk.shapes");
    std::fs::write(&table, Jdk::shape_table(&jdks)?)?;
    println!("wrote {}", table.display());
    Ok(())
}
