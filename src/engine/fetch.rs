//! Fetching the rows that later steps need from main memory while this one computes, a little at a time.

use std::collections::VecDeque;
use std::ops::Range;

use super::{Batch, CACHED_WORDS, Factor, Form, Input, Plan, Sink};
use crate::algebra::simd::{LINE, prefetch};

/// How many needs to fetch ahead. A sentence starts with several in a row, and more would crowd the L2 cache.
const AHEAD: usize = 3;

/// A row for each lane, which a step needs from memory.
#[derive(Clone, Copy)]
enum Need {
    /// A spectrum of the word at this position.
    Word(Form, u32),
    /// Where the sink puts the total with this label.
    Destination(u32),
}

/// Keeps a little ahead of a plan, as it runs on one batch after another.
#[derive(Default)]
pub struct Fetcher {
    /// What the plan needs for one batch, each with the index of its step. Needs are numbered on through all batches.
    needs: Vec<(usize, Need)>,
    /// The number of the first need that is not queued yet.
    queued: usize,
    /// The addresses of rows, each with the number of its need.
    queue: VecDeque<(usize, Range<usize>)>,
    /// What is left of the row that is being fetched.
    row: Range<usize>,
}

impl Fetcher {
    /// Gets ready for the first batch of `plan`.
    pub fn start(&mut self, plan: &Plan) {
        self.needs.clear();
        self.queue.clear();
        self.queued = 0;
        let mut newest = None;
        for (index, step) in plan.steps().iter().enumerate() {
            if let Input::Stored(Factor::Word(position)) = step.input {
                self.needs.push((index, Need::Word(Form::Permuted, position)));
            }
            if let Factor::Word(position) = step.factor
                && Some(position) > newest
            {
                newest = Some(position);
                self.needs.push((index, Need::Word(Form::Factor, position)));
            }
            if let Some(label) = step.emit {
                self.needs.push((index, Need::Destination(label)));
            }
        }
    }

    /// Queues what is needed next after this `step` of `batch`.
    pub fn look_ahead(&mut self, batch: Batch, step: usize, sink: &dyn Sink) {
        let next = batch.number * self.needs.len() + self.needs.partition_point(|&(index, _)| index <= step);
        let end = (next + AHEAD).min(batch.count() * self.needs.len());
        while self.queue.front().is_some_and(|&(number, _)| number < next) {
            self.queue.pop_front();
        }
        for number in self.queued.max(next)..end {
            let batch = Batch { number: number / self.needs.len(), ..batch };
            let (_, need) = self.needs[number % self.needs.len()];
            for sentence in batch.sentences() {
                let addresses = match need {
                    Need::Destination(label) => sink.destination(label, sentence),
                    Need::Word(form, position) => {
                        let word = batch.all[sentence].get(position as usize);
                        word.filter(|word| word.index() >= CACHED_WORDS).map(|word| {
                            let spectrum = batch.spectra.row(form, word.index()).as_ptr_range();
                            spectrum.start.addr()..spectrum.end.addr()
                        })
                    }
                };
                self.queue.extend(addresses.map(|addresses| (number, addresses)));
            }
        }
        self.queued = end;
    }

    /// Asks for the next few cache lines. More at once would stall the step's own loads.
    #[inline(always)]
    pub fn advance(&mut self, lines: usize) {
        if self.row.is_empty() {
            let Some((_, row)) = self.queue.pop_front() else { return };
            self.row = row;
        }
        for _ in 0..lines {
            prefetch(self.row.start);
            self.row.start += LINE;
        }
    }
}
