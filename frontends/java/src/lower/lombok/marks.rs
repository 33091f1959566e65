//! Finding Lombok's annotations in a file, from its imports alone.

use rustc_hash::FxHashMap;
use testaudit_ir::{Draft, Kind, Role};

#[derive(Default)]
pub(in crate::lower) struct Imports {
    /// For each name that is imported alone, whether it is Lombok's.
    names: FxHashMap<String, bool>,
    has_wildcard: bool,
}

/// One of Lombok's annotations, where it is used.
#[derive(Clone, Copy)]
pub(super) struct Mark<'a, 's>(pub &'a Draft<'s>);

impl Imports {
    pub fn add(&mut self, import: &Draft<'_>) {
        let is_lombok = import.text.split('.').next() == Some("lombok");
        match child(import, Role::Element).map(|imported| &*imported.text) {
            Some("*") => self.has_wildcard |= is_lombok,
            Some(name) => drop(self.names.insert(name.to_owned(), is_lombok)),
            None => {}
        }
    }

    /// The annotation with this simple name on a declaration.
    pub(super) fn find<'a, 's>(&self, declaration: &'a Draft<'s>, name: &str) -> Option<Mark<'a, 's>> {
        let is_meant = |annotation: &&Draft<'s>| {
            let written = child(annotation, Role::Value).map(|value| child(value, Role::Callee).unwrap_or(value));
            let first = std::iter::successors(written, |part| child(part, Role::Object)).last();
            written.is_some_and(|written| written.text == name) && first.is_some_and(|it| self.is_lombok(&it.text))
        };
        all(declaration, Role::Annotation).find(is_meant).map(Mark)
    }

    fn is_lombok(&self, name: &str) -> bool {
        // A name in lower case starts a package.
        name == "lombok"
            || self.names.get(name).copied().unwrap_or(self.has_wildcard && name.starts_with(char::is_uppercase))
    }
}

impl<'a> Mark<'a, '_> {
    /// The text of the literal that an element is given, or the last name of its constant.
    pub fn element(self, name: &str) -> Option<&'a str> {
        let value_of = |argument: &'a Draft<'_>| match argument.kind {
            Kind::Entry => (child(argument, Role::Key)?.text == name).then_some(&*child(argument, Role::Value)?.text),
            _ => (name == "value").then_some(&*argument.text),
        };
        all(child(self.0, Role::Value)?, Role::Argument).find_map(value_of)
    }

    pub fn is_set(self, name: &str) -> bool {
        self.element(name) == Some("true")
    }
}

pub(super) fn all<'a, 's>(parent: &'a Draft<'s>, role: Role) -> impl Iterator<Item = &'a Draft<'s>> {
    parent.children.iter().filter(move |child| child.role == role)
}

pub(super) fn child<'a, 's>(parent: &'a Draft<'s>, role: Role) -> Option<&'a Draft<'s>> {
    all(parent, role).next()
}

/// The name that a class, method, field or parameter declares.
pub(super) fn name_of<'a>(declaration: &'a Draft<'_>) -> &'a str {
    child(declaration, Role::Name).or(child(declaration, Role::Target)).map_or("", |name| &name.text)
}
