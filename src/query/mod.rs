//! Questions to a trained level.
