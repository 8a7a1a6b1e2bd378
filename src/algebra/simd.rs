//! The instruction set, chosen once at run time.

use std::sync::OnceLock;

use pulp::Arch;

use crate::{Error, Result};

/// The variable that holds the program to a narrower instruction set than the processor has.
pub const VARIABLE: &str = "HOLOLEX_SIMD";

/// The instruction sets of this processor, each with its name, widest first.
pub fn available() -> Vec<(&'static str, Arch)> {
    let mut found = Vec::new();
    #[cfg(target_arch = "x86_64")]
    {
        found.extend(pulp::x86::V4::try_new().map(|simd| ("avx512", Arch::V4(simd))));
        found.extend(pulp::x86::V3::try_new().map(|simd| ("avx2", Arch::V3(simd))));
    }
    #[cfg(target_arch = "aarch64")]
    found.extend(pulp::aarch64::Neon::try_new().map(|simd| ("neon", Arch::Neon(simd))));
    found.push(("none", Arch::Scalar));
    found
}

/// The instruction set that [`VARIABLE`] names, or else the widest.
pub fn chosen() -> Result<(&'static str, Arch)> {
    let available = available();
    let Some(asked) = std::env::var_os(VARIABLE).filter(|asked| !asked.is_empty()) else { return Ok(available[0]) };
    available.iter().copied().find(|(name, _)| asked == *name).ok_or_else(|| {
        let names: Vec<_> = available.iter().map(|(name, _)| *name).collect();
        Error::invalid(format!("{VARIABLE} is {asked:?}, but this processor offers {}", names.join(", ")))
    })
}

/// The instruction set for kernels whose results do not depend on it.
pub fn arch() -> Arch {
    static ARCH: OnceLock<Arch> = OnceLock::new();
    *ARCH.get_or_init(|| chosen().map_or(Arch::Scalar, |(_, arch)| arch))
}

/// Runs `kernel` compiled for the chosen instruction set. Mark the closure `#[inline(always)]`.
#[inline(always)]
pub fn vectorized<T>(kernel: impl FnOnce() -> T) -> T {
    arch().dispatch(kernel)
}

/// Runs `kernel` compiled for `simd`. Without the bound `FnOnce`, it would be called through a shim that is not.
#[inline(always)]
pub(crate) fn within(simd: impl pulp::Simd, kernel: impl FnOnce()) {
    simd.vectorize(kernel);
}

/// The bytes in a cache line.
pub(crate) const LINE: usize = 64;

/// Asks for the line at `address` to be in the L2 cache.
#[inline(always)]
pub(crate) fn prefetch(address: usize) {
    // SAFETY: a prefetch is a hint that cannot fault, and is in the base instruction set.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(std::ptr::without_provenance(address));
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("prfm pldl2keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
}
