//! What all the code of one test file does to each variable.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::Module;
use testaudit_ir::link::Link;

use crate::comparison::suite_index::SuiteIndex;
use crate::effects::{Access, Action, Event, Flow, Root, Store};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::comparison) enum Depth {
    /// The file's own code. What it passes to any function of the repository escapes.
    Own,
    WithCallees,
}

#[derive(Default)]
pub(in crate::comparison) struct Footprint {
    events: FxHashMap<Root, Vec<Event>>,
    /// Each store under the root of its place, and under that of its value.
    stores: FxHashMap<Root, Vec<Store>>,
    pub is_partial: bool,
}

impl Footprint {
    fn of<'w>(link: &Link<'w>, module: &'w Module, depth: Depth) -> Footprint {
        let flow = match depth {
            Depth::Own => Flow::without_callees(link, module.root()),
            Depth::WithCallees => Flow::of(link, module.root()),
        };
        let mut footprint = Footprint { is_partial: !flow.is_settled(), ..Footprint::default() };
        let (mut reads, is_named) = (FxHashSet::default(), |root: Root| !matches!(root, Root::Made(_) | Root::Unknown));
        let of_callee = |&access: &Access| Event { via: access.node, access };
        for event in flow.events().iter().copied().chain(flow.lasting_accesses().map(of_callee)) {
            let Access { path, action, by_name, .. } = event.access;
            if is_named(path.root) && (action != Action::Read || reads.insert((path, by_name))) {
                footprint.events.entry(path.root).or_default().push(event);
            }
        }
        for &store in flow.stores() {
            for root in [store.place.root, store.value.root].into_iter().filter(|root| *root != Root::Unknown) {
                footprint.stores.entry(root).or_default().push(store);
            }
        }
        footprint
    }

    pub fn events_at(&self, root: Root) -> &[Event] {
        self.events.get(&root).map_or(&[], Vec::as_slice)
    }

    pub fn stores_of(&self, root: Root) -> &[Store] {
        self.stores.get(&root).map_or(&[], Vec::as_slice)
    }
}

impl<'w> SuiteIndex<'_, 'w> {
    pub(super) fn footprint(&self, module: &'w Module, depth: Depth) -> Arc<Footprint> {
        self.footprints.get((module.id, depth), || {
            if self.test_modules.iter().any(|own| own.id == module.id) {
                return Arc::new(Footprint::of(self.link, module, depth));
            }
            self.link.shared(format!("{} {depth:?}", module.path), |link| {
                link.module(&module.path).map(|module| Footprint::of(link, module, depth)).unwrap_or_default()
            })
        })
    }
}
