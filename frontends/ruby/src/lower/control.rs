//! Branches, loops and exception handling.

use testaudit_ir::{Draft, Kind, Role, Span};
use testaudit_syntax::{Lower, Syntax};

use super::literals::with_braces;
use super::{Lowerer, operator, parts};

impl<'s> Lowerer<'s> {
    /// A `Block`; with `rescue` or `ensure` clauses, its one statement is a `Try`.
    pub(super) fn body(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let is_clause = |part: &Syntax<'s>| matches!(part.kind(), "rescue" | "else" | "ensure");
        let mut block = Draft::new(Kind::Block, syntax.span());
        self.add_statements(&mut block, parts(syntax).filter(|part| !is_clause(part)));
        if !parts(syntax).any(|part| is_clause(&part)) {
            return block;
        }
        let mut attempt = Draft::new(Kind::Try, syntax.span()).child(Role::Body, block);
        for clause in parts(syntax).filter(is_clause) {
            match clause.kind() {
                "rescue" => attempt.push(Role::Element, self.rescue(clause)),
                "else" => attempt.push(Role::Else, self.lower(clause)),
                _ => attempt.push(Role::Finally, self.lower(clause)),
            }
        }
        as_block(attempt)
    }

    /// Parentheses or an interpolation: its one expression, else a `Block`.
    pub(super) fn grouped(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut inside = parts(syntax);
        match (inside.next(), inside.next()) {
            (Some(only), None) => self.lower(only),
            _ => self.body(syntax),
        }
    }

    fn rescue(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let inside = |field| syntax.field(field).into_iter().flat_map(parts);
        Draft::new(Kind::Catch, syntax.span())
            .children(Role::Type, inside("exceptions").map(|class| self.lower(class)))
            .children(Role::Target, inside("variable").map(|variable| self.target(variable)))
            .children(Role::Body, self.lower_field(syntax, "body"))
    }

    pub(super) fn rescue_modifier(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let body = self.lower_field(syntax, "body").map(as_block);
        let handler = self.lower_field(syntax, "handler").map(as_block);
        let catch = Draft::new(Kind::Catch, syntax.span()).children(Role::Body, handler);
        Draft::new(Kind::Try, syntax.span()).children(Role::Body, body).child(Role::Element, catch)
    }

    pub(super) fn branch(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let condition = self.condition(syntax);
        let modified = self.lower_field(syntax, "body");
        Draft::new(Kind::Branch, syntax.span())
            .children(Role::Condition, condition)
            .children(Role::Then, modified.map(as_block).or_else(|| self.lower_field(syntax, "consequence")))
            .children(Role::Else, self.lower_field(syntax, "alternative"))
    }

    /// The condition under which the body runs.
    fn condition(&mut self, syntax: Syntax<'s>) -> Option<Draft<'s>> {
        let condition = self.lower_field(syntax, "condition")?;
        let (span, is_negated) =
            (condition.span, syntax.kind().starts_with("unless") || syntax.kind().starts_with("until"));
        Some(if is_negated { operator("!", [condition], span) } else { condition })
    }

    pub(super) fn switch(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let tag = if syntax.kind() == "case_match" { "patterns" } else { "" };
        let mut switch = Draft::new(Kind::Switch, syntax.span()).tag(tag);
        for part in parts(syntax) {
            let case = Draft::new(Kind::Case, part.span());
            let case = match part.kind() {
                "when" => case.children(Role::Condition, part.fields("pattern").map(|pattern| self.grouped(pattern))),
                "in_clause" => case.children(Role::Condition, self.guarded_pattern(part)),
                "else" => case.child(Role::Body, self.lower(part)),
                _ => {
                    switch.push(Role::Value, self.lower(part));
                    continue;
                }
            };
            switch.push(Role::Element, case.children(Role::Body, self.lower_field(part, "body")));
        }
        switch
    }

    fn guarded_pattern(&mut self, clause: Syntax<'s>) -> Option<Draft<'s>> {
        let pattern = self.pattern(clause.field("pattern")?);
        let Some(guard) = self.lower_field(clause, "guard") else { return Some(pattern) };
        Some(
            Draft::new(Kind::Other, pattern.span.to(guard.span)).tag("guarded").children(Role::Extra, [pattern, guard]),
        )
    }

    pub(super) fn conditional_loop(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let draft = Draft::new(Kind::Loop, syntax.span());
        if syntax.field("body").is_some_and(|body| body.kind() == "begin") {
            let body = self.lower_field(syntax, "body");
            return draft.tag("do").children(Role::Body, body).children(Role::Condition, self.condition(syntax));
        }
        let draft = draft.children(Role::Condition, self.condition(syntax));
        draft.children(Role::Body, self.lower_field(syntax, "body").map(as_block))
    }

    pub(super) fn for_loop(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        Draft::new(Kind::Loop, syntax.span())
            .children(Role::Target, syntax.field("pattern").map(|pattern| self.target(pattern)))
            .children(Role::Value, syntax.field("value").map(|value| self.grouped(value)))
            .children(Role::Body, self.lower_field(syntax, "body"))
    }

    pub(super) fn jump(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let span = syntax.span();
        let jump = match syntax.kind() {
            "return" => Draft::new(Kind::Return, span),
            "break" => Draft::new(Kind::Jump, span).text("break"),
            _ => Draft::new(Kind::Jump, span).text("continue"),
        };
        let values = parts(syntax).flat_map(parts).map(|value| self.lower(value)).collect();
        jump.children(Role::Value, as_one_value(with_braces(values), span))
    }
}

pub(super) fn as_block(draft: Draft<'_>) -> Draft<'_> {
    if draft.kind == Kind::Block { draft } else { Draft::new(Kind::Block, draft.span).child(Role::Statement, draft) }
}

fn as_one_value(mut values: Vec<Draft<'_>>, span: Span) -> Option<Draft<'_>> {
    if values.len() > 1 || values.iter().any(|value| value.kind == Kind::Spread) {
        return Some(Draft::new(Kind::Collection, span).children(Role::Element, values));
    }
    values.pop()
}
