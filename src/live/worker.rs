//! A scenario thread: an operating-system thread that does what it is told, one order at a time.

use std::io;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{JoinHandle, panicking};

use super::scenario::Action;
use super::spawn::small_thread;
use crate::lock::{Event, Object, Thread, ThreadId};

/// A deadlocked thread never ends, so the objects that it borrows must last as long as the process.
pub(super) type Target = &'static Object<()>;

/// What the runner hears, in the order in which it happened.
pub(super) enum Message {
    Event(Event),
    Done(ThreadId),
    Crashed,
}

pub(super) struct Worker {
    orders: Sender<(Action, Target)>,
    handle: JoinHandle<()>,
}

impl Worker {
    pub(super) fn start(name: &str, thread: Thread, messages: Sender<Message>) -> io::Result<Self> {
        let (orders, received) = channel();
        let handle = small_thread(name).spawn(move || serve(&thread, &received, &Reporter(messages)))?;
        Ok(Self { orders, handle })
    }

    /// If the thread has crashed, it has said so.
    pub(super) fn order(&self, action: Action, object: Target) {
        _ = self.orders.send((action, object));
    }

    /// Ends an idle thread, and returns once its address is free for another.
    pub(super) fn end(self) {
        drop(self.orders);
        _ = self.handle.join();
    }
}

/// Tells of a panic, so that the runner never waits for a thread that is gone.
struct Reporter(Sender<Message>);

impl Drop for Reporter {
    fn drop(&mut self) {
        if panicking() {
            _ = self.0.send(Message::Crashed);
        }
    }
}

fn serve(thread: &Thread, orders: &Receiver<(Action, Target)>, reporter: &Reporter) {
    const CHECKED: &str = "the runner orders only what a thread may do";
    let mut guards = Vec::new();
    for (action, object) in orders {
        match action {
            Action::Lock => guards.push(object.lock(thread)),
            Action::Unlock => drop(guards.pop().expect(CHECKED)),
            Action::Hash => _ = object.identity_hash(thread),
            Action::Wait => object.wait(thread).expect(CHECKED),
            Action::Notify => object.notify(thread).expect(CHECKED),
            Action::NotifyAll => object.notify_all(thread).expect(CHECKED),
        }
        _ = reporter.0.send(Message::Done(thread.id()));
    }
}
