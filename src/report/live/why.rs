//! The lock's own events, in words.

use std::borrow::Cow;

use crate::live::{Act, Action, Names, Outcome, Reach};
use crate::lock::{Biasability, EventKind, InflationCause, ObjectId, Stopped, VoidBias};
use crate::report::text::counted;
use crate::vm::{ThinLocking, Vm};

/// How many objects a list names before it only counts.
const NAMED: usize = 3;

/// Why a step left its object as it did. Empty if there is nothing to say.
pub(super) fn why(outcome: &Outcome, names: &Names, vm: &Vm) -> String {
    let (act, is_uneventful) = (&outcome.step.act, outcome.events.is_empty());
    let mut text = match act {
        Act::Collect => "each object grows one older, up to age 15".to_owned(),
        Act::Deflate if is_uneventful => "no monitor is idle".to_owned(),
        Act::Sleep(time) => format!("the clock moves on by {time} ms"),
        Act::StartIdle(_) if is_uneventful => "gets an address that no thread has had".to_owned(),
        Act::Link { class_object, .. } => {
            format!("{} is hashed when its class is linked, for the first instance", names.object(*class_object))
        }
        Act::Exit(_) => "ends; its biases stay in their words".to_owned(),
        _ => String::new(),
    };
    for effect in outcome.effects() {
        let clause = match effect.reach {
            Reach::Own(object) => own_effect(effect.kind, act, object, names, vm),
            Reach::Bystanders(objects) => side_effect(effect.kind, act, &objects, names).map(Cow::Owned),
        };
        if let Some(clause) = clause {
            text += if text.is_empty() { "" } else { "; " };
            text.extend(effect.other_thread.into_iter().flat_map(|thread| [names.thread(thread), " "]));
            text += &clause;
        }
    }
    text
}

/// What a step did to objects other than its own.
fn side_effect(kind: EventKind, act: &Act, objects: &[ObjectId], names: &Names) -> Option<String> {
    let mut list = objects.iter().take(NAMED).map(|&object| names.object(object)).collect::<Vec<_>>().join(", ");
    if objects.len() > NAMED {
        list += &format!(" and {}", counted((objects.len() - NAMED) as u64, "other"));
    }
    Some(match kind {
        EventKind::Deflated if *act == Act::Deflate => format!("deflated, being idle: {list}"),
        EventKind::Deflated => format!("the safepoint deflates {list}"),
        EventKind::HeldBiasRenewed => format!("moved to the new epoch, being held: {list}"),
        EventKind::RevokedInBulk { .. } => format!("now thin, being held: {list}"),
        EventKind::Inflated(_) => format!("the lock stack is full, so its oldest lock inflates: {list}"),
        EventKind::Hashed { .. } => format!("the monitor table needs a hash for {list}"),
        _ => return None,
    })
}

fn own_effect(
    kind: EventKind,
    act: &Act,
    object: Option<ObjectId>,
    names: &Names,
    vm: &Vm,
) -> Option<Cow<'static, str>> {
    let (object, class) = object.map(|object| (names.object(object), names.class_of(object))).unwrap_or_default();
    let lightweight = vm.thin_locking == ThinLocking::Lightweight;
    let bias_of = |thread, held| format!("{}'s {} bias", names.thread(thread), if held { "held" } else { "idle" });
    Some(match kind {
        EventKind::Created(Biasability::Biasable) => "biased to nobody yet".into(),
        EventKind::Created(Biasability::TooEarly) => "made during the start-up delay, so never biasable".into(),
        EventKind::BiasingStarted => "the start-up delay is over: new objects are biasable".into(),
        EventKind::BiasTaken => "one CAS takes the bias".into(),
        EventKind::BiasedEnter => "its own bias: no CAS".into(),
        EventKind::BiasedExit => "the bias stays".into(),
        EventKind::BiasDropped(VoidBias::Anonymous) => "drops a bias that nobody had taken".into(),
        EventKind::BiasDropped(VoidBias::StaleEpoch) => "drops a bias from an old epoch".into(),
        EventKind::BiasDropped(VoidBias::RevokedClass) => "drops a bias left over from the bulk revoke".into(),
        EventKind::BiasHandedOver => "rebiased at once".into(),
        EventKind::ThinEnter { reentry: false } if lightweight => {
            "CAS on the lock bits; pushed on the lock stack".into()
        }
        EventKind::ThinEnter { reentry: false } => "CAS points the word at a record".into(),
        EventKind::ThinEnter { reentry: true } if lightweight => "re-entry: pushed on the lock stack again".into(),
        EventKind::ThinEnter { reentry: true } => "re-entry: a record with a null displaced word".into(),
        EventKind::ThinExit { reentry: true } => "undoes a re-entry".into(),
        EventKind::ThinExit { reentry: false } if lightweight => "CAS on the lock bits; off the lock stack".into(),
        EventKind::ThinExit { reentry: false } => "CAS puts the displaced word back".into(),
        EventKind::Inflated(InflationCause::Contention) => "contention inflates the lock".into(),
        EventKind::Inflated(InflationCause::Wait) => "wait needs a monitor: inflated".into(),
        EventKind::Inflated(InflationCause::Hash) => "hashing a held lock inflates it".into(),
        EventKind::Inflated(InflationCause::Reentry) => "the lock stack cannot take this re-entry: inflated".into(),
        EventKind::Inflated(InflationCause::LockStackFull) => "the lock stack is full: inflated".into(),
        EventKind::Inflated(InflationCause::NoThinLocks) => "on this VM every lock inflates".into(),
        EventKind::MonitorEnter { recursions: 0 } => "takes the monitor".into(),
        EventKind::MonitorExit { released: true } => "releases the monitor".into(),
        EventKind::MonitorExit { released: false } => "undoes a re-entry of the monitor".into(),
        EventKind::Spun { .. } => "spins".into(),
        EventKind::Parked => "parks".into(),
        EventKind::Waiting => match act {
            Act::On(_, Action::TimedWait(time), _) => format!("sleeps in the wait set, for up to {time} ms").into(),
            _ => "sleeps in the wait set".into(),
        },
        EventKind::TimedOut => format!("times out of its wait on {object}").into(),
        EventKind::NobodyNotified => "nobody is waiting".into(),
        EventKind::Hashed { .. } if matches!(act, Act::Link { .. }) => return None,
        EventKind::Hashed { new: true } => "a new hash is stored".into(),
        EventKind::Hashed { new: false } => "the hash is already there".into(),
        // The first needs no words, and the others are always side effects.
        EventKind::Created(Biasability::Off) | EventKind::HeldBiasRenewed | EventKind::Deflated => return None,
        EventKind::Created(Biasability::RevokedClass) => format!("class {class} is no longer biasable").into(),
        EventKind::AddressReused { of } => {
            format!("gets the address of {}, and inherits its biases", names.thread(of)).into()
        }
        EventKind::StaleBiasTaken { stale, current } => {
            format!("epoch {stale} is stale, class {class} is in {current}: one CAS takes the bias").into()
        }
        EventKind::Revoked { count, from, held, stopped } => {
            let how = match stopped {
                Stopped::Nobody => "gives up its own bias".to_owned(),
                Stopped::Owner => format!("a handshake ends {}", bias_of(from, held)),
                Stopped::Everybody => format!("a safepoint ends {}", bias_of(from, held)),
            };
            format!("revocation {count} of class {class}: {how}").into()
        }
        EventKind::BulkRebias { count, from, to } => {
            format!("revocation {count} of class {class}: bulk rebias, epoch {from} to {to}").into()
        }
        EventKind::BulkRevoke { count } => {
            format!("revocation {count} of class {class}: bulk revoke, no more biasing").into()
        }
        EventKind::RevokedInBulk { from, held } => format!("ends {}", bias_of(from, held)).into(),
        EventKind::CountDecayed => format!("the revocation count of class {class} has decayed to 0").into(),
        EventKind::MonitorEnter { recursions } => format!("has the monitor, recursions {recursions}").into(),
        EventKind::Woke { next } => format!("wakes {}", names.thread(next)).into(),
        EventKind::Notified { waiter } => format!("{} now queues for the lock", names.thread(waiter)).into(),
    })
}
