//! Polling objects, and telling what changed between two looks.

use super::error::{ProcessError, Result};
use super::jvm::Jvm;
use super::model::{Holder, Inspected, Lock};
use super::resolve::Route;
use super::target::Target;
use super::threads::Roster;
use crate::mark::LockState;

/// The weightiest difference between two looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// The first look at an object: at the start, or after its name came to mean another.
    Show,
    Inflate,
    Deflate,
    Revoke,
    Bias,
    Lock,
    Unlock,
    Hash,
    /// Other threads are blocked or waiting.
    Queue,
    /// A collection moved or aged it.
    Gc,
    /// The name leads to no object now.
    Lost,
}

pub struct Change {
    /// The place of the object among those watched.
    pub target: usize,
    pub event: Event,
    /// The thread that took, left or was given the lock.
    pub thread: Option<String>,
    /// The object, or why there is none.
    pub seen: Result<Inspected, String>,
}

struct Watched {
    route: Route,
    last: Option<Result<Inspected, String>>,
    /// The count of collections before the last look.
    collections: u64,
    /// For an address that a collection has left in doubt.
    is_given_up: bool,
}

pub struct Watch<'a> {
    jvm: &'a Jvm,
    watched: Vec<Watched>,
}

impl<'a> Watch<'a> {
    pub fn new(jvm: &'a Jvm, targets: &[Target]) -> Result<Self> {
        jvm.heap()?;
        let loaded = jvm.loaded_classes()?;
        let mut watched = Vec::new();
        for target in targets {
            let (mut route, collections) = (jvm.route(target, &loaded)?, jvm.collections()?);
            if target.is_address() {
                route = jvm.anchored(&route, &loaded)?.unwrap_or(route);
            }
            watched.push(Watched { route, last: None, collections, is_given_up: false });
        }
        Ok(Self { jvm, watched })
    }

    /// What is followed for each target: for an address, a path to its object if one was found.
    pub fn paths(&self) -> impl Iterator<Item = &Target> {
        self.watched.iter().map(|watched| &watched.route.target)
    }

    /// Whether no object is left to look at.
    pub fn is_over(&self) -> bool {
        self.watched.iter().all(|watched| watched.is_given_up)
    }

    /// Looks at each object once.
    pub fn poll(&mut self) -> Result<Vec<Change>> {
        let jvm = self.jvm;
        let mut changes = Vec::new();
        for (target, watched) in self.watched.iter_mut().enumerate().filter(|(_, watched)| !watched.is_given_up) {
            let before = jvm.collections()?;
            let mut seen = match jvm.examine(|| jvm.locate(&watched.route), None, &mut Roster::fresh()) {
                Ok(object) => Ok(object),
                Err(ProcessError::Unsettled) => continue,
                Err(error) if error.concerns_one_object() => Err(error.to_string()),
                Err(error) => return Err(error),
            };
            let collected = jvm.collections()? != std::mem::replace(&mut watched.collections, before);
            let last = watched.last.as_ref().and_then(|last| last.as_ref().ok());
            let has_same_hash = last.zip(seen.as_ref().ok()).is_some_and(|(last, now)| {
                last.lock.recovered().hash.is_some_and(|hash| Some(hash) == now.lock.recovered().hash)
            });
            if watched.route.target.is_address() && collected && !has_same_hash {
                watched.is_given_up = true;
                seen = Err("a collection may have moved it; name it by a path from a static field".to_owned());
            }
            let difference = match (&watched.last, &seen) {
                (Some(Err(last)), Err(now)) if last == now => None,
                (_, Err(_)) => Some((Event::Lost, None)),
                (Some(Ok(last)), Ok(now)) if is_same_object(last, now, collected) => difference(last, now),
                (_, Ok(_)) => Some((Event::Show, None)),
            };
            changes.extend(difference.map(|(event, thread)| Change { target, event, thread, seen: seen.clone() }));
            watched.last = Some(seen);
        }
        Ok(changes)
    }
}

/// An object keeps its class and its hash, and moves only in a collection.
fn is_same_object(last: &Inspected, now: &Inspected, collected: bool) -> bool {
    let (was, is) = (last.lock.recovered(), now.lock.recovered());
    let keeps_hash = was.hash.is_none() || was.hash == is.hash || is.age.is_none();
    last.class == now.class && keeps_hash && (collected || last.address == now.address)
}

fn difference(last: &Inspected, now: &Inspected) -> Option<(Event, Option<String>)> {
    lock_difference(&last.lock, &now.lock).or_else(|| {
        let has_aged = last.lock.recovered().age != now.lock.recovered().age;
        (last.address != now.address || has_aged).then_some((Event::Gc, None))
    })
}

fn lock_difference(last: &Lock, now: &Lock) -> Option<(Event, Option<String>)> {
    use LockState::{Biasable, Biased, Inflated};
    let (was, is) = (last.recovered(), now.recovered());
    let bias_owner = || now.bias.as_ref().and_then(|bias| bias.thread.clone());
    Some(match (was.state, is.state) {
        (before, Inflated) if before != Inflated => (Event::Inflate, None),
        (Inflated, after) if after != Inflated => (Event::Deflate, None),
        (_, Biased) if (was.thread, was.epoch) != (is.thread, is.epoch) => (Event::Bias, bias_owner()),
        (Biased, Biased) if last.bias != now.bias => (Event::Revoke, None),
        (before @ (Biased | Biasable), after) if before != after => (Event::Revoke, None),
        _ if last.holder != now.holder && now.holder == Holder::Nobody => (Event::Unlock, last.holder.name()),
        _ if last.holder != now.holder => (Event::Lock, now.holder.name()),
        _ if was.hash != is.hash => (Event::Hash, None),
        _ if last.queues != now.queues => (Event::Queue, None),
        // A collection makes an object biasable again, as its class's prototype is.
        (before, after) if before != after => (Event::Gc, None),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::super::model::Queues;
    use super::*;
    use crate::mark::{Header, MarkWord};

    fn object(address: u64, state: LockState, hash: Option<u32>, holder: Option<&str>) -> Inspected {
        let lock = Lock {
            word: MarkWord(0),
            header: Header { hash, age: Some(0), ..Header::new(state) },
            displaced: None,
            bias: None,
            holder: holder.map_or(Holder::Nobody, |name| Holder::Thread { name: name.to_owned(), address: 8 }),
            monitor: None,
            queues: Queues::default(),
        };
        Inspected { address, class: "A".to_owned(), mirror_of: None, lock, body: None }
    }

    #[test]
    fn names_each_transition_and_its_thread() {
        let free = object(8, LockState::Unlocked, None, None);
        let thin = object(8, LockState::Thin, None, Some("t"));
        let inflated = object(8, LockState::Inflated, None, Some("t"));
        assert_eq!(difference(&free, &free), None);
        assert_eq!(difference(&free, &thin), Some((Event::Lock, Some("t".to_owned()))));
        assert_eq!(difference(&thin, &free), Some((Event::Unlock, Some("t".to_owned()))));
        assert_eq!(difference(&thin, &inflated), Some((Event::Inflate, None)));
        assert_eq!(difference(&inflated, &free), Some((Event::Deflate, None)));
        assert_eq!(difference(&free, &object(16, LockState::Unlocked, None, None)), Some((Event::Gc, None)));
    }

    #[test]
    fn a_new_hash_or_a_move_with_no_collection_means_another_object() {
        let hashed = |address, hash| object(address, LockState::Unlocked, Some(hash), None);
        assert!(is_same_object(&hashed(8, 1), &hashed(16, 1), true));
        assert!(!is_same_object(&hashed(8, 1), &hashed(16, 2), true));
        assert!(!is_same_object(&hashed(8, 1), &hashed(16, 1), false));
    }
}
