//! The utterances whose vectors are nearest to a query.
//!
//! An utterance's vector is `x = Σ w(f) v(f)` over its features. So its cosine with a query `q` is
//! `Σ w(f) (v(f) · q) / (|x| |q|)`: each feature meets the query once, and each utterance adds up the results of its
//! own. That is the cosine of the whole vectors, with all the noise of chance overlaps, and no vector is ever built.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use crate::algebra::vector;
use crate::archive::space::{BLOCK_ROWS, Lists};
use crate::utterance::Space;
use crate::{Result, interrupt};

/// An utterance, and its cosine with the query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Near {
    /// The utterance, counted from 0.
    pub row: usize,
    /// The cosine.
    pub cosine: f32,
}

/// Keeps the `top` nearest, and of equals the earliest.
fn trim(nearest: &mut Vec<Near>, top: usize) {
    nearest.sort_unstable_by(|a, b| b.cosine.total_cmp(&a.cosine).then(a.row.cmp(&b.row)));
    nearest.truncate(top);
}

/// The running sum of the features' shares: one loop for a whole block, with no branch at the end of each list.
/// Whole numbers add exactly, so an utterance's score does not depend on where it stands.
fn accumulate(features: &[u32], shares: &[i32], sums: &mut Vec<i64>) {
    sums.resize(features.len() + 1, 0);
    let mut sum = 0;
    for (slot, &feature) in sums[1..].iter_mut().zip(features) {
        sum += i64::from(shares[feature as usize]);
        *slot = sum;
    }
}

impl Space {
    /// The `top` utterances nearest to `query`, among those whose row and features `admit` passes. If the query has no
    /// length, as that of a fact with no weight, they are the first such.
    pub(super) fn nearest(
        &self,
        mut query: Vec<f32>,
        top: usize,
        admit: impl Fn(usize, &[u32]) -> bool + Sync,
    ) -> Result<Vec<Near>> {
        if top == 0 {
            return Ok(Vec::new());
        }
        vector::normalize(&mut query);
        let codebook = &self.codebook;
        let ids = (0..codebook.features.names.len() as u32).into_par_iter().with_min_len(1024);
        let shares: Vec<f32> = ids.map(|id| codebook.weight(id) * codebook.dot(id, &query)).collect();
        let grain = shares.iter().fold(1e-20, |largest, share| share.abs().max(largest)) / (1 << 30) as f32;
        let shares: Vec<i32> = shares.into_iter().map(|share| (share / grain) as i32).collect();

        let blocks = self.rows().div_ceil(BLOCK_ROWS);
        let next_block = AtomicUsize::new(0);
        let scan = |_thread| -> Result<Vec<Near>> {
            interrupt::check();
            let mut nearest = Vec::new();
            // A thread meets rows in rising order, so one that only equals the floor has lost.
            let mut floor = f32::NEG_INFINITY;
            let mut lists = Lists::default();
            let mut sums = Vec::new();
            loop {
                let block = next_block.fetch_add(1, Relaxed);
                if block >= blocks {
                    return Ok(nearest);
                }
                self.store.read_block(block, &mut lists)?;
                accumulate(&lists.features, &shares, &mut sums);
                for (at, &norm) in lists.norms.iter().enumerate() {
                    let row = block * BLOCK_ROWS + at;
                    let span = lists.span(at..at + 1);
                    let cosine = ((sums[span.end] - sums[span.start]) as f32 * grain / norm).clamp(-1.0, 1.0);
                    if cosine > floor && norm > 0.0 && admit(row, lists.row(at)) {
                        nearest.push(Near { row, cosine });
                    }
                }
                if nearest.len() / 2 >= top {
                    trim(&mut nearest, top);
                    floor = nearest[top - 1].cosine;
                }
            }
        };
        let threads = rayon::current_num_threads().min(blocks);
        let mut nearest = (0..threads).into_par_iter().map(scan).collect::<Result<Vec<_>>>()?.concat();
        trim(&mut nearest, top);
        Ok(nearest)
    }
}
