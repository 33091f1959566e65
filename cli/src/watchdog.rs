//! Makes a panic, or work that never ends, cost one file and not the run.
//!
//! A thread cannot be stopped. So when one is stuck, its whole attempt is left behind, and the command
//! starts again with that file given up. Nothing is written before every file is done.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Duration;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use testaudit_engine::host::Watchdog;
use testaudit_ir::limits::STACK_BYTES;

use crate::failure::failure;
use crate::limits::THREADS_A_CORE;

/// Time is counted in rounds of the watchdog, so that a suspended process does not look stuck.
const ROUNDS_OF_PATIENCE: u32 = 20;

thread_local! {
    static ATTEMPT: RefCell<Option<Arc<Attempt>>> = const { RefCell::new(None) };
    static GUARDED: Cell<bool> = const { Cell::new(false) };
}

#[derive(Default)]
struct Attempt {
    given_up: Vec<String>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The files that each thread is in, innermost last, and the rounds since that changed.
    threads: FxHashMap<ThreadId, (Vec<String>, u32)>,
    left_behind: bool,
}

/// Runs `work` on a thread with a large stack, again whenever a file in it stands still for `patience`.
pub(crate) fn supervise<T: Send + 'static>(
    patience: Duration,
    work: impl Fn() -> T + Send + Sync + 'static,
) -> Result<T> {
    static QUIET_WHEN_GUARDED: Once = Once::new();
    QUIET_WHEN_GUARDED.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !GUARDED.get() {
                report(panic);
            }
        }));
    });
    let (work, mut given_up) = (Arc::new(work), Vec::new());
    loop {
        let attempt = Arc::new(Attempt { given_up: given_up.clone(), ..Attempt::default() });
        let (sender, receiver) = mpsc::channel();
        let (work, watched) = (Arc::clone(&work), Arc::clone(&attempt));
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            ATTEMPT.set(Some(watched));
            sender.send(work()).ok()
        });
        worker.context("cannot start a thread")?;
        while !attempt.state().left_behind {
            match receiver.recv_timeout(patience / ROUNDS_OF_PATIENCE) {
                Ok(result) => return Ok(result),
                Err(RecvTimeoutError::Timeout) => given_up.extend(attempt.find_stuck()),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(failure("testaudit crashed", "this is a bug; please report it with the message above"));
                }
            }
        }
    }
}

/// Makes the calling thread one of `count` watched threads for parallel work, until the pool is dropped.
pub(crate) fn start_threads(count: usize) -> Result<rayon::ThreadPool> {
    let attempt = ATTEMPT.with_borrow(Clone::clone);
    let count = count.min(thread::available_parallelism().map_or(1, usize::from) * THREADS_A_CORE);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_BYTES).use_current_thread();
    pool.start_handler(move |_| ATTEMPT.set(attempt.clone())).build().context("cannot start threads; lower --jobs")
}

/// Does the work on one file. An error is the cause in words.
pub(crate) fn guard<T>(file: &str, work: impl FnOnce() -> T) -> Result<T, String> {
    let attempt = ATTEMPT.with_borrow(Clone::clone).unwrap_or_default();
    if attempt.given_up.iter().any(|stuck| stuck == file) {
        return Err("its analysis ran past the time limit".to_owned());
    }
    attempt.advance(|files| files.push(file.to_owned()));
    let was_guarded = GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    GUARDED.set(was_guarded);
    attempt.advance(|files| drop(files.pop()));
    outcome.map_err(|payload| format!("testaudit has a bug that this file shows: {}", message(&*payload)))
}

/// Hands [`guard`] to the engine.
pub(crate) struct Supervisor;

impl Watchdog for Supervisor {
    fn watch(&self, file: &str, work: &mut dyn FnMut()) -> Result<(), String> {
        guard(file, work)
    }
}

pub(crate) fn message(payload: &dyn Any) -> &str {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    owned.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or("a panic")
}

impl Attempt {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A thread of an attempt that was left behind stops here for good.
    fn advance(&self, change: impl FnOnce(&mut Vec<String>)) {
        let mut state = self.state();
        if state.left_behind {
            drop(state);
            loop {
                thread::park();
            }
        }
        let (files, rounds) = state.threads.entry(thread::current().id()).or_default();
        change(files);
        *rounds = 0;
    }

    fn find_stuck(&self) -> Vec<String> {
        let mut state = self.state();
        state.threads.values_mut().for_each(|(_, rounds)| *rounds += 1);
        let overdue = state.threads.values().filter(|(_, rounds)| *rounds > ROUNDS_OF_PATIENCE);
        let stuck: Vec<String> = overdue.filter_map(|(files, _)| files.last().cloned()).collect();
        state.left_behind = !stuck.is_empty();
        stuck
    }
}

#[cfg(test)]
mod tests {
    use rayon::prelude::*;

    use super::*;

    fn outcomes(files: [&'static str; 3]) -> Vec<Result<usize, String>> {
        let work = |file: &str| match file {
            "panics" => panic!("no such node"),
            "hangs" => std::iter::repeat_with(thread::park).count(),
            _ => file.len(),
        };
        let all = move || {
            let _threads = start_threads(2).unwrap();
            files.par_iter().map(|file| guard(file, || work(file))).collect()
        };
        supervise(Duration::from_millis(500), all).unwrap()
    }

    #[test]
    fn a_wish_for_far_more_threads_than_cores_is_cut_down() {
        let most = thread::available_parallelism().unwrap().get() * THREADS_A_CORE;
        let started = thread::spawn(move || start_threads(most + 1).unwrap().current_num_threads());
        assert_eq!(started.join().unwrap(), most);
    }

    #[test]
    fn a_panic_costs_one_file() {
        let cause = "testaudit has a bug that this file shows: no such node".to_owned();
        assert_eq!(outcomes(["a", "panics", "abc"]), [Ok(1), Err(cause), Ok(3)]);
    }

    #[test]
    fn endless_work_costs_one_file() {
        let cause = "its analysis ran past the time limit".to_owned();
        assert_eq!(outcomes(["a", "hangs", "abc"]), [Ok(1), Err(cause), Ok(3)]);
    }
}
