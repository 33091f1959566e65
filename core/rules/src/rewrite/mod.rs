//! Edits that remove tests and rows, and merge tests into tables.
//!
//! Invariant: an edit that is not known to be safe is refused, with the reason in words. A frontend
//! supplies only its [`Syntax`].

mod columns;
mod comments;
mod edit;
mod file;
mod filters;
mod imports;
mod index;
mod labels;
mod mentions;
mod merge;
mod names;
mod order;
mod readability;
mod removal;
mod rows;
mod table;

use std::ops::Range;

pub use edit::{Edit, indent_at, line_end, line_start};
pub use file::File;
pub use index::TextIndex;
pub use merge::{Proposal, ProposedTest};
pub use table::{Column, Merge, Row};

use self::edit::Step;
use testaudit_ir::suite::TestRun;
use testaudit_ir::{FileId, Flags, Module, Node};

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

    /// Whether the rows spell out a column, or the table gets its values in another way.
    fn writes_column<'w>(&self, _merge: &Merge<'_, 'w>, _column: &Column<'w>) -> bool {
        true
    }

    /// The statement that declares a group whose body is `holder`, a `Function` or `Class`, if the
    /// group can get no test from outside its body and offers nothing to other code.
    fn group<'w>(&self, file: &File<'_, 'w>, holder: Node<'w>) -> Option<Node<'w>>;

    /// Whether a statement can neither declare a test nor serve other files, so that it may go with
    /// the last test around it.
    fn is_idle<'w>(&self, file: &File<'_, 'w>, statement: Node<'w>) -> bool;

    /// Whether the runner of this test fails a group or file that has none.
    fn fails_when_empty<'w>(&self, _file: &File<'_, 'w>, _run: &TestRun<'w>) -> bool {
        false
    }

    /// Refuses a removal after which the rest of the file would not compile.
    fn check_rest<'w>(&self, _file: &File<'_, 'w>, _is_removed: &dyn Fn(Node<'w>) -> bool) -> Attempt<()> {
        Ok(())
    }

    /// The items of other lists that must go with a row. It refuses a row that cannot go.
    fn companions<'w>(&self, _file: &File<'_, 'w>, _list: Node<'w>, _row: Node<'w>) -> Attempt<Vec<Node<'w>>> {
        Ok(Vec::new())
    }

    /// Whether each evaluation of a literal makes a new object, which code can change.
    fn is_mutable<'w>(&self, _file: &File<'_, 'w>, _literal: Node<'w>) -> bool {
        false
    }

    /// The type that a column of such literals is declared with, where the literal alone decides.
    fn literal_type(&self, _literal: Node<'_>) -> Option<&'static str> {
        None
    }
}

pub struct Dialect {
    /// What starts a line comment. Where it is `//`, there are block comments too.
    pub comment: &'static str,
    /// Words of comments that a tool reads, and that apply to the line on which they stand.
    pub directives: &'static [&'static str],
    /// What opens a text whose lines follow the statement.
    pub heredoc: Option<&'static str>,
    /// Words that no column may be called, divided by spaces.
    pub reserved: &'static str,
    /// Names join their words with `_`, and not with capitals.
    pub is_snake_case: bool,
    /// Each column is a variable of the test, and not a field of its row.
    pub columns_are_variables: bool,
    /// Words, in lower case, that show a command or a settings file to be a runner's.
    pub runners: &'static [&'static str],
    /// The runners' options whose value picks tests by name.
    pub name_filters: &'static [&'static str],
    /// The calls that say how many checks or calls a test must make.
    pub counters: &'static [&'static str],
    /// What starts an example in documentation that a runner can check.
    pub doc_example: Option<&'static str>,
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
    /// Nothing is left in it but imports, so the file is deleted.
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

/// The supplement by which a frontend offers its [`Syntax`]. Without it, `fix` leaves the language's tests as they are.
pub struct TableSyntax(pub &'static dyn Syntax);

fn syntax_of(frontend: &dyn testaudit_ir::link::Frontend) -> Option<&'static dyn Syntax> {
    frontend.supplement().map(|TableSyntax(syntax)| *syntax)
}
