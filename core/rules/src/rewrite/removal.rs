//! Removing a test. Its group, class or file goes with it only if nothing else is in there, because
//! any other statement may be a check that the audit does not list.

use std::ops::Range;

use testaudit_ir::suite::{Group, TestRun};
use testaudit_ir::{Kind, Node, Role, Span};

use super::edit::Step;
use super::{Attempt, Rewriter, comments, imports, require};

impl<'w> Rewriter<'_, 'w> {
    /// Removes the test that is declared at `span`.
    pub fn remove_test(&mut self, span: Span) -> Attempt<()> {
        let (file, known) = (self.file, self.removed.len());
        let run = file.run_at(span)?;
        self.require_untouched(&span.range())?;
        file.require_unreferenced(run.declaration)?;
        file.require_no_doc_example(run.declaration)?;
        file.require_unpicked(run, &[run.declaration])?;
        let mut titles = run.groups().into_iter().filter_map(|group| group.title.as_deref());
        titles.try_for_each(|title| file.require_no_filter(title))?;
        self.removed.push(run.declaration);
        let outcome = self.widest_removal(run).and_then(|widest| file.lines(widest));
        let lines = outcome.inspect_err(|_| self.removed.truncate(known))?;
        self.steps.retain(|step| !lines.contains(&step.range().start));
        self.steps.push(Step::RemoveLines(lines));
        Ok(())
    }

    /// The test's declaration, or the outermost group that holds nothing else.
    fn widest_removal(&mut self, run: &TestRun<'w>) -> Attempt<Node<'w>> {
        let file = self.file;
        let mut groups = run.groups().into_iter().rev().filter(|group| group.title.is_some()).peekable();
        let mut widest = run.declaration;
        while groups.peek().is_none_or(|group| self.is_emptied(group))
            && let Some(group) = self.emptied_group_around(widest)
        {
            self.removed.push(group);
            widest = group;
            groups.next();
        }
        let fails_when_empty = file.syntax.fails_when_empty(file, run);
        let is_emptied = groups.peek().is_some_and(|group| self.is_emptied(group));
        let is_hollow = widest.parent().is_some_and(|parent| {
            !parent.is(Kind::Module) && parent.all(widest.role()).all(|sibling| self.is_removed(sibling))
        });
        require(!(is_hollow || is_emptied && fails_when_empty), "it is the last test of a group that has more in it")?;
        if self.leaves_no_test() {
            require(
                !fails_when_empty || self.leaves_file_spent(),
                "it is the last test of a file that has more in it",
            )?;
            file.require_unnamed()?;
        } else {
            imports::require_no_effect_lost(file, widest, |node| self.is_removed(node))?;
        }
        if !self.leaves_file_spent() {
            file.syntax.check_rest(file, &|node| self.is_removed(node))?;
        }
        self.require_locals_used(widest)?;
        Ok(widest)
    }

    fn emptied_group_around(&self, statement: Node<'w>) -> Option<Node<'w>> {
        let file = self.file;
        let holder = statement.ancestors().find(|outer| matches!(outer.kind(), Kind::Function | Kind::Class))?;
        let group = file.syntax.group(file, holder)?;
        let belongs = |run: &&TestRun<'w>| {
            run.class == Some(group) || run.declaration != group && group.contains(run.declaration)
        };
        let parts: Vec<_> =
            if holder.is(Kind::Class) { holder.all(Role::Member).collect() } else { holder.statements().collect() };
        let is_empty = file.runs.iter().filter(belongs).all(|run| self.is_removed(run.declaration))
            && self.is_all_gone(group, &parts, file.code(group));
        let stands_alone = matches!(group.role(), Role::Statement | Role::Member);
        let is_unneeded = || file.require_no_doc_example(group).and_then(|()| file.require_unreferenced(group)).is_ok();
        (is_empty && stands_alone && is_unneeded()).then_some(group)
    }

    /// Whether nothing is left of a container's `parts`, nor a comment `within` it but its own documentation.
    fn is_all_gone(&self, container: Node<'w>, parts: &[Node<'w>], within: Range<usize>) -> bool {
        let file = self.file;
        if !parts.iter().all(|&part| self.is_removed(part) || file.syntax.is_idle(file, part)) {
            return false;
        }
        let removed = parts.iter().filter(|part| self.is_removed(**part)).filter_map(|part| file.lines(*part).ok());
        let gone: Vec<_> = removed.chain(container.child(Role::Doc).map(|doc| doc.span().range())).collect();
        let comments = comments::of(file, container, within);
        comments.iter().all(|comment| gone.iter().any(|range| range.contains(&comment.range.start)))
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

    /// What stands above the first statement, such as a licence, is about the file and may go with it.
    pub(super) fn leaves_file_spent(&self) -> bool {
        let (file, root) = (self.file, self.file.module.root());
        let statements: Vec<_> = root.statements().collect();
        let start = statements.first().map_or(0, |first| first.span().range().start);
        self.leaves_no_test()
            && !file.has_doc_example(0..file.text.len())
            && self.is_all_gone(root, &statements, start..file.text.len())
    }
}
