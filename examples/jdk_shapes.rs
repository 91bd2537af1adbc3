//! Writes the built-in shapes of each JDK that it is given into `layouts/jdk/`.
//!
//! ```sh
//! cargo run --example jdk_shapes ~/.cache/oopscope-jdks/{8,11,17,21,25}
//! ```

use std::path::Path;

use oopscope::shape::Jdk;

fn main() -> anyhow::Result<()> {
    for home in std::env::args_os().skip(1) {
        let jdk = Jdk::open(Path::new(&home))?;
        let table = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("layouts/jdk/{}.shapes", jdk.release));
        std::fs::write(&table, jdk.shape_table()?)?;
        println!("wrote {}", table.display());
    }
    Ok(())
}
