//! The tree that a frontend builds.

use std::borrow::Cow;

use super::{Declares, Flags, Kind, Role, Span};

/// A node under construction. Children stand in the order in which they run.
#[derive(Clone, Debug)]
pub struct Draft<'s> {
    pub kind: Kind,
    pub role: Role,
    pub declares: Declares,
    pub flags: Flags,
    pub span: Span,
    pub tag: &'s str,
    pub text: Cow<'s, str>,
    pub children: Vec<Draft<'s>>,
}

impl<'s> Draft<'s> {
    pub fn new(kind: Kind, span: Span) -> Self {
        Draft {
            kind,
            role: Role::Extra,
            declares: Declares::Nothing,
            flags: Flags::default(),
            span,
            tag: "",
            text: Cow::Borrowed(""),
            children: Vec::new(),
        }
    }

    pub fn text(mut self, text: impl Into<Cow<'s, str>>) -> Self {
        self.text = text.into();
        self
    }

    pub fn tag(mut self, tag: &'s str) -> Self {
        self.tag = tag;
        self
    }

    pub fn role(mut self, role: Role) -> Self {
        self.role = role;
        self
    }

    pub fn flag(self, flags: Flags) -> Self {
        self.flag_if(true, flags)
    }

    pub fn flag_if(mut self, condition: bool, flags: Flags) -> Self {
        if condition {
            self.flags = self.flags | flags;
        }
        self
    }

    pub fn child(mut self, role: Role, child: Draft<'s>) -> Self {
        self.push(role, child);
        self
    }

    /// Adds each of `children`, which may be an `Option`.
    pub fn children(mut self, role: Role, children: impl IntoIterator<Item = Draft<'s>>) -> Self {
        self.children.extend(children.into_iter().map(|child| child.role(role)));
        self
    }

    pub fn push(&mut self, role: Role, child: Draft<'s>) {
        self.children.push(child.role(role));
    }

    pub fn child_mut(&mut self, role: Role) -> Option<&mut Draft<'s>> {
        self.children.iter_mut().find(|child| child.role == role)
    }

    /// Marks the names that this name or pattern binds. Keys, defaults and members stay uses.
    pub fn declaring(mut self, declares: Declares) -> Self {
        self.declare(declares);
        self
    }

    pub fn declare(&mut self, declares: Declares) {
        let binding_role = match self.kind {
            Kind::Name => return self.declares = declares,
            Kind::Collection | Kind::Record => Role::Element,
            Kind::Entry | Kind::Spread => Role::Value,
            Kind::Assign | Kind::Parameter | Kind::Imported => Role::Target,
            _ => return,
        };
        for child in self.children.iter_mut().filter(|child| child.role == binding_role) {
            child.declare(declares);
        }
    }
}
