//! Prints what the threads of a JVM are stuck on: `cargo run --example stuck PID_OR_CORE`.

use oopscope::process::Jvm;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let target = std::env::args().nth(1).ok_or("give the id of a JVM's process, or its core file")?;
    let jvm = match target.parse() {
        Ok(pid) => Jvm::of_process(pid)?,
        Err(_) => Jvm::of_core_bytes(std::fs::read(target)?, None)?,
    };
    let found = jvm.locks(false)?;
    println!("JDK {}: {} deadlocks", jvm.settings().vm, found.deadlocks.len());
    for lock in found.locks {
        let name = lock.name.map_or(lock.class, |name| name.to_string());
        let holder = lock.holder.thread().map_or("no one thread", |thread| &thread.name);
        println!("{name} is held by {holder}, and {} are blocked", lock.queues.blocked_count());
    }
    Ok(())
}
