//! A scenario as single steps, with its names turned into the runtime's numbers.

use crate::lock::{ObjectId, ThreadId};

/// What a thread does to an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Lock,
    Unlock,
    Hash,
    Wait,
    Notify,
    NotifyAll,
}

impl Action {
    pub const ALL: [Self; 6] = [Self::Lock, Self::Unlock, Self::Hash, Self::Wait, Self::Notify, Self::NotifyAll];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Lock => "lock",
            Self::Unlock => "unlock",
            Self::Hash => "hash",
            Self::Wait => "wait",
            Self::Notify => "notify",
            Self::NotifyAll => "notifyall",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Act {
    /// Objects are made, and threads started, in the order of their numbers.
    New(ObjectId),
    Start(ThreadId),
    Exit(ThreadId),
    On(ThreadId, Action, ObjectId),
    Show(ObjectId),
    Collect,
    Deflate,
    /// In milliseconds.
    Sleep(u64),
    /// A line that is only a comment.
    Remark(Box<str>),
}

impl Act {
    pub const fn name(&self) -> &'static str {
        match self {
            Self::New(_) => "new",
            Self::Start(_) => "start",
            Self::Exit(_) => "exit",
            Self::On(_, action, _) => action.name(),
            Self::Show(_) => "show",
            Self::Collect => "gc",
            Self::Deflate => "deflate",
            Self::Sleep(_) => "sleep",
            Self::Remark(_) => "#",
        }
    }

    pub const fn thread(&self) -> Option<ThreadId> {
        match *self {
            Self::Start(thread) | Self::Exit(thread) | Self::On(thread, ..) => Some(thread),
            _ => None,
        }
    }

    pub const fn object(&self) -> Option<ObjectId> {
        match *self {
            Self::New(object) | Self::Show(object) | Self::On(_, _, object) => Some(object),
            _ => None,
        }
    }
}

/// Ranges and `sync` give several steps for one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub line: usize,
    pub act: Act,
    /// Whether this is the `lock` of a `sync`.
    pub opens_sync: bool,
}

/// The names that a scenario has declared so far.
#[derive(Debug, Default)]
pub struct Names {
    pub(super) threads: Vec<String>,
    pub(super) classes: Vec<String>,
    /// With each object's class.
    pub(super) objects: Vec<(String, usize)>,
}

impl Names {
    pub fn thread(&self, thread: ThreadId) -> &str {
        &self.threads[thread.0]
    }

    pub fn object(&self, object: ObjectId) -> &str {
        &self.objects[object.0].0
    }

    pub fn class_of(&self, object: ObjectId) -> &str {
        &self.classes[self.objects[object.0].1]
    }

    pub fn threads(&self) -> impl Iterator<Item = &str> {
        self.threads.iter().map(String::as_str)
    }

    pub fn objects(&self) -> impl Iterator<Item = &str> {
        self.objects.iter().map(|(name, _)| name.as_str())
    }
}
