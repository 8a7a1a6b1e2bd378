//! The plan of the transform: its passes, its twiddle factors and its layout in memory.
//!
//! Circular convolution is multiplication of polynomials modulo `x^n − 1`. The transform factors that modulus down
//! to single roots, where multiplication is pointwise. Each node of the tree of factors is a remainder, held in pairs:
//!
//! - the one *real* node of each depth, modulo `x^(2m) − 1`, has `m` pairs `(x[j], x[j + m])`;
//! - a *complex* node, modulo `x^m − 1`, has `m` pairs `(re, im)`.
//!
//! A node splits in place into 2, 4 or 8 children. A child comes out modulo `x^m − e^(iθ)`, and is twisted into the
//! form above by multiplying its pair `j` by `e^(iθj/m)`. So the leaves, which have the most else to do, need no
//! twiddles. The root's eight children are the *columns*. A column fits the L1 cache.

use std::f64::consts::{FRAC_PI_2, TAU};

use crate::algebra::Permutation;

/// The root's children, and a leaf's pairs.
pub const RADIX: usize = 8;

/// Rows left empty after each column, so that columns fall in different cache sets.
const PADDING: usize = 8;

/// For one butterfly, the twist of each child.
pub type Twiddles = [[f32; 2]; RADIX];

/// The nodes of one depth.
pub struct Depth {
    /// The children of each node.
    pub radix: usize,
    /// The twiddles of the real node, for each pair of a child.
    pub real: Vec<Twiddles>,
    /// Those of every complex node.
    pub complex: Vec<Twiddles>,
}

pub struct Tree {
    pub dim: usize,
    /// The rows from one column's start to the next one's.
    pub pitch: usize,
    /// The twiddles of the root.
    pub root: Vec<Twiddles>,
    /// The depths between the root and the leaves.
    pub middle: Vec<Depth>,
    /// For each butterfly of the root, the offsets in bytes of the rows that hold its inputs of `P_before x`.
    pub permuted: Vec<[[u32; 2]; RADIX]>,
}

/// The angles `θ` of the children of a remainder modulo `x^m − e^(i angle)`.
fn complex_children(angle: f64, radix: usize) -> Vec<f64> {
    (0..radix).map(|k| (angle + TAU * k as f64) / radix as f64).collect()
}

/// `x^(2m) − 1 = (x^m − 1)(x^m + 1)`, and a real remainder modulo `x^m + 1` is a complex one modulo `x^(m/2) − i`.
fn real_children(radix: usize) -> Vec<f64> {
    if radix == 1 { vec![0.0] } else { [real_children(radix / 2), complex_children(FRAC_PI_2, radix / 2)].concat() }
}

fn twiddles(children: &[f64], pairs: usize) -> Vec<Twiddles> {
    let twist = |j: usize, child: usize| {
        // `libm` rather than the system's library, whose last bits may differ from node to node.
        let (sin, cos) = libm::sincos(children.get(child).unwrap_or(&0.0) * j as f64 / pairs as f64);
        [cos as f32, sin as f32]
    };
    (0..pairs).map(|j| std::array::from_fn(|child| twist(j, child))).collect()
}

impl Tree {
    pub fn new(before: &Permutation, row_bytes: usize) -> Self {
        let dim = before.indices().len();
        let column = dim / 2 / RADIX;
        let (mut pairs, mut middle) = (column, Vec::new());
        while pairs > RADIX {
            let radix = if pairs == 16 * RADIX { 4 } else { (pairs / RADIX).min(RADIX) };
            pairs /= radix;
            let (real, complex) =
                (twiddles(&real_children(radix), pairs), twiddles(&complex_children(0.0, radix), pairs));
            middle.push(Depth { radix, real, complex });
        }
        let root = twiddles(&real_children(RADIX), column);
        let mut tree = Self { dim, pitch: 2 * column + PADDING, root, middle, permuted: Vec::new() };
        let source = |i: usize| (tree.row_of_sample(before.indices()[i] as usize) * row_bytes) as u32;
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
