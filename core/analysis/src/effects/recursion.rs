//! Summarises callees before their callers, and functions that call each other together.
//!
//! The groups are the strongly connected components of the call graph. They are the same whichever function is asked
//! for first, and so are the results.

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};
use testaudit_ir::hash::mix;
use testaudit_ir::link::Link;
use testaudit_ir::{Node, NodeId};

use super::Effects;
use super::sites::Sites;
use super::summary::merged;
use super::walk::{Callees, walk};

/// Functions that call each other, sorted.
type Component = Arc<[NodeId]>;

/// The component of each function that a search has finished with.
#[derive(Default)]
struct Components(Mutex<FxHashMap<NodeId, Component>>);

impl Components {
    fn get(&self, function: NodeId) -> Option<Component> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(&function).cloned()
    }
}

pub(super) fn effects_of(link: &Link<'_>, function: NodeId) -> Arc<Effects> {
    let known = link.shared("", |_| Components::default());
    let component = known.get(function).unwrap_or_else(|| {
        Search { link, known: &known, open: Vec::new(), positions: FxHashMap::default() }.visit(function);
        known.get(function).unwrap_or_else(|| Arc::from([function]))
    });
    let all = link.shared(component[0], |link| summarise(link, &component));
    all.get(&function).cloned().unwrap_or_default()
}

/// The effects of all that some code calls, but for the functions of its own component.
pub(super) fn callees_of(link: &Link<'_>, sites: &Sites, component: &[NodeId], callees: &mut Callees) {
    for callee in sites.callees().filter(|callee| component.binary_search(callee).is_err()) {
        callees.entry(callee).or_insert_with(|| effects_of(link, callee));
    }
}

fn summarise<'w>(link: &Link<'w>, component: &[NodeId]) -> Callees {
    let members: Vec<_> =
        component.iter().filter_map(|&id| Some((link.node(id)?, Sites::of_function(link, id)))).collect();
    let mut known: Callees = component.iter().map(|&id| (id, Arc::default())).collect();
    members.iter().for_each(|(_, sites)| callees_of(link, sites, component, &mut known));
    let (mut lasting, mut pending) = (FxHashMap::default(), vec![true; members.len()]);
    let mut summary = |function: Node<'w>, sites: &Sites, known: &Callees| {
        let mut effects = Effects::of(link, function, &walk(link, function, sites, known));
        // Each member reaches all the others, so their lasting accesses are joined once, at the end.
        lasting.insert(function.id(), std::mem::take(&mut effects.lasting));
        Arc::new(effects)
    };
    for _ in 0..link.limits().recursion_passes {
        for (position, (function, sites)) in members.iter().enumerate() {
            if !std::mem::take(&mut pending[position]) {
                continue;
            }
            let effects = summary(*function, sites, &known);
            if digest(&effects) != digest(&known[&function.id()]) {
                let callers = members.iter().map(|(_, sites)| sites.calls(function.id()));
                pending.iter_mut().zip(callers).for_each(|(pending, calls)| *pending |= calls);
            }
            known.insert(function.id(), effects);
        }
    }
    if pending.contains(&true) {
        let mut worst = known.clone();
        worst.extend(
            members.iter().map(|(function, _)| (function.id(), Arc::new(known[&function.id()].at_worst(*function)))),
        );
        known.extend(members.iter().map(|(function, sites)| (function.id(), summary(*function, sites, &worst))));
    }
    let lasting = merged(Vec::new(), component.iter().filter_map(|id| lasting.get(id)));
    let finished = |id: &NodeId| {
        let Effects { relative, stores, is_partial, .. } = &*known[id];
        let is_partial = *is_partial;
        let mut effects =
            Effects { relative: relative.clone(), lasting: Arc::clone(&lasting), stores: stores.clone(), is_partial };
        effects.limit(link.limits().accesses_per_function);
        (*id, Arc::new(effects))
    };
    component.iter().map(finished).collect()
}

/// The same for summaries that callers cannot tell apart.
fn digest(effects: &Effects) -> u64 {
    let accesses = effects.relative.iter().map(|it| FxBuildHasher.hash_one((it.path, it.action, it.by_name)));
    let stores = effects.stores.iter().map(|store| FxBuildHasher.hash_one(store));
    accesses.chain(stores).fold(effects.is_partial.into(), |sum, hash| sum.wrapping_add(mix(hash, 1)))
}

/// Tarjan's algorithm.
struct Search<'a, 'w> {
    link: &'a Link<'w>,
    known: &'a Components,
    /// The functions whose component is not complete yet.
    open: Vec<NodeId>,
    positions: FxHashMap<NodeId, usize>,
}

impl Search<'_, '_> {
    /// Gives the position of the earliest open function that this one reaches.
    fn visit(&mut self, function: NodeId) -> usize {
        let position = self.open.len();
        self.open.push(function);
        self.positions.insert(function, position);
        let mut earliest = position;
        for callee in Sites::of_function(self.link, function).callees() {
            earliest = earliest.min(match self.positions.get(&callee) {
                Some(&open) => open,
                None if self.known.get(callee).is_some() => usize::MAX,
                None => self.visit(callee),
            });
        }
        if earliest < position {
            return earliest;
        }
        let mut members = self.open.split_off(position);
        members.sort_unstable();
        let component = Component::from(members);
        let mut known = self.known.0.lock().unwrap_or_else(PoisonError::into_inner);
        for member in component.iter() {
            self.positions.remove(member);
            // Another thread may have finished the component meanwhile, and so hidden a part of it from this search.
            known.entry(*member).or_insert_with(|| Arc::clone(&component));
        }
        usize::MAX
    }
}
