//! The fields of a class, and where they get their values.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Node, NodeId, Role};

use super::variables::{first_of_chain, is_field};
use super::{Step, is_memoised};
use crate::language;

/// What the code of one class does to its instances.
pub(super) struct Fields {
    /// The declarations and assignments of each field.
    pub writes: FxHashMap<Step, Vec<NodeId>>,
    /// A getter or an operator writes to the object.
    pub change_when_read: bool,
}

impl Fields {
    pub fn of<'w>(link: &Link<'w>, class: Node<'w>) -> Arc<Fields> {
        link.shared(class.id(), |link| {
            let reading_operators =
                ["[]", "in", "+", "=="].map(|operator| language::of(link).operator_method(operator));
            let mut fields = Fields { writes: FxHashMap::default(), change_when_read: false };
            for member in link.frontend().members(link, class) {
                let reads = member.has(Flags::GETTER)
                    || member.name().is_some_and(|name| reading_operators.contains(&Some(name)));
                fields.change_when_read |= reads && is_memoised(link, member);
                for write in member.subtree().filter(|node| node.writer().is_some() && node.role() != Role::Name) {
                    let first = first_of_chain(write);
                    let is_own = first.is_receiver() && first != write || is_field(first.binding().unwrap_or(first));
                    fields.change_when_read |= reads && is_own;
                    if is_own && write.child(Role::Object).is_none_or(Node::is_receiver) {
                        fields.writes.entry(Step::named(write.text())).or_default().push(write.id());
                    }
                }
            }
            fields
        })
    }
}
