//! Reading annotations: their full names, their elements, and those that a composed one carries.

use std::rc::Rc;

use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Kind, Node, Role};

use crate::names;

#[derive(Clone)]
pub(crate) struct Annotation<'w> {
    pub node: Node<'w>,
    /// The full name; empty for an annotation that the repository defines.
    pub path: Rc<str>,
}

impl<'w> Annotation<'w> {
    /// The annotations of a declaration, each followed by those that its own definition carries.
    pub fn all_on(link: &Link<'w>, declaration: Node<'w>) -> Vec<Annotation<'w>> {
        let mut found = Vec::new();
        gather(link, declaration, &mut found, &mut Vec::new());
        found
    }

    pub fn name(&self) -> &str {
        names::split(&self.path).1
    }

    pub fn package(&self) -> &str {
        names::split(&self.path).0
    }

    pub fn is(&self, path: &str) -> bool {
        &*self.path == path
    }

    /// The expression given for an element.
    pub fn element(&self, name: &str) -> Option<Node<'w>> {
        let call = self.node.child(Role::Value).filter(|value| value.is(Kind::Call))?;
        if name == "value" { call.argument(0) } else { call.keyword(name) }
    }

    /// Every expression given for an element, with its name.
    pub fn elements(&self) -> impl Iterator<Item = (&'w str, Node<'w>)> + use<'w> {
        let given = self.node.child(Role::Value).into_iter().flat_map(|call| call.all(Role::Argument));
        given.filter_map(|argument| match argument.kind() {
            Kind::Entry => argument.name().zip(argument.child(Role::Value)),
            _ => Some(("value", argument)),
        })
    }

    /// The values of an array element, for which a single one needs no braces.
    pub fn values(&self, name: &str) -> Vec<Node<'w>> {
        match self.element(name) {
            Some(array) if array.is(Kind::Collection) => array.all(Role::Element).collect(),
            single => single.into_iter().collect(),
        }
    }

    pub fn text(&self, link: &Link<'w>, name: &str) -> Option<String> {
        constant_text(link, *self.values(name).first()?)
    }

    /// `None` if one of them is no constant.
    pub fn texts(&self, link: &Link<'w>, name: &str) -> Option<Vec<String>> {
        self.values(name).into_iter().map(|value| constant_text(link, value)).collect()
    }
}

fn gather<'w>(link: &Link<'w>, declaration: Node<'w>, found: &mut Vec<Annotation<'w>>, seen: &mut Vec<Node<'w>>) {
    const MOST_COMPOSED: usize = 64;
    for node in declaration.all(Role::Annotation) {
        let Some(value) = node.child(Role::Value) else { continue };
        let definition = link.resolve(value.child(Role::Callee).unwrap_or(value));
        let path = if let Definition::External(path) = &definition { Rc::clone(path) } else { Rc::from("") };
        found.push(Annotation { node, path });
        if let Some(composed) = definition.class().filter(|class| !seen.contains(class) && seen.len() < MOST_COMPOSED) {
            seen.push(composed);
            gather(link, composed, found, seen);
        }
    }
}

/// The value of a constant string expression: literals and constants, joined by `+`.
pub(crate) fn constant_text<'w>(link: &Link<'w>, expression: Node<'w>) -> Option<String> {
    const MOST_PARTS: usize = 1_000;
    let (mut text, mut pending) = (String::new(), vec![expression]);
    for _ in 0..MOST_PARTS {
        let Some(part) = pending.pop() else { return Some(text) };
        match link.value_of(part) {
            literal if literal.is(Kind::Text) => text.push_str(literal.text()),
            sum if sum.is(Kind::Operator) && sum.text() == "+" => {
                pending.extend(sum.all(Role::Operand).collect::<Vec<_>>().into_iter().rev());
            }
            _ => return None,
        }
    }
    None
}

/// For `Cart.class`, the type.
pub(crate) fn class_literal(expression: Node<'_>) -> Option<Node<'_>> {
    expression.child(Role::Operand).filter(|_| expression.tag() == "class")
}
