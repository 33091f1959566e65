//! What a call may run, in a form that all flows share.

use std::sync::Arc;

use testaudit_ir::link::Link;
use testaudit_ir::{Node, NodeId};

use crate::calls;

/// The parts of [`calls::Callees`] that a flow needs.
pub(super) struct Targets {
    functions: Vec<NodeId>,
    classes: Vec<NodeId>,
    /// Empty where it is not known.
    pub library_path: Box<str>,
    pub is_traced: bool,
    pub has_signatures: bool,
    pub may_be_library: bool,
    pub is_unknown: bool,
}

impl Targets {
    /// For a call that only one test makes.
    pub fn of<'w>(link: &Link<'w>, site: Node<'w>) -> Targets {
        let callees = calls::callees(link, site);
        Targets {
            functions: callees.functions.iter().map(|function| function.id()).collect(),
            classes: callees.classes.iter().map(|class| class.id()).collect(),
            library_path: callees.library.as_deref().unwrap_or_default().into(),
            is_traced: callees.traced > 0,
            has_signatures: !callees.signatures.is_empty(),
            may_be_library: callees.may_be_library,
            is_unknown: callees.is_unknown,
        }
    }

    pub fn shared<'w>(link: &Link<'w>, site: Node<'w>) -> Arc<Targets> {
        let key = format!("{}#{}", site.path(), site.key());
        link.shared(&key, |link| Targets::of(link, link.node(site.id()).unwrap_or(site)))
    }

    pub fn functions<'w>(&self, link: &Link<'w>) -> impl Iterator<Item = Node<'w>> {
        self.functions.iter().filter_map(|&function| link.node(function))
    }

    /// The classes that it builds from their fields, with no constructor.
    pub fn plain_classes<'w>(&self, link: &Link<'w>) -> impl Iterator<Item = Node<'w>> {
        self.classes.iter().filter(|_| self.functions.is_empty()).filter_map(|&class| link.node(class))
    }
}
