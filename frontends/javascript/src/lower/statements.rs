//! Blocks, declarations and control flow.

use testaudit_ir::{Declares, Draft, Flags, Kind, Role, Span};
use testaudit_syntax::{Lower, Syntax, leaves};

use super::{Lowerer, has_token};

impl<'s> Lowerer<'s> {
    pub(super) fn block(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut block = Draft::new(Kind::Block, syntax.span()).flag(Flags::SCOPE);
        self.add_statements(&mut block, syntax);
        block
    }

    pub(super) fn add_statements(&mut self, block: &mut Draft<'s>, syntax: Syntax<'s>) {
        let hidden = self.enter_merged_names(syntax);
        let mut start = block.span.start;
        for statement in syntax.named_children() {
            self.add_statement(block, statement);
            if let Some(last) = block.children.last_mut() {
                self.add_expected_errors(last, Span { start, end: statement.span().end });
            }
            start = statement.span().end;
        }
        self.leave_merged_names(hidden);
    }

    /// One statement of the source may be several in the IR, or none.
    pub(super) fn add_statement(&mut self, block: &mut Draft<'s>, syntax: Syntax<'s>) {
        match syntax.kind() {
            "empty_statement" | "hash_bang_line" => {}
            "export_statement" => self.add_export(block, syntax),
            "lexical_declaration" | "variable_declaration" | "using_declaration" => {
                for declarator in syntax.named_children() {
                    let declaration = self.declarator(syntax, declarator);
                    block.push(Role::Statement, self.documented(declaration, syntax));
                }
            }
            _ => {
                let statement = self.lower(syntax);
                block.push(Role::Statement, self.documented(statement, syntax));
            }
        }
    }

    /// A declaration where only one node may stand, as at the head of a loop.
    pub(super) fn as_one_statement(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut block = Draft::new(Kind::Block, syntax.span());
        self.add_statement(&mut block, syntax);
        if block.children.len() == 1 { block.children.remove(0) } else { block }
    }

    fn declarator(&mut self, declaration: Syntax<'s>, syntax: Syntax<'s>) -> Draft<'s> {
        if syntax.kind() != "variable_declarator" {
            return self.lower(syntax);
        }
        let keyword = declaration.children().next().map_or("", Syntax::kind);
        let shape = [("name", Role::Target), ("type", Role::Type), ("value", Role::Value)];
        let mut assign = self.shaped(syntax, Kind::Assign, &shape).tag(keyword).declaring(declares(keyword));
        if declaration.named_children().nth(1).is_none() {
            assign.span = declaration.span();
        }
        self.import_if_loaded(assign.flag_if(keyword == "const", Flags::FINAL), syntax)
    }

    pub(super) fn branch(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let shape = [("condition", Role::Condition), ("consequence", Role::Then), ("alternative", Role::Else)];
        let tag = if syntax.kind() == "ternary_expression" { "ternary" } else { "" };
        self.shaped_without(syntax, Kind::Branch, &shape, &["if", "?"]).tag(tag)
    }

    pub(super) fn loop_over(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let shape = [("left", Role::Target), ("right", Role::Value), ("body", Role::Body)];
        let mut repeated = self.shaped_without(syntax, Kind::Loop, &shape, &["for", "operator"]);
        if let (Some(keyword), Some(target)) = (syntax.field("kind"), repeated.child_mut(Role::Target)) {
            target.declare(declares(keyword.kind()));
        }
        repeated.tag(if has_token(syntax, "in") { "keys" } else { "" }).flag(Flags::SCOPE)
    }

    pub(super) fn conditional_loop(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut repeated = Draft::new(Kind::Loop, syntax.span()).flag(Flags::SCOPE);
        for part in syntax.named_children().filter(|part| part.kind() != "empty_statement") {
            let role = match part.field_name() {
                "initializer" => Role::Initial,
                "condition" => Role::Condition,
                "increment" => Role::Update,
                "body" => Role::Body,
                _ => Role::Extra,
            };
            repeated.push(role, self.lower(part));
        }
        repeated.tag(if syntax.kind() == "do_statement" { "do" } else { "" })
    }

    pub(super) fn switch(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut switch = self.shaped_without(syntax, Kind::Switch, &[("value", Role::Value)], &["switch", "body"]);
        let mut conditions = Vec::new();
        let mut clauses = syntax.field("body").into_iter().flat_map(Syntax::named_children).peekable();
        while let Some(clause) = clauses.next() {
            if clause.fault().is_some() {
                switch.push(Role::Extra, self.lower(clause));
                continue;
            }
            conditions.extend(self.lower_field(clause, "value"));
            let is_case = |clause: &Syntax<'s>| clause.kind() == "switch_case";
            if clause.field("body").is_none() && is_case(&clause) && clauses.peek().is_some_and(is_case) {
                continue;
            }
            let mut body = Draft::new(Kind::Block, clause.span());
            for statement in clause.named_children().filter(|child| child.field_name() != "value") {
                self.add_statement(&mut body, statement);
            }
            let tag = if clauses.peek().is_none() || leaves(&body) { "" } else { "falls-through" };
            let span = conditions.first().map_or(clause.span(), |first| first.span.to(clause.span()));
            let case = Draft::new(Kind::Case, span).tag(tag).children(Role::Condition, conditions.drain(..));
            switch.push(Role::Element, case.child(Role::Body, body));
        }
        switch.flag(Flags::SCOPE)
    }

    pub(super) fn attempt(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let shape = [("body", Role::Body), ("handler", Role::Element), ("finalizer", Role::Finally)];
        self.shaped_without(syntax, Kind::Try, &shape, &["try"])
    }

    /// The annotation of a caught value selects nothing, so it is no `Type`.
    pub(super) fn catch(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let shape = [("parameter", Role::Target), ("body", Role::Body)];
        let mut catch = self.shaped_without(syntax, Kind::Catch, &shape, &["catch"]).flag(Flags::SCOPE);
        if let Some(target) = catch.child_mut(Role::Target) {
            target.declare(Declares::InBlock);
        }
        catch
    }

    pub(super) fn jump(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let keyword = if syntax.kind() == "break_statement" { "break" } else { "continue" };
        self.shaped_without(syntax, Kind::Jump, &[], &[keyword]).text(keyword)
    }
}

fn declares(keyword: &str) -> Declares {
    if keyword == "var" { Declares::InFunction } else { Declares::InBlock }
}
