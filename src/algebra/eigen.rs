//! The eigenvalues and eigenvectors of a symmetric matrix, with the same bits on every processor.
//!
//! Reflections make the matrix tridiagonal, and rotations then make it diagonal (the symmetric QR algorithm). Both are
//! recorded. An eigenvector is an axis taken back through them, so only those that are asked for cost anything, and a
//! panel of them shares each step.

use std::hint::black_box;

use rayon::prelude::*;

use super::product::{PANEL, Panel, PanelRow};
use super::simd::{LINE, prefetch, vectorized};
use crate::interrupt;

/// A value below this share of the matrix's size counts as zero. The eigenvectors have only single precision.
const NEGLIGIBLE: f64 = 1e-12;

/// The rows that a thread takes at a time. It is fixed, since the last bits depend on it.
const BAND: usize = 256;

/// How many bytes ahead a row is fetched. The processor does not look past the end of a page by itself.
const AHEAD: usize = 4096;

/// A symmetric matrix, taken apart.
pub struct Eigen {
    /// Row `i` starts with the `i` values of a vector `v`, which stands for the reflection `I − v vᵀ`.
    reflections: Vec<f64>,
    sweeps: Vec<Sweep>,
    /// The diagonal that was left: the eigenvalues, in no order.
    diagonal: Vec<f64>,
    /// The places on the diagonal, from the largest value down.
    ranking: Vec<usize>,
}

/// Rotations of the axes `first` and `first + 1`, then of the next pair, and so on.
struct Sweep {
    first: usize,
    /// Each rotation's cosine and sine.
    rotations: Vec<[f32; 2]>,
}

impl Eigen {
    /// Takes apart a matrix of `dim` rows, of which only the values on and below the diagonal are read.
    pub fn new(mut matrix: Vec<f64>, dim: usize) -> Self {
        let mut tridiagonal = vectorized(
            #[inline(always)]
            || tridiagonalize(&mut matrix, dim),
        );
        let sweeps = tridiagonal.diagonalize();
        let diagonal = tridiagonal.diagonal;
        let mut ranking: Vec<usize> = (0..dim).collect();
        ranking.sort_by(|&a, &b| diagonal[b].total_cmp(&diagonal[a]));
        Self { reflections: matrix, sweeps, diagonal, ranking }
    }

    /// The eigenvalues, from the largest down.
    pub fn values(&self) -> Vec<f64> {
        self.ranking.iter().map(|&place| self.diagonal[place]).collect()
    }

    /// The eigenvectors of the `count` largest eigenvalues, as columns.
    pub fn vectors(&self, count: usize) -> Vec<Panel> {
        let panel = |axes: &[usize]| {
            interrupt::check();
            let mut panel = vec![PanelRow::default(); self.diagonal.len()];
            for (column, &axis) in axes.iter().enumerate() {
                panel[axis].0[column] = 1.0;
            }
            vectorized(
                #[inline(always)]
                || {
                    self.undo_rotations(&mut panel);
                    self.undo_reflections(&mut panel);
                },
            );
            panel
        };
        self.ranking[..count].par_chunks(PANEL).map(panel).collect()
    }

    #[inline(always)]
    fn undo_rotations(&self, panel: &mut [PanelRow]) {
        for Sweep { first, rotations } in self.sweeps.iter().rev() {
            let rows = &mut panel[*first..=first + rotations.len()];
            let mut lower = rows[rotations.len()].0;
            for (at, &[cos, sin]) in rotations.iter().enumerate().rev() {
                let upper = rows[at].0;
                for column in 0..PANEL {
                    rows[at + 1].0[column] = sin * upper[column] + cos * lower[column];
                    lower[column] = cos * upper[column] - sin * lower[column];
                }
            }
            rows[0].0 = lower;
        }
    }

    #[inline(always)]
    fn undo_reflections(&self, panel: &mut [PanelRow]) {
        for (len, row) in self.reflections.chunks_exact(panel.len()).enumerate() {
            let reflection = &row[..len];
            let mut along = [0.0; PANEL];
            for (row, &factor) in panel.iter().zip(reflection) {
                // Left to itself, the compiler takes many rows at once, and gathers their values one by one.
                let factor = black_box(factor as f32);
                for (along, value) in along.iter_mut().zip(&row.0) {
                    *along += factor * value;
                }
            }
            for (row, &factor) in panel.iter_mut().zip(reflection) {
                let factor = black_box(factor as f32);
                for (value, along) in row.0.iter_mut().zip(&along) {
                    *value -= factor * along;
                }
            }
        }
    }
}

/// A symmetric matrix that is zero but on its diagonal and beside it.
struct Tridiagonal {
    diagonal: Vec<f64>,
    /// `beside[i]` joins the rows `i` and `i + 1`.
    beside: Vec<f64>,
}

/// Clears the rows from the last up, and leaves in each the reflection that cleared it.
///
/// A reflection by `v` turns the rows above into `A − v wᵀ − w vᵀ`, where `w = A v − (vᵀ A v / 2) v`. That change is put
/// off until the next step reads those rows, which halves the passes over a matrix that may not fit the cache.
#[inline(always)]
fn tridiagonalize(matrix: &mut [f64], dim: usize) -> Tridiagonal {
    let mut found = Tridiagonal { diagonal: vec![0.0; dim], beside: vec![0.0; dim - 1] };
    let mut last_v = vec![0.0; dim];
    let mut last_w = vec![0.0; dim];
    for step in (0..dim).rev() {
        interrupt::check();
        let (above, rest) = matrix.split_at_mut(step * dim);
        reflect_row(&mut rest[..=step], &last_v, &last_w);
        found.diagonal[step] = rest[step];
        if step == 0 {
            break;
        }
        let v = &mut rest[..step];
        found.beside[step - 1] = make_reflection(v);
        let part_of_w = |(band, rows): (usize, &mut [f64])| {
            let mut part = vec![0.0; band * BAND + rows.len() / dim];
            vectorized(
                #[inline(always)]
                || {
                    for (row, at) in rows.chunks_exact_mut(dim).zip(band * BAND..) {
                        reflect_and_multiply(&mut row[..=at], [&last_v, &last_w], v, &mut part);
                    }
                },
            );
            part
        };
        let parts: Vec<_> = above.par_chunks_mut(BAND * dim).enumerate().with_max_len(1).map(part_of_w).collect();
        let mut w = vec![0.0; step];
        for part in &parts {
            add_multiple(&mut w, 1.0, part);
        }
        let half = dot(v, &w) / 2.0;
        add_multiple(&mut w, -half, v);
        last_v = v.to_vec();
        last_w = w;
    }
    found
}

/// Subtracts `v wᵀ + w vᵀ` from a row that ends on the diagonal.
#[inline(always)]
fn reflect_row(row: &mut [f64], v: &[f64], w: &[f64]) {
    let own_v = v[row.len() - 1];
    let own_w = w[row.len() - 1];
    for ((value, v), w) in row.iter_mut().zip(v).zip(w) {
        *value -= own_v * w + own_w * v;
    }
}

/// Does [`reflect_row`] with the `last` two vectors, and adds the row's part of `A v` to `w`, to which only the rows
/// above have added. In one loop, the arithmetic goes on while the row is being fetched.
#[inline(always)]
fn reflect_and_multiply(row: &mut [f64], last: [&[f64]; 2], v: &[f64], w: &mut [f64]) {
    let len = row.len();
    let [last_v, last_w, v] = [last[0], last[1], v].map(|vector| &vector[..len]);
    let [own_last_v, own_last_w, own_v] = [last_v, last_w, v].map(|vector| vector[len - 1]);
    let step = |value: &mut f64, w: &mut f64, [last_v, last_w, v]: [f64; 3]| {
        *value -= own_last_v * last_w + own_last_w * last_v;
        // The row stands for its mirror image above the diagonal too.
        *w += own_v * *value;
        *value * v
    };
    let (chunks, rest) = row.as_chunks_mut::<16>();
    let start_of_rest = 16 * chunks.len();
    let mut sums = [0.0; 16];
    for (index, (values, w)) in chunks.iter_mut().zip(w.as_chunks_mut::<16>().0).enumerate() {
        let [last_v, last_w, v] = [last_v, last_w, v].map(|vector| vector.as_chunks::<16>().0[index]);
        for line in [0, LINE] {
            prefetch(values.as_ptr().addr() + AHEAD + line);
        }
        let mut new_values = *values;
        let mut new_w = *w;
        for lane in 0..16 {
            sums[lane] += step(&mut new_values[lane], &mut new_w[lane], [last_v[lane], last_w[lane], v[lane]]);
        }
        *values = new_values;
        *w = new_w;
    }
    let mut dot: f64 = sums.into_iter().sum();
    for (value, at) in rest.iter_mut().zip(start_of_rest..) {
        dot += step(value, &mut w[at], [last_v[at], last_w[at], v[at]]);
    }
    w[len - 1] = dot;
}

/// Replaces `row` by the reflection that leaves only its last value. Returns what that value becomes.
#[inline(always)]
fn make_reflection(row: &mut [f64]) -> f64 {
    let last = row.len() - 1;
    // With this sign, nothing cancels below.
    let length = dot(row, row).sqrt().copysign(row[last]);
    row[last] += length;
    let half_square = length * row[last];
    let scale = if half_square.is_normal() { 1.0 / half_square.sqrt() } else { 0.0 };
    for value in row {
        *value *= scale;
    }
    -length
}

#[inline(always)]
fn add_multiple(sum: &mut [f64], factor: f64, term: &[f64]) {
    for (sum, term) in sum.iter_mut().zip(term) {
        *sum += factor * term;
    }
}

/// The dot product, in sixteen running sums whatever the vector unit.
#[inline(always)]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let (a, a_rest) = a.as_chunks::<16>();
    let (b, b_rest) = b.as_chunks::<16>();
    let mut sums = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..16 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

impl Tridiagonal {
    /// Rotates until only the diagonal is left. Each eigenvalue takes about two sweeps.
    fn diagonalize(&mut self) -> Vec<Sweep> {
        let size = self.diagonal.iter().chain(&self.beside).map(|value| value.abs()).fold(0.0, f64::max);
        let joins = |value: f64| value.abs() > NEGLIGIBLE * size;
        let mut sweeps = Vec::new();
        for last in (1..self.diagonal.len()).rev() {
            while joins(self.beside[last - 1]) {
                let gap = self.beside[..last].iter().rposition(|&value| !joins(value));
                sweeps.push(self.sweep(gap.map_or(0, |gap| gap + 1), last));
            }
        }
        sweeps
    }

    /// One QR step on the rows `first..=last`. Its first rotation puts a bulge outside the three diagonals, and each
    /// further one moves that down a row, until it drops out.
    fn sweep(&mut self, first: usize, last: usize) -> Sweep {
        let Self { diagonal, beside } = self;
        // Wilkinson's shift, with which the steps always converge: the nearer eigenvalue of the last 2 × 2 square.
        let half_gap = (diagonal[last - 1] - diagonal[last]) / 2.0;
        let square = beside[last - 1] * beside[last - 1];
        let shift = diagonal[last] - square / (half_gap + (half_gap * half_gap + square).sqrt().copysign(half_gap));
        let mut kept = diagonal[first] - shift;
        let mut bulge = beside[first];
        let mut rotations = Vec::with_capacity(last - first);
        for at in first..last {
            let length = (kept * kept + bulge * bulge).sqrt();
            let [cos, sin] = if length > 0.0 { [kept / length, bulge / length] } else { [1.0, 0.0] };
            rotations.push([cos as f32, sin as f32]);
            if at > first {
                beside[at - 1] = length;
            }
            let turned = sin * (diagonal[at + 1] - diagonal[at]) + 2.0 * cos * beside[at];
            diagonal[at] += sin * turned;
            diagonal[at + 1] -= sin * turned;
            beside[at] = cos * turned - beside[at];
            kept = beside[at];
            if at + 1 < last {
                bulge = sin * beside[at + 1];
                beside[at + 1] *= cos;
            }
        }
        Sweep { first, rotations }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::algebra::random;

    /// Holds the result against the definition: orthogonal unit vectors that the matrix only stretches.
    fn check(dim: usize, value: impl Fn(usize, usize) -> f64) {
        let lower = |at: usize| if at % dim <= at / dim { value(at / dim, at % dim) } else { f64::NAN };
        let eigen = Eigen::new((0..dim * dim).map(lower).collect(), dim);
        let values = eigen.values();
        assert!(values.is_sorted_by(|a, b| a >= b));
        let panels = eigen.vectors(dim);
        let column = |at: usize| panels[at / PANEL].iter().map(|row| f64::from(row.0[at % PANEL])).collect();
        let vectors: Vec<Vec<f64>> = (0..dim).map(column).collect();
        let size = values[0].abs().max(values[dim - 1].abs());
        for (at, vector) in vectors.iter().enumerate() {
            for other in 0..dim {
                assert!((dot(vector, &vectors[other]) - f64::from(u8::from(at == other))).abs() < 1e-5);
                let row: Vec<f64> = (0..dim).map(|column| value(other.max(column), other.min(column))).collect();
                assert!((dot(&row, vector) - values[at] * vector[other]).abs() <= 1e-5 * size);
            }
        }
    }

    #[test]
    fn random_matrices_of_any_rank_are_taken_apart() {
        for (dim, rank) in [(2, 2), (3, 1), (33, 33), (70, 5), (70, 200), (BAND + 20, 300)] {
            let mut factors = vec![0.0; dim * rank];
            random::word_vector(0, "factors", &mut factors);
            let factors: Vec<f64> = factors.into_iter().map(f64::from).collect();
            let rows: Vec<&[f64]> = factors.chunks(rank).collect();
            check(dim, |row, column| dot(rows[row], rows[column]));
        }
    }

    #[test]
    fn zeros_and_equal_eigenvalues_do_no_harm() {
        check(5, |_, _| 0.0);
        check(40, |_, _| 1.0);
        check(9, |row, column| if row == column { (row % 2) as f64 } else { 0.0 });
        check(9, |row, column| if row == column + 1 { 1.0 } else { 0.0 });
    }
}
