//! The yardstick: one level as a careful programmer would write it on FFTW.
//!
//! It follows the published recurrence token by token, in single precision on one thread, with patiently measured
//! plans, word spectra computed once, and sums kept in the frequency domain.

use fftw::array::AlignedVec;
use fftw::plan::{C2RPlan, C2RPlan32, R2CPlan, R2CPlan32};
use fftw::types::{Flag, c32};
use hololex::algebra::simd::vectorized;
use hololex::algebra::{Basis, Buffer, Matrix, Permutation};
use hololex::corpus::WordId;
use hololex::model::Block;

/// The n-grams so far, as a spectrum.
struct Chain {
    spectrum: AlignedVec<c32>,
    signal: AlignedVec<f32>,
    moved: AlignedVec<f32>,
    forward: R2CPlan32,
    inverse: C2RPlan32,
    before: Permutation,
}

impl Chain {
    fn transform(&mut self) {
        self.forward.r2c(&mut self.moved, &mut self.spectrum).expect("aligned as planned");
    }

    /// `chain ← (P_before chain + impulse × δ) * word`.
    fn bind(&mut self, impulse: f32, word: &[c32]) {
        self.inverse.c2r(&mut self.spectrum, &mut self.signal).expect("aligned as planned");
        self.before.apply(&self.signal, &mut self.moved);
        self.transform();
        let chain = &mut *self.spectrum;
        let scale = 1.0 / self.moved.len() as f32;
        vectorized(
            #[inline(always)]
            || {
                for (value, word) in chain.iter_mut().zip(word) {
                    *value = (*value * scale + impulse) * word;
                }
            },
        );
    }
}

fn add(sum: &mut [c32], term: &[c32]) {
    hololex::algebra::vector::add(bytemuck::cast_slice_mut(sum), 1.0, bytemuck::cast_slice(term));
}

pub struct Plain {
    chain: Chain,
    window: usize,
    /// The spectrum of each word, and last that of the placeholder.
    spectra: Buffer<c32>,
    sums: Buffer<c32>,
    pitch: usize,
}

impl Plain {
    pub fn new(basis: &Basis, environment: &Matrix, window: usize) -> Self {
        let dim = environment.width();
        let bins = dim / 2 + 1;
        let mut chain = Chain {
            spectrum: AlignedVec::new(bins),
            signal: AlignedVec::new(dim),
            moved: AlignedVec::new(dim),
            forward: R2CPlan32::aligned(&[dim], Flag::PATIENT).expect("FFTW plans any size"),
            inverse: C2RPlan32::aligned(&[dim], Flag::PATIENT).expect("FFTW plans any size"),
            before: basis.before().clone(),
        };
        let pitch = bins.next_multiple_of(8);
        let [mut spectra, mut sums] = [(); 2].map(|()| Buffer::zeros((environment.len() + 1) * pitch));
        for (vector, spectrum) in environment.rows().chain([basis.placeholder()]).zip(spectra.chunks_mut(pitch)) {
            chain.moved.copy_from_slice(vector);
            chain.transform();
            spectrum[..bins].copy_from_slice(&chain.spectrum);
        }
        // Touch the pages before the clock starts.
        std::hint::black_box(&mut *sums).fill(c32::ZERO);
        Self { chain, window, spectra, sums, pitch }
    }

    pub fn learn(&mut self, block: &Block) {
        block.sentences().for_each(|sentence| self.learn_sentence(sentence.words));
    }

    fn learn_sentence(&mut self, sentence: &[WordId]) {
        let chain = &mut self.chain;
        let placeholder = &self.spectra[self.spectra.len() - self.pitch..][..chain.spectrum.len()];
        let spectrum = |word: &WordId| &self.spectra[word.index() * self.pitch..][..placeholder.len()];
        for (target, word) in sentence.iter().enumerate() {
            let sum = &mut self.sums[word.index() * self.pitch..][..placeholder.len()];
            if let [first, rest @ ..] = &sentence[target.saturating_sub(self.window)..target] {
                chain.spectrum.copy_from_slice(spectrum(first));
                rest.iter().for_each(|word| chain.bind(1.0, spectrum(word)));
                chain.bind(0.0, placeholder);
                add(sum, &chain.spectrum);
                add(&mut chain.spectrum, placeholder);
            } else {
                chain.spectrum.copy_from_slice(placeholder);
            }
            for word in sentence[target + 1..].iter().take(self.window) {
                chain.bind(0.0, spectrum(word));
                add(sum, &chain.spectrum);
            }
        }
    }

    /// The order information of `word` so far.
    pub fn order(&mut self, word: WordId) -> Vec<f32> {
        let Chain { spectrum, signal, inverse, .. } = &mut self.chain;
        let bins = spectrum.len();
        spectrum.copy_from_slice(&self.sums[word.index() * self.pitch..][..bins]);
        inverse.c2r(spectrum, signal).expect("aligned as planned");
        signal.iter().map(|value| value / signal.len() as f32).collect()
    }
}
