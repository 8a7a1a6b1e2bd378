//! Fetching the rows that later steps need from main memory while this one computes, a little at a time.

use std::collections::VecDeque;
use std::ops::Range;

use super::{Batch, CACHED_WORDS, Factor, Form, Input, Sink, Step};

const LINE: usize = 64;

/// A queue of address ranges to fetch.
#[derive(Default)]
pub struct Fetcher {
    next: usize,
    end: usize,
    waiting: VecDeque<Range<usize>>,
}

impl Fetcher {
    /// Queues what `steps` need, up to the step after the first one that emits. `newest` is the furthest position
    /// that is in lanes already.
    pub fn look_ahead(&mut self, steps: &[Step], mut newest: Option<u32>, batch: Batch, sink: &dyn Sink) {
        self.waiting.clear();
        let end = steps.iter().position(|step| step.emit.is_some()).map_or(steps.len(), |last| last + 2);
        for (index, step) in steps.iter().enumerate().take(end) {
            // The first step's input is needed at once.
            if let (Input::Stored(Factor::Word(position)), 1..) = (step.input, index) {
                self.push_words(batch, Form::Permuted, position);
            }
            if let Factor::Word(position) = step.factor
                && Some(position) > newest
            {
                newest = Some(position);
                self.push_words(batch, Form::Factor, position);
            }
            if let Some(label) = step.emit {
                self.waiting.extend((0..batch.sentences.len()).filter_map(|lane| sink.destination(label, lane)));
            }
        }
    }

    fn push_words(&mut self, batch: Batch, form: Form, position: u32) {
        for (lane, words) in batch.sentences.iter().enumerate() {
            if words.get(position as usize).is_some_and(|word| word.index() >= CACHED_WORDS) {
                let spectrum = batch.get(form, Factor::Word(position), lane).as_ptr_range();
                self.waiting.push_back(spectrum.start.addr()..spectrum.end.addr());
            }
        }
    }

    /// Asks for the next few cache lines. More at once would stall the step's own loads.
    #[inline(always)]
    pub fn advance(&mut self, lines: usize) {
        if self.next >= self.end {
            let Some(range) = self.waiting.pop_front() else { return };
            Range { start: self.next, end: self.end } = range;
        }
        for _ in 0..lines {
            prefetch(self.next);
            self.next += LINE;
        }
    }
}

/// Asks for the line at `address` to be in the L2 cache.
#[inline(always)]
fn prefetch(address: usize) {
    // SAFETY: a prefetch is a hint that cannot fault, and is in the base instruction set.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(std::ptr::without_provenance(address));
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("prfm pldl2keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
}
