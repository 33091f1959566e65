//! Carries out the edits of one file.

use std::collections::BTreeSet;

use testaudit_analysis::comparison::rows::RepeatedRow;
use testaudit_analysis::contracts::EntryKind;
use testaudit_ir::link::Workspace;
use testaudit_rules::rewrite::{Attempt, File, Proposal, ProposedTest, Rewriter, Rewritten, TextIndex};
use testaudit_rules::verdicts::{Finding, ProposedRow, ProposedTable, Verdicts};

/// One thing that a finding asks of one file.
pub(super) struct Task<'v> {
    pub finding: &'v Finding,
    /// Positions in [`Verdicts::tests`].
    pub tests: Vec<usize>,
    pub work: Work<'v>,
}

pub(super) enum Work<'v> {
    /// With the position of the test that stays.
    RemoveTest(usize),
    RemoveRow(&'v RepeatedRow),
    Merge(&'v ProposedTable, Vec<&'v ProposedRow>),
}

/// Some of a task's tests, and what came of them.
pub(super) type Outcome = (Vec<usize>, Attempt<()>);

/// The new file, and the outcomes of each task.
pub(super) fn perform_all(
    workspace: &Workspace<'_>,
    index: &TextIndex,
    text: &str,
    path: &str,
    tasks: &[Task<'_>],
    verdicts: &Verdicts,
) -> Attempt<(Rewritten, Vec<Vec<Outcome>>)> {
    let link = workspace.link();
    let runners = verdicts.tests.iter().filter(|test| test.place.file == path).flat_map(|test| &test.run_by);
    let runners: BTreeSet<_> = runners.map(|&file| verdicts.test_files[file].file.as_str()).collect();
    let file = File::open(&link, index, path, text, &runners.into_iter().collect::<Vec<_>>())?;
    Rewriter::rewrite(&file, |rewriter| tasks.iter().map(|task| perform(task, rewriter, verdicts)).collect())
}

fn perform(task: &Task<'_>, rewriter: &mut Rewriter<'_, '_>, verdicts: &Verdicts) -> Vec<Outcome> {
    match &task.work {
        Work::RemoveTest(_) => {
            vec![(task.tests.clone(), rewriter.remove_test(verdicts.tests[task.tests[0]].place.span))]
        }
        Work::RemoveRow(RepeatedRow { first, repeat }) => {
            let first = (first.file == repeat.file).then_some(first.span);
            let tests: Vec<_> = task.tests.iter().map(|&test| verdicts.tests[test].place.span).collect();
            vec![(task.tests.clone(), rewriter.remove_row(repeat.span, first, &tests))]
        }
        Work::Merge(table, rows) => {
            let tests = rows.iter().map(|row| proposed_test(verdicts, row)).collect();
            let outcomes = rewriter.merge(&Proposal { columns: &table.columns, tests }).into_iter();
            outcomes.map(|(set, outcome)| (set.into_iter().map(|row| task.tests[row]).collect(), outcome)).collect()
        }
    }
}

fn proposed_test<'v>(verdicts: &'v Verdicts, row: &'v ProposedRow) -> ProposedTest<'v> {
    let test = &verdicts.tests[row.test];
    let entry_points = test.entry_points.iter().map(|&entry_point| &verdicts.entry_points[entry_point]);
    let named = entry_points.filter(|entry_point| !entry_point.kind.is_endpoint());
    let subject = named.min_by_key(|entry_point| entry_point.kind == EntryKind::Constructor).and_then(|entry_point| {
        let name = entry_point.name.split('(').next()?;
        name.rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_').find(|word| !word.is_empty())
    });
    let cells = row.cells.iter().map(|cell| &cell.spans[..]).collect();
    ProposedTest { span: test.place.span, cells, subject: subject.unwrap_or_default() }
}
