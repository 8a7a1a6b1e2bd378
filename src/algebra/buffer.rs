//! Zeroed, page-aligned storage for large tables.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::MmapMut;

/// A slice that is aligned for any vector width. Training reads rows at random, so it asks for huge pages.
pub struct Buffer<T> {
    pages: MmapMut,
    item: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    /// `len` zeros. Like a `Vec`, it ends the process if the system has no room for them.
    pub fn zeros(len: usize) -> Self {
        let layout = std::alloc::Layout::array::<T>(len).expect("a table within the address space");
        let pages = MmapMut::map_anon(layout.size()).unwrap_or_else(|_| std::alloc::handle_alloc_error(layout));
        // Only a hint: a kernel without huge pages refuses it.
        #[cfg(target_os = "linux")]
        pages.advise(memmap2::Advice::HugePage).ok();
        Self { pages, item: PhantomData }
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
