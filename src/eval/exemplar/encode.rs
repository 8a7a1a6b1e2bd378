//! Order vectors, on the training engines.
//!
//! ```text
//! n-grams   = Σ gᵢ, where gᵢ = (P_before gᵢ₋₁ + δ) * eᵢ holds all n-grams that end at word i
//! positions = Σ (P_before^i Φ) * eᵢ, with i from 0
//! order     = unit(unit(n-grams) + unit(positions))
//! ```

use crate::Result;
use crate::algebra::{Basis, Matrix, vector};
use crate::corpus::WordId;
use crate::engine::{Bind, Bound, Choice, Engine, Factor, Plan, Planner, Spectra, Worker};

/// Makes order vectors for sentences of one length, and for their beginnings.
pub(super) struct Encoder {
    engine: Engine,
    spectra: Spectra,
    /// For each position, the row that `P_before` takes to `P_before^i Φ`. A lane holds them after its words.
    positions: Vec<WordId>,
    /// 2 with positions, and 1 without.
    parts: usize,
}

/// Some orders of a sentence's words, as a plan in which they share their beginnings.
pub(super) struct Orders {
    plan: Plan,
    count: usize,
}

/// One thread's scratch space.
pub(super) struct Workspace<'a> {
    encoder: &'a Encoder,
    worker: Box<dyn Worker + 'a>,
    spectra: Vec<f32>,
    parts: Vec<f32>,
}

impl Encoder {
    pub fn new(basis: &Basis, environment: &Matrix, length: usize, positions: bool) -> Result<Self> {
        let words = environment.len();
        let dim = environment.width();
        let mut table = Matrix::zeros(words + length, dim);
        let (copy, rest) = table.values_mut().split_at_mut(words * dim);
        copy.copy_from_slice(environment.values());
        let mut position = vec![0.0; dim];
        basis.before().inverse().apply(basis.placeholder(), &mut position);
        for row in rest.chunks_mut(dim) {
            row.copy_from_slice(&position);
            basis.before().apply(row, &mut position);
        }
        let engine = Engine::new(Choice::Auto, basis)?;
        let rows = (words..words + length).map(|row| WordId(row as u32)).collect();
        Ok(Self { spectra: engine.spectra(&table), engine, positions: rows, parts: 1 + usize::from(positions) })
    }

    pub fn dim(&self) -> usize {
        self.engine.dim()
    }

    /// Plans `orders`, each a different list of places in a sentence.
    pub fn plan<O: AsRef<[u8]>>(&self, orders: &[O]) -> Orders {
        let mut planner = Planner::default();
        for (number, order) in orders.iter().enumerate() {
            let mut sums: [Option<Bound>; 2] = [None; 2];
            for (position, &place) in order.as_ref().iter().enumerate() {
                let factor = Factor::Word(place.into());
                let plus = sums.map(|sum| sum.map(|sum| sum.total));
                let chain = sums[0].map(|grams| grams.product);
                sums[0] = Some(planner.bind(Bind { chain, impulse: true, factor, plus: plus[0] }));
                let marker = Factor::Word((self.positions.len() + position) as u32);
                let marker = planner.bind(Bind { chain: None, impulse: true, factor: marker, plus: None }).product;
                sums[1] = Some(planner.bind(Bind { chain: Some(marker), impulse: false, factor, plus: plus[1] }));
            }
            for (part, sum) in sums.into_iter().flatten().take(self.parts).enumerate() {
                planner.emit(sum.total, (number * self.parts + part) as u32);
            }
        }
        Orders { plan: planner.finish(), count: orders.len() }
    }

    /// The plan for sentences as they stand.
    pub fn plan_as_given(&self) -> Orders {
        self.plan(&[(0..self.positions.len() as u8).collect::<Vec<_>>()])
    }

    pub fn workspace(&self) -> Workspace<'_> {
        Workspace { encoder: self, worker: self.engine.worker(), spectra: Vec::new(), parts: Vec::new() }
    }
}

impl Workspace<'_> {
    /// Fills `out` with the unit order vector of each of `orders` of each of `sentences`, sentence by sentence.
    pub fn encode<S: AsRef<[WordId]>>(&mut self, orders: &Orders, sentences: &[S], out: &mut [f32]) {
        let Encoder { engine, spectra, positions, parts } = self.encoder;
        let dim = engine.dim();
        let width = engine.width();
        let labels = orders.count * parts;
        assert_eq!(out.len(), sentences.len() * orders.count * dim);
        for (sentences, out) in
            sentences.chunks(engine.lanes()).zip(out.chunks_mut(engine.lanes() * orders.count * dim))
        {
            let lanes: Vec<_> = sentences.iter().map(|words| [words.as_ref(), positions].concat()).collect();
            let lanes: Vec<&[WordId]> = lanes.iter().map(Vec::as_slice).collect();
            self.spectra.resize(lanes.len() * labels * width, 0.0);
            self.parts.resize(lanes.len() * labels * dim, 0.0);
            self.worker.run(&orders.plan, spectra, &lanes, &mut |label: u32, lane: usize, spectrum: &[f32]| {
                self.spectra[(lane * labels + label as usize) * width..][..width].copy_from_slice(spectrum);
            });
            self.worker.inverse(&self.spectra, &mut self.parts);
            for (out, parts) in out.chunks_mut(dim).zip(self.parts.chunks(parts * dim)) {
                out.fill(0.0);
                for part in parts.chunks(dim) {
                    let length = vector::norm(part);
                    vector::add(out, if length > 0.0 { length.recip() as f32 } else { 0.0 }, part);
                }
                vector::normalize(out);
            }
        }
    }
}
