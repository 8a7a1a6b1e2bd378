//! Fetching the rows that later steps need while this one computes, a little with each butterfly.

use super::vector::Isa;

const LINE: usize = 64;

/// The cache lines asked for at a time, for 16 lanes.
const BURST: usize = 4;

/// A queue of memory to fetch.
#[derive(Default)]
pub struct Fetcher {
    next: usize,
    end: usize,
    waiting: std::collections::VecDeque<(usize, usize)>,
}

impl Fetcher {
    pub fn clear(&mut self) {
        self.waiting.clear();
    }

    pub fn push(&mut self, bytes: *const [u8]) {
        self.waiting.push_back((bytes.addr(), bytes.addr() + bytes.len()));
    }

    #[inline(always)]
    pub fn advance<S: Isa>(&mut self, simd: S) {
        if self.next >= self.end {
            let Some(range) = self.waiting.pop_front() else { return };
            (self.next, self.end) = range;
        }
        for _ in 0..(BURST * S::F32_LANES).div_ceil(16) {
            simd.prefetch(std::ptr::without_provenance(self.next));
            self.next += LINE;
        }
    }
}
