//! Static types, and the ones that declarations give.

use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Kind, Node, Role};

use crate::lower::ARRAY;

/// Each primitive with its box; a number widens to those after it.
pub(crate) const PRIMITIVES: [(&str, &str); 8] = [
    ("boolean", "java.lang.Boolean"),
    ("byte", "java.lang.Byte"),
    ("short", "java.lang.Short"),
    ("char", "java.lang.Character"),
    ("int", "java.lang.Integer"),
    ("long", "java.lang.Long"),
    ("float", "java.lang.Float"),
    ("double", "java.lang.Double"),
];

pub(crate) const STRING: &str = "java.lang.String";

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type<'w> {
    Unknown,
    Null,
    /// A lambda with this many parameters, or a method reference.
    Function(Option<usize>),
    /// A class, a primitive as an external name, or a type parameter as its declaring name.
    Named(Definition<'w>),
    Array(Box<Type<'w>>),
}

impl<'w> Type<'w> {
    pub fn external(path: &str) -> Self {
        Type::Named(Definition::external(path))
    }

    pub fn written(link: &Link<'w>, written: Node<'w>) -> Self {
        match link.type_definition(written) {
            array if array.is_external(ARRAY) => {
                Type::Array(Box::new(written.argument(0).map_or(Type::Unknown, |element| Type::written(link, element))))
            }
            Definition::Unknown | Definition::Namespace(_) => Type::Unknown,
            named => Type::Named(named),
        }
    }

    /// The type of a variable, field or parameter, from its `Assign`, `Parameter` or `Loop`.
    pub fn declared(link: &Link<'w>, declaration: Node<'w>) -> Self {
        let written = declaration.child(Role::Type).map_or(Type::Unknown, |written| Type::written(link, written));
        if declaration.tag() == "rest" { Type::Array(Box::new(written)) } else { written }
    }

    pub fn path(&self) -> Option<&str> {
        if let Type::Named(definition) = self { definition.external_path() } else { None }
    }

    pub fn class(&self) -> Option<Node<'w>> {
        if let Type::Named(definition) = self { definition.class() } else { None }
    }

    /// Its position among [`PRIMITIVES`].
    pub fn primitive(&self) -> Option<usize> {
        PRIMITIVES.iter().position(|(primitive, _)| self.path() == Some(primitive))
    }

    pub fn unboxed(&self) -> Option<usize> {
        PRIMITIVES.iter().position(|(_, boxed)| self.path() == Some(boxed))
    }

    pub fn is_parameter(&self) -> bool {
        matches!(self, Type::Named(Definition::Node(name)) if name.is(Kind::Name))
    }

    /// A type parameter stands for a type that only its user knows.
    pub fn seen_from_outside(self) -> Self {
        match self {
            Type::Array(element) => Type::Array(Box::new(element.seen_from_outside())),
            parameter if parameter.is_parameter() => Type::Unknown,
            known => known,
        }
    }
}
