//! Questions to a trained level.

mod nearest;
mod screen;

pub use nearest::{Neighbour, Probe, nearest};
