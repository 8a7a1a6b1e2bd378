//! Runs that are killed, paused, starved of disk or memory, or handed damaged files.

mod damage;
mod disk;
mod files;
mod kills;
mod outputs;
pub mod rig;
mod rivals;
mod start;
