//! The places in a piece of code at which the repository's own functions run.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, NodeId, Role};

use super::variables::is_static;
use crate::calls;
use crate::language::{self, Dispatch};

pub(super) struct Site {
    /// A `Class` among them stands for the initializers of its fields.
    pub functions: Vec<NodeId>,
    /// Nothing else may run here.
    pub is_complete: bool,
    /// They run at once. Otherwise they are only named, and may run later.
    pub runs: bool,
    /// It builds an object whose fields take the arguments.
    pub fills_fields: bool,
}

#[derive(Default)]
pub(super) struct Sites {
    by_node: FxHashMap<NodeId, Site>,
    /// Each once, in the order of the code.
    callees: Vec<NodeId>,
}

impl Sites {
    pub fn of_function(link: &Link<'_>, function: NodeId) -> Arc<Sites> {
        link.shared(function, |link| link.node(function).map(|code| Sites::of(link, code)).unwrap_or_default())
    }

    pub fn of<'w>(link: &Link<'w>, code: Node<'w>) -> Sites {
        let (mut sites, mut seen, mut pending) = (Sites::default(), FxHashSet::default(), vec![code]);
        // Of a class, only what runs for each new instance counts.
        if code.is(Kind::Class) {
            pending = initializers(code).collect();
        }
        while let Some(node) = pending.pop() {
            if let Some(site) = Site::at(link, node) {
                sites.callees.extend(site.functions.iter().filter(|callee| seen.insert(**callee)));
                sites.by_node.insert(node.id(), site);
            }
            let runs = |child: &Node<'w>| {
                !matches!(child.role(), Role::Type | Role::Throws | Role::Name | Role::Annotation | Role::Base)
            };
            pending.extend(node.children().filter(runs).filter(|child| !child.is(Kind::Import)));
        }
        sites
    }

    pub fn get(&self, node: Node<'_>) -> Option<&Site> {
        self.by_node.get(&node.id())
    }

    pub fn callees(&self) -> impl Iterator<Item = NodeId> {
        self.callees.iter().copied()
    }

    pub fn calls(&self, function: NodeId) -> bool {
        self.callees.contains(&function)
    }
}

impl Site {
    /// A method that only has the right name is left out. The operands of such a call escape.
    fn at<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Site> {
        match node.kind() {
            Kind::Name | Kind::Member if node.role() == Role::Callee => return None,
            Kind::Name if node.writer().is_some() => return None,
            Kind::Construct if node.tag() == "fields" => return None,
            Kind::Call | Kind::Construct | Kind::Name | Kind::Member | Kind::Index | Kind::Operator => {}
            _ => return None,
        }
        let callees = calls::callees(link, node);
        if callees.traced().is_empty() && callees.classes.is_empty() {
            return Site::named(link, node);
        }
        let classes = || callees.classes.iter().flat_map(|&class| link.classes_of(class));
        let fills_fields = classes().any(|class| callees.traced().is_empty() || class.child(Role::Parameter).is_some());
        // A constructor that a decorator writes may call such a method.
        let is_hook = |member: Node<'w>| {
            member.is(Kind::Function)
                && !member.has(Flags::INTERNAL)
                && member.name().is_some_and(|name| name.starts_with('_'))
        };
        let has_hooks = fills_fields && classes().flat_map(|class| class.all(Role::Member)).any(is_hook);
        // Such a call passes its arguments on in other positions.
        let dispatch = language::of(link).dispatch_rules();
        let is_indirect = node.name().is_some_and(|name| {
            [dispatch.sending_methods, dispatch.invoking_methods].into_iter().any(|names| Dispatch::lists(names, name))
                && callees.traced().iter().any(|function| function.name() != Some(name))
        });
        let initialized = classes().filter(|class| initializers(*class).next().is_some());
        Some(Site {
            functions: callees.traced().iter().copied().chain(initialized).map(Node::id).collect(),
            is_complete: !callees.is_unknown && !callees.may_be_library && !has_hooks && !is_indirect,
            runs: true,
            fills_fields,
        })
    }

    fn named<'w>(link: &Link<'w>, name: Node<'w>) -> Option<Site> {
        let is_handed_on =
            matches!(name.kind(), Kind::Name | Kind::Member) && name.role() != Role::Object && name.writer().is_none();
        let own_method = || {
            name.child(Role::Object).filter(|object| object.is_receiver())?;
            link.class_member(name.enclosing(Kind::Class)?, name.text())
        };
        let function = is_handed_on.then(|| link.follow(name).node().or_else(own_method))??;
        let site = || Site { functions: vec![function.id()], is_complete: true, runs: false, fills_fields: false };
        (function.is(Kind::Function) && function.child(Role::Body).is_some()).then(site)
    }
}

/// What runs for each new instance of a class, apart from its constructor.
pub(super) fn initializers(class: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let acts = |member: &Node<'_>| {
        member.is(Kind::Block)
            || member.is(Kind::Assign) && member.child(Role::Value).is_some_and(|value| !value.kind().is_literal())
    };
    class.all(Role::Member).filter(acts).filter(|member| !is_static(*member))
}
