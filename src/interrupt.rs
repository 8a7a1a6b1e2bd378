//! Work that can be stopped halfway, as Python needs for Ctrl-C. The program has no use for it, since it simply ends.
//!
//! The work runs on other threads than its caller's, which stays free to watch for a reason to stop. It then raises a
//! flag that only those threads know, so other work in the process goes on. Each loop that may take much longer than a
//! pass over a table calls `check`, which unwinds if the flag is up. Unwinding frees the tables and removes the drafts.

use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Result};

/// The time from one call of `watch` to the next.
const TICK: Duration = Duration::from_millis(20);

thread_local! {
    /// The flag that stops this thread's work, if it has one.
    static FLAG: OnceCell<Arc<AtomicBool>> = const { OnceCell::new() };
}

/// Gives up on the work in hand, if it has been interrupted. Hold no lock while calling it.
pub(crate) fn check() {
    if FLAG.with(|flag| flag.get().is_some_and(|flag| flag.load(Relaxed))) {
        resume_unwind(Box::new("interrupted"));
    }
}

fn obey(flag: &Arc<AtomicBool>) {
    FLAG.with(|own| {
        own.get_or_init(|| flag.clone());
    });
}

/// Threads that obey one flag, and so do one job at a time.
struct Pool {
    threads: ThreadPool,
    flag: Arc<AtomicBool>,
}

impl Pool {
    fn new() -> Result<Self> {
        let flag = Arc::<AtomicBool>::default();
        let shared = flag.clone();
        let threads = ThreadPoolBuilder::new().start_handler(move |_| obey(&shared)).build().map_err(no_thread)?;
        Ok(Self { threads, flag })
    }
}

fn no_thread(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("cannot start a thread: {cause}"))
}

/// Runs `job` on a pool of its own, and meanwhile calls `watch` many times a second. If that fails, the job is stopped,
/// and the failure is returned once no thread works on it any more.
///
/// Training cannot run on a pool: see [`run_on_thread`].
pub fn run<T: Send, E>(job: impl FnOnce() -> T + Send, watch: impl FnMut() -> Result<(), E>) -> Result<Result<T, E>> {
    // Starting threads takes longer than many a question does, so pools are kept.
    static IDLE: Mutex<Vec<Pool>> = Mutex::new(Vec::new());
    let idle = || IDLE.lock().expect("nothing panics under this lock");
    let kept = idle().pop();
    let pool = kept.map_or_else(Pool::new, Ok)?;
    pool.flag.store(false, Relaxed);
    let (sender, ending) = mpsc::channel();
    let outcome = pool.threads.in_place_scope(|scope| {
        scope.spawn(move |_| drop(sender.send(catch_unwind(AssertUnwindSafe(job)))));
        wait(&ending, &pool.flag, watch)
    });
    idle().push(pool);
    Ok(outcome)
}

/// As [`run`], for training, which needs a thread outside the pool to supervise it.
///
/// That thread alone obeys the flag, which stops the reading of text. Learning should end with a checkpoint instead, so
/// `job` is given the flag, for [`Control::pause`](crate::train::Control::pause).
pub fn run_on_thread<T: Send, E>(
    job: impl FnOnce(Arc<AtomicBool>) -> T + Send,
    watch: impl FnMut() -> Result<(), E>,
) -> Result<Result<T, E>> {
    let flag = &Arc::<AtomicBool>::default();
    let (sender, ending) = mpsc::channel();
    let obedient = move || {
        obey(flag);
        drop(sender.send(catch_unwind(AssertUnwindSafe(|| job(flag.clone())))));
    };
    thread::scope(|scope| {
        thread::Builder::new().spawn_scoped(scope, obedient).map_err(no_thread)?;
        Ok(wait(&ending, flag, watch))
    })
}

/// Waits for the `ending` of a job, unless `watch` fails first. The caller's scope then waits for the job to unwind.
fn wait<T, E>(
    ending: &Receiver<thread::Result<T>>,
    flag: &AtomicBool,
    mut watch: impl FnMut() -> Result<(), E>,
) -> Result<T, E> {
    loop {
        match ending.recv_timeout(TICK) {
            Ok(Ok(result)) => return Ok(result),
            Ok(Err(panic)) => resume_unwind(panic),
            Err(RecvTimeoutError::Timeout) => watch().inspect_err(|_| flag.store(true, Relaxed))?,
            Err(RecvTimeoutError::Disconnected) => unreachable!("a job always sends its ending"),
        }
    }
}

#[cfg(test)]
mod tests {
    use rayon::prelude::*;

    use super::*;

    fn go_on_for_ever() {
        loop {
            check();
            thread::yield_now();
        }
    }

    #[test]
    fn a_job_stops_on_every_thread_and_the_next_one_runs() {
        let endless = || (0..100).into_par_iter().for_each(|_| go_on_for_ever());
        assert_eq!(run(endless, || Err("stop")).unwrap(), Err("stop"));
        assert_eq!(run_on_thread(|_| go_on_for_ever(), || Err("stop")).unwrap(), Err("stop"));
        let count = || (0..100).into_par_iter().inspect(|_| check()).count();
        assert_eq!(run(count, || Ok::<_, ()>(())).unwrap(), Ok(100));
    }

    #[test]
    fn other_work_goes_on() {
        let job = |flag: Arc<AtomicBool>| {
            while !flag.load(Relaxed) {
                thread::yield_now();
            }
            run(check, || Ok::<_, ()>(())).unwrap().unwrap();
            rayon::join(check, check);
            flag
        };
        let went_on = AtomicBool::new(false);
        run_on_thread(|flag| went_on.store(job(flag).load(Relaxed), Relaxed), || Err(())).unwrap().unwrap_err();
        assert!(went_on.into_inner());
    }
}
