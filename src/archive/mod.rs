//! What is kept on disk: level files, checkpoints and foreign formats. Nothing else knows about HDF5.

mod checkpoint;
pub mod foreign;
mod h5;
mod header;
mod history;
mod level;
pub(crate) mod space;

pub use checkpoint::{Checkpoint, Stamp, Times};
pub use header::{Header, LevelNumber, Settings};
pub use history::{History, Text};
pub use level::{Level, Tables};
