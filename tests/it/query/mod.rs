//! Questions to a level, and the reading and writing of level files beneath them.

mod commands;
mod compare;
mod damage;
pub mod levels;
mod order;
mod search;
mod studies;
