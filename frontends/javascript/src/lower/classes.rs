//! Classes, their fields, and enumerations.

use testaudit_ir::{Declares, Draft, Flags, Kind, Role};
use testaudit_syntax::{Lower, Syntax};

use super::functions::member_flags;
use super::literals::NUMBER;
use super::{Lowerer, has_token, unscoped};

impl<'s> Lowerer<'s> {
    pub(super) fn class(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut class = Draft::new(Kind::Class, syntax.span());
        if syntax.kind() == "class" {
            class = self.with_inner_name(class, syntax);
        } else if let Some(name) = syntax.field("name") {
            class.push(Role::Name, self.leaf(name, Kind::Name).declaring(Declares::InBlock));
        }
        for child in syntax.children().filter(|child| child.field_name() != "name") {
            match child.kind() {
                "class" => {}
                "decorator" => class.push(Role::Annotation, self.lower(child)),
                "class_heritage" => self.add_bases(&mut class, child),
                "class_body" => self.add_members(&mut class, child),
                _ => class.push(Role::Extra, self.lower_any(child)),
            }
        }
        class
    }

    fn add_bases(&mut self, class: &mut Draft<'s>, heritage: Syntax<'s>) {
        for clause in heritage.named_children() {
            match clause.kind() {
                "extends_clause" => self.add_children(class, clause, &[("value", Role::Base)], &["extends"]),
                "implements_clause" => class.push(Role::Extra, self.lower(clause)),
                _ => class.push(Role::Base, self.lower(clause)),
            }
        }
    }

    fn add_members(&mut self, class: &mut Draft<'s>, body: Syntax<'s>) {
        // The TypeScript grammar puts a method's decorators beside it.
        let mut decorators: Vec<Syntax<'s>> = Vec::new();
        for syntax in body.named_children() {
            if syntax.kind() == "decorator" {
                decorators.push(syntax);
                continue;
            }
            let mut member = self.lower(syntax);
            if let Some(&first) = decorators.first() {
                member.span = first.span().to(member.span);
                self.add_doc(&mut member, first);
            }
            let annotations = decorators.drain(..).map(|decorator| self.lower(decorator).role(Role::Annotation));
            member.children.splice(0..0, annotations.collect::<Vec<_>>());
            if member.flags.contains(Flags::CONSTRUCTOR) {
                self.add_parameter_fields(class, &mut member, syntax);
            }
            class.push(Role::Member, member);
        }
    }

    /// Writes out `constructor(private size: number)`: it declares a field and sets it.
    fn add_parameter_fields(&mut self, class: &mut Draft<'s>, constructor: &mut Draft<'s>, syntax: Syntax<'s>) {
        let declares_field = |parameter: &Syntax<'s>| {
            parameter.children().any(|part| matches!(part.kind(), "accessibility_modifier" | "readonly"))
        };
        let mut assignments = Vec::new();
        for parameter in syntax.field("parameters").into_iter().flat_map(Syntax::named_children).filter(declares_field)
        {
            let Some(name) = parameter.field("pattern") else { continue };
            let (text, span) = (name.text(), name.span());
            let field = Draft::new(Kind::Assign, span).flag(member_flags(parameter));
            let field = field.child(Role::Target, unscoped(text, span));
            class.push(Role::Member, field.children(Role::Type, self.lower_field(parameter, "type")));
            let target = Draft::new(Kind::Member, span).text(text).child(Role::Object, Draft::new(Kind::This, span));
            let assignment = Draft::new(Kind::Assign, span).role(Role::Statement).child(Role::Target, target);
            assignments.push(assignment.child(Role::Value, self.leaf(name, Kind::Name)));
        }
        if let Some(body) = constructor.child_mut(Role::Body) {
            body.children.splice(0..0, assignments);
        }
    }

    /// A field of a class or a property of an interface.
    pub(super) fn field(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let shape = [("type", Role::Type), ("value", Role::Value), ("decorator", Role::Annotation)];
        let mut field = self.shaped_without(syntax, Kind::Assign, &shape, &["name", "property", "?"]);
        if let Some(name) = syntax.field("name").or_else(|| syntax.field("property")) {
            field.children.insert(0, self.member_name(name).role(Role::Target));
        }
        // A field that holds a function is a method bound to its object.
        let is_method = field.children.iter().any(|child| child.role == Role::Value && child.kind == Kind::Function);
        let field = field.flag(member_flags(syntax)).flag_if(is_method || has_token(syntax, "readonly"), Flags::FINAL);
        self.documented(field.tag(if has_token(syntax, "?") { "optional" } else { "" }), syntax)
    }

    /// Members without a value get the one that counting gives them.
    pub(super) fn enumeration(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut class = self.shaped_without(syntax, Kind::Class, &[("name", Role::Name)], &["enum", "body"]);
        if let Some(name) = class.child_mut(Role::Name) {
            name.declare(Declares::InBlock);
        }
        let mut next = Some(0_i64);
        for member in syntax.field("body").into_iter().flat_map(Syntax::named_children) {
            let counted = |number: i64| Draft::new(Kind::Integer, member.span()).text(number.to_string()).tag(NUMBER);
            let value = self.lower_field(member, "value").or_else(|| next.map(counted));
            let number = value.as_ref().filter(|value| value.kind == Kind::Integer);
            next = number.and_then(|number| number.text.parse::<i64>().ok()?.checked_add(1));
            let name = self.member_name(member.field("name").unwrap_or(member));
            let assign = Draft::new(Kind::Assign, member.span()).flag(Flags::ENUMERATOR | Flags::STATIC | Flags::FINAL);
            class.push(Role::Member, assign.child(Role::Target, name).children(Role::Value, value));
        }
        class.tag("enum")
    }
}
