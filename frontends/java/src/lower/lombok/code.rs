//! Writing code that the source does not spell out.

use testaudit_ir::{Declares, Draft, Flags, Kind, Role, Span};

use super::marks::{all, child, name_of};

pub(super) const GENERATED: &str = "generated";

/// Writes nodes that stand at the annotation which asks for them.
#[derive(Clone, Copy)]
pub(super) struct Code(pub Span);

impl Code {
    pub fn node<'s>(self, kind: Kind, text: &str) -> Draft<'s> {
        Draft::new(kind, self.0).text(text.to_owned())
    }

    pub fn name<'s>(self, text: &str) -> Draft<'s> {
        self.node(Kind::Name, text)
    }

    pub fn type_name<'s>(self, text: &str) -> Draft<'s> {
        self.name(text).tag("type")
    }

    pub fn this<'s>(self) -> Draft<'s> {
        self.node(Kind::This, "")
    }

    pub fn member<'s>(self, object: Draft<'s>, name: &str) -> Draft<'s> {
        self.node(Kind::Member, name).child(Role::Object, object)
    }

    /// A name in full, such as `java.util.List`.
    pub fn path<'s>(self, dotted: &str) -> Draft<'s> {
        let mut parts = dotted.split('.');
        let first = self.name(parts.next().unwrap_or_default());
        parts.fold(first, |object, part| self.member(object, part))
    }

    /// Reads a field of the class that the code stands in.
    pub fn field<'s>(self, field: &Draft<'s>) -> Draft<'s> {
        let name = name_of(field);
        if field.flags.contains(Flags::STATIC) { self.name(name) } else { self.member(self.this(), name) }
    }

    pub fn assign<'s>(self, target: Draft<'s>, value: Draft<'s>) -> Draft<'s> {
        self.node(Kind::Assign, "").child(Role::Target, target).child(Role::Value, value)
    }

    /// `this.size = size`.
    pub fn store<'s>(self, field: &Draft<'s>) -> Draft<'s> {
        self.assign(self.member(self.this(), name_of(field)), self.name(name_of(field)))
    }

    pub fn call<'s>(self, callee: Draft<'s>, arguments: impl IntoIterator<Item = Draft<'s>>) -> Draft<'s> {
        self.node(Kind::Call, "").child(Role::Callee, callee).children(Role::Argument, arguments)
    }

    pub fn construct<'s>(self, class: &str, arguments: impl IntoIterator<Item = Draft<'s>>) -> Draft<'s> {
        Draft { kind: Kind::Construct, ..self.call(self.type_name(class), arguments) }
    }

    pub fn give<'s>(self, value: Draft<'s>) -> Draft<'s> {
        self.node(Kind::Return, "").child(Role::Value, value)
    }

    pub fn declare<'s>(self, name: &str, declared: Option<Draft<'s>>, value: Draft<'s>) -> Draft<'s> {
        let field = self.node(Kind::Assign, "").child(Role::Target, self.name(name).declaring(Declares::InBlock));
        field.children(Role::Type, declared).child(Role::Value, value)
    }

    /// A method with a parameter for each of `takes`, which are fields or parameters.
    pub fn method<'s>(
        self,
        name: &str,
        takes: &[&Draft<'s>],
        result: Option<Draft<'s>>,
        statements: impl IntoIterator<Item = Draft<'s>>,
    ) -> Draft<'s> {
        (self.node(Kind::Function, "").tag(GENERATED))
            .child(Role::Name, self.name(name).declaring(Declares::Unscoped))
            .children(Role::Type, result)
            .children(Role::Parameter, takes.iter().map(|field| parameter(field)))
            .child(Role::Body, self.node(Kind::Block, "").flag(Flags::SCOPE).children(Role::Statement, statements))
    }

    /// What a field of this type holds before it is assigned.
    pub fn zero<'s>(self, field: &Draft<'s>) -> Draft<'s> {
        match child(field, Role::Type).map_or("", |declared| &declared.text) {
            "boolean" => self.node(Kind::Boolean, "false"),
            "byte" | "short" | "char" | "int" | "long" => self.node(Kind::Integer, "0"),
            "float" | "double" => self.node(Kind::Float, "0"),
            _ => self.node(Kind::Null, ""),
        }
    }
}

/// It stands at the field's type and name, so that a report can quote it.
fn parameter<'s>(field: &Draft<'s>) -> Draft<'s> {
    let parts = || all(field, Role::Target).chain(all(field, Role::Type));
    let span = parts().map(|part| part.span).reduce(Span::to).unwrap_or(field.span);
    Draft { children: parts().cloned().collect(), ..Draft::new(Kind::Parameter, span) }.declaring(Declares::FromHere)
}

/// Adds the members that a class lacks. Lombok leaves a method out where one has its name and number of parameters.
pub(super) fn add_missing<'s>(class: &mut Draft<'s>, members: Vec<Draft<'s>>) {
    let written = class.children.len();
    for member in members {
        let arity = |method: &Draft<'s>| all(method, Role::Parameter).count();
        let is_the_same = |other: &Draft<'s>| {
            (other.role, other.kind) == (Role::Member, member.kind)
                && name_of(other).eq_ignore_ascii_case(name_of(&member))
                && arity(other) == arity(&member)
        };
        if member.flags.contains(Flags::CONSTRUCTOR) || !class.children[..written].iter().any(is_the_same) {
            class.push(Role::Member, member);
        }
    }
}
