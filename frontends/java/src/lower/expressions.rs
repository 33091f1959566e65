//! Expressions.

use testaudit_ir::{Declares, Draft, Flags, Kind, Role};
use testaudit_syntax::{Lower, Syntax, numbers};

use super::types::{array_name, type_name, with_dimensions};
use super::{Lowering, name, unscoped};

impl<'s> Lowering {
    pub(super) fn call(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let Some(method) = syntax.field("name") else { return self.keep(syntax) };
        let callee = match (self.object_of(syntax), method.text()) {
            (Some(object), _) => {
                let span = object.span.to(method.span());
                Draft::new(Kind::Member, span).text(method.text()).child(Role::Object, object)
            }
            // `repair` turns a late call of another constructor into a method call.
            (None, "this") => Draft::new(Kind::This, method.span()),
            (None, "super") => Draft::new(Kind::Super, method.span()),
            (None, _) => unscoped(method),
        };
        let call = Draft::new(Kind::Call, syntax.span()).child(Role::Callee, callee);
        let mut call = self.with_arguments(call, syntax);
        // The heading of a group of checks is only shown when one of them fails.
        if let Some(heading) =
            call.children.get_mut(1).filter(|first| method.text() == "assertAll" && first.kind == Kind::Text)
        {
            heading.role = Role::Message;
        }
        call.children(Role::Extra, self.lower_field(syntax, "type_arguments"))
    }

    pub(super) fn constructor_call(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let call = self.shaped_without(syntax, Kind::Call, &[("constructor", Role::Callee)], &["arguments"]);
        self.with_arguments(call, syntax)
    }

    pub(super) fn construct(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut construct =
            self.shaped_without(syntax, Kind::Construct, &[], &["new", "type", "arguments", "class_body"]);
        match syntax.field("type") {
            Some(generic) if generic.kind() == "generic_type" => {
                self.add_children(
                    &mut construct,
                    generic,
                    &[("type_arguments", Role::Extra), ("*", Role::Callee)],
                    &[],
                );
            }
            plain => construct = construct.children(Role::Callee, plain.map(|plain| self.lower(plain))),
        }
        let construct = self.with_arguments(construct, syntax);
        let Some(body) = syntax.child_of_kind("class_body") else { return construct };
        let base = self.lower_field(syntax, "type");
        construct.child(Role::Body, self.anonymous_class(body, base))
    }

    pub(super) fn with_arguments(&mut self, call: Draft<'s>, syntax: Syntax<'s>) -> Draft<'s> {
        let arguments = syntax.field("arguments").into_iter().flat_map(Syntax::named_children);
        call.children(Role::Argument, arguments.map(|argument| self.lower(argument)))
    }

    /// The object of a member; in `Base.super.run()` it is a `Super` that holds the type.
    fn object_of(&mut self, syntax: Syntax<'s>) -> Option<Draft<'s>> {
        let object = self.lower_field(syntax, "object")?;
        Some(match syntax.children().skip(1).find(|child| child.kind() == "super") {
            Some(keyword) => Draft::new(Kind::Super, object.span.to(keyword.span())).child(Role::Type, object),
            None => object,
        })
    }

    pub(super) fn field_access(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let (Some(field), Some(object)) = (syntax.field("field"), self.object_of(syntax)) else {
            return self.keep(syntax);
        };
        match field.kind() {
            "this" => Draft::new(Kind::This, syntax.span()).child(Role::Type, object),
            _ => Draft::new(Kind::Member, syntax.span()).text(field.text()).child(Role::Object, object),
        }
    }

    pub(super) fn method_reference(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let (Some(object), Some(method)) = (syntax.children().next(), syntax.children().last()) else {
            return self.keep(syntax);
        };
        let reference = Draft::new(Kind::Member, syntax.span()).tag("reference").text(method.text());
        let type_arguments = syntax.child_of_kind("type_arguments").map(|arguments| self.lower(arguments));
        reference.child(Role::Object, self.lower(object)).children(Role::Extra, type_arguments)
    }

    /// `Cart.class` has the class for its value, but its members are not the class's static ones.
    pub(super) fn class_literal(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        self.shaped_without(syntax, Kind::Operator, &[("*", Role::Operand)], &["class"]).text("&").tag("class")
    }

    pub(super) fn array_creation(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let Some(element) = self.lower_field(syntax, "type") else { return self.keep(syntax) };
        let array_type = with_dimensions(element, syntax.fields("dimensions"));
        if let Some(elements) = self.lower_field(syntax, "value") {
            return Draft { span: syntax.span(), ..elements }.child(Role::Type, array_type);
        }
        let sized = syntax.children().filter(|child| child.kind() == "dimensions_expr");
        let lengths = sized.filter_map(|dimension| dimension.named_children().last());
        let construct = Draft::new(Kind::Construct, syntax.span()).child(Role::Callee, array_name(syntax));
        let construct = construct.child(Role::Type, array_type);
        construct.children(Role::Argument, lengths.map(|length| self.lower(length)))
    }

    pub(super) fn assignment(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let operator = syntax.field("operator").map_or("", Syntax::text).trim_end_matches('=');
        let shape = [("left", Role::Target), ("right", Role::Value)];
        self.shaped_without(syntax, Kind::Assign, &shape, &["operator"]).text(operator)
    }

    pub(super) fn operator(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let operator = syntax.field("operator").map_or("", Syntax::text);
        match syntax.field("operand") {
            Some(operand) if operator == "-" => numbers::negated(self.lower(operand), syntax.span()),
            _ => self.shaped_without(syntax, Kind::Operator, &[("*", Role::Operand)], &["operator"]).text(operator),
        }
    }

    pub(super) fn update(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let operator = if syntax.child_of_kind("++").is_some() { "++" } else { "--" };
        let is_prefix = syntax.children().next().is_some_and(|first| !first.is_named());
        let update = self.shaped_without(syntax, Kind::Operator, &[("*", Role::Operand)], &[operator]);
        update.text(operator).tag(if is_prefix { "prefix" } else { "postfix" })
    }

    pub(super) fn instance_test(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let test = self.shaped_without(syntax, Kind::Operator, &[("*", Role::Operand)], &["instanceof", "name"]);
        let variable = syntax.field("name").map(|variable| self.pattern_variable(variable, syntax.field("right")));
        test.text("instanceof").children(Role::Extra, variable)
    }

    pub(super) fn pattern(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut parts = syntax.named_children();
        match (parts.next(), parts.next()) {
            (Some(record), Some(components)) if syntax.kind() == "record_pattern" => {
                let record = if record.kind() == "identifier" { type_name(record) } else { self.lower(record) };
                let pattern = Draft::new(Kind::Other, syntax.span()).tag(syntax.kind());
                pattern.children(Role::Extra, [record, self.lower(components)])
            }
            (Some(declared), Some(variable)) => self.pattern_variable(variable, Some(declared)),
            _ => self.keep(syntax),
        }
    }

    /// A parameter, since its value comes from outside.
    fn pattern_variable(&mut self, variable: Syntax<'s>, declared: Option<Syntax<'s>>) -> Draft<'s> {
        self.pattern_variables += 1;
        let span = declared.map_or(variable.span(), |declared| declared.span().to(variable.span()));
        let parameter = Draft::new(Kind::Parameter, span).child(Role::Target, name(variable, Declares::FromHere));
        parameter.children(Role::Type, declared.and_then(|declared| self.declared_type(declared, variable)))
    }

    /// A lambda is no entry point, even where a public constant holds it.
    pub(super) fn lambda(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut lambda = Draft::new(Kind::Function, syntax.span()).tag("lambda").flag(Flags::INTERNAL);
        match syntax.field("parameters") {
            Some(only) if only.is_leaf() => lambda.push(Role::Parameter, self.parameter(only, Declares::FromHere)),
            list => self.add_parameters(&mut lambda, list, Declares::FromHere),
        }
        lambda.children(Role::Body, self.lower_field(syntax, "body"))
    }
}
