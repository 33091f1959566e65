//! Merging tests into a table. The first test becomes the table, and the others go.

use std::cell::Cell;
use std::ops::Range;

use testaudit_analysis::comparison::explain;
use testaudit_ir::suite::TestRun;
use testaudit_ir::{Kind, Node, Role, Span};

use super::comments::{self, Comment};
use super::edit::{self, Step, indent_at};
use super::{Attempt, Edit, Merge, Rewriter, Row, columns, names, readability, require};

/// The tests of one file that a finding proposes as a table.
pub struct Proposal<'a> {
    pub columns: &'a [String],
    pub tests: Vec<ProposedTest<'a>>,
}

pub struct ProposedTest<'a> {
    pub span: Span,
    /// The literals that each column replaces.
    pub cells: Vec<&'a [Span]>,
    /// The name of what it tests; may be empty.
    pub subject: &'a str,
}

pub(super) struct Member<'a, 'w> {
    /// In the proposal.
    position: usize,
    pub run: &'a TestRun<'w>,
    pub function: Node<'w>,
    /// For each proposed column, at least one.
    pub literals: Vec<Vec<Node<'w>>>,
    pub messages: Vec<Node<'w>>,
    lines: Range<usize>,
    comments: Vec<Comment>,
}

impl<'a, 'w> Rewriter<'a, 'w> {
    /// Makes a table of each set of the proposed tests that stand together. Gives each set, as
    /// positions in the proposal, with its outcome.
    pub fn merge(&mut self, proposal: &Proposal<'_>) -> Vec<(Vec<usize>, Attempt<()>)> {
        let (mut outcomes, mut members) = (Vec::new(), Vec::new());
        for (position, test) in proposal.tests.iter().enumerate() {
            match self.member(position, test) {
                Ok(member) => members.push(member),
                Err(reason) => outcomes.push((vec![position], Err(reason))),
            }
        }
        members.sort_by_key(|member| member.lines.start);
        let mut sets: Vec<Vec<&Member<'a, 'w>>> = Vec::new();
        for member in &members {
            match sets.last_mut().filter(|set| self.may_join(set[set.len() - 1], member).is_ok()) {
                Some(set) => set.push(member),
                None => sets.push(vec![member]),
            }
        }
        for set in sets {
            let outcome = match set[..] {
                [only] => Err(self.why_alone(only, &members)),
                _ => self.merge_set(proposal, &set),
            };
            outcomes.push((set.iter().map(|member| member.position).collect(), outcome));
        }
        outcomes
    }

    fn member(&self, position: usize, test: &ProposedTest<'_>) -> Attempt<Member<'a, 'w>> {
        let file = self.file;
        let run = file.run_at(test.span)?;
        let declaration = run.declaration;
        let function = run.function.filter(|function| declaration.contains(*function));
        let function = function.ok_or("its body is defined elsewhere")?;
        let is_inside =
            |other: &TestRun<'w>| other.declaration != declaration && declaration.contains(other.declaration);
        require(!file.runs.iter().any(is_inside), "it holds tests of its own")?;
        file.require_unreferenced(declaration)?;
        file.require_no_doc_example(declaration)?;
        let messages = columns::messages(file, function);
        // A row keeps a title as it is, but a function gets a new name.
        match declaration.child(Role::Name) {
            Some(_) => {
                file.require_unpicked(run, &[&messages[..], declaration.child(Role::Doc).as_slice()].concat())?
            }
            None => file.require_unfiltered(declaration)?,
        }
        let literal = |span: &Span| function.subtree().find(|node| node.span() == *span && node.kind().is_literal());
        let literals =
            |spans: &&[Span]| spans.iter().map(literal).collect::<Option<Vec<_>>>().filter(|it| !it.is_empty());
        let literals = test.cells.iter().map(literals).collect::<Option<_>>().ok_or("a value lies outside its body")?;
        let lines = file.lines(declaration)?;
        let comments = comments::of(file, declaration, lines.clone());
        Ok(Member { position, run, function, literals, messages, lines, comments })
    }

    /// Whether `later` may be the row after `earlier`.
    fn may_join(&self, earlier: &Member<'a, 'w>, later: &Member<'a, 'w>) -> Attempt<()> {
        let (one, other) = (earlier.run.declaration, later.run.declaration);
        require(one.parent() == other.parent(), "the tests like it are in other groups")?;
        let is_titled = |test: Node<'w>| test.argument(0).is_some_and(|title| title.is(Kind::Text));
        require(is_titled(one) == is_titled(other), "the tests like it are titled in another way")?;
        let are_alike = columns::have_like_messages(&earlier.messages, &later.messages);
        require(are_alike, "the tests like it build other failure messages")?;
        // A decorator or a log may read the name of a function or class, which comparison takes for a local.
        let definitions = |member: &Member<'a, 'w>| {
            let names = member.function.statements().flat_map(Node::subtree).filter(|node| node.role() == Role::Name);
            names.map(Node::text).collect::<Vec<_>>()
        };
        require(definitions(earlier) == definitions(later), "the tests like it define functions of other names")?;
        // Tests can be steps on state that no audit sees, such as a file or a database, so none changes its turn.
        let is_helper = |sibling: Node<'w>| {
            sibling.is(Kind::Function)
                && sibling.child(Role::Annotation).is_none()
                && self.file.runs_of(sibling).next().is_none()
        };
        let siblings = one.parent().into_iter().flat_map(|parent| parent.all(one.role()));
        let mut between = siblings.skip_while(|sibling| *sibling != one).skip(1).take_while(|it| *it != other);
        require(between.all(is_helper), "it would have to move past other code, which may share state with it")
    }

    fn why_alone(&self, only: &Member<'a, 'w>, members: &[Member<'a, 'w>]) -> String {
        let others = members.iter().filter(|other| other.position != only.position);
        let nearest = others.min_by_key(|other| other.lines.start.abs_diff(only.lines.start));
        let outcome = nearest.map(|other| match other.lines.start < only.lines.start {
            true => self.may_join(other, only),
            false => self.may_join(only, other),
        });
        outcome.and_then(Result::err).unwrap_or_else(|| "no test like it in its file can be merged".to_owned())
    }

    fn merge_set(&mut self, proposal: &Proposal<'_>, set: &[&Member<'a, 'w>]) -> Attempt<()> {
        let (file, first) = (self.file, set[0]);
        set.iter().try_for_each(|member| self.require_untouched(&member.lines))?;
        let (columns, mut deletions) = columns::of(file, proposal.columns, set)?;
        let all_comments: Vec<_> = set.iter().map(|member| &member.comments[..]).collect();
        let comments = comments::sort(file, &all_comments, &columns, &first.run.title)?;
        deletions.extend(comments.deletions);
        let code = file.code(first.run.declaration);
        let indent = indent_at(file.text, code.start);
        let merge = Merge {
            file,
            run: first.run,
            function: first.function,
            code,
            indent,
            unit: indentation_unit(file.text, first.function, indent),
            name: self.table_name(set, proposal.tests[first.position].subject),
            columns,
            rows: set
                .iter()
                .zip(comments.of_rows)
                .map(|(member, comments)| Row { run: member.run, comments })
                .collect(),
            deletions,
            has_broken_row: Cell::new(false),
        };
        if !merge.name.is_empty() {
            file.require_no_filter(&merge.name)?;
            let account = explain::account(file.link, &file.runs, first.run);
            require(account.reads_title.is_none(), "their names are an input, and a table would change them")?;
        }
        let table = file.syntax.table(&merge)?;
        let written: Vec<_> = merge.columns.iter().filter(|column| file.syntax.writes_column(&merge, column)).collect();
        readability::check_columns(&merge, &written)?;
        let text = edit::apply(file.text, first.lines.clone(), [&table.edits[..], &merge.deletions].concat());
        let lines_with_gaps = set.iter().map(|member| file.text[member.lines.clone()].lines().count() + 1);
        readability::check_length(&merge, lines_with_gaps.sum(), &text)?;
        let mut steps = vec![Step::Edit(Edit::replace(first.lines.clone(), text))];
        steps.extend(set[1..].iter().map(|member| Step::RemoveLines(member.lines.clone())));
        steps.extend(table.imports.into_iter().map(Step::Edit));
        self.commit(steps)?;
        self.names.push(merge.name);
        Ok(())
    }

    fn table_name(&self, set: &[&Member<'a, 'w>], subject: &str) -> String {
        let file = self.file;
        let old = set.iter().map(|member| member.run.declaration.child(Role::Name).map(Node::text));
        let Some(old) = old.collect::<Option<Vec<_>>>() else { return String::new() };
        let owner = set[0].function.owner();
        let is_taken = |name: &str| {
            let is_in_scope = match owner {
                Some(class) => file.link.class_member(class, name).is_some(),
                None => {
                    let neighbours = file.neighbours().into_iter().filter_map(|path| file.link.module(path));
                    neighbours.chain([file.module]).any(|module| module.top_level(name).is_some())
                }
            };
            // A method of that name would hide a function that the file imports.
            let is_called = || {
                file.module
                    .root()
                    .subtree()
                    .any(|node| node.is(Kind::Name) && node.role() == Role::Callee && node.text() == name)
            };
            self.names.iter().any(|given| given == name) || !old.contains(&name) && (is_in_scope || is_called())
        };
        names::of_table(file.syntax.dialect(), &old, subject, is_taken)
    }
}

fn indentation_unit<'w>(text: &'w str, function: Node<'w>, indent: &str) -> &'w str {
    let inner = function.statements().next().map(|first| indent_at(text, first.span().range().start));
    let of_file = || text.lines().map(|line| indent_at(line, 0)).find(|found| !matches!(*found, "" | " "));
    inner.and_then(|inner| inner.strip_prefix(indent)).filter(|unit| !unit.is_empty()).or_else(of_file).unwrap_or("  ")
}
