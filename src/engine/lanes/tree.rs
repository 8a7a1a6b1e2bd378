//! The plan of the transform: its passes, its twiddle factors and its layout in memory.
//!
//! Circular convolution is multiplication of polynomials modulo `x^n − 1`. The transform factors that modulus down
//! to single roots, where multiplication is pointwise. Each node of the tree of factors is a remainder, held in pairs:
//!
//! - a *complex* node, modulo `x^m − e^(iθ)`, has `m` pairs `(re, im)`;
//! - the one *real* node of each depth, modulo `x^(2m) − 1`, has `m` pairs `(x[j], x[j + m])`.
//!
//! A node splits in place into 2, 4 or 8 children, with the same twiddles for all its pairs. The root has eight
//! children, the *columns*. A column fits the L1 cache, so everything below the root happens there.

use std::f64::consts::{FRAC_PI_2, TAU};

use crate::algebra::Permutation;

/// The root's children, and a leaf's pairs.
pub const RADIX: usize = 8;

/// Rows left empty after each column, so that columns fall in different cache sets.
const PADDING: usize = 8;

/// `r^q` for `q` in `0..8`, where `r` is the first root at which a node splits.
pub type Twiddles = [[f32; 2]; RADIX];

/// The nodes of one depth.
pub struct Depth {
    /// The children of each node.
    pub radix: usize,
    /// The pairs in each child.
    pub stride: usize,
    /// The twiddles of each node. The first node is real, and has no use for them.
    pub nodes: Vec<Twiddles>,
}

pub struct Tree {
    pub dim: usize,
    /// The rows from one column's start to the next one's.
    pub pitch: usize,
    /// The depths between the root and the leaves.
    pub middle: Vec<Depth>,
    pub leaves: Vec<Twiddles>,
    /// For each butterfly of the root, the rows that hold its inputs of `P_before x`.
    pub permuted: Vec<[[u32; 2]; RADIX]>,
}

fn twiddles(angle: f64, radix: usize) -> Twiddles {
    // `libm` rather than the system's library, whose last bits may differ from node to node.
    std::array::from_fn(|q| {
        let (sin, cos) = libm::sincos(angle * q as f64 / radix as f64);
        [cos as f32, sin as f32]
    })
}

/// The angles `θ` of a node's children. A real node has none.
fn children(angle: Option<f64>, radix: usize) -> Vec<Option<f64>> {
    match angle {
        Some(angle) => (0..radix).map(|k| Some((angle + TAU * k as f64) / radix as f64)).collect(),
        None if radix == 1 => vec![None],
        // x^(2m) − 1 = (x^m − 1)(x^m + 1), and a real remainder modulo x^m + 1 is a complex one modulo x^(m/2) − i.
        None => [children(None, radix / 2), children(Some(FRAC_PI_2), radix / 2)].concat(),
    }
}

impl Tree {
    pub fn new(before: &Permutation) -> Self {
        let dim = before.indices().len();
        let column = dim / 2 / RADIX;
        let table = |angles: &[Option<f64>], radix| -> Vec<_> {
            angles.iter().map(|angle| twiddles(angle.unwrap_or(0.0), radix)).collect()
        };
        let (mut angles, mut stride, mut middle) = (children(None, RADIX), column, Vec::new());
        while stride > RADIX {
            let radix = if stride == 16 * RADIX { 4 } else { (stride / RADIX).min(RADIX) };
            stride /= radix;
            middle.push(Depth { radix, stride, nodes: table(&angles, radix) });
            angles = angles.iter().flat_map(|&angle| children(angle, radix)).collect();
        }
        let mut tree =
            Self { dim, pitch: 2 * column + PADDING, middle, leaves: table(&angles, RADIX), permuted: Vec::new() };
        let source = |i: usize| tree.row_of_sample(before.indices()[i] as usize) as u32;
        tree.permuted = (0..column)
            .map(|j| std::array::from_fn(|q| [source(j + q * column), source(j + q * column + dim / 2)]))
            .collect();
        tree
    }

    /// The rows in a column.
    #[inline(always)]
    pub fn column(&self) -> usize {
        self.dim / RADIX
    }

    /// The rows in a buffer.
    pub fn rows(&self) -> usize {
        RADIX * self.pitch
    }

    /// The row that holds `x[i]` while a buffer is the root.
    pub fn row_of_sample(&self, i: usize) -> usize {
        let packed = 2 * (i % (self.dim / 2)) + i / (self.dim / 2);
        packed / self.column() * self.pitch + packed % self.column()
    }
}
