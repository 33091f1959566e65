//! What was fixed and what was not, for stderr.

use rustc_hash::FxHashMap;
use testaudit_rules::verdicts::{Test, Verdicts};

use super::plan::{Action, Change, Skip};
use super::save::Changed;
use super::undo::Undo;
use crate::output;
use crate::report::Credentials;
use crate::text::{count, plain};

pub(super) struct Summary<'a> {
    pub done: &'a [Change],
    pub skipped: &'a [Skip],
    pub files: &'a [Changed],
    /// `None` unless files were written.
    pub undo: Option<Undo>,
    /// The audit before any edit, whose lines are those of what was removed.
    pub before: &'a Verdicts,
    /// The audit of the files as they now are on disk, whose lines the user can open.
    pub on_disk: &'a Verdicts,
}

impl Summary<'_> {
    pub fn print(&self) {
        let undo = self.undo.iter().map(|undo| plain(&format!("To undo: {}", undo.command())));
        let lines = self.skips().into_iter().chain(self.changes()).chain([self.totals()]);
        let shown = |mut line: String| {
            Credentials::default().hide("", &mut line);
            plain(&line)
        };
        output::to_stderr(|out| lines.map(shown).chain(undo).try_for_each(|line| writeln!(out, "{line}")));
    }

    /// Every test, row and file that is gone.
    fn changes(&self) -> Vec<String> {
        let lines: FxHashMap<_, _> = self.before.tests.iter().map(|test| (&test.id, test.place.line)).collect();
        let line = |test: &Test| *lines.get(&test.id).unwrap_or(&test.place.line);
        let named = |test: &Test| format!("{}:{} `{}`", test.place.file, line(test), test.title);
        let (removed, merged) = if self.undo.is_some() { ("removed", "merged") } else { ("removes", "merges") };
        let describe = |Change { action, file, tests }: &Change| match action {
            Action::RemoveTest(kept) => format!("{removed} test {}, a copy of {}", named(&tests[0]), named(kept)),
            Action::RemoveRow(line) => format!("{removed} row {file}:{line} of `{}`", tests[0].title),
            Action::Merge => {
                let others: Vec<_> = tests[1..].iter().map(|test| format!("`{}`", test.title)).collect();
                format!("{merged} tests {}, {}", named(&tests[0]), others.join(", "))
            }
        };
        let mut done: Vec<_> = self.done.iter().collect();
        done.sort_by_key(|&change| (&change.file, line(&change.tests[0])));
        let deleted = self.files.iter().filter(|file| file.new.is_none());
        done.into_iter().map(describe).chain(deleted.map(|file| format!("{removed} file {}", file.path))).collect()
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
        let of = |is_wanted: fn(&Action) -> bool| self.done.iter().filter(move |change| is_wanted(&change.action));
        let removed = [
            (of(|action| matches!(action, Action::RemoveTest(_))).count(), "duplicate test"),
            (of(|action| matches!(action, Action::RemoveRow(_))).count(), "duplicate row"),
        ];
        let removed: Vec<_> =
            removed.iter().filter(|(amount, _)| *amount > 0).map(|&(amount, noun)| count(amount, noun)).collect();
        let mut parts = Vec::new();
        if !removed.is_empty() {
            parts.push(format!("{} removed", removed.join(" and ")));
        }
        let tables = || of(|action| matches!(action, Action::Merge));
        let merged = tables().map(|change| change.tests.len()).sum();
        if merged > 0 {
            parts.push(format!("{} merged into {}", count(merged, "test"), count(tables().count(), "table")));
        }
        let verb = if self.undo.is_some() { "Fixed" } else { "The patch fixes" };
        format!("{verb} {}: {}.", count(self.files.len(), "file"), parts.join(", "))
    }
}
