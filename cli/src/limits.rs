//! Bounds on what the command reads and keeps. `docs/limits.md` lists them.

use std::time::Duration;

/// A larger file is not read.
pub(crate) const FILE_BYTES: u64 = 8 << 20;

/// More threads than this gain nothing, and thousands of them would stall the machine.
pub(crate) const THREADS_A_CORE: usize = 4;

/// Links followed to reach one file.
pub(crate) const LINK_STEPS: usize = 40;

/// How long the work on one file may stand still before the watchdog gives that file up.
pub(crate) const PATIENCE: Duration = Duration::from_secs(120);

/// Above this, the least recently used parts of the cache are removed.
pub(crate) const CACHE_BYTES: u64 = 1 << 30;

pub(crate) fn check_file_size(bytes: u64) -> Result<(), String> {
    if bytes > FILE_BYTES {
        return Err(format!("it is larger than the limit of {} MiB", FILE_BYTES >> 20));
    }
    Ok(())
}
