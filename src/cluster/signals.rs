//! The signals with which a cluster warns a job, or stops its writing.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use rustix::process::Signal;

unsafe extern "C" {
    fn signal(number: c_int, handler: extern "C" fn(c_int)) -> usize;
}

static PAUSE: OnceLock<Arc<AtomicBool>> = OnceLock::new();

/// MPICH puts its own handler in front of this one, and passes on the signal's number alone. So this must not be a
/// handler of three arguments, which is the kind that the crates for signals install.
extern "C" fn request_pause(_signal: c_int) {
    if let Some(pause) = PAUSE.get() {
        pause.store(true, Ordering::SeqCst);
    }
}

extern "C" fn ignore(_signal: c_int) {}

/// Returns a flag that SIGUSR1 sets from now on. It also makes a file that outgrows `ulimit -f` an error with a
/// message, where SIGXFSZ would end the process.
///
/// Call it before [`Cluster::join`](super::Cluster::join): starting MPI takes a while, and until then SIGUSR1 kills.
pub fn pause_on_signal() -> Arc<AtomicBool> {
    let pause = PAUSE.get_or_init(Arc::default).clone();
    // SAFETY: the handlers only load and store atomics, which a signal handler may do.
    unsafe {
        signal(Signal::USR1.as_raw(), request_pause);
        signal(Signal::XFSZ.as_raw(), ignore);
    }
    pause
}
