//! How the program ends when it cannot go on: with no draft left behind, and with a message if memory has run out.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::atomic::abandon_drafts;

/// Whether the process was started with `signal` ignored, as `nohup` and a shell's `&` do.
fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
}

/// From now on, a signal that ends the process removes its drafts first.
pub fn clean_up_on_signals() -> std::io::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| !is_ignored(signal)))?;
    std::thread::Builder::new().spawn(move || {
        if let Some(signal) = signals.forever().next() {
            abandon_drafts();
            signal_hook::low_level::emulate_default_handler(signal).ok();
        }
    })?;
    Ok(())
}

/// The system's allocator, except that a refusal ends the program with a message, where Rust would abort.
pub struct Allocator;

impl Allocator {
    fn granted(memory: *mut u8) -> *mut u8 {
        if memory.is_null() {
            // Nothing here may allocate.
            let message = b"hololex: too little memory: the system refused more (see ulimit -v and -d); ask for more\n";
            std::io::stderr().write_all(message).ok();
            abandon_drafts();
            signal_hook::low_level::exit(1);
        }
        memory
    }
}

// SAFETY: every call goes to the system's allocator unchanged, and its result comes back unchanged or not at all.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is the same.
        Self::granted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is the same.
        Self::granted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's contract is the same.
        Self::granted(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract is the same.
        unsafe { System.dealloc(memory, layout) }
    }
}
