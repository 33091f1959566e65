//! Removing a row from a table.

use super::edit::{Step, line_start, next_line};
use super::{Attempt, Edit, Rewriter, require};
use crate::ir::{Kind, Node, Span};

impl<'w> Rewriter<'_, 'w> {
    /// Removes the row at `repeat`. Where it is the row at `first` too, the rows are lines of that text.
    pub fn remove_row(&mut self, repeat: Span, first: Option<Span>) -> Attempt<()> {
        let file = self.file;
        let row = file.module.root().subtree().find(|node| node.span() == repeat).ok_or("the row was not found")?;
        let list = row.parent().ok_or("the row was not found")?;
        self.require_untouched(&repeat.range())?;
        file.syntax.check_list(list)?;
        let steps = match list.kind() {
            _ if first == Some(repeat) => self.repeated_lines(row)?,
            Kind::Template => vec![self.line_of_template(row)?],
            _ => vec![self.item(row, list)?],
        };
        self.commit(steps)?;
        self.removed.push(row);
        Ok(())
    }

    fn item(&self, row: Node<'w>, list: Node<'w>) -> Attempt<Step> {
        let (text, range) = (self.file.text, row.span().range());
        let is_wrapped =
            text[..range.start].trim_end().ends_with('(') && text[range.end..].trim_start().starts_with(')');
        require(!is_wrapped, "the row stands in parentheses of its own")?;
        let has_heredoc = row.subtree().any(|part| !part.is(Kind::Token) && self.file.source(part).starts_with("<<"));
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
