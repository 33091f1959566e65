//! The accesses of one piece of code, statement by statement.

use rustc_hash::FxHashSet;
use testaudit_ir::link::Link;
use testaudit_ir::{Node, NodeId};

use super::recursion::callees_of;
use super::sites::Sites;
use super::walk::{Callees, Event, Found, walk};
use super::{Access, Action, Effects, Nature, Root, Store};

/// What a function, a statement, an expression or a whole module does, also to its own variables and temporaries.
/// It is worked out anew each time, which suits code that no other code calls.
pub struct Flow {
    code: NodeId,
    found: Found,
}

impl Flow {
    pub fn of<'w>(link: &Link<'w>, code: Node<'w>) -> Flow {
        let (sites, mut callees) = (Sites::of(link, code), Callees::default());
        callees_of(link, &sites, &[], &mut callees);
        Flow { code: code.id(), found: walk(link, code, &sites, &callees) }
    }

    /// Reads no callee, so that all that is passed to one escapes. This is much quicker, and often enough.
    pub fn without_callees<'w>(link: &Link<'w>, code: Node<'w>) -> Flow {
        Flow { code: code.id(), found: walk(link, code, &Sites::default(), &Callees::default()) }
    }

    /// What it does to the objects and the state that exist outside it.
    pub fn effects(&self, link: &Link<'_>) -> Effects {
        link.node(self.code).map(|code| Effects::of(link, code, &self.found)).unwrap_or_default()
    }

    /// Whether a limit was met, so that there may be further accesses.
    pub fn is_partial(&self) -> bool {
        self.found.is_partial
    }

    /// Whether every alias in the code itself was found. What it passes to a partial callee escapes.
    pub fn is_settled(&self) -> bool {
        self.found.is_settled
    }

    /// Those of a part of the code and of what that calls. An object is listed by each path that may lead to it.
    pub fn accesses_in<'w>(&self, link: &Link<'w>, part: Node<'w>) -> Vec<Access> {
        let (last, mut seen) = (part.subtree().next_back().unwrap_or(part), FxHashSet::default());
        let is_inside = |via: NodeId| (part.id()..=last.id()).contains(&via);
        let mut accesses = Vec::new();
        for Event { access, .. } in self.found.events.iter().filter(|event| is_inside(event.via)) {
            // To read an object is to read those that it holds.
            let paths = if access.action == Action::Read {
                self.found.heap.reachable(&[access.path])
            } else {
                vec![access.path]
            };
            for path in paths.into_iter().filter(|path| path.root != Root::Unknown) {
                let access = Access { path, by_name: access.by_name && path == access.path, ..*access };
                if seen.insert((path, access.action, access.by_name)) {
                    accesses.extend(settled(link, access));
                }
            }
        }
        let callees = self.found.calls.iter().filter(|(call, _)| is_inside(*call));
        let lasting = callees.flat_map(|(_, effects)| effects.lasting.iter());
        accesses.extend(lasting.filter(|access| seen.insert((access.path, access.action, false))));
        accesses
    }

    /// The accesses of the code, and those of its callees to what it gives them.
    pub fn events(&self) -> &[Event] {
        &self.found.events
    }

    /// The accesses of its callees to state that is the same for every caller.
    pub fn lasting_accesses(&self) -> impl Iterator<Item = &Access> {
        let mut seen = FxHashSet::default();
        let lists = self.found.calls.iter().map(|(_, effects)| &effects.lasting);
        lists.filter(move |list| seen.insert(std::sync::Arc::as_ptr(list))).flat_map(|list| list.iter())
    }

    pub fn stores(&self) -> impl Iterator<Item = &Store> {
        self.found.heap.stores()
    }
}

fn settled(link: &Link<'_>, access: Access) -> Vec<Access> {
    let variable = if let Root::Variable(variable) = access.path.root { link.node(variable) } else { None };
    match variable {
        Some(variable) => {
            Nature::settle(access, access.path.steps(), |steps| Nature::of(link, variable, steps)).collect()
        }
        None => vec![access],
    }
}
