//! Branches, loops and other statements, all of whose parts may run.

use testaudit_ir::{Declares, Kind, Node, Role};

use super::{Walker, unknown};
use crate::effects::heap::{Paths, add};
use crate::effects::{Escape, Path, Root, Step, library};

impl<'w> Walker<'_, 'w> {
    pub(super) fn statement(&mut self, node: Node<'w>, home: Option<Path>) -> Paths {
        match node.kind() {
            Kind::Branch => return self.parts(node, &[Role::Then, Role::Else], home),
            Kind::Try | Kind::Catch | Kind::Case => {
                return self.parts(node, &[Role::Body, Role::Element, Role::Else], home);
            }
            Kind::Switch => return self.switch(node),
            Kind::Loop => return self.repetition(node),
            Kind::Return => node.child(Role::Value).into_iter().for_each(|value| self.give(value)),
            Kind::Yield => {
                let paths = self.parts(node, &[Role::Value], None);
                self.store(&[self.result, self.result.then(Step::ANY)], &paths, node);
                return paths;
            }
            Kind::With => {
                let managers = self.parts(node, &[Role::Initial], None);
                self.escape(&managers, Escape::Unknown, node);
            }
            Kind::Parameter => self.parameter(node, unknown()),
            Kind::Class => {
                node.all(Role::Member).for_each(|member| drop(self.value(member)));
                return vec![Path::of_variable(node)];
            }
            Kind::Other | Kind::Error => return self.other(node),
            _ => drop(self.parts(node, &[], None)),
        }
        Paths::new()
    }

    /// Runs a node's children, and gives the values of those with one of these roles.
    pub(super) fn parts(&mut self, node: Node<'w>, giving: &[Role], home: Option<Path>) -> Paths {
        let mut paths = Paths::new();
        for child in node.children() {
            match child.role() {
                Role::Type | Role::Extra => {}
                Role::Target => self.bind(child, &unknown()),
                role if giving.contains(&role) => add(&mut paths, self.value_at(child, home)),
                _ => drop(self.value(child)),
            }
        }
        paths
    }

    /// Syntax that the IR keeps whole may bind its parts to names, or hand them on.
    fn other(&mut self, node: Node<'w>) -> Paths {
        if let Some(described) = library::describe(self.link, node) {
            return self.described_syntax(node, described, Path::new(Root::Made(node.id())));
        }
        for child in node.children().filter(|child| child.role() != Role::Type) {
            let paths = self.value(child);
            if !child.is(Kind::Block) {
                self.escape(&paths, Escape::Unknown, node);
            }
        }
        unknown()
    }

    fn switch(&mut self, switch: Node<'w>) -> Paths {
        let conditions = switch.all(Role::Element).flat_map(|case| case.all(Role::Condition));
        if conditions
            .flat_map(Node::subtree)
            .any(|part| part.declares() != Declares::Nothing && part.binding().is_some())
        {
            let subject = switch.child(Role::Value).map(|subject| self.value(subject)).unwrap_or_default();
            self.escape(&subject, Escape::Unknown, switch);
        }
        self.parts(switch, &[Role::Element], None)
    }

    /// Its value is that of its body, which a comprehension collects.
    fn repetition(&mut self, node: Node<'w>) -> Paths {
        let mut paths = Paths::new();
        for child in node.children() {
            match (child.role(), node.child(Role::Target)) {
                (Role::Target | Role::Type | Role::Extra, _) => {}
                (Role::Value, Some(target)) => {
                    let whole = self.value(child);
                    let elements = self.elements(&whole, child);
                    // A map gives each key and value as a pair, which is no element of it.
                    for part in target.all(Role::Element).filter(|_| target.is(Kind::Collection)) {
                        self.bind(part, &elements);
                    }
                    if node.tag() != "pairs" {
                        self.bind(target, &elements);
                    }
                }
                (Role::Body, _) => paths = self.value(child),
                _ => drop(self.value(child)),
            }
        }
        paths
    }
}
