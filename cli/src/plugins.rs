//! Starts the programs named by `--plugin`, and exchanges lines with them.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use testaudit_ir::link::Frontend;
use testaudit_plugin::Plugin;

use crate::failure::failure;
use crate::frontends::BUILT_IN;

const PATIENCE: Duration = Duration::from_secs(30);
const LONGEST_ANSWER: u64 = 512 << 20;

/// A plugin that hangs on every file must not cost its patience for each.
const MOST_TIMEOUTS: usize = 3;

pub(crate) fn start(commands: &[String]) -> Result<Vec<Plugin>> {
    let mut plugins: Vec<Plugin> = Vec::new();
    for command in commands {
        let pool = Pool::start(command, PATIENCE).map_err(|cause| {
            failure(
                format!("cannot start the plugin `{command}`: {cause}"),
                "give --plugin a program and its arguments, quoted as one word",
            )
        })?;
        let plugin = Plugin::new(command, Box::new(move |request| pool.ask(request)), BUILT_IN);
        if plugins.iter().any(|known| known.name() == plugin.name()) {
            return Err(failure(format!("two plugins read `{}`", plugin.name()), "leave one out"));
        }
        plugins.push(plugin);
    }
    Ok(plugins)
}

/// One process for each thread that asks at the same time. One that fails is replaced.
struct Pool {
    words: Vec<String>,
    patience: Duration,
    idle: Mutex<Vec<Process>>,
    timeouts: AtomicUsize,
}

impl Pool {
    fn start(command: &str, patience: Duration) -> Result<Pool, String> {
        let words = shell_words::split(command).map_err(|error| error.to_string())?;
        let idle = Mutex::new(vec![Process::start(&words)?]);
        Ok(Pool { words, patience, idle, timeouts: AtomicUsize::new(0) })
    }

    fn ask(&self, request: &str) -> Result<String, String> {
        if self.timeouts.load(Ordering::Relaxed) >= MOST_TIMEOUTS {
            return Err(format!("it was given up after {MOST_TIMEOUTS} time-outs"));
        }
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let waiting = idle().pop();
        let process = waiting.map_or_else(|| Process::start(&self.words), Ok)?;
        // If the process has ended, the missing answer says so.
        let _ = process.requests.send(format!("{request}\n"));
        match process.answers.recv_timeout(self.patience) {
            Ok(answer) => {
                idle().push(process);
                Ok(answer)
            }
            Err(RecvTimeoutError::Disconnected) => Err("it ended without a whole answer".to_owned()),
            Err(RecvTimeoutError::Timeout) => {
                self.timeouts.fetch_add(1, Ordering::Relaxed);
                Err(format!("it gave no answer in {} seconds", self.patience.as_secs()))
            }
        }
    }
}

/// Threads do the writing and the reading, so that a full or silent pipe cannot block the audit.
struct Process {
    child: Child,
    requests: Sender<String>,
    answers: Receiver<String>,
}

impl Process {
    fn start(words: &[String]) -> Result<Process, String> {
        let (program, arguments) = words.split_first().ok_or("the command is empty")?;
        let started = Command::new(program).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = started.map_err(|error| error.to_string())?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).ok_or("it has no pipes")?;
        let ((requests, to_write), (read, answers)) = (mpsc::channel::<String>(), mpsc::sync_channel(0));
        thread::spawn(move || to_write.iter().try_for_each(|request| input.write_all(request.as_bytes())));
        thread::spawn(move || {
            let mut output = BufReader::new(output);
            std::iter::from_fn(|| whole_line(&mut output)).try_for_each(|answer| read.send(answer))
        });
        Ok(Process { child, requests, answers })
    }
}

fn whole_line(output: &mut impl BufRead) -> Option<String> {
    let mut line = Vec::new();
    output.take(LONGEST_ANSWER).read_until(b'\n', &mut line).ok()?;
    line.ends_with(b"\n").then(|| String::from_utf8_lossy(&line).into_owned())
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_silent_plugin_times_out_and_is_then_given_up() {
        let pool = Pool::start("sleep 1000", Duration::ZERO).unwrap();
        let causes: Vec<String> = (0..=MOST_TIMEOUTS).map(|_| pool.ask("{}").unwrap_err()).collect();
        assert!(causes[..MOST_TIMEOUTS].iter().all(|cause| cause.contains("no answer")), "{causes:?}");
        assert!(causes[MOST_TIMEOUTS].contains("given up"), "{causes:?}");
    }
}
