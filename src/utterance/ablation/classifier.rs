//! A linear classifier for the ablation: support vector machines, one class against the rest.
//!
//! Each minimises `|w|² / 2 + C Σ max(0, 1 − y (w · x + b))²`, with `b` as the weight of a constant 1, by coordinate
//! descent on the dual. Eight classes share each pass over the vectors, one in each lane.

use crate::algebra::random;
use crate::algebra::simd::vectorized;
use crate::interrupt;
use crate::utterance::space::vectors::SparseRow;

const LANES: usize = 8;

/// The cost of an error. The vectors have length one, for which this is the usual value.
const C: f32 = 1.0;

/// Training ends when no example is further than this from its optimum, in units of the margin.
const TOLERANCE: f32 = 0.1;

const MOST_PASSES: usize = 100;

type Lanes = [f32; LANES];

/// The weights of eight classes: for each dimension, then for the constant.
struct Machines(Vec<Lanes>);

impl Machines {
    #[inline(always)]
    fn scores(&self, x: &SparseRow) -> Lanes {
        let term = |sum: Lanes, place: u16, value: f32| -> Lanes {
            let weights = &self.0[usize::from(place)];
            std::array::from_fn(|lane| sum[lane] + value * weights[lane])
        };
        let (places, last_place) = x.places.as_chunks::<2>();
        let (values, last_value) = x.values.as_chunks::<2>();
        // Two running sums, so that an addition need not wait for the one before.
        let mut even = self.0[self.0.len() - 1];
        let mut odd = [0.0; LANES];
        for (places, values) in places.iter().zip(values) {
            even = term(even, places[0], values[0]);
            odd = term(odd, places[1], values[1]);
        }
        if let (&[place], &[value]) = (last_place, last_value) {
            even = term(even, place, value);
        }
        std::array::from_fn(|lane| even[lane] + odd[lane])
    }

    #[inline(always)]
    fn add(&mut self, x: &SparseRow, steps: Lanes) {
        let constant = self.0.len() - 1;
        let mut add = |place: usize, value: f32| {
            let weights = self.0[place];
            self.0[place] = std::array::from_fn(|lane| weights[lane] + value * steps[lane]);
        };
        for (&place, &value) in x.places.iter().zip(&x.values) {
            add(place.into(), value);
        }
        add(constant, 1.0);
    }

    /// Trains the machines of the classes from `first` on.
    #[inline(always)]
    fn train(examples: &[(&SparseRow, u32)], dim: usize, first: usize) -> Self {
        let mut machines = Self(vec![[0.0; LANES]; dim + 1]);
        let mut duals = vec![[0.0f32; LANES]; examples.len()];
        let mut order: Vec<usize> = (0..examples.len()).collect();
        let mut stream = random::stream(0, "classifier", "");
        let ridge = 0.5 / C;
        // An example's squared length is 1, or 0 if it has no features; the constant adds 1.
        let curvature = 2.0 + ridge;
        for _ in 0..MOST_PASSES {
            interrupt::check();
            let mut largest = 0.0f32;
            random::shuffle(&mut stream, &mut order);
            for &at in &order {
                let (x, class) = examples[at];
                let duals = &mut duals[at];
                let scores = machines.scores(x);
                let steps: Lanes = std::array::from_fn(|lane| {
                    let y = if first + lane == class as usize { 1.0 } else { -1.0 };
                    let gradient = y * scores[lane] - 1.0 + ridge * duals[lane];
                    let change = (-gradient / curvature).max(-duals[lane]);
                    duals[lane] += change;
                    largest = largest.max(change.abs());
                    y * change
                });
                machines.add(x, steps);
            }
            if largest * curvature < TOLERANCE {
                break;
            }
        }
        machines
    }
}

/// Learns `classes` classes from `examples` of length one, and says the class of each of `tests`.
pub fn classify(examples: &[(&SparseRow, u32)], tests: &[&SparseRow], dim: usize, classes: usize) -> Vec<u32> {
    let mut best = vec![(0, f32::NEG_INFINITY); tests.len()];
    for first in (0..classes).step_by(LANES) {
        let machines = vectorized(
            #[inline(always)]
            || Machines::train(examples, dim, first),
        );
        for (best, x) in best.iter_mut().zip(tests) {
            for (class, score) in (first..classes).zip(machines.scores(x)) {
                if score > best.1 {
                    *best = (class as u32, score);
                }
            }
        }
    }
    best.into_iter().map(|(class, _)| class).collect()
}
