//! Edits that remove tests and rows, and merge tests into tables.
//!
//! Invariant: an edit that is not known to be safe is refused, with the reason in words. A frontend
//! supplies only its [`Syntax`].

mod columns;
mod comments;
mod edit;
mod file;
mod imports;
mod merge;
mod names;
mod removal;
mod rows;
mod table;

use std::ops::Range;

pub use edit::{Edit, indent_at, line_end, line_start};
pub use file::File;
pub use merge::{Proposal, ProposedTest};
pub use table::{Column, Merge, Row};

use self::edit::Step;
use crate::ir::{FileId, Flags, Module, Node};

/// A value, or why the edit is not made: a clause such as "it has an inline snapshot".
pub type Attempt<T> = Result<T, String>;

/// Goes on only if `is_safe`.
pub fn require(is_safe: bool, otherwise: &str) -> Attempt<()> {
    if is_safe { Ok(()) } else { Err(otherwise.to_owned()) }
}

/// How a language and its frameworks write tables and groups.
pub trait Syntax: Sync {
    fn dialect(&self) -> &Dialect;

    /// The edits that turn the first test of `merge` into the table of them all.
    fn table<'w>(&self, merge: &Merge<'_, 'w>) -> Attempt<Table>;

    /// The statement that declares a group whose body is `holder`, a `Function` or `Class`, if the
    /// group serves nothing but its own tests.
    fn group<'w>(&self, file: &File<'_, 'w>, holder: Node<'w>) -> Option<Node<'w>>;

    /// Refuses a list that is not the same list with one row less.
    fn check_list<'w>(&self, _list: Node<'w>) -> Attempt<()> {
        Ok(())
    }

    /// The type that a column of such literals is declared with, where the literal alone decides.
    fn literal_type(&self, _literal: Node<'_>) -> Option<&'static str> {
        None
    }
}

pub struct Dialect {
    /// What starts a line comment. Where it is `//`, there are block comments too.
    pub comment: &'static str,
    /// Words that no column may be called, divided by spaces.
    pub reserved: &'static str,
    /// Names join their words with `_`, and not with capitals.
    pub is_snake_case: bool,
    /// Each column is a variable of the test, and not a field of its row.
    pub columns_are_variables: bool,
    /// The runner fails a group or file that has no test.
    pub fails_when_empty: bool,
    /// Imported names that the compiler may use where the source does not.
    pub implicit_imports: &'static [&'static str],
    /// The library calls that take a year, month, day, hour, minute and second, by their last name.
    pub date_builders: &'static [&'static str],
}

pub struct Table {
    /// Within the first test. Of two edits that overlap, the wider or else the earlier one is made.
    pub edits: Vec<Edit>,
    /// Lines to insert. Other tables of the file may ask for the same.
    pub imports: Vec<Edit>,
}

/// Gathers the edits to one file. Each is made whole or not at all.
pub struct Rewriter<'a, 'w> {
    file: &'a File<'a, 'w>,
    steps: Vec<Step>,
    /// The tests, groups and rows that are gone.
    removed: Vec<Node<'w>>,
    /// The names given to tables.
    names: Vec<String>,
    parsing: Parsing,
}

/// When the new text is parsed, to see that the edits left it sound.
#[derive(Clone, Copy, PartialEq)]
enum Parsing {
    AtTheEnd,
    AfterEachEdit,
}

pub struct Rewritten {
    pub text: String,
    /// No test is left, nor anything that other files use.
    pub is_spent: bool,
}

impl<'a, 'w> Rewriter<'a, 'w> {
    /// The file with the edits that `edit` asks for, and what `edit` gives.
    ///
    /// A parse for each edit takes quadratic time, so it serves only to single out an edit that broke the file.
    pub fn rewrite<T>(file: &'a File<'a, 'w>, edit: impl Fn(&mut Self) -> T) -> Attempt<(Rewritten, T)> {
        let attempt = |parsing| -> Attempt<_> {
            let mut rewriter = Rewriter { file, steps: Vec::new(), removed: Vec::new(), names: Vec::new(), parsing };
            let outcome = edit(&mut rewriter);
            Ok((rewriter.finish()?, outcome))
        };
        attempt(Parsing::AtTheEnd).or_else(|_| attempt(Parsing::AfterEachEdit))
    }

    /// The file with every edit made, and without the imports that they leave unused.
    fn finish(self) -> Attempt<Rewritten> {
        let text = edit::take_steps(self.file.text, self.steps.clone());
        let unused = imports::newly_unused(self.file, &self.parse(&text)?, &text);
        let text = edit::take_steps(&text, unused);
        self.parse(&text)?;
        Ok(Rewritten { text, is_spent: self.leaves_file_spent() })
    }

    /// Adds steps, unless the file is seen not to parse with them alone.
    fn commit(&mut self, steps: Vec<Step>) -> Attempt<()> {
        if self.parsing == Parsing::AfterEachEdit {
            self.parse(&edit::take_steps(self.file.text, steps.clone()))?;
        }
        for step in steps {
            if !self.steps.contains(&step) {
                self.steps.push(step);
            }
        }
        Ok(())
    }

    fn require_untouched(&self, range: &Range<usize>) -> Attempt<()> {
        let overlaps = |step: &Step| step.range().start < range.end && range.start < step.range().end;
        require(!self.steps.iter().any(overlaps), "it overlaps another edit")
    }

    fn parse(&self, text: &str) -> Attempt<Module> {
        let path = &self.file.module.path;
        let module = Module::new(FileId(u32::MAX), path.clone(), self.file.link.frontend().lower(path, text)?);
        require(!module.root().has(Flags::DAMAGED), "the new text would not parse")?;
        Ok(module)
    }
}
