//! Order information: a block's sentences go through an engine, a sentence to a lane.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;

use super::{Adder, Block, Learner, Ngrams, Reach, Source, Sums};
use crate::algebra::Matrix;
use crate::corpus::WordId;
use crate::engine::{CACHED_WORDS, Engine, Sink, Spectra};

/// The most targets in a piece. Lanes wait for the longest piece, and an endless line should fill them all.
const PIECE: usize = 128;

/// Grid steps to a typical value of one n-gram's spectrum, which is about `1 / dim`. Rounding then costs less than
/// the arithmetic before it, and a word may still occur ten billion times.
const STEPS: usize = 1 << 22;

pub struct OrderSource<'a> {
    pub ngrams: Ngrams,
    pub engine: &'a Engine,
    /// Those of the words and then, if the n-grams have boundaries, that of the boundary.
    pub spectra: Spectra,
    pub counts: &'a [u64],
}

/// Targets with the window around them. Pieces that overlap like this give exactly what the whole sentence would.
struct Piece<'a> {
    words: &'a [WordId],
    targets: Range<usize>,
}

/// What a plan must cover to serve several pieces.
#[derive(PartialEq)]
struct Shape {
    len: usize,
    targets: Range<usize>,
}

impl Shape {
    fn of(pieces: &[Piece]) -> Self {
        let mut shape = Self { len: 0, targets: pieces[0].targets.clone() };
        for Piece { words, targets } in pieces {
            shape.len = shape.len.max(words.len());
            shape.targets.start = shape.targets.start.min(targets.start);
            shape.targets.end = shape.targets.end.max(targets.end);
        }
        shape
    }
}

/// The block's pieces, with those of like shape side by side.
fn pieces(block: &Block, window: usize) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    for sentence in block.sentences() {
        let Range { start, end } = sentence.targets;
        let size = (end - start).div_ceil((end - start).div_ceil(PIECE));
        for first in (start..end).step_by(size) {
            let last = end.min(first + size);
            let around = sentence.around(first..last, window);
            pieces.push(Piece { targets: first - around.start..last - around.start, words: &sentence.words[around] });
        }
    }
    pieces.sort_by_key(|piece| (Reverse(piece.targets.end), piece.words.len()));
    pieces
}

/// Adds each piece's totals to its targets' words.
struct Targets<'p, 'm, 's, 'a> {
    pieces: &'p [Piece<'p>],
    adder: &'m mut Adder<'s, 'a>,
}

impl Targets<'_, '_, '_, '_> {
    fn word(&self, position: u32, piece: usize) -> Option<usize> {
        let piece = &self.pieces[piece];
        let position = position as usize;
        piece.targets.contains(&position).then(|| piece.words[position].index())
    }
}

impl Sink for Targets<'_, '_, '_, '_> {
    fn take(&mut self, position: u32, piece: usize, spectrum: &[f32]) {
        if let Some(word) = self.word(position, piece) {
            self.adder.add(word, spectrum);
        }
    }

    fn destination(&self, position: u32, piece: usize) -> Option<Range<usize>> {
        self.word(position, piece).filter(|&word| word >= CACHED_WORDS).map(|word| self.adder.destination(word))
    }
}

impl Source for OrderSource<'_> {
    fn reach(&self) -> Reach {
        Reach::Words(self.ngrams.window())
    }

    fn sums(&self) -> Sums {
        Sums::new(self.counts.len(), self.engine.width(), STEPS * self.engine.dim())
    }

    fn learner(&self) -> Learner<'_> {
        let mut worker = self.engine.worker();
        Box::new(move |block, adder| {
            let padded = self.ngrams.boundaries.then(|| block.padded(WordId(self.counts.len() as u32)));
            let pieces = pieces(padded.as_ref().unwrap_or(block), self.ngrams.window());
            // A plan's shape affects the last bits, so the pieces that share one must not depend on the lanes.
            let shapes: Vec<_> = pieces.chunks(Engine::GROUP).map(Shape::of).collect();
            let mut rest = &pieces[..];
            for alike in shapes.chunk_by(PartialEq::eq) {
                let pieces;
                (pieces, rest) = rest.split_at(rest.len().min(alike.len() * Engine::GROUP));
                let plan = self.ngrams.plan(alike[0].len, alike[0].targets.clone());
                let sentences: Vec<_> = pieces.iter().map(|piece| piece.words).collect();
                worker.run(&plan, &self.spectra, &sentences, &mut Targets { pieces, adder });
            }
        })
    }

    fn finish(self: Box<Self>, sums: Sums) -> Matrix {
        let Self { ngrams, engine, spectra, counts } = *self;
        let placeholder = ngrams.adds_placeholder().then(|| spectra.placeholder().to_vec());
        drop(spectra);
        let dim = engine.dim();
        let width = engine.width();
        let mut order = Matrix::zeros(counts.len(), dim);
        order.values_mut().par_chunks_mut(Engine::GROUP * dim).enumerate().for_each_init(
            || (engine.worker(), vec![0.0; Engine::GROUP * width]),
            |(worker, spectra), (group, vectors)| {
                let spectra = &mut spectra[..vectors.len() / dim * width];
                for (word, spectrum) in (group * Engine::GROUP..).zip(spectra.chunks_mut(width)) {
                    sums.read(word, placeholder.as_deref().map(|once| (counts[word], once)), spectrum);
                }
                worker.inverse(spectra, vectors);
            },
        );
        order
    }
}
