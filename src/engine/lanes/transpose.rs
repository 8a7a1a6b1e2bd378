//! Moving vectors into the lanes of a buffer, and out again, a square of values at a time.

use super::kernel::{Kernel, Row, Rows, compiled};
use super::vector::{Isa, MOST_LANES};

impl<S: Isa> Kernel<'_, S> {
    /// The row for value `i` of a vector of samples, or of a spectrum.
    #[inline(always)]
    fn row<const SAMPLES: bool>(self, i: usize) -> usize {
        if SAMPLES { self.tree.row_of_sample(i) } else { i }
    }

    /// Puts `vector(lane)` into each lane.
    pub fn gather<'v, const SAMPLES: bool>(self, vector: impl Fn(usize) -> &'v [f32], to: Rows<S>) {
        let dim = self.tree.dim;
        let vectors: [&[f32]; MOST_LANES] = std::array::from_fn(|lane| &vector(lane % S::F32_LANES)[..dim]);
        let to = self.start(to);
        // SAFETY: each vector has `dim` values, which is a multiple of the lanes, and the buffer has a row for each.
        compiled!(self, unsafe {
            for i in (0..dim).step_by(S::F32_LANES) {
                self.simd.transpose(
                    #[inline(always)]
                    |lane| vectors[lane].as_ptr().add(i).cast::<Row<S>>().read_unaligned(),
                    #[inline(always)]
                    |k, values| *to.add(self.row::<SAMPLES>(i + k)) = values,
                );
            }
        });
    }

    /// Hands each of the first `lanes` lanes of `from` to `take`, by way of `spare`.
    ///
    /// # Safety
    /// `take` must not write to `spare`.
    pub unsafe fn scatter<const SAMPLES: bool>(
        self,
        from: Rows<S>,
        spare: Rows<S>,
        lanes: usize,
        mut take: impl FnMut(usize, &[f32]),
    ) {
        let dim = self.tree.dim;
        // The padding puts the vectors in different cache sets.
        let pitch = dim + MOST_LANES;
        assert!(lanes <= S::F32_LANES && pitch <= self.tree.rows());
        let from = self.start(from);
        let vectors = self.start(spare).cast::<f32>();
        // SAFETY: both buffers have at least `pitch` rows, which is `pitch` values for each lane.
        compiled!(self, unsafe {
            for i in (0..dim).step_by(S::F32_LANES) {
                self.simd.transpose(
                    #[inline(always)]
                    |k| *from.add(self.row::<SAMPLES>(i + k)),
                    #[inline(always)]
                    |lane, values| vectors.add(lane * pitch + i).cast::<Row<S>>().write_unaligned(values),
                );
            }
        });
        for lane in 0..lanes {
            // SAFETY: the values lie within `spare`, and stay as they are while `take` has them.
            take(lane, unsafe { std::slice::from_raw_parts(vectors.add(lane * pitch), dim) });
        }
    }
}
