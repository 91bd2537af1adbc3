//! Telling a thread that waits for work from one that waits in the middle of it.

use crate::objects::{Object, Objects};
use crate::process::error::Result;
use crate::process::jvm::Jvm;

const FORK_JOIN_POOL: &str = "java.util.concurrent.ForkJoinPool";
/// The JDK's, and the copy in Tomcat.
const POOL_WORKER: &str = "ThreadPoolExecutor$Worker";

/// Threads, and the queues on which they wait for their next job.
const HOUSEKEEPERS: [(&str, &str); 5] = [
    ("java.lang.ref.Reference$ReferenceHandler", "java.lang.ref.Reference$Lock"),
    ("java.lang.ref.Finalizer$FinalizerThread", ""),
    ("jdk.internal.misc.InnocuousThread", ""),
    ("java.util.TimerThread", "java.util.TaskQueue"),
    ("java.util.concurrent.DelayScheduler", ""),
];

impl Jvm {
    /// Whether a `thread` that waits on `object` has nothing to do. This must run inside [`Jvm::steadily`].
    pub(super) fn is_idle(&self, thread: &Object, object: &Object) -> Result<bool> {
        let waits_on = |queue: &str| queue.is_empty() || object.class.name() == queue;
        let is_housekeeper = HOUSEKEEPERS.iter().any(|(class, queue)| thread.class.name() == *class && waits_on(queue));
        if is_housekeeper || object.class.is_a(FORK_JOIN_POOL) {
            return Ok(true);
        }
        // A pool's worker holds a lock of its own while it runs a task.
        self.pool_worker(thread)?.map_or(Ok(false), |worker| Ok(self.number_in(&worker, "state")? == Some(0)))
    }

    /// The `Runnable` of a thread in a pool. A thread factory may have wrapped it in one of its own.
    fn pool_worker(&self, thread: &Object) -> Result<Option<Object>> {
        let is_worker = |object: &Object| object.class.name().ends_with(POOL_WORKER);
        let name = if self.has_virtual_threads() { "task" } else { "target" };
        let Some(task) = self.object_in(&self.platform_fields(thread)?, name)? else { return Ok(None) };
        if is_worker(&task) {
            return Ok(Some(task));
        }
        for field in task.class.instance_fields().filter(|field| field.shape.type_name == "java.lang.Runnable") {
            if let Some(worker) = self.field(&task, field)?.filter(is_worker) {
                return Ok(Some(worker));
            }
        }
        Ok(None)
    }
}
