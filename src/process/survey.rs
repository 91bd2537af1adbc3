//! The questions that `inspect` asks: these objects, or every monitor.

use std::cmp::Reverse;

use super::error::{ProcessError, Result, unless_torn};
use super::jvm::Jvm;
use super::model::{Holder, Inspected, Object};
use super::resolve::Route;
use super::target::Target;
use super::threads::Roster;
use crate::address::Address;

/// Every inflated monitor.
pub struct Monitors {
    /// The most contended first.
    pub objects: Vec<Inspected>,
    /// Those that did not hold together at any try.
    pub unreadable: u64,
}

impl Jvm {
    /// Reads each target, with up to `elements` values of an array.
    pub fn inspect(&self, targets: &[Target], elements: u32) -> Result<Vec<Result<Inspected>>> {
        let loaded = if targets.iter().all(Target::is_address) { Vec::new() } else { self.loaded_classes()? };
        let read = |route: Route| self.examine(|| self.locate(&route), Some(elements), &mut Roster::fresh());
        let results = targets.iter().map(|target| match self.route(target, &loaded).and_then(read) {
            Err(error) if !error.concerns_one_object() => Err(error),
            result => Ok(result),
        });
        results.collect()
    }

    pub fn monitors(&self) -> Result<Monitors> {
        self.heap()?;
        let mut roster = Roster::shared();
        let mut found = Monitors { objects: Vec::new(), unreadable: 0 };
        for monitor in self.retrying(|| self.monitor_addresses())? {
            match self.examine(|| self.object_of(monitor), None, &mut roster) {
                // Otherwise it was deflated on the way.
                Ok(object) => found.objects.extend(Some(object).filter(|it| it.lock.monitor == Some(monitor.0))),
                Err(ProcessError::NoObject(_)) => {}
                Err(error) if error.may_be_torn() => found.unreadable += 1,
                Err(error) => return Err(error),
            }
        }
        found.objects.sort_by_key(|Inspected { lock, address, .. }| {
            let is_held = lock.holder != Holder::Nobody;
            (Reverse((lock.queues.blocked_count(), lock.queues.waiting_count(), is_held)), *address)
        });
        Ok(found)
    }

    fn object_of(&self, monitor: Address) -> Result<Object> {
        let object = unless_torn(self.monitor(monitor))?.and_then(|monitor| monitor.object.non_null());
        let object = object.filter(|object| self.heap().is_ok_and(|heap| heap.reserved.contains(object)));
        let object = self.object(object.ok_or_else(|| ProcessError::NoObject("the monitor is free".to_owned()))?)?;
        if self.settings.vm.monitor_table {
            self.monitors_by_hash.borrow_mut().insert(self.get(monitor, "ObjectMonitor::_header")? as u32, monitor);
        }
        Ok(object)
    }

    /// Reads the object that `locate` finds; its body too, if a count of `elements` is given.
    pub(super) fn examine(
        &self,
        locate: impl Fn() -> Result<Object>,
        elements: Option<u32>,
        roster: &mut Roster,
    ) -> Result<Inspected> {
        let look = |elements: Option<u32>, roster: &mut Roster| {
            self.steadily(|this_try| {
                let object = locate()?;
                Ok(Inspected {
                    lock: self.lock(&object, roster, this_try)?,
                    body: elements.map(|elements| self.body(&object, elements)).transpose()?,
                    mirror_of: self.mirror_of(&object)?.map(|class| class.name.clone()),
                    address: object.address.0,
                    class: object.class.name.clone(),
                })
            })
        };
        self.retrying(|| {
            let mut first = look(elements, roster)?;
            let Some(monitor) = first.lock.monitor else { return Ok(first) };
            let queues = self.queues(Address(monitor), &first.lock.holder, roster)?;
            if queues != first.lock.queues {
                // Meanwhile the monitor may have been deflated and given to another object.
                let again = look(None, roster)?;
                if (again.lock.monitor, &again.class) != (Some(monitor), &first.class) {
                    return Err(ProcessError::Unsettled);
                }
            }
            first.lock.queues = queues;
            Ok(first)
        })
    }
}
