//! Removing a row from a table.

use testaudit_ir::suite::{Context, Rows, TestRun};
use testaudit_ir::{Kind, Node, Role, Span};

use super::edit::{Step, line_start, next_line};
use super::{Attempt, Edit, Rewriter, require};

impl<'w> Rewriter<'_, 'w> {
    /// Removes the row at `repeat`, which the tests at `tests` run. Where it is the row at `first` too,
    /// the rows are lines of that text.
    pub fn remove_row(&mut self, repeat: Span, first: Option<Span>, tests: &[Span]) -> Attempt<()> {
        let file = self.file;
        let row = file.module.root().subtree().find(|node| node.span() == repeat).ok_or("the row was not found")?;
        let list = row.parent().ok_or("the row was not found")?;
        self.require_untouched(&repeat.range())?;
        for run in file.runs.iter().filter(|run| tests.contains(&run.declaration.span())) {
            file.require_unpicked(run, &[run.declaration])?;
            self.require_uncounted(run, list)?;
        }
        let mut steps = match list.kind() {
            _ if first == Some(repeat) => self.repeated_lines(row)?,
            Kind::Template => vec![self.line_of_template(row)?],
            _ => vec![self.item(row, list)?],
        };
        let companions = file.syntax.companions(file, list, row)?;
        let mut labels = companions.iter().chain([&row]).flat_map(|item| item.subtree()).filter_map(Node::string);
        labels.try_for_each(|label| file.require_no_filter(label))?;
        for &item in &companions {
            steps.push(self.item(item, item.parent().unwrap_or(list))?);
        }
        self.commit(steps)?;
        self.removed.push(row);
        Ok(())
    }

    /// Where the rows are passes of a loop in one test, the rest of the test may count them.
    fn require_uncounted(&self, run: &TestRun<'w>, list: Node<'w>) -> Attempt<()> {
        let file = self.file;
        let leads_to_list = |node: Node<'w>| node == list || file.link.value_of(node).contains(list);
        let is_own_table = |context: &Context<'w>| match context {
            Context::Table(table) => match &table.rows {
                Rows::Listed(rows) => rows.iter().any(|row| list.contains(row.node)),
                Rows::Computed { source, .. } | Rows::Unknown(source) => source.subtree().any(leads_to_list),
            },
            _ => false,
        };
        let Some(function) = run.function.filter(|_| !run.full_context().any(is_own_table)) else { return Ok(()) };
        let runs_rows = |statement: &Node<'w>| !statement.is(Kind::Assign) && statement.subtree().any(leads_to_list);
        let Some(repetition) = function.statements().find(runs_rows) else { return Ok(()) };
        let mut later = function.statements().skip_while(|statement| *statement != repetition).skip(1);
        require(later.all(|statement| statement.is(Kind::Loop)), "the code after its loop may count the rows")?;
        let is_counter = |node: &Node<'w>| {
            let is_for_one_row = node.enclosing(Kind::Function).is_some_and(|inner| repetition.contains(inner))
                && node.child(Role::Object).and_then(Node::scope).is_some_and(|scope| repetition.contains(scope));
            node.role() == Role::Callee && file.syntax.dialect().counters.contains(&node.text()) && !is_for_one_row
        };
        match run.hooks().chain([function]).flat_map(Node::subtree).find(is_counter) {
            Some(counter) => Err(format!("`{}` on line {} counts what its rows do", counter.text(), counter.line())),
            None => Ok(()),
        }
    }

    fn item(&self, row: Node<'w>, list: Node<'w>) -> Attempt<Step> {
        let (text, range) = (self.file.text, row.span().range());
        let is_wrapped =
            text[..range.start].trim_end().ends_with('(') && text[range.end..].trim_start().starts_with(')');
        require(!is_wrapped, "the row stands in parentheses of its own")?;
        let has_heredoc = row.subtree().any(|part| self.file.is_heredoc(part));
        require(!has_heredoc, "the row holds a heredoc")?;
        // A tuple that comes down to one element is no tuple without its comma.
        let is_second = list.all(row.role()).nth(1) == Some(row);
        Ok(Step::RemoveItem { range, keeps_comma: list.tag() == "tuple" && is_second })
    }

    /// In a table that is a template, a row is the line of its first value.
    fn line_of_template(&self, value: Node<'w>) -> Attempt<Step> {
        let (text, start) = (self.file.text, value.span().range().start);
        let line = line_start(text, start)..next_line(text, start);
        let (before, whole) = (text[line.start..start].trim(), text[line.clone()].trim());
        let is_balanced = whole.matches('{').count() == whole.matches('}').count();
        require(before == "${" && whole.ends_with('}') && is_balanced, "the row is not a line of its own")?;
        Ok(Step::Edit(Edit::delete(line)))
    }

    fn repeated_lines(&self, block: Node<'w>) -> Attempt<Vec<Step>> {
        let (mut steps, mut seen, mut offset) = (Vec::new(), Vec::new(), block.span().range().start);
        for line in self.file.source(block).split_inclusive('\n') {
            let is_row = !line.trim().is_empty() && !line.trim_start().starts_with('#');
            if is_row && seen.contains(&line) {
                steps.push(Step::Edit(Edit::delete(offset..offset + line.len())));
            }
            seen.push(line);
            offset += line.len();
        }
        require(!steps.is_empty(), "the equal rows of its text are not written alike")?;
        Ok(steps)
    }
}
