//! What was fixed and what was not, for stderr.

use rustc_hash::FxHashMap;
use testaudit_core::verdicts::Verdicts;

use super::plan::{Action, Change, Skip};
use crate::output;
use crate::text::{count, plain};

pub(super) struct Summary<'a> {
    pub done: &'a [Change],
    pub skipped: &'a [Skip],
    pub files: usize,
    pub is_written: bool,
    /// The audit of the files as they now are on disk, whose lines the user can open.
    pub on_disk: &'a Verdicts,
}

impl Summary<'_> {
    pub fn print(&self) {
        let lines = self.skips().into_iter().chain([self.totals()]);
        output::to_stderr(|out| lines.map(|line| plain(&line)).try_for_each(|line| writeln!(out, "{line}")));
    }

    fn skips(&self) -> Vec<String> {
        let lines: FxHashMap<_, _> = self.on_disk.tests.iter().map(|test| (&test.id, test.place.line)).collect();
        let mut skipped: Vec<_> = self.skipped.iter().collect();
        skipped.sort_by_key(|&skip| (&skip.place, skip.rule));
        let describe = |Skip { rule, test, title, place, others, reason }: &Skip| {
            let line = lines.get(test).unwrap_or(&place.line);
            let more = if *others > 0 { format!(" and {others} more") } else { String::new() };
            format!("skipped[{rule}] {}:{line} `{title}`{more}: {reason}", place.file)
        };
        let mut described: Vec<_> = skipped.into_iter().map(describe).collect();
        described.dedup();
        described
    }

    fn totals(&self) -> String {
        if self.done.is_empty() {
            return if self.skipped.is_empty() { "Nothing to fix." } else { "Nothing was fixed." }.to_owned();
        }
        let of = |action: Action| self.done.iter().filter(move |change| change.action == action);
        let removed = [(Action::RemoveTest, "duplicate test"), (Action::RemoveRow, "duplicate row")];
        let removed = removed.map(|(action, noun)| (of(action).count(), noun));
        let removed: Vec<_> =
            removed.iter().filter(|(amount, _)| *amount > 0).map(|&(amount, noun)| count(amount, noun)).collect();
        let mut parts = Vec::new();
        if !removed.is_empty() {
            parts.push(format!("{} removed", removed.join(" and ")));
        }
        let merged = of(Action::Merge).map(|change| change.tests.len()).sum();
        if merged > 0 {
            parts.push(format!("{} merged into {}", count(merged, "test"), count(of(Action::Merge).count(), "table")));
        }
        let verb = if self.is_written { "Fixed" } else { "The patch fixes" };
        format!("{verb} {}: {}.", count(self.files, "file"), parts.join(", "))
    }
}
