//! The file's header and its top-level records.

use super::window::Window;
use super::{Pass, Stop, Visitor, number, objects};

const MAGIC: &[u8] = b"JAVA PROFILE 1.0.";
/// The magic, a version digit, a NUL, the size of an id and a time stamp.
const HEADER: usize = MAGIC.len() + 14;

const SYMBOL: u8 = 0x01;
const LOAD_CLASS: u8 = 0x02;
/// All objects in one record, as early builds of JDK 8 write a small heap.
const HEAP_DUMP: u8 = 0x0c;
const HEAP_DUMP_SEGMENT: u8 = 0x1c;
const HEAP_DUMP_END: u8 = 0x2c;

/// What people have in hand instead of a dump.
const LOOKALIKES: [(&[u8], &str); 9] = [
    (b"JAVA PROFILE 1.0.3", "it is Android's kind, whose objects have other layouts"),
    (b"JAVA PROFILE 1.0.1,", "it is the text output of the old hprof agent"),
    (b"\0\x12portable heap dump", "it is a portable heap dump of OpenJ9"),
    (b"\x7fELF", "it is a core file or a program ('oopscope inspect --core' reads core files)"),
    (b"FLR\0", "it is a Flight Recorder recording"),
    (b"PK\x03\x04", "it is a zip archive, which must be unpacked first"),
    (b"\x28\xb5\x2f\xfd", "it is compressed with zstd, and only gzip is read"),
    (b"\xfd7zXZ", "it is compressed with xz, and only gzip is read"),
    (b"BZh", "it is compressed with bzip2, and only gzip is read"),
];

pub(super) fn read(window: &mut Window, pass: &mut Pass, visitor: &mut impl Visitor) -> Result<(), Stop> {
    pass.id_size = header(window)?;
    visitor.start(pass.id_size);
    match pass.id_size {
        4 => records::<4>(window, visitor)?,
        _ => records::<8>(window, visitor)?,
    }
    // Reading on also makes gzip check its last sum. An end record may follow an unsegmented dump.
    match window.peek(10) {
        Ok(_) | Err(Stop::Truncated) => {
            pass.has_trailer = !matches!(window.bytes(), [] | [HEAP_DUMP_END, _, _, _, _, 0, 0, 0, 0]);
            Ok(())
        }
        Err(stop) => Err(stop),
    }
}

/// Returns the size of an id.
fn header(window: &mut Window) -> Result<u32, Stop> {
    match window.extend() {
        Err(Stop::Truncated) => return Err(Stop::NoDump("it is empty".to_owned())),
        other => other?,
    }
    let start = window.bytes();
    let is_tar = start.get(257..262) == Some(b"ustar");
    let cause = match (LOOKALIKES.iter().find(|(magic, _)| start.starts_with(magic)), start.strip_prefix(MAGIC)) {
        (Some((_, cause)), _) => cause,
        (_, Some(&[b'1' | b'2', 0, a, b, c, d, ..])) => match u32::from_be_bytes([a, b, c, d]) {
            size @ (4 | 8) => return window.take(HEADER).map(|_| size),
            size => return Err(Stop::NoDump(format!("its ids are {size} bytes long, not 4 or 8"))),
        },
        (_, Some(_)) if start.len() < HEADER => "it ends within its header",
        _ if is_tar => "it is a tar archive, which must be unpacked first",
        _ => "it does not start with 'JAVA PROFILE 1.0.2'",
    };
    Err(Stop::NoDump(cause.to_owned()))
}

fn records<const ID: usize>(window: &mut Window, visitor: &mut impl Visitor) -> Result<(), Stop> {
    loop {
        let head = window.peek(9)?;
        let (tag, length) = (head[0], number(&head[5..]) as usize);
        let plausible = match tag {
            SYMBOL => (ID..=ID + usize::from(u16::MAX)).contains(&length),
            LOAD_CLASS => length == 2 * ID + 8,
            // Stack traces, threads and the old profiler's samples, which say nothing of sizes.
            0x03..=0x07 | 0x0a..=0x0e | HEAP_DUMP_SEGMENT | HEAP_DUMP_END => true,
            _ => return Err(Stop::Damaged(format!("no record has the tag {tag:#04x}"))),
        };
        if !plausible {
            return Err(Stop::Damaged(format!("a record with the tag {tag:#04x} cannot be {length} bytes long")));
        }
        window.consume(9);
        match tag {
            SYMBOL => {
                let (id, text) = window.take(length)?.split_at(ID);
                visitor.symbol(number(id), text);
            }
            LOAD_CLASS => {
                let body = window.take(length)?;
                visitor.class_name(number(&body[4..4 + ID]), number(&body[8 + ID..]));
            }
            HEAP_DUMP | HEAP_DUMP_SEGMENT => {
                let length = segment_length(window, length)?;
                objects::segment::<ID>(window, length, visitor)?;
            }
            _ => window.skip(length as u64)?,
        }
        if let Some(limit) = visitor.exceeded() {
            return Err(Stop::TooLarge(limit));
        } else if matches!(tag, HEAP_DUMP | HEAP_DUMP_END) {
            return Ok(());
        }
    }
}

/// Older VMs write a segment's length after its contents, so one that was killed while dumping
/// leaves a 0 there. That segment runs to the end of the file.
fn segment_length(window: &mut Window, stated: usize) -> Result<u64, Stop> {
    let unfinished = stated == 0 && !matches!(window.peek(1)?, [HEAP_DUMP_SEGMENT | HEAP_DUMP_END]);
    Ok(if unfinished { u64::MAX } else { stated as u64 })
}
