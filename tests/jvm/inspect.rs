//! `oopscope inspect` against JVMs that these tests start.
#![cfg(target_os = "linux")]

mod cores;
mod moving;
mod resting;
mod target;
