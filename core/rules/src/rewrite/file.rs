//! A file as it stands before any edit.

use std::cell::OnceCell;
use std::ops::Range;

use testaudit_ir::link::Link;
use testaudit_ir::suite::{Context, TestRun};
use testaudit_ir::{Flags, Kind, Module, Node, Role, Span, path};

use super::edit::{indent_at, line_end, line_start, next_line, starts_line};
use super::{Attempt, Syntax, TextIndex, require};

pub struct File<'a, 'w> {
    pub link: &'a Link<'w>,
    pub module: &'w Module,
    pub text: &'w str,
    pub(super) syntax: &'w dyn Syntax,
    pub(super) index: &'a TextIndex,
    /// Those of each test file that runs a test of this one.
    pub(super) runs: Vec<TestRun<'w>>,
    /// The other files that may name its definitions.
    users: OnceCell<Vec<&'w str>>,
}

impl<'a, 'w> File<'a, 'w> {
    /// `runners` are the test files that run its tests.
    pub fn open(
        link: &'a Link<'w>,
        index: &'a TextIndex,
        path: &str,
        text: &'w str,
        runners: &[&str],
    ) -> Attempt<Self> {
        let frontend = link.frontend();
        let syntax = super::syntax_of(frontend).ok_or("its frontend cannot write tests")?;
        require(frontend.is_test_code(link, path), "it is not test code")?;
        let module = link.try_module(path)?;
        require(!module.root().has(Flags::DAMAGED), "its file has a syntax error")?;
        let suites = runners.iter().filter_map(|runner| link.module(runner)).map(|runner| frontend.suite(link, runner));
        let runs = suites.flat_map(|suite| suite.runs).collect();
        let file = File { link, module, text, syntax, index, runs, users: OnceCell::new() };
        file.require_no_position_picked()?;
        Ok(file)
    }

    pub fn source(&self, node: Node<'w>) -> &'w str {
        &self.text[node.span().range()]
    }

    pub(super) fn is_heredoc(&self, node: Node<'w>) -> bool {
        !node.is(Kind::Token) && self.syntax.dialect().heredoc.is_some_and(|mark| self.source(node).starts_with(mark))
    }

    pub(super) fn usual_quote(&self) -> char {
        let strings = || self.module.root().subtree().filter(|node| node.is(Kind::Text));
        let count = |quote: char| strings().filter(|node| self.source(*node).starts_with(quote)).count();
        if count('\'') > count('"') { '\'' } else { '"' }
    }

    pub(super) fn run_at(&self, span: Span) -> Attempt<&TestRun<'w>> {
        let is_there = |node: Node<'w>| node.module().id == self.module.id && node.span() == span;
        let run = self.runs.iter().find(|run| is_there(run.declaration)).ok_or("its declaration was not found")?;
        require(matches!(run.declaration.role(), Role::Statement | Role::Member), "it is part of an expression")?;
        Ok(run)
    }

    /// Every run of a test: one for each class or group that takes it in.
    pub(super) fn runs_of(&self, declaration: Node<'w>) -> impl Iterator<Item = &TestRun<'w>> {
        self.runs.iter().filter(move |run| run.declaration == declaration)
    }

    pub(super) fn has_doc_example(&self, within: Range<usize>) -> bool {
        let starts_line = |prompt: &str| {
            self.text[within.clone()]
                .lines()
                .any(|line| line.trim_start_matches([' ', '\t', '"', '\'']).starts_with(prompt))
        };
        self.syntax.dialect().doc_example.is_some_and(starts_line)
    }

    /// Comparison leaves documentation out, though a runner may check the examples in it.
    pub(super) fn require_no_doc_example(&self, declaration: Node<'w>) -> Attempt<()> {
        let has_example = declaration.child(Role::Doc).is_some_and(|doc| self.has_doc_example(doc.span().range()));
        require(!has_example, "its documentation holds an example that may be run")
    }

    /// A statement with its decorators, and without the comment that documents it.
    pub(super) fn code(&self, statement: Node<'w>) -> Range<usize> {
        let Range { mut start, end } =
            statement.all(Role::Annotation).fold(statement.span(), |span, part| span.to(part.span())).range();
        if let Some(doc) = statement.child(Role::Doc).filter(|doc| doc.span().range().contains(&start)) {
            start = self.text.len() - self.text[doc.span().range().end..].trim_start().len();
        }
        start..self.text[..end].trim_end().len().max(start)
    }

    /// The whole lines of a statement, and those of the comments right above it.
    pub(super) fn lines(&self, statement: Node<'w>) -> Attempt<Range<usize>> {
        let (code, mark) = (self.code(statement), self.syntax.dialect().comment);
        let rest = self.text[code.end..line_end(self.text, code.end)].trim_start_matches([';', ' ', '\t']);
        let is_alone = starts_line(self.text, code.start) && (rest.is_empty() || rest.starts_with(mark));
        require(is_alone, "it shares a line with other code")?;
        let last_line = line_start(self.text, code.end);
        let opens_heredoc = |node: Node<'w>| node.span().range().start >= last_line && self.is_heredoc(node);
        require(!statement.subtree().any(opens_heredoc), "its heredoc ends after it")?;
        Ok(self.comments_above(statement, line_start(self.text, code.start))..next_line(self.text, code.end))
    }

    fn comments_above(&self, statement: Node<'w>, first_line: usize) -> usize {
        let ends = statement.parent().into_iter().flat_map(Node::children).map(|sibling| sibling.span().range().end);
        let floor = ends.filter(|&end| end < first_line).max().unwrap_or(0);
        let (text, mark) = (self.text, self.syntax.dialect().comment);
        let mut start = first_line;
        while start > 0 {
            let above = &text[..start - 1];
            let opening = above.trim_end_matches(' ').ends_with("*/").then(|| above.rfind("/*")).flatten();
            let line = line_start(text, opening.unwrap_or(above.len()));
            let words = text[line..start].trim_start();
            let is_comment = words.starts_with(mark) || opening.is_some() && words.starts_with("/*");
            if !is_comment || line < floor || indent_at(text, line) != indent_at(text, first_line) {
                return start;
            }
            start = line;
        }
        // What opens a file is about the file.
        first_line
    }

    /// Refuses a function or class whose name other code relies on: by a call, or by overriding it.
    pub(super) fn require_unreferenced(&self, declaration: Node<'w>) -> Attempt<()> {
        let Some(name) = declaration.child(Role::Name) else { return Ok(()) };
        let owner = declaration.owner();
        let is_related = |class: Node<'w>| {
            owner.is_some_and(|owner| {
                self.link.classes_of(class).contains(&owner) || self.link.classes_of(owner).contains(&class)
            })
        };
        let refers = |node: Node<'w>| match node.kind() {
            _ if node.text() != name.text() || declaration.contains(node) => false,
            Kind::Name if node.role() == Role::Name => node.owner().is_some_and(is_related),
            Kind::Name if node.module().id == self.module.id => true,
            Kind::Name => node.binding().is_none(),
            Kind::Member | Kind::Imported => true,
            _ => false,
        };
        let users = self.users().iter().filter(|user| self.link.text(user).is_some_and(|it| it.contains(name.text())));
        let bases = owner.into_iter().flat_map(|owner| self.link.classes_of(owner)).map(Node::module);
        let bases = bases.filter(|base| base.id != self.module.id);
        let mut modules = users.filter_map(|user| self.link.module(user)).chain(bases).chain([self.module]);
        match modules.find_map(|module| module.root().subtree().find(|node| refers(*node))) {
            Some(user) => Err(format!("{}:{} relies on the name `{}`", user.path(), user.line(), name.text())),
            None => Ok(()),
        }
    }

    /// The files that see this one's names without an import.
    pub(super) fn neighbours(&self) -> Vec<&'w str> {
        let listed = self.runs.iter().take(1).flat_map(TestRun::full_context).find_map(|context| match context {
            Context::Neighbours(files) => Some(files.to_vec()),
            _ => None,
        });
        listed.unwrap_or_default().into_iter().filter(|file| *file != self.module.path).collect()
    }

    fn users(&self) -> &[&'w str] {
        self.users.get_or_init(|| {
            let own = self.module.path.as_str();
            let classes = self.module.root().statements().filter(|statement| statement.is(Kind::Class));
            let words: Vec<_> = classes.filter_map(Node::name).chain([path::stem(own)]).collect();
            let mut users = self.link.files_containing(&self.link.project_of(own), path::extension(own), &words);
            users.retain(|user| *user != own);
            users.extend(self.neighbours());
            users
        })
    }
}
