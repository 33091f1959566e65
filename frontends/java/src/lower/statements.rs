//! Statements.

use testaudit_ir::{Declares, Draft, Flags, Kind, Role};
use testaudit_syntax::{Lower, Syntax, leaves};

use super::{Lowering, name, token};

pub(super) fn jump(syntax: Syntax<'_>) -> Draft<'_> {
    let keyword = syntax.children().next().map_or("", Syntax::text);
    Draft::new(Kind::Jump, syntax.span()).text(keyword).children(Role::Extra, syntax.named_children().map(token))
}

impl<'s> Lowering {
    pub(super) fn block(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut block = Draft::new(Kind::Block, syntax.span()).flag(Flags::SCOPE);
        self.add_statements(&mut block, syntax);
        block
    }

    pub(super) fn add_statements(&mut self, block: &mut Draft<'s>, syntax: Syntax<'s>) {
        for statement in syntax.named_children() {
            self.add_statement(block, statement);
        }
    }

    fn add_statement(&mut self, block: &mut Draft<'s>, statement: Syntax<'s>) {
        match statement.kind() {
            "local_variable_declaration" => self.add_variables(block, statement, Role::Statement),
            _ => block.push(Role::Statement, self.lower(statement)),
        }
    }

    /// A pattern variable outlives its `if` only where the test is negated.
    pub(super) fn branch(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let patterns_before = self.pattern_variables;
        let condition = self.lower_field(syntax, "condition");
        let is_negated = || syntax.field("condition").is_some_and(|test| test.subtree().any(|part| part.kind() == "!"));
        let is_scope = self.pattern_variables > patterns_before && !is_negated();
        Draft::new(Kind::Branch, syntax.span())
            .flag_if(is_scope, Flags::SCOPE)
            .children(Role::Condition, condition)
            .children(Role::Then, self.body(syntax, "consequence"))
            .children(Role::Else, self.body(syntax, "alternative"))
    }

    /// The statement or expression that fills a field; `None` for a lone semicolon.
    fn body(&mut self, syntax: Syntax<'s>, field: &str) -> Option<Draft<'s>> {
        syntax.field(field).filter(|body| body.is_named()).map(|body| self.lower(body))
    }

    fn loop_body(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        self.body(syntax, "body").unwrap_or_else(|| Draft::new(Kind::Block, syntax.span()))
    }

    pub(super) fn conditional_loop(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        Draft::new(Kind::Loop, syntax.span())
            .tag(if syntax.kind() == "do_statement" { "do" } else { "" })
            .children(Role::Condition, self.lower_field(syntax, "condition"))
            .child(Role::Body, self.loop_body(syntax))
    }

    pub(super) fn counting_loop(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        Draft::new(Kind::Loop, syntax.span())
            .flag(Flags::SCOPE)
            .children(Role::Initial, self.sequence(syntax, "init"))
            .children(Role::Condition, self.lower_field(syntax, "condition"))
            .children(Role::Update, self.sequence(syntax, "update"))
            .child(Role::Body, self.loop_body(syntax))
    }

    /// All that fills `field`, as one statement.
    fn sequence(&mut self, syntax: Syntax<'s>, field: &str) -> Option<Draft<'s>> {
        let span = syntax.fields(field).map(Syntax::span).reduce(|all, next| all.to(next))?;
        let mut block = Draft::new(Kind::Block, span);
        for statement in syntax.fields(field) {
            self.add_statement(&mut block, statement);
        }
        if block.children.len() == 1 { block.children.pop() } else { Some(block) }
    }

    pub(super) fn collection_loop(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        Draft::new(Kind::Loop, syntax.span())
            .flag(Flags::SCOPE)
            .children(Role::Target, syntax.field("name").map(|variable| name(variable, Declares::FromHere)))
            .children(Role::Type, syntax.field("type").and_then(|declared| self.declared_type(declared, syntax)))
            .children(Role::Value, self.lower_field(syntax, "value"))
            .child(Role::Body, self.loop_body(syntax))
    }

    pub(super) fn switch(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let value = self.lower_field(syntax, "condition");
        let mut switch = Draft::new(Kind::Switch, syntax.span()).flag(Flags::SCOPE).children(Role::Value, value);
        let mut arms = syntax.field("body").into_iter().flat_map(Syntax::named_children).peekable();
        let mut labels = Vec::new();
        while let Some(arm) = arms.next() {
            if arm.fault().is_some() {
                switch.push(Role::Extra, self.lower(arm));
                continue;
            }
            labels.extend(arm.named_children().filter(|child| child.kind() == "switch_label"));
            if arm.named_children().any(|child| child.kind() != "switch_label") || arms.peek().is_none() {
                switch.push(Role::Element, self.case(&labels, arm));
                labels.clear();
            }
        }
        switch
    }

    fn case(&mut self, labels: &[Syntax<'s>], arm: Syntax<'s>) -> Draft<'s> {
        let mut case = Draft::new(Kind::Case, labels.first().map_or(arm.span(), |first| first.span().to(arm.span())));
        let parts = || labels.iter().flat_map(|label| label.children());
        let is_default = parts().any(|part| part.text() == "default");
        for part in parts().filter(|part| part.is_named() && part.text() != "default") {
            let role = if is_default || part.kind() == "guard" { Role::Extra } else { Role::Condition };
            case.push(role, self.lower(part));
        }
        let statements = arm.named_children().filter(|child| child.kind() != "switch_label");
        if arm.kind() == "switch_rule" {
            return case.flag(Flags::SCOPE).children(Role::Body, statements.map(|body| self.lower(body)));
        }
        let mut body = Draft::new(Kind::Block, arm.span());
        for statement in statements {
            self.add_statement(&mut body, statement);
        }
        case.tag(if leaves(&body) { "" } else { "falls-through" }).child(Role::Body, body)
    }

    /// `yield` gives a switch its value and leaves it; it makes no generator.
    pub(super) fn switch_result(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let result = self.shaped_without(syntax, Kind::Block, &[("*", Role::Statement)], &["yield"]);
        result.tag("yield").child(Role::Statement, Draft::new(Kind::Jump, syntax.span()).text("break"))
    }

    pub(super) fn try_statement(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut draft = Draft::new(Kind::Try, syntax.span()).flag(Flags::SCOPE);
        for part in syntax.named_children() {
            match part.kind() {
                "resource_specification" => {
                    draft = draft.children(Role::Initial, part.named_children().map(|each| self.resource(each)));
                }
                "block" => draft.push(Role::Body, self.lower(part)),
                "catch_clause" => draft.push(Role::Element, self.catch(part)),
                "finally_clause" => self.add_children(&mut draft, part, &[("*", Role::Finally)], &["finally"]),
                _ => draft.push(Role::Extra, self.lower(part)),
            }
        }
        // A resource is in scope in the body alone.
        if draft.child_mut(Role::Initial).is_some() {
            let handlers = draft.children.iter_mut().filter(|part| matches!(part.role, Role::Element | Role::Finally));
            handlers.for_each(|handler| handler.flags = handler.flags | Flags::OUTSIDE);
        }
        draft
    }

    fn resource(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        match syntax.field("name") {
            Some(_) => self.variable(syntax, syntax, Declares::FromHere),
            None => self.unwrap(syntax),
        }
    }

    fn catch(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let parameter = syntax.child_of_kind("catch_formal_parameter");
        let types = parameter.and_then(|parameter| parameter.child_of_kind("catch_type"));
        let variable = parameter.and_then(|parameter| parameter.field("name"));
        Draft::new(Kind::Catch, syntax.span())
            .flag(Flags::SCOPE)
            .children(Role::Type, types.into_iter().flat_map(Syntax::named_children).map(|each| self.lower(each)))
            .children(Role::Target, variable.map(|variable| name(variable, Declares::FromHere)))
            .children(Role::Body, self.lower_field(syntax, "body"))
    }

    pub(super) fn synchronized(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        self.shaped(syntax, Kind::With, &[("body", Role::Body), ("*", Role::Initial)])
    }

    pub(super) fn labelled(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let block = self.shaped_without(syntax, Kind::Block, &[("*", Role::Statement)], &["identifier"]);
        block.children(Role::Extra, syntax.child_of_kind("identifier").map(token))
    }

    pub(super) fn assert_statement(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut parts = syntax.named_children().map(|part| self.lower(part));
        Draft::new(Kind::Assert, syntax.span()).children(Role::Condition, parts.next()).children(Role::Message, parts)
    }
}
