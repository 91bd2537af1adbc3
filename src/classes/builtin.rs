//! The JDK shapes built into the binary, and their text format.
//!
//! A class is one line, and lines are sorted, so that a look-up is a binary search. The columns,
//! separated by tabs, are the name, flags, supertypes, instance fields, and the names of the fields
//! and of the methods that a subclass inherits. Items in a column are separated by spaces.

use std::collections::BTreeSet;

use super::outline::{Access, Member, Outline, Storage};
use crate::shape::{ClassKind, ClassShape, Contention, FieldShape};
use crate::vm::Release;

macro_rules! tables {
    ($($release:literal),*) => {
        [$(($release, include_str!(concat!("../../layouts/jdk/", $release, ".shapes")))),*]
    };
}

static TABLES: [(u8, &str); 5] = tables![8, 11, 17, 21, 25];

/// The `java.*` classes of one release's java.base, with their supertypes.
#[derive(Clone, Copy)]
pub(crate) struct Builtin {
    /// The release that the shapes were read from.
    pub(crate) release: Release,
    lines: &'static str,
}

impl Builtin {
    /// The table of `release`, or of the release whose classes are most like its own.
    pub(crate) fn nearest(release: Release) -> Self {
        let release = release.nearest_long_term();
        let lines = TABLES.iter().find(|(number, _)| *number == release.number()).map_or("", |(_, lines)| lines);
        Self { release, lines }
    }

    pub(crate) fn find(self, name: &str) -> Option<ClassShape> {
        let [name, flags, supertypes, fields, ..] = self.columns(name)?;
        let superclass = items(supertypes).next().map(str::to_owned);
        let mut shape = ClassShape::new(name, superclass, items(fields).map(read_field).collect::<Option<_>>()?);
        shape.kind = match flags {
            _ if flags.contains(INTERFACE) => ClassKind::Interface,
            _ if flags.contains(ABSTRACT) => ClassKind::Abstract,
            _ => ClassKind::Concrete,
        };
        Some(ClassShape {
            contended: flags.contains(CONTENDED),
            contended_static: flags.contains(CONTENDED_STATIC),
            in_jdk: true,
            ..shape
        })
    }

    pub(super) fn outline(self, name: &str) -> Option<Outline> {
        let [_, flags, supertypes, _, fields, methods] = self.columns(name)?;
        Some(Outline {
            is_interface: flags.contains(INTERFACE),
            access: if flags.contains(PUBLIC) { Access::Open } else { Access::Package },
            supertypes: items(supertypes).map(str::to_owned).collect(),
            fields: items(fields).map(read_member).collect(),
            methods: items(methods).map(read_member).collect(),
        })
    }

    pub(super) fn names(self) -> impl Iterator<Item = &'static str> {
        self.lines.lines().map(name_of)
    }

    fn columns(self, name: &str) -> Option<[&'static str; 6]> {
        let mut rest = self.lines;
        while !rest.is_empty() {
            let start = memchr::memrchr(b'\n', &rest.as_bytes()[..rest.len() / 2]).map_or(0, |end| end + 1);
            let (line, after) = rest[start..].split_once('\n')?;
            rest = match name.cmp(name_of(line)) {
                std::cmp::Ordering::Less => &rest[..start],
                std::cmp::Ordering::Greater => after,
                std::cmp::Ordering::Equal => {
                    let mut columns = line.split('\t');
                    return Some(std::array::from_fn(|_| columns.next().unwrap_or_default()));
                }
            };
        }
        None
    }
}

const INTERFACE: char = 'i';
const ABSTRACT: char = 'a';
const PUBLIC: char = 'p';
const CONTENDED: char = 'c';
const CONTENDED_STATIC: char = 's';
const STORAGE_MARKS: [(Storage, &str); 3] = [(Storage::Constant, "="), (Storage::Static, "+"), (Storage::Instance, "")];

fn name_of(line: &str) -> &str {
    line.split('\t').next().unwrap_or(line)
}

fn items(column: &str) -> impl Iterator<Item = &str> {
    column.split_ascii_whitespace()
}

/// `name:type`, then `:volatile` and `:contended` or `:contended=GROUP` where they apply.
fn read_field(item: &str) -> Option<FieldShape> {
    let mut parts = item.split(':');
    let mut field = FieldShape::new(parts.next()?, parts.next()?);
    for part in parts {
        match part {
            "volatile" => field.volatile = true,
            "contended" => field.contention = Some(Contention::Alone),
            _ => field.contention = Some(Contention::Group(part.strip_prefix("contended=")?.parse().ok()?)),
        }
    }
    Some(field)
}

fn write_field(field: &FieldShape) -> String {
    let contention = match field.contention {
        None => String::new(),
        Some(Contention::Alone) => ":contended".to_owned(),
        Some(Contention::Group(group)) => format!(":contended={group}"),
    };
    format!("{}:{}{}{contention}", field.name, field.type_name, if field.volatile { ":volatile" } else { "" })
}

fn read_member(item: &str) -> Member {
    let marked = STORAGE_MARKS.iter().find_map(|(storage, mark)| Some((*storage, item.strip_prefix(mark)?)));
    let (storage, name) = marked.unwrap_or((Storage::Instance, item));
    Member { name: name.to_owned(), access: Access::Open, storage }
}

fn write_members(members: &[Member]) -> String {
    let inherited = members.iter().filter(|member| member.access == Access::Open && !member.name.starts_with('<'));
    let mark = |member: &Member| {
        STORAGE_MARKS.iter().find(|(storage, _)| *storage == member.storage).map_or("", |(_, mark)| mark)
    };
    let names: BTreeSet<String> = inherited.map(|member| format!("{}{}", mark(member), member.name)).collect();
    Vec::from_iter(names).join(" ")
}

/// One class as a line of a table.
pub(super) fn write_line(shape: &ClassShape, outline: &Outline) -> String {
    let public = outline.access == Access::Open;
    let flags = [
        (INTERFACE, shape.kind == ClassKind::Interface),
        (ABSTRACT, shape.kind == ClassKind::Abstract),
        (PUBLIC, public),
        (CONTENDED, shape.contended),
        (CONTENDED_STATIC, shape.contended_static),
    ];
    let columns = [
        shape.name.clone(),
        flags.iter().filter(|(_, set)| *set).map(|(flag, _)| flag).collect(),
        outline.supertypes.join(" "),
        shape.fields.iter().map(write_field).collect::<Vec<_>>().join(" "),
        write_members(&outline.fields),
        write_members(&outline.methods),
    ];
    format!("{}\n", columns.join("\t").trim_end())
}
