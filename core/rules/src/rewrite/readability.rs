//! Refuses a table that would read worse than the tests that it replaces.

use testaudit_ir::Kind;

use super::{Attempt, Column, Merge, labels, require};

/// Beside the title. A reader of a longer row has to count cells to see which is which.
const MAX_COLUMNS: usize = 4;
/// `true, false, false` says nothing without the names.
const MAX_FLAGS: usize = 2;
/// The characters of a row's values.
const MAX_WIDTH: usize = 100;

/// `columns` are those that the rows spell out.
pub(super) fn check_columns<'w>(merge: &Merge<'_, 'w>, columns: &[&Column<'w>]) -> Attempt<()> {
    if columns.len() > MAX_COLUMNS {
        return Err(format!("a row would hold {} values, too many to read at a glance", columns.len()));
    }
    let flags = columns.iter().filter(|column| column.cells[0].is(Kind::Boolean)).count();
    require(flags <= MAX_FLAGS, "a row would be a list of unnamed flags")?;
    labels::require_telling(columns)?;
    for row in 0..merge.rows.len() {
        let cells = || columns.iter().map(|column| merge.cell(column, row));
        let is_short = cells().map(|cell| cell.chars().count()).sum::<usize>() <= MAX_WIDTH;
        require(is_short && !cells().any(|cell| cell.contains('\n')), "its values are too long for a row")?;
    }
    Ok(())
}

/// A table may be a little longer than its tests, if each row is one line that a reader can scan. Rows
/// that are broken into lines are worth it only where they save a quarter of the text.
pub(super) fn check_length(merge: &Merge<'_, '_>, lines_of_tests: usize, table: &str) -> Attempt<()> {
    let most = if merge.has_broken_row.get() { lines_of_tests * 3 / 4 } else { lines_of_tests * 2 };
    require(table.lines().count() <= most, "the table would be neither much shorter than the tests nor easier to read")
}
