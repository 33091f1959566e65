//! Removing a test, with the groups that it leaves empty.

use super::edit::Step;
use super::{Attempt, Rewriter, require};
use crate::ir::{Flags, Kind, Node, Role, Span};
use crate::suite::{Group, TestRun};

impl<'w> Rewriter<'_, 'w> {
    /// Removes the test that is declared at `span`.
    pub fn remove_test(&mut self, span: Span) -> Attempt<()> {
        let (file, known) = (self.file, self.removed.len());
        let run = file.run_at(span)?;
        self.require_untouched(&span.range())?;
        file.require_unreferenced(run.declaration)?;
        self.removed.push(run.declaration);
        let outcome = self.widest_removal(run).and_then(|widest| file.lines(widest));
        let lines = outcome.inspect_err(|_| self.removed.truncate(known))?;
        self.steps.retain(|step| !lines.contains(&step.range().start));
        self.steps.push(Step::RemoveLines(lines));
        Ok(())
    }

    /// The test's declaration, or the outermost group that has nothing else to run.
    fn widest_removal(&mut self, run: &TestRun<'w>) -> Attempt<Node<'w>> {
        let fails_when_empty = self.file.syntax.dialect().fails_when_empty;
        let mut groups = run.groups().into_iter().rev().filter(|group| group.title.is_some()).peekable();
        let mut widest = run.declaration;
        while groups.peek().is_none_or(|group| self.is_emptied(group))
            && let Some(group) = self.emptied_group_around(widest)
        {
            self.removed.push(group);
            widest = group;
            groups.next();
        }
        let is_emptied = groups.peek().is_some_and(|group| self.is_emptied(group));
        let is_hollow = widest.parent().is_some_and(|parent| {
            !parent.is(Kind::Module) && parent.all(widest.role()).all(|sibling| self.is_removed(sibling))
        });
        require(!(is_hollow || is_emptied && fails_when_empty), "it would leave the code around it without a test")?;
        let is_file_kept_empty = fails_when_empty && self.leaves_no_test() && !self.leaves_file_spent();
        require(!is_file_kept_empty, "it is the last test of a file that other files import")?;
        self.require_locals_used(widest)?;
        Ok(widest)
    }

    fn emptied_group_around(&self, statement: Node<'w>) -> Option<Node<'w>> {
        let holder = statement.ancestors().find(|outer| matches!(outer.kind(), Kind::Function | Kind::Class))?;
        let group = self.file.syntax.group(self.file, holder)?;
        let belongs = |run: &&TestRun<'w>| {
            run.class == Some(group) || run.declaration != group && group.contains(run.declaration)
        };
        let is_empty = self.file.runs.iter().filter(belongs).all(|run| self.is_removed(run.declaration));
        let stands_alone = matches!(group.role(), Role::Statement | Role::Member);
        (is_empty && stands_alone && self.file.require_unreferenced(group).is_ok()).then_some(group)
    }

    fn is_emptied(&self, group: &Group<'w>) -> bool {
        let is_inside = |run: &TestRun<'w>| run.groups().into_iter().any(|outer| std::ptr::eq(outer, group));
        self.file.runs.iter().all(|run| self.is_removed(run.declaration) || !is_inside(run))
    }

    /// A compiler or linter may reject a local variable that nothing reads.
    fn require_locals_used(&self, statement: Node<'w>) -> Attempt<()> {
        let is_local = |variable: &Node<'w>| {
            variable.writer().is_some_and(|writer| writer.is(Kind::Assign) && writer.role() == Role::Statement)
                && variable.enclosing(Kind::Function).is_some()
        };
        let is_unused = |variable: &Node<'w>| {
            !self.is_removed(*variable)
                && variable.occurrences().all(|used| used.writer().is_some() || self.is_removed(used))
        };
        match statement.subtree().filter_map(Node::binding).filter(is_local).find(is_unused) {
            Some(variable) => Err(format!("it would leave `{}` unused", variable.text())),
            None => Ok(()),
        }
    }

    pub(super) fn is_removed(&self, node: Node<'w>) -> bool {
        self.removed.iter().any(|removed| removed.contains(node))
    }

    fn leaves_no_test(&self) -> bool {
        !self.file.runs.is_empty() && self.file.runs.iter().all(|run| self.is_removed(run.declaration))
    }

    pub(super) fn leaves_file_spent(&self) -> bool {
        let is_private = |statement: Node<'w>| {
            let exports = |node: Node<'w>| node.has(Flags::EXPORTED) || node.text() == "exports";
            self.file.syntax.dialect().fails_when_empty && !statement.subtree().any(exports)
        };
        let is_idle = |statement: Node<'w>| {
            matches!(statement.kind(), Kind::Import | Kind::Pragma)
                || self.is_removed(statement)
                || is_private(statement)
        };
        self.leaves_no_test() && self.file.module.root().statements().all(is_idle)
    }
}
