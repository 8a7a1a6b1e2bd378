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
//! twiddles.
//!
//! A leaf has eight pairs, so above the leaves a butterfly joins only pairs whose numbers are equal modulo 8. Those
//! make a *slice*, which lies in one piece and fits the L1 cache. A leaf has one pair in each slice.

use std::f64::consts::{FRAC_PI_2, TAU};

use crate::algebra::Permutation;

/// The root's children, a leaf's pairs, and the slices.
pub const RADIX: usize = 8;

/// Rows left empty after each slice, so that slices fall in different cache sets.
const PADDING: usize = 8;

/// For one butterfly, the twist of each child.
pub type Twiddles = [[f32; 2]; RADIX];

/// For one butterfly of the root, the offsets in bytes of the rows that it reads.
pub type Offsets = [[u32; 2]; RADIX];

/// The nodes of one depth. Like every table here, its twiddles are listed slice by slice.
pub struct Depth {
    /// The children of each node.
    pub radix: usize,
    /// The butterflies that a node has in one slice.
    pub butterflies: usize,
    /// The twiddles of the real node, for each butterfly.
    pub real: Vec<Twiddles>,
    /// Those of every complex node.
    pub complex: Vec<Twiddles>,
}

pub struct Tree {
    pub dim: usize,
    /// The rows from one slice's start to the next one's.
    pub pitch: usize,
    /// The twiddles of the root, for each butterfly.
    pub root: Vec<Twiddles>,
    /// The depths between the root and the leaves.
    pub middle: Vec<Depth>,
    /// Where the root finds `x`, among the samples of `x`.
    pub unchanged: Vec<Offsets>,
    /// Where it finds `P_before x`.
    pub permuted: Vec<Offsets>,
}

/// The angles `θ` of the children of a remainder modulo `x^m − e^(i angle)`.
fn complex_children(angle: f64, radix: usize) -> Vec<f64> {
    (0..radix).map(|k| (angle + TAU * k as f64) / radix as f64).collect()
}

/// `x^(2m) − 1 = (x^m − 1)(x^m + 1)`, and a real remainder modulo `x^m + 1` is a complex one modulo `x^(m/2) − i`.
fn real_children(radix: usize) -> Vec<f64> {
    if radix == 1 { vec![0.0] } else { [real_children(radix / 2), complex_children(FRAC_PI_2, radix / 2)].concat() }
}

/// The numbers below `pairs`, slice by slice.
fn by_slice(pairs: usize) -> impl Iterator<Item = usize> {
    (0..RADIX).flat_map(move |slice| (slice..pairs).step_by(RADIX))
}

fn twiddles(children: &[f64], pairs: usize) -> Vec<Twiddles> {
    let twist = |j: usize, child: usize| {
        // `libm` rather than the system's library, whose last bits may differ from node to node.
        let (sin, cos) = libm::sincos(children.get(child).unwrap_or(&0.0) * j as f64 / pairs as f64);
        [cos as f32, sin as f32]
    };
    by_slice(pairs).map(|j| std::array::from_fn(|child| twist(j, child))).collect()
}

impl Tree {
    pub fn new(before: &Permutation, row_bytes: usize) -> Self {
        let dim = before.indices().len();
        // The pairs in each node of the latest depth.
        let mut pairs = dim / 2 / RADIX;
        let root = twiddles(&real_children(RADIX), pairs);
        let mut middle = Vec::new();
        while pairs > RADIX {
            let radix = if pairs == 16 * RADIX { 4 } else { (pairs / RADIX).min(RADIX) };
            pairs /= radix;
            let real = twiddles(&real_children(radix), pairs);
            let complex = twiddles(&complex_children(0.0, radix), pairs);
            middle.push(Depth { radix, butterflies: pairs / RADIX, real, complex });
        }
        let pitch = dim / RADIX + PADDING;
        let mut tree = Self { dim, pitch, root, middle, unchanged: Vec::new(), permuted: Vec::new() };
        tree.unchanged = tree.offsets(|i| i, row_bytes);
        tree.permuted = tree.offsets(|i| before.indices()[i] as usize, row_bytes);
        tree
    }

    /// What each butterfly of the root reads, to split the vector whose value `i` is `x[source(i)]`.
    fn offsets(&self, source: impl Fn(usize) -> usize, row_bytes: usize) -> Vec<Offsets> {
        let offset = |i: usize| (self.row_of_sample(source(i)) * row_bytes) as u32;
        let pair = |j: usize| [offset(j), offset(j + self.dim / 2)];
        by_slice(self.root.len()).map(|j| std::array::from_fn(|q| pair(j + q * self.root.len()))).collect()
    }

    /// The rows in a slice.
    #[inline(always)]
    pub fn slice_rows(&self) -> usize {
        self.dim / RADIX
    }

    /// The rows in a buffer.
    #[inline(always)]
    pub fn rows(&self) -> usize {
        RADIX * self.pitch
    }

    /// The row that holds `x[i]` while a buffer is the root.
    #[inline(always)]
    pub fn row_of_sample(&self, i: usize) -> usize {
        let second = i >= self.dim / 2;
        let pair = if second { i - self.dim / 2 } else { i };
        pair % RADIX * self.pitch + pair / RADIX * 2 + usize::from(second)
    }
}
