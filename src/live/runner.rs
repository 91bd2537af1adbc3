//! Runs steps one at a time, and looks at the object once the threads have settled.

use std::collections::HashMap;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use super::error::{Problem, ScenarioError};
use super::parser::within;
use super::scenario::{Act, Action, Names, Step};
use super::worker::{Message, Target, Worker};
use crate::lock::{Class, Event, EventKind, ObjectId, Runtime, Snapshot, ThreadId, UnsupportedVm};
use crate::mark::Header;
use crate::vm::Vm;

const MAX_HELD: usize = 1_000;

/// What came of a step.
pub struct Outcome {
    /// The step's object afterwards, and the fields of its word.
    pub object: Option<(Snapshot, Header)>,
    /// What the lock reported: first for the step's own thread, then for any that it woke.
    pub events: Vec<Event>,
}

struct Actor {
    /// `None` once it has exited.
    worker: Option<Worker>,
    /// Innermost last.
    held: Vec<ObjectId>,
    /// The order that it has not finished.
    stuck_on: Option<ObjectId>,
}

pub struct Runner {
    runtime: Runtime,
    classes: HashMap<usize, Class>,
    objects: Vec<Target>,
    actors: Vec<Actor>,
    sender: Sender<Message>,
    messages: Receiver<Message>,
    /// Whether the last step left a thread blocked, which is how a deadlock closes.
    newly_blocked: Option<(ThreadId, usize)>,
}

impl Runner {
    pub fn new(vm: &Vm) -> Result<Self, UnsupportedVm> {
        let (sender, messages) = channel();
        let events = sender.clone();
        let builder = Runtime::builder(vm).manual_clock().listener(move |event| _ = events.send(Message::Event(event)));
        let (classes, objects, actors) = Default::default();
        Ok(Self { runtime: builder.build()?, classes, objects, actors, sender, messages, newly_blocked: None })
    }

    pub fn run(&mut self, step: &Step, names: &Names) -> Result<Outcome, ScenarioError> {
        let at_line = |problem| ScenarioError { line: step.line, problem };
        self.begin(&step.act, names).map_err(at_line)?;
        let mut events = self.settle(usize::from(matches!(step.act, Act::On(..)))).map_err(at_line)?;
        // The order between threads is the scheduler's; this one is the same on every run.
        events.sort_by_key(|event| {
            let by_another = event.thread.is_some() && event.thread != step.act.thread();
            (by_another, matches!(event.kind, EventKind::Woke { .. } | EventKind::Waiting))
        });
        let parked = events.iter().find(|event| event.kind == EventKind::Parked);
        self.newly_blocked = parked.and_then(|event| Some((event.thread?, step.line)));
        let object = step.act.object().map(|object| self.objects[object.0]);
        Ok(Outcome { object: object.map(|object| (object.snapshot(), object.header())), events })
    }

    /// Fails if the last step closed a circle of threads that each need a lock that the next one holds.
    pub fn check_for_deadlock(&self, names: &Names) -> Result<(), ScenarioError> {
        let Some((first, line)) = self.newly_blocked else { return Ok(()) };
        let holder_for = |thread: &ThreadId| self.objects[self.actors[thread.0].stuck_on?.0].snapshot().holder;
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
        let object = self.actors[thread.0].stuck_on?;
        let snapshot = self.objects[object.0].snapshot();
        let waits = snapshot.monitor.is_some_and(|monitor| monitor.wait_set.contains(&thread));
        let state = if waits { "waiting" } else { "blocked" };
        let holder = snapshot.holder.map_or(String::new(), |holder| format!(", which {} holds", names.thread(holder)));
        Some(format!("{} is {state} on {}{holder}", names.thread(thread), names.object(object)))
    }

    fn begin(&mut self, act: &Act, names: &Names) -> Result<(), Problem> {
        match *act {
            Act::New(object) => {
                let class = self.classes.entry(names.objects[object.0].1).or_insert_with(|| self.runtime.class());
                self.objects.push(Box::leak(Box::new(class.object(()))));
            }
            Act::Start(thread) => {
                let name = names.thread(thread);
                let worker = Worker::start(name, self.runtime.attach(), self.sender.clone());
                let worker = worker.map_err(|cause| Problem::NoThread { thread: name.to_owned(), cause })?;
                self.actors.push(Actor { worker: Some(worker), held: Vec::new(), stuck_on: None });
            }
            Act::Exit(thread) => {
                let actor = self.idle_actor(thread, names)?;
                if let Some(&held) = actor.held.last() {
                    let (thread, object) = (names.thread(thread).to_owned(), names.object(held).to_owned());
                    return Err(Problem::StillHolds { thread, object });
                }
                actor.worker.take().into_iter().for_each(Worker::end);
            }
            Act::On(thread, action, object) => self.order(thread, action, object, names)?,
            Act::Collect => self.runtime.collect(),
            Act::Deflate => self.runtime.deflate(),
            Act::Sleep(time) => self.runtime.advance_clock(Duration::from_millis(time)),
            Act::Show(_) | Act::Remark(_) => {}
        }
        Ok(())
    }

    fn idle_actor(&mut self, thread: ThreadId, names: &Names) -> Result<&mut Actor, Problem> {
        if let Some(plight) = self.plight(thread, names) {
            return Err(Problem::Stuck(plight));
        }
        let actor = Some(&mut self.actors[thread.0]).filter(|actor| actor.worker.is_some());
        actor.ok_or_else(|| Problem::Exited(names.thread(thread).to_owned()))
    }

    fn order(&mut self, thread: ThreadId, action: Action, object: ObjectId, names: &Names) -> Result<(), Problem> {
        let target = self.objects[object.0];
        let actor = self.idle_actor(thread, names)?;
        let named = || (names.thread(thread).to_owned(), names.object(object).to_owned());
        match (action, actor.held.last()) {
            (Action::Hash, _) => {}
            (Action::Lock, _) => {
                within(actor.held.len() + 1, MAX_HELD, "locks held by one thread at once; unlock some first")?;
                actor.held.push(object);
            }
            _ if !actor.held.contains(&object) => {
                let (thread, object) = named();
                return Err(Problem::NotOwner { thread, action: action.name(), object });
            }
            (Action::Unlock, Some(&innermost)) if innermost != object => {
                let (thread, object) = named();
                return Err(Problem::NotInnermost { thread, object, innermost: names.object(innermost).to_owned() });
            }
            (Action::Unlock, _) => _ = actor.held.pop(),
            (Action::Wait | Action::Notify | Action::NotifyAll, _) => {}
        }
        actor.stuck_on = Some(object);
        actor.worker.iter().for_each(|worker| worker.order(action, target));
        Ok(())
    }

    /// Listens until no thread is `running`. A thread reports each one that it wakes before it stops
    /// itself, so the count cannot touch zero early.
    fn settle(&mut self, mut running: usize) -> Result<Vec<Event>, Problem> {
        let mut events = Vec::new();
        loop {
            let message = if running > 0 { self.messages.recv().ok() } else { self.messages.try_recv().ok() };
            match message {
                Some(Message::Event(event)) => {
                    match event.kind {
                        EventKind::Woke { .. } => running += 1,
                        EventKind::Parked | EventKind::Waiting => running -= 1,
                        _ => {}
                    }
                    events.push(event);
                }
                Some(Message::Done(thread)) => {
                    self.actors[thread.0].stuck_on = None;
                    running -= 1;
                }
                Some(Message::Crashed) => return Err(Problem::Crashed),
                None => return Ok(events),
            }
        }
    }
}
