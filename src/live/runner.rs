//! Runs steps one at a time, and looks at the object once the threads have settled.

use std::collections::HashMap;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use super::actor::{Actor, Message, Target};
use super::error::{Problem, ScenarioError};
use super::outcome::{Outcome, Seen};
use super::scenario::{Act, Action, Names, Step};
use super::timers::Timers;
use crate::lock::{Class, Event, EventKind, ObjectId, Runtime, Thread, ThreadId, UnsupportedVm};
use crate::vm::Vm;

const MAX_HELD: usize = 1_000;
/// The thread that makes the objects, and so links their classes. A scenario has no name for it.
const MAIN: ThreadId = ThreadId(usize::MAX);

pub struct Runner {
    runtime: Runtime,
    main: Thread,
    classes: HashMap<usize, Class>,
    objects: Vec<Target>,
    /// For each object, how often threads have asked for its lock and not yet left it.
    entries: Vec<usize>,
    actors: Vec<Actor>,
    timers: Timers,
    /// Of the step that is running.
    events: Vec<Event>,
    sender: Sender<Message>,
    messages: Receiver<Message>,
    /// Whether the last step left a thread blocked, which is how a deadlock closes.
    newly_blocked: Option<(ThreadId, usize)>,
}

impl Runner {
    pub fn new(vm: &Vm) -> Result<Self, UnsupportedVm> {
        let (sender, messages) = channel();
        let events = sender.clone();
        // Each step stops the threads to look at its object, and fences cost less than a system call each time.
        let builder = Runtime::builder(vm).manual_clock().portable_barrier();
        let runtime = builder.listener(move |event| _ = events.send(Message::Event(event))).build()?;
        let (classes, objects, entries, actors, timers, events) = Default::default();
        let main = runtime.attach_as(MAIN);
        Ok(Self {
            runtime,
            main,
            classes,
            objects,
            entries,
            actors,
            timers,
            events,
            sender,
            messages,
            newly_blocked: None,
        })
    }

    /// The steps to run for `step`. A thread in a timed wait goes on when its time is up, so a sleep comes first.
    pub fn with_prelude(&self, step: Step) -> impl Iterator<Item = Step> + use<> {
        let time_left = step.act.thread().and_then(|thread| self.timers.time_left(thread));
        let sleep = time_left.map(|time| Step { line: step.line, act: Act::Sleep(time), opens_sync: false });
        sleep.into_iter().chain([step])
    }

    pub fn run(&mut self, step: Step, names: &Names) -> Result<Outcome, ScenarioError> {
        let taken = self.take(&step.act, names).and_then(|()| self.settle(0));
        taken.map_err(|problem| ScenarioError { line: step.line, problem })?;
        let mut events = std::mem::take(&mut self.events);
        // The order between threads is the scheduler's; this one is the same on every run.
        events.sort_by_key(|event| {
            let by_another = event.thread.is_some() && event.thread != step.act.thread();
            (by_another, matches!(event.kind, EventKind::Woke { .. } | EventKind::Waiting))
        });
        let parked = events.iter().find(|event| event.kind == EventKind::Parked);
        self.newly_blocked = parked.and_then(|event| Some((event.thread?, step.line)));
        let seen = step.act.object().map(|object| {
            let target = self.objects[object.0];
            Seen { object, snapshot: target.snapshot(), header: target.header() }
        });
        Ok(Outcome { step, seen, events })
    }

    /// Fails if the last step closed a circle of threads that each need a lock that the next one holds.
    pub fn check_for_deadlock(&self, names: &Names) -> Result<(), ScenarioError> {
        let Some((first, line)) = self.newly_blocked else { return Ok(()) };
        let holder_for = |thread: &ThreadId| self.objects[self.actors[thread.0].stuck_on()?.0].snapshot().holder;
        let chain: Vec<_> = std::iter::successors(holder_for(&first), holder_for).take(self.actors.len()).collect();
        let Some(last) = chain.iter().position(|&thread| thread == first) else { return Ok(()) };
        let circle = std::iter::once(&first).chain(&chain[..last]);
        let problem = Problem::Deadlock(circle.filter_map(|&thread| self.plight(thread, names)).collect());
        Err(ScenarioError { line, problem })
    }

    /// A sentence for each thread that is blocked or waiting.
    pub fn unfinished(&self, names: &Names) -> impl Iterator<Item = String> {
        (0..self.actors.len()).filter_map(|thread| self.plight(ThreadId(thread), names))
    }

    fn plight(&self, thread: ThreadId, names: &Names) -> Option<String> {
        let object = self.actors[thread.0].stuck_on()?;
        let snapshot = self.objects[object.0].snapshot();
        let waits = snapshot.monitor.is_some_and(|monitor| monitor.wait_set.contains(&thread));
        let state = if waits { "waiting" } else { "blocked" };
        let holder = snapshot.holder.map_or(String::new(), |holder| format!(", which {} holds", names.thread(holder)));
        Some(format!("{} is {state} on {}{holder}", names.thread(thread), names.object(object)))
    }

    fn take(&mut self, act: &Act, names: &Names) -> Result<(), Problem> {
        match *act {
            Act::New(object) | Act::Load(object) => {
                let define = || {
                    if names.is_class_object(object) { self.runtime.class_of_classes() } else { self.runtime.class() }
                };
                let class = self.classes.entry(names.objects[object.0].class).or_insert_with(define);
                self.objects.push(Box::leak(Box::new(class.object(()))));
                self.entries.push(0);
            }
            Act::Link { class_object, .. } => {
                if self.runtime.vm().release.linking_hashes_class_object() {
                    self.objects[class_object.0].identity_hash(&self.main);
                }
            }
            Act::Start(_) | Act::StartIdle(_) => self.actors.push(Actor::new(self.runtime.attach())),
            Act::Exit(thread) => {
                self.require_idle(thread, names)?;
                if let Some(&held) = self.actors[thread.0].held.last() {
                    let (thread, object) = (names.thread(thread).to_owned(), names.object(held).to_owned());
                    return Err(Problem::StillHolds { thread, object });
                }
                self.actors[thread.0].exit();
            }
            Act::On(thread, action, object) => {
                self.require_idle(thread, names)?;
                self.require_legal(thread, action, object, names)?;
                self.order(thread, action, object, names)?;
            }
            Act::Collect => self.runtime.collect(),
            Act::Deflate => self.runtime.deflate(),
            Act::Sleep(time) => {
                self.runtime.advance_clock(Duration::from_millis(time));
                for thread in self.timers.advance(time) {
                    self.actors[thread.0].alarm.ring();
                    self.settle(1)?;
                }
            }
            Act::Show(_) | Act::Remark(_) => {}
        }
        Ok(())
    }

    fn require_idle(&self, thread: ThreadId, names: &Names) -> Result<(), Problem> {
        match self.plight(thread, names) {
            Some(plight) => Err(Problem::Stuck(plight)),
            None if self.actors[thread.0].has_exited() => Err(Problem::Exited(names.thread(thread).to_owned())),
            None => Ok(()),
        }
    }

    fn require_legal(&self, thread: ThreadId, action: Action, object: ObjectId, names: &Names) -> Result<(), Problem> {
        let held = &self.actors[thread.0].held;
        let named = || (names.thread(thread).to_owned(), names.object(object).to_owned());
        match (action, held.last()) {
            (Action::Hash, _) => Ok(()),
            (Action::Lock, _) => {
                Problem::within(held.len() + 1, MAX_HELD, "locks held by one thread at once; unlock some first")
            }
            _ if !held.contains(&object) => {
                let (thread, object) = named();
                Err(Problem::NotOwner { thread, action: action.name(), object })
            }
            (Action::Unlock, Some(&innermost)) if innermost != object => {
                let (thread, object) = named();
                Err(Problem::NotInnermost { thread, object, innermost: names.object(innermost).to_owned() })
            }
            _ => Ok(()),
        }
    }

    fn order(&mut self, thread: ThreadId, action: Action, object: ObjectId, names: &Names) -> Result<(), Problem> {
        let (actor, entries) = (&mut self.actors[thread.0], &mut self.entries[object.0]);
        let may_sleep = match action {
            Action::Lock => *entries > 0 && !actor.held.contains(&object),
            _ => matches!(action, Action::Wait | Action::TimedWait(_)),
        };
        match action {
            Action::Lock => {
                actor.held.push(object);
                *entries += 1;
            }
            Action::Unlock => {
                actor.held.pop();
                *entries -= 1;
            }
            Action::TimedWait(timeout) => self.timers.set(thread, timeout),
            _ => {}
        }
        if !may_sleep {
            actor.act_here(action, self.objects[object.0]);
            return Ok(());
        }
        let name = names.thread(thread);
        actor.start_worker(name, &self.sender).map_err(|cause| Problem::NoThread { thread: name.to_owned(), cause })?;
        actor.act_on_worker(action, self.objects[object.0]);
        self.settle(1)
    }

    /// Listens until no worker is `running`. A thread reports each one that it wakes before it stops
    /// itself, so the count cannot touch zero early.
    fn settle(&mut self, mut running: usize) -> Result<(), Problem> {
        loop {
            let message = if running > 0 { self.messages.recv().ok() } else { self.messages.try_recv().ok() };
            match message {
                Some(Message::Event(event)) => {
                    match event.kind {
                        EventKind::Woke { .. } => running += 1,
                        EventKind::Parked | EventKind::Waiting => running -= 1,
                        EventKind::Notified { waiter } => self.timers.cancel(waiter),
                        _ => {}
                    }
                    self.events.push(Event { thread: event.thread.filter(|&thread| thread != MAIN), ..event });
                }
                Some(Message::Done(thread)) => {
                    self.actors[thread.id().0].come_back(thread);
                    running -= 1;
                }
                Some(Message::Crashed) => return Err(Problem::Crashed),
                None => return Ok(()),
            }
        }
    }
}

/// Dropping a `Thread` releases its locks, and threads that were left blocked are to stay so.
impl Drop for Runner {
    fn drop(&mut self) {
        self.actors.drain(..).filter(|actor| !actor.held.is_empty()).for_each(std::mem::forget);
    }
}
