//! What came of a step.

use std::mem::discriminant;

use super::scenario::{Act, Step};
use crate::lock::{Event, EventKind, ObjectId, Snapshot, ThreadId};
use crate::mark::Header;

pub struct Outcome {
    pub step: Step,
    /// The step's object, if it has one.
    pub seen: Option<Seen>,
    /// What the lock reported: first for the step's own thread, then for any that it woke.
    pub events: Vec<Event>,
}

/// An object after a step.
pub struct Seen {
    pub object: ObjectId,
    pub snapshot: Snapshot,
    /// The fields of its word.
    pub header: Header,
}

/// One thing that a step brought about.
pub struct Effect {
    pub kind: EventKind,
    /// The thread that did it, unless that is the step's own.
    pub other_thread: Option<ThreadId>,
    pub reach: Reach,
}

pub enum Reach {
    /// What the step is about.
    Own(Option<ObjectId>),
    /// Objects that it changed in passing, oldest first.
    Bystanders(Vec<ObjectId>),
}

impl Outcome {
    /// Whether the scenario has no line for the step, or an empty one, and nothing came of it.
    pub fn is_silent(&self) -> bool {
        match &self.step.act {
            Act::Load(_) => true,
            Act::Link { is_told, .. } => !is_told || self.events.is_empty(),
            Act::Start(_) => self.events.is_empty(),
            Act::Remark(text) => text.is_empty(),
            _ => false,
        }
    }

    /// The events, with like ones on bystanders taken together.
    pub fn effects(&self) -> impl Iterator<Item = Effect> {
        let belong_together = |a: &Event, b: &Event| {
            self.is_on_bystander(a) && self.is_on_bystander(b) && discriminant(&a.kind) == discriminant(&b.kind)
        };
        self.events.chunk_by(belong_together).map(|run| {
            let event = &run[0];
            let reach = if self.is_on_bystander(event) {
                let mut objects: Vec<_> = run.iter().filter_map(|event| event.object).collect();
                objects.sort_unstable();
                Reach::Bystanders(objects)
            } else {
                Reach::Own(event.object)
            };
            let other_thread = event.thread.filter(|&thread| Some(thread) != self.step.act.thread());
            Effect { kind: event.kind, other_thread, reach }
        })
    }

    /// A step with no object of its own, such as a sleep, is about each wait that it ends.
    fn is_on_bystander(&self, event: &Event) -> bool {
        let is_another = event.object.zip(self.step.act.object()).is_some_and(|(object, own)| object != own);
        is_another || event.kind == EventKind::Deflated
    }
}
