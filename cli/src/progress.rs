//! A progress bar on stderr, drawn only on a terminal and only once a run proves long.

use std::sync::Once;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

const QUIET_FOR: Duration = Duration::from_millis(500);

/// Dropping it clears the bar.
pub(crate) struct Progress {
    bar: ProgressBar,
    shown: Once,
}

impl Progress {
    pub fn new() -> Progress {
        let style = ProgressStyle::with_template("Auditing {wide_bar} {pos}/{len} files");
        let bar = ProgressBar::with_draw_target(Some(0), ProgressDrawTarget::hidden())
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_finish(ProgressFinish::AndClear);
        Progress { bar, shown: Once::new() }
    }

    pub fn expect(&self, files: usize) {
        self.bar.inc_length(files as u64);
    }

    pub fn advance(&self) {
        if !self.shown.is_completed() && self.bar.elapsed() > QUIET_FOR {
            self.shown.call_once(|| self.bar.set_draw_target(ProgressDrawTarget::stderr()));
        }
        self.bar.inc(1);
    }
}
