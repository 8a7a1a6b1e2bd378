//! Zeroed, page-aligned storage for large tables.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::Mutex;

use bytemuck::Pod;
use memmap2::MmapMut;

use crate::memory;

const SMALL_PAGE: usize = 4 << 10;
const HUGE_PAGE: usize = 2 << 20;

/// A smaller table stays in the caches, so it does not matter where it lies.
const SPREAD_BYTES: usize = 32 << 20;

/// A slice that is aligned for any vector width. Training reads rows at random, so it asks for huge pages.
pub struct Buffer<T> {
    pages: MmapMut,
    item: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    /// `len` zeros. If there is no room for them, the work in hand ends: see [`crate::memory`].
    pub fn zeros(len: usize) -> Self {
        let bytes = len.saturating_mul(size_of::<T>());
        memory::reserve(bytes);
        let pages = MmapMut::map_anon(bytes).unwrap_or_else(|_| memory::refused(bytes));
        // Only a hint: a kernel without huge pages refuses it.
        #[cfg(target_os = "linux")]
        pages.advise(memmap2::Advice::HugePage).ok();
        Self { pages, item: PhantomData }
    }

    /// `len` zeros, for a table that all threads use.
    ///
    /// A page lies on the NUMA node of the thread that first writes to it. Frequent words are neighbours, so a table
    /// that threads filled in stretches would send most traffic to one node. Here they take its pages in turn.
    pub fn shared(len: usize) -> Self {
        let mut buffer = Self::zeros(len);
        let threads = rayon::current_num_threads();
        if buffer.pages.len() >= SPREAD_BYTES {
            let stripes: Vec<_> = buffer.pages.chunks_mut(HUGE_PAGE).map(Mutex::new).collect();
            rayon::broadcast(|thread| {
                for stripe in stripes.iter().skip(thread.index()).step_by(threads) {
                    let mut stripe = stripe.lock().expect("each stripe has one thread");
                    // Every small page, since the system may have no huge ones.
                    for page in stripe.chunks_mut(SMALL_PAGE) {
                        *std::hint::black_box(&mut page[0]) = 0;
                    }
                }
            });
        }
        buffer
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.pages)
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.pages)
    }
}
