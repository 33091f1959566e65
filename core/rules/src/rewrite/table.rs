//! What a frontend gets to write a table from, and the layout that all tables share.

use std::cell::Cell;
use std::ops::Range;

use testaudit_ir::suite::TestRun;
use testaudit_ir::{Kind, Node, Role};

use super::{Edit, File, comments, names};

/// A row is broken into lines when it is wider than the file's widest line, within these bounds.
const WIDTHS: (usize, usize) = (80, 120);

/// A table that lacks only its syntax.
pub struct Merge<'a, 'w> {
    pub file: &'a File<'a, 'w>,
    /// The first test.
    pub run: &'a TestRun<'w>,
    pub function: Node<'w>,
    /// Where its declaration stands, with any decorators.
    pub code: Range<usize>,
    pub indent: &'w str,
    /// One level of indentation.
    pub unit: &'w str,
    /// For a test that is a named function, the table's name.
    pub name: String,
    pub columns: Vec<Column<'w>>,
    pub rows: Vec<Row<'a, 'w>>,
    /// Of comments that move to a row, and of variables that become columns.
    pub(super) deletions: Vec<Edit>,
    /// Some row was too wide for one line.
    pub(super) has_broken_row: Cell<bool>,
}

pub struct Column<'w> {
    pub name: String,
    /// A literal for each row.
    pub cells: Vec<Node<'w>>,
    /// What it replaces in the first test, outside failure messages.
    pub literals: Vec<Node<'w>>,
    /// What it replaces in failure messages.
    pub messages: Vec<Node<'w>>,
}

pub struct Row<'a, 'w> {
    pub run: &'a TestRun<'w>,
    pub(super) comments: Vec<String>,
}

impl<'w> Merge<'_, 'w> {
    /// The declaration's indentation, `levels` deeper.
    pub fn indented(&self, levels: usize) -> String {
        format!("{}{}", self.indent, self.unit.repeat(levels))
    }

    /// Every run of the first test: one for each class or group that takes it in.
    pub fn runs(&self) -> impl Iterator<Item = &TestRun<'w>> {
        self.file.runs_of(self.run.declaration)
    }

    pub fn column_names(&self) -> Vec<&str> {
        self.columns.iter().map(|column| column.name.as_str()).collect()
    }

    /// A row's values as they were written.
    pub fn cells(&self, row: usize) -> Vec<String> {
        self.columns.iter().map(|column| self.cell(column, row).to_owned()).collect()
    }

    /// With any comment that explains it.
    pub fn cell(&self, column: &Column<'w>, row: usize) -> &'w str {
        let (text, range) = (self.file.text, column.cells[row].span().range());
        &text[range.start..comments::note_on(text, column.cells[row]).map_or(range.end, |note| note.end)]
    }

    /// Text that needs no escapes, in the quotes that the file mostly uses.
    pub fn quoted(&self, text: &str) -> String {
        format!("{0}{text}{0}", self.file.usual_quote())
    }

    /// A name for a further variable: the first of `wishes` that neither the test nor a column has.
    pub fn free_name(&self, wishes: &[&str]) -> String {
        let is_taken = |name: &str| {
            self.column_names().contains(&name)
                || self.run.declaration.subtree().any(|node| node.is(Kind::Name) && node.text() == name)
        };
        let wish = wishes.iter().find(|wish| !is_taken(wish)).or(wishes.first()).copied().unwrap_or_default();
        if is_taken(wish) { names::free(self.file.syntax.dialect(), wish, wish, is_taken) } else { wish.to_owned() }
    }

    /// Puts each column's name, after `prefix`, in the place of its literals.
    pub fn references(&self, prefix: &str) -> Vec<Edit> {
        let reference = |column: &Column<'w>, literal: &Node<'w>| {
            let range = literal.span().range();
            let space = if self.file.text[..range.start].ends_with(char::is_alphanumeric) { " " } else { "" };
            Edit::replace(range, format!("{space}{prefix}{}", column.name))
        };
        let of_column = |column: &Column<'w>| -> Vec<Edit> {
            column.literals.iter().chain(&column.messages).map(|literal| reference(column, literal)).collect()
        };
        self.columns.iter().flat_map(of_column).collect()
    }

    /// Gives a named test the table's name.
    pub fn renaming(&self) -> Option<Edit> {
        self.function.child(Role::Name).map(|name| Edit::replace(name.span().range(), &self.name))
    }

    /// Indents by `levels` each line that starts in `range`, unless it is part of a string.
    pub fn deepen(&self, range: Range<usize>, levels: usize) -> Vec<Edit> {
        let text = self.file.text;
        let strings = self.run.declaration.subtree().filter(|node| node.kind().is_literal() || node.is(Kind::Template));
        let fixed: Vec<_> = (strings.map(|node| node.span().range().start + 1..node.span().range().end))
            .chain(self.deletions.iter().map(|deletion| deletion.range.clone()))
            .collect();
        let starts = range.filter(|&offset| offset > 0 && text.as_bytes()[offset - 1] == b'\n');
        let starts =
            starts.filter(|start| !text[*start..].starts_with('\n') && !fixed.iter().any(|it| it.contains(start)));
        starts.map(|start| Edit::insert(start, self.unit.repeat(levels))).collect()
    }

    /// The lines of the rows, `levels` deep, each under its comments and with a comma after it.
    pub fn row_lines(&self, levels: usize, row: impl Fn(usize) -> String) -> String {
        let lines = self
            .rows
            .iter()
            .enumerate()
            .flat_map(|(position, Row { comments, .. })| comments.iter().cloned().chain([row(position) + ","]));
        lines.map(|line| format!("{}{line}\n", self.indented(levels))).collect()
    }

    /// Items between brackets, `levels` deep: on one line if they fit, else a line each, and then
    /// with `last_comma` after the last.
    pub fn bracketed(&self, levels: usize, (open, close): (&str, &str), items: &[String], last_comma: &str) -> String {
        let line = format!("{open}{}{close}", items.join(", "));
        if self.fits(levels, &line) {
            return line;
        }
        self.has_broken_row.set(true);
        let (outer, inner) = (self.indented(levels), self.indented(levels + 1));
        let items = items.join(&format!(",\n{inner}"));
        format!("{}\n{inner}{items}{last_comma}\n{outer}{}", open.trim_end(), close.trim_start())
    }

    pub fn fits(&self, levels: usize, line: &str) -> bool {
        let widest = self.file.text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
        !line.contains('\n') && self.indented(levels).len() + line.chars().count() < widest.clamp(WIDTHS.0, WIDTHS.1)
    }
}
