//! Statements and control flow.

use testaudit_ir::{Declares, Draft, Flags, Kind, Role};
use testaudit_syntax::{Lower, Syntax};

use super::{Lowering, name, operator, tuple};

/// Holds the subject of a type switch that gives it no name. No Go variable can be spelt so.
const SWITCH_SUBJECT: &str = "switch";

impl<'s> Lowering<'s> {
    /// Adds the statements of a block or case.
    pub(super) fn add_statements(&mut self, block: &mut Draft<'s>, syntax: Syntax<'s>) {
        for child in syntax.children().filter(|child| child.kind() == "statement_list" || child.fault().is_some()) {
            self.add_statement(block, child);
        }
    }

    pub(super) fn add_statement(&mut self, block: &mut Draft<'s>, syntax: Syntax<'s>) {
        if syntax.fault().is_some() {
            return block.push(Role::Statement, self.lower(syntax));
        }
        match syntax.kind() {
            // A label is a token in front of its statement, which so stays readable to core.
            "statement_list" | "labeled_statement" => {
                syntax.named_children().for_each(|child| self.add_statement(block, child));
            }
            "empty_statement" => {}
            _ if self.add_declaration(block, syntax) => {}
            _ => block.push(Role::Statement, self.lower(syntax)),
        }
    }

    pub(super) fn statement(&mut self, syntax: Syntax<'s>) -> Option<Draft<'s>> {
        Some(match syntax.kind() {
            "expression_statement" => self.unwrap(syntax),
            "short_var_declaration" | "assignment_statement" | "receive_statement" => self.assignment(syntax)?,
            "block" => self.block(syntax),
            "if_statement" => {
                let shape = [
                    ("initializer", Role::Initial),
                    ("condition", Role::Condition),
                    ("consequence", Role::Then),
                    ("alternative", Role::Else),
                ];
                self.shaped_without(syntax, Kind::Branch, &shape, &["if", "else"]).flag(Flags::SCOPE)
            }
            "for_statement" => self.for_loop(syntax)?,
            "return_statement" => self.return_statement(syntax),
            "defer_statement" => self.shaped_without(syntax, Kind::Defer, &[("*", Role::Value)], &["defer"]),
            "inc_statement" => self.operation(syntax, "++"),
            "dec_statement" => self.operation(syntax, "--"),
            "send_statement" => self.operation(syntax, "<-"),
            "break_statement" => self.jump(syntax, "break"),
            "continue_statement" => self.jump(syntax, "continue"),
            "expression_switch_statement" => self.switch(syntax),
            "select_statement" => self.switch(syntax).tag("select"),
            "type_switch_statement" => self.type_switch(syntax)?,
            // Only an error has a declaration as a direct child.
            kind if kind.ends_with("_declaration") => {
                let mut block = Draft::new(Kind::Block, syntax.span());
                self.add_declaration(&mut block, syntax).then_some(block)?
            }
            _ => return None,
        })
    }

    fn block(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut block = Draft::new(Kind::Block, syntax.span()).flag(Flags::SCOPE);
        self.add_statements(&mut block, syntax);
        block
    }

    fn operation(&mut self, syntax: Syntax<'s>, text: &'static str) -> Draft<'s> {
        self.shaped_without(syntax, Kind::Operator, &[("*", Role::Operand)], &[text]).text(text)
    }

    fn jump(&mut self, syntax: Syntax<'s>, keyword: &'static str) -> Draft<'s> {
        self.shaped_without(syntax, Kind::Jump, &[], &[keyword]).text(keyword)
    }

    /// The left side of an assignment or range clause.
    fn targets(&mut self, syntax: Syntax<'s>) -> Option<Draft<'s>> {
        let targets = self.lower_field(syntax, "left")?;
        Some(if syntax.child_of_kind(":=").is_some() { targets.declaring(Declares::FromHere) } else { targets })
    }

    fn assignment(&mut self, syntax: Syntax<'s>) -> Option<Draft<'s>> {
        let values = syntax.field("right")?;
        let Some(targets) = self.targets(syntax) else { return Some(self.lower(values)) };
        let count = if targets.kind == Kind::Collection { targets.children.len() } else { 1 };
        let compound = syntax.field("operator").map_or("", |operator| operator.text().trim_end_matches('='));
        let assign = Draft::new(Kind::Assign, syntax.span()).text(compound).child(Role::Target, targets);
        Some(assign.child(Role::Value, self.assigned_values(values, count)))
    }

    fn return_statement(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut statement = self.shaped_without(syntax, Kind::Return, &[("*", Role::Value)], &["return"]);
        if statement.children.is_empty() && !self.named_results.is_empty() {
            let results = self.named_results.clone().into_iter().map_while(|result| {
                self.may_copy(result).then(|| Draft { span: syntax.span(), ..name(result, Declares::Nothing) })
            });
            statement.push(Role::Value, tuple(results.collect(), syntax.span()));
        }
        statement
    }

    fn for_loop(&mut self, syntax: Syntax<'s>) -> Option<Draft<'s>> {
        let body = syntax.field("body")?;
        let mut repeated = Draft::new(Kind::Loop, syntax.span()).flag(Flags::SCOPE);
        for header in syntax.named_children().filter(|child| *child != body) {
            match header.kind() {
                "range_clause" => {
                    let targets = self.targets(header);
                    let has_both = targets.as_ref().is_some_and(|targets| targets.kind == Kind::Collection);
                    repeated = repeated.tag(if has_both { "pairs" } else { "keys" }).children(Role::Target, targets);
                    repeated = repeated.children(Role::Value, self.lower_field(header, "right"));
                }
                "for_clause" => {
                    let shape =
                        [("initializer", Role::Initial), ("condition", Role::Condition), ("update", Role::Update)];
                    self.add_children(&mut repeated, header, &shape, &[]);
                }
                _ => repeated.push(Role::Condition, self.lower(header)),
            }
        }
        Some(repeated.child(Role::Body, self.lower(body)))
    }

    /// A `select` is a switch whose conditions are communications.
    fn switch(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut switch = Draft::new(Kind::Switch, syntax.span())
            .flag(Flags::SCOPE)
            .children(Role::Initial, self.lower_field(syntax, "initializer"))
            .children(Role::Value, self.lower_field(syntax, "value"));
        for case in cases_of(syntax) {
            let values = case.field("value").into_iter().flat_map(Syntax::named_children);
            let conditions = values.chain(case.field("communication")).map(|value| self.lower(value)).collect();
            switch.push(Role::Element, self.case(case, conditions));
        }
        switch
    }

    /// Each case of a type switch is a condition of its own: `subject instanceof T`.
    fn type_switch(&mut self, syntax: Syntax<'s>) -> Option<Draft<'s>> {
        let value = syntax.field("value")?;
        let mut initial = Draft::new(Kind::Block, syntax.span());
        initial = initial.children(Role::Statement, self.lower_field(syntax, "initializer"));
        let alias = syntax.field("alias").map(Syntax::text);
        let subject = alias.unwrap_or(if value.kind() == "identifier" { value.text() } else { SWITCH_SUBJECT });
        let subject_at = |syntax: Syntax<'s>| Draft::new(Kind::Name, syntax.span()).text(subject);
        if alias.is_some() || value.kind() != "identifier" {
            let target = subject_at(syntax.field("alias").unwrap_or(value)).declaring(Declares::FromHere);
            let assign = Draft::new(Kind::Assign, target.span.to(value.span())).child(Role::Target, target);
            initial.push(Role::Statement, assign.child(Role::Value, self.lower(value)));
        }
        initial.span = value.span();
        let mut switch =
            Draft::new(Kind::Switch, syntax.span()).tag("type").flag(Flags::SCOPE).child(Role::Initial, initial);
        for case in cases_of(syntax) {
            let conditions = case.fields("type").filter(|written| written.is_named()).map(|written| {
                let (test, against) = match written.text() {
                    "nil" => ("==", Draft::new(Kind::Null, written.span())),
                    _ => ("instanceof", self.lower(written)),
                };
                operator(test, written.span()).children(Role::Operand, [subject_at(written), against])
            });
            let conditions = conditions.collect();
            switch.push(Role::Element, self.case(case, conditions));
        }
        Some(switch)
    }

    fn case(&mut self, syntax: Syntax<'s>, conditions: Vec<Draft<'s>>) -> Draft<'s> {
        let mut body = self.block(syntax);
        body.span = syntax.child_of_kind("statement_list").map_or(body.span, Syntax::span);
        let falls_through = body.children.pop_if(|last| last.tag == "fallthrough_statement").is_some();
        let case = Draft::new(Kind::Case, syntax.span()).flag(Flags::SCOPE).children(Role::Condition, conditions);
        case.tag(if falls_through { "falls-through" } else { "" }).child(Role::Body, body)
    }
}

fn cases_of(switch: Syntax<'_>) -> impl Iterator<Item = Syntax<'_>> {
    switch.children().filter(|child| child.kind().ends_with("_case"))
}
