//! Blocks, assignments, control flow and imports.

use testaudit_ir::{Declares, Draft, Flags, Kind, Role, Span, limits};
use testaudit_syntax::{Lower, Syntax};

use super::{BINDS_PACKAGE, Lowerer, Scope, keyword, only, parts};

impl<'s> Lowerer<'s> {
    pub(super) fn block(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut block = Draft::new(Kind::Block, syntax.span());
        self.add_body(&mut block, syntax, Role::Statement);
        block
    }

    /// Adds the statements of `body` that do something.
    pub(super) fn add_body(&mut self, owner: &mut Draft<'s>, body: Syntax<'s>, role: Role) {
        let margin = parts(body).next().and_then(indentation);
        for statement in parts(body) {
            if body.tree().has_error() && is_stray(statement, margin) {
                damage_last_definition(owner, statement.span());
            }
            match statement.kind() {
                "pass_statement" => {}
                "expression_statement" if statement.text() == "..." => {}
                "expression_statement" if docstring(body) == Some(statement) => {}
                "import_statement" => parts(statement).for_each(|module| owner.push(role, self.import(module))),
                _ => owner.push(role, self.lower(statement)),
            }
        }
    }

    pub(super) fn assignment(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let target = parts(syntax).next().map(|target| self.target(target));
        let declared = syntax.field("type");
        let value = syntax.field("right").or_else(|| syntax.field("value")).map(|value| self.lower(value));
        let operator = syntax.field("operator").map_or("", |operator| operator.kind().trim_end_matches('='));
        let is_final = |text: &str| text.split('[').next().is_some_and(|name| name.rsplit('.').next() == Some("Final"));
        // attrs takes a field that has no annotation from the call that describes it.
        let is_field = |value: &Draft<'s>| {
            let callee = value.children.first().filter(|_| value.kind == Kind::Call && declared.is_none());
            callee.is_some_and(|callee| matches!(&*callee.text, "ib" | "attrib" | "field"))
        };
        Draft::new(Kind::Assign, syntax.span())
            .text(operator)
            .flag_if(self.scope == Scope::Class && value.as_ref().is_some_and(|it| !is_field(it)), Flags::STATIC)
            .flag_if(declared.is_some_and(|declared| is_final(declared.text())), Flags::FINAL)
            .children(Role::Target, target)
            .children(Role::Type, declared.map(|declared| self.annotation(declared)))
            .children(Role::Value, value)
    }

    pub(super) fn type_alias(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let Some(left) = syntax.field("left") else { return self.keep(syntax) };
        let Some(name) = left.subtree().find(|node| node.kind() == "identifier") else { return self.keep(syntax) };
        let generic = (left.span() != name.span()).then(|| self.lower(left));
        let alias = Draft::new(Kind::Assign, syntax.span()).tag("alias").child(Role::Target, self.target(name));
        alias.children(Role::Extra, generic).children(Role::Value, self.lower_field(syntax, "right"))
    }

    pub(super) fn branch(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let alternatives: Vec<_> = syntax.fields("alternative").collect();
        if alternatives.len() > limits::MAX_NESTING / 4 {
            return self.keep(syntax);
        }
        let mut rest = None;
        for clause in alternatives.into_iter().rev().chain([syntax]) {
            rest = Some(match clause.kind() {
                "else_clause" => self.lower(clause),
                _ => Draft::new(Kind::Branch, Span { start: clause.span().start, end: syntax.span().end })
                    .children(Role::Condition, self.lower_field(clause, "condition"))
                    .children(Role::Then, self.lower_field(clause, "consequence"))
                    .children(Role::Else, rest),
            });
        }
        rest.unwrap_or_else(|| self.keep(syntax))
    }

    pub(super) fn for_loop(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        Draft::new(Kind::Loop, syntax.span())
            .tag(keyword(syntax, "async"))
            .children(Role::Target, syntax.field("left").map(|target| self.target(target)))
            .children(Role::Value, self.lower_field(syntax, "right"))
            .children(Role::Body, self.lower_field(syntax, "body"))
            .children(Role::Else, self.lower_field(syntax, "alternative"))
    }

    pub(super) fn try_statement(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let shape = [
            ("body", Role::Body),
            ("except_clause", Role::Element),
            ("else_clause", Role::Else),
            ("finally_clause", Role::Finally),
        ];
        self.shaped_without(syntax, Kind::Try, &shape, &["try", "line_continuation"])
    }

    pub(super) fn catch(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut catch = Draft::new(Kind::Catch, syntax.span()).tag(keyword(syntax, "*"));
        let mut alias = syntax.field("alias");
        for caught in syntax.fields("value").filter(|caught| caught.is_named()) {
            let (types, name) = split_alias(caught);
            alias = alias.or(name);
            match self.lower(types) {
                tuple if tuple.tag == "tuple" && !tuple.children.is_empty() => {
                    catch = catch.children(Role::Type, tuple.children)
                }
                single => catch.push(Role::Type, single),
            }
        }
        let body = syntax.child_of_kind("block").map(|body| self.lower(body));
        catch.children(Role::Target, alias.map(|alias| self.target(alias))).children(Role::Body, body)
    }

    /// One `With` for each manager, nested, which is what a list of them means.
    pub(super) fn with_statement(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let items = syntax.child_of_kind("with_clause").into_iter().flat_map(parts);
        let managers: Vec<_> = items.filter_map(|item| item.field("value")).collect();
        let Some(body) = syntax.field("body").filter(|_| (1..limits::MAX_NESTING / 16).contains(&managers.len()))
        else {
            return self.keep(syntax);
        };
        let mut inner = self.lower(body);
        for &manager in managers.iter().rev() {
            if inner.kind == Kind::With {
                inner = Draft::new(Kind::Block, inner.span).child(Role::Statement, inner);
            }
            let with = Draft::new(Kind::With, syntax.span()).tag(keyword(syntax, "async"));
            inner = with.child(Role::Initial, self.manager(manager)).child(Role::Body, inner);
        }
        inner
    }

    fn manager(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let inside = only(parts(syntax)).filter(|_| syntax.kind() == "parenthesized_expression");
        let mut last = inside.unwrap_or(syntax);
        // The grammar hangs the `as` of `a if c else b as name` on the last operand.
        while let Some(operand) = parts(last).last().filter(|_| last.kind() == "conditional_expression") {
            last = operand;
        }
        let (value, Some(alias)) = split_alias(last) else { return self.lower(syntax) };
        let value = self.lower(if last == inside.unwrap_or(syntax) { value } else { syntax });
        Draft::new(Kind::Assign, syntax.span()).child(Role::Target, self.target(alias)).child(Role::Value, value)
    }

    pub(super) fn outer_names(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let names = parts(syntax).map(|name| self.lower(name).declaring(Declares::Outer));
        Draft::new(Kind::Other, syntax.span()).tag(syntax.kind()).children(Role::Extra, names)
    }

    /// One module of an `import` statement.
    fn import(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let (module, alias) = (syntax.field("name").unwrap_or(syntax), syntax.field("alias"));
        let local = alias.or_else(|| parts(module).next()).map(|local| self.target(local));
        let binds_package = alias.is_none() && module.text().contains('.');
        Draft::new(Kind::Import, syntax.span())
            .text(module.text())
            .tag(if binds_package { BINDS_PACKAGE } else { "" })
            .child(Role::Element, Draft::new(Kind::Imported, syntax.span()).children(Role::Target, local))
    }

    pub(super) fn import_from(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let module = syntax.field("module_name").map_or("__future__", Syntax::text);
        let mut import = Draft::new(Kind::Import, syntax.span()).text(module);
        for item in syntax.fields("name") {
            let name = item.field("name").unwrap_or(item);
            let local = item.field("alias").or_else(|| parts(name).next()).map(|local| self.target(local));
            import.push(Role::Element, self.leaf(name, Kind::Imported).children(Role::Target, local));
        }
        import
            .children(Role::Element, syntax.child_of_kind("wildcard_import").map(|all| self.leaf(all, Kind::Imported)))
    }
}

/// The statement that documents a module, class or function with this body.
pub(super) fn docstring(body: Syntax<'_>) -> Option<Syntax<'_>> {
    let first = parts(body).next().filter(|first| first.kind() == "expression_statement")?;
    let string = only(first.children()).filter(|string| string.kind() == "string")?;
    let is_documented = body.parent().is_none_or(|owner| owner.kind().ends_with("_definition"));
    (is_documented && string.child_of_kind("interpolation").is_none()).then_some(first)
}

/// The two sides of `value as alias`. The grammar wraps the alias, or stands in for a plain name.
fn split_alias(syntax: Syntax<'_>) -> (Syntax<'_>, Option<Syntax<'_>>) {
    match (syntax.kind(), parts(syntax).next(), syntax.field("alias")) {
        ("as_pattern", Some(value), Some(alias)) => (value, Some(only(parts(alias)).unwrap_or(alias))),
        _ => (syntax, None),
    }
}

/// The width of the white space before a node that starts its line.
fn indentation(syntax: Syntax<'_>) -> Option<usize> {
    let before = syntax.tree().text(Span { start: 0, end: syntax.span().start });
    let trimmed = before.trim_end_matches([' ', '\t']);
    (trimmed.is_empty() || trimmed.ends_with('\n')).then(|| before.len() - trimmed.len())
}

/// Whether a statement may have fallen out of the definition above it, as after a conflict marker.
fn is_stray(statement: Syntax<'_>, margin: Option<usize>) -> bool {
    let starts_definition = ["def ", "async ", "class ", "@"].iter().any(|word| statement.text().starts_with(word));
    let first_line_is_broken = || {
        let end = statement.span().start + statement.text().find('\n').unwrap_or(statement.text().len()) as u32;
        statement.subtree().take_while(|node| node.span().start <= end).any(|node| node.fault().is_some())
    };
    indentation(statement) > margin || !starts_definition && first_line_is_broken()
}

/// A definition that has lost its tail looks sound, and might equal another.
fn damage_last_definition(owner: &mut Draft<'_>, span: Span) {
    let Some(last) = owner.children.last_mut() else { return };
    match last.kind {
        Kind::Class => damage_last_definition(last, span),
        Kind::Function => {
            if let Some(body) = last.child_mut(Role::Body) {
                body.push(Role::Statement, Draft::new(Kind::Error, span).text("syntax error"));
            }
        }
        _ => {}
    }
}
