//! What an object reaches, as JSON.

use std::io::{self, Write};

use serde::Serialize;

use super::write_report;
use crate::objects::Follow;
use crate::process::{Amount, HeaderCounts, Reach, Settings};
use crate::report::data::{Hex, Streamed};
use crate::report::process::wording::address;

#[derive(Serialize)]
struct Findings<'a, T> {
    object: String,
    weak: bool,
    changed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    footprint: Option<Footprint<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    externals: Option<T>,
}

#[derive(Serialize)]
struct Footprint<'a> {
    total: Figures,
    classes: Vec<Class<'a>>,
    headers: &'a HeaderCounts,
}

#[derive(Serialize)]
struct Class<'a> {
    name: &'a str,
    #[serde(flatten)]
    figures: Figures,
}

#[derive(Serialize)]
struct Figures {
    instances: u64,
    bytes: u64,
    header: u64,
    data: u64,
    padding: u64,
}

impl From<Amount> for Figures {
    fn from(Amount { instances, bytes }: Amount) -> Self {
        Self { instances, bytes: bytes.size, header: bytes.header, data: bytes.data, padding: bytes.padding }
    }
}

#[derive(Serialize)]
struct External<'a> {
    address: Hex,
    size: u64,
    gap: u64,
    class: &'a str,
    path: String,
}

/// Each of the two parts is written if it has a limit on its rows.
pub fn write_reach_json(
    out: impl Write,
    settings: &Settings,
    reach: &Reach,
    (classes, objects): (Option<usize>, Option<usize>),
) -> io::Result<()> {
    let footprint = classes.map(|top| Footprint {
        total: reach.total.into(),
        classes: reach
            .classes
            .iter()
            .take(top)
            .map(|it| Class { name: it.name(), figures: it.amount.into() })
            .collect(),
        headers: &reach.headers,
    });
    let externals = objects.map(|top| {
        Streamed(reach.objects.iter().take(top).map(|object| External {
            address: address(object.address),
            size: object.size,
            gap: object.gap,
            class: reach.classes[object.class].name(),
            path: reach.name_of(object).to_string(),
        }))
    });
    let (object, weak) = (reach.start.to_string(), reach.follow == Follow::Weak);
    write_report(out, settings, Findings { object, weak, changed: reach.has_changed, footprint, externals })
}
