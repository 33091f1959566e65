//! A progress bar on stderr, drawn only on a terminal and only once a run proves long.

use std::sync::Once;
use std::time::Duration;

use indicatif::{ProgressDrawTarget, ProgressFinish, ProgressStyle};
use testaudit_engine::host::Progress;

const QUIET_FOR: Duration = Duration::from_millis(500);

/// Dropping it clears the bar.
pub(crate) struct ProgressBar {
    bar: indicatif::ProgressBar,
    shown: Once,
}

impl ProgressBar {
    pub fn new() -> ProgressBar {
        let style = ProgressStyle::with_template("Auditing {wide_bar} {pos}/{len} files");
        let bar = indicatif::ProgressBar::with_draw_target(Some(0), ProgressDrawTarget::hidden())
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_finish(ProgressFinish::AndClear);
        ProgressBar { bar, shown: Once::new() }
    }
}

impl Progress for ProgressBar {
    fn expect(&self, files: usize) {
        self.bar.inc_length(files as u64);
    }

    fn advance(&self, _file: &str) {
        if !self.shown.is_completed() && self.bar.elapsed() > QUIET_FOR {
            self.shown.call_once(|| self.bar.set_draw_target(ProgressDrawTarget::stderr()));
        }
        self.bar.inc(1);
    }
}
