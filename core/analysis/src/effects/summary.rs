//! What of a walk matters to the callers of the code.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, Role};

use super::walk::{Event, Found};
use super::{Access, Action, Escape, Nature, Path, Root, Step, Store, outlives_calls};

/// What a function and its callees may do to the objects and the state that exist outside it.
#[derive(Debug, Default)]
pub struct Effects {
    /// On its receiver, its parameters and the variables that it captures.
    pub(super) relative: Vec<Access>,
    /// On state that is the same for every caller. Callers that add nothing share the list.
    pub(super) lasting: Arc<Vec<Access>>,
    pub(super) stores: Vec<Store>,
    /// A limit was met, so there may be further accesses.
    pub is_partial: bool,
}

impl Effects {
    /// Each path and action once. A read of a constant is left out.
    pub fn accesses(&self) -> impl Iterator<Item = &Access> + Clone {
        self.relative.iter().chain(self.lasting.iter())
    }

    /// What it may put into its result, its receiver, its parameters and other variables. Where the value is
    /// [`Root::Unknown`], code that was not read may hold the object too.
    pub fn stores(&self) -> &[Store] {
        &self.stores
    }

    pub(super) fn of<'w>(link: &Link<'w>, code: Node<'w>, found: &Found) -> Effects {
        let mut summary = Summary {
            link,
            code,
            found,
            natures: FxHashMap::default(),
            stores: Vec::new(),
            kept: Vec::new(),
            exposed: FxHashMap::default(),
        };
        summary.gather_exposed();
        summary.gather_stores();
        summary.bound_stores();
        let (mut relative, mut lasting) = (Vec::new(), Vec::new());
        let events = found.events.iter().map(|event| event.access).chain(std::mem::take(&mut summary.kept));
        for access in distinct(events) {
            match summary.extent(access.path.root) {
                Extent::Relative if !summary.changes_a_copy(&access) => relative.push(access),
                Extent::Lasting => lasting.extend(summary.settled(access)),
                _ => {}
            }
        }
        let lists = found.calls.iter().map(|(_, callee)| &callee.lasting);
        let mut effects = Effects {
            relative: widened(relative, link.limits().accesses_to_operands),
            lasting: merged(lasting, lists),
            stores: summary.stores,
            is_partial: found.is_partial,
        };
        effects.limit(link.limits().accesses_per_function);
        effects
    }

    /// All that `function` is given escapes, and what it gives is unknown.
    pub(super) fn at_worst(&self, function: Node<'_>) -> Effects {
        let roots = (0..function.all(Role::Parameter).count()).map(Root::Parameter).chain([Root::Receiver]);
        let escape = |root| Access {
            path: Path::new(root),
            action: Action::Escape(Escape::Limit),
            node: function.id(),
            by_name: false,
        };
        let unknown = Store { place: Path::new(Root::Result), value: Path::new(Root::Unknown) };
        Effects {
            relative: self.relative.iter().copied().chain(roots.map(escape)).collect(),
            lasting: Arc::clone(&self.lasting),
            stores: self.stores.iter().copied().chain([unknown]).collect(),
            is_partial: self.is_partial,
        }
    }

    pub(super) fn limit(&mut self, most: usize) {
        self.is_partial |= self.lasting.len() > most;
        if self.lasting.len() > most {
            self.lasting = Arc::new(self.lasting[..most].to_vec());
        }
    }
}

fn distinct(accesses: impl Iterator<Item = Access>) -> impl Iterator<Item = Access> {
    let mut seen = FxHashSet::default();
    accesses.filter(move |access| seen.insert((access.path, access.action, access.by_name)))
}

/// Shortens the paths until there are few enough, or none has a step left.
fn widened(accesses: Vec<Access>, most: usize) -> Vec<Access> {
    let mut accesses = outermost(accesses);
    for length in (0..Path::CAPACITY).rev() {
        if accesses.len() > most {
            accesses = outermost(distinct(accesses.into_iter().flat_map(|access| shortened(access, length))).collect());
        }
    }
    accesses
}

/// A removal may fail on what is gone, so the update that comes to stand for it reads as well.
fn shortened(access: Access, length: usize) -> impl Iterator<Item = Access> {
    let wider = access.at(access.path.cut(length));
    let was_a_removal = access.action == Action::Remove && wider.action != Action::Remove;
    std::iter::once(wider).chain(was_a_removal.then_some(Access { action: Action::Read, ..wider }))
}

/// A read or an escape of a whole covers those of its parts.
fn outermost(mut accesses: Vec<Access>) -> Vec<Access> {
    let covers = |access: &&Access| {
        !access.by_name && !access.action.writes() && access.action != Action::Escape(Escape::Address)
    };
    let wholes: FxHashSet<_> = accesses.iter().filter(covers).map(|access| (access.path, access.action)).collect();
    accesses.retain(|access| {
        let whole = |length| Path::new(access.path.root).extended(&access.path.steps()[..length]);
        access.by_name || !(0..access.path.steps().len()).any(|length| wholes.contains(&(whole(length), access.action)))
    });
    accesses
}

/// The accesses of all the lists, each once.
pub(super) fn merged<'a>(own: Vec<Access>, lists: impl Iterator<Item = &'a Arc<Vec<Access>>>) -> Arc<Vec<Access>> {
    let mut seen = FxHashSet::default();
    let lists: Vec<_> = lists.filter(|list| !list.is_empty() && seen.insert(Arc::as_ptr(list))).collect();
    if let ([], [only]) = (&own[..], &lists[..]) {
        return Arc::clone(only);
    }
    let all: Vec<_> = distinct(own.into_iter().chain(lists.iter().flat_map(|list| list.iter().copied()))).collect();
    lists.into_iter().find(|list| list.len() == all.len()).map_or_else(|| Arc::new(all), Arc::clone)
}

#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Local,
    /// It depends on the call.
    Relative,
    Lasting,
}

struct Summary<'a, 'w> {
    link: &'a Link<'w>,
    code: Node<'w>,
    found: &'a Found,
    natures: FxHashMap<Path, Nature>,
    stores: Vec<Store>,
    /// The lasting objects that the code puts into other lasting variables.
    kept: Vec<Access>,
    /// The local objects that may still change when the code has ended.
    exposed: FxHashMap<Root, Vec<Path>>,
}

impl<'w> Summary<'_, 'w> {
    fn extent(&self, root: Root) -> Extent {
        match root {
            Root::Made(_) | Root::Result => Extent::Local,
            Root::Parameter(_) | Root::Receiver | Root::Unknown => Extent::Relative,
            Root::Variable(variable) => match self.link.node(variable) {
                Some(variable)
                    if !outlives_calls(variable) && variable != self.code && self.code.contains(variable) =>
                {
                    Extent::Local
                }
                Some(variable) if !outlives_calls(variable) => Extent::Relative,
                _ => Extent::Lasting,
            },
            _ => Extent::Lasting,
        }
    }

    fn settled(&mut self, access: Access) -> Vec<Access> {
        let variable = if let Root::Variable(variable) = access.path.root { self.link.node(variable) } else { None };
        let Some(variable) = variable else {
            let action = if access.action.escapes() { Action::Read } else { access.action };
            return vec![Access { action, by_name: false, ..access }];
        };
        let (link, natures) = (self.link, &mut self.natures);
        let mut nature = |steps: &[Step]| {
            let path = Path::of_variable(variable).extended(steps);
            *natures.entry(path).or_insert_with(|| Nature::of(link, variable, steps))
        };
        let is_fixed = !variable.is(Kind::Name) || variable.writer().is_some_and(|it| it.has(Flags::FINAL));
        // Whatever a function, a class or an enumeration's member is, its attributes may change.
        let has_attributes =
            !variable.is(Kind::Name) || link.value_of(variable).is(Kind::Function) || is_enumerator(variable);
        let is_constant =
            is_fixed && (access.path.steps().is_empty() || !has_attributes) && nature(&[]) == Nature::Immutable;
        let settled = Nature::settle(access, access.path.steps(), nature);
        settled.filter(|access| !(is_constant && access.action == Action::Read)).collect()
    }

    /// A function that takes a struct, and no pointer to one, assigns the fields of its own copy.
    fn changes_a_copy(&self, access: &Access) -> bool {
        let parameter = match access.path.root {
            Root::Parameter(position) => self.code.all(Role::Parameter).nth(position),
            Root::Receiver => self.code.child(Role::Receiver),
            _ => None,
        };
        let is_struct = |written: Node<'w>| {
            !written.is(Kind::Operator)
                && self.link.type_definition(written).class().is_some_and(|it| it.tag() == "struct")
        };
        access.action.writes()
            && access.path.steps().len() == 1
            && parameter.and_then(|it| it.child(Role::Type)).is_some_and(is_struct)
    }

    /// Such an object has escaped, or a closure writes to it.
    fn gather_exposed(&mut self) {
        let mut seen = FxHashSet::default();
        for Event { via, access } in self.found.events.iter().filter(|event| event.access.action != Action::Read) {
            let Root::Variable(variable) = access.path.root else {
                if access.action.escapes() && self.extent(access.path.root) == Extent::Local && seen.insert(access.path)
                {
                    self.exposed.entry(access.path.root).or_default().push(access.path);
                }
                continue;
            };
            let home = |node| self.link.node(node).and_then(|node| node.enclosing(Kind::Function));
            let may_change = || match self.link.node(variable) {
                Some(name) if access.action.escapes() => {
                    Nature::of(self.link, name, access.path.steps()) > Nature::Immutable
                }
                _ => home(*via) != home(variable),
            };
            if self.extent(access.path.root) == Extent::Local && !seen.contains(&access.path) && may_change() {
                seen.insert(access.path);
                self.exposed.entry(access.path.root).or_default().push(access.path);
            }
        }
    }

    fn gather_stores(&mut self) {
        let (mut seen, result) = (FxHashSet::default(), Path::new(Root::Result));
        let heap = &self.found.heap;
        let outward: Vec<_> = heap
            .stores()
            .filter(|it| it.place.root == Root::Result || self.extent(it.place.root) != Extent::Local)
            .collect();
        for place in self.exposed.remove(&Root::Result).unwrap_or_default() {
            self.add_store(Store { place, value: Path::new(Root::Unknown) }, &mut seen);
        }
        for &&store in &outward {
            self.add_store(store, &mut seen);
            // An object that is both kept and given is known to the caller by where it is kept.
            let is_given = || heap.stores_at(Root::Result).contains(&Store { place: result, value: store.value });
            if store.place.root != Root::Result && self.extent(store.value.root) == Extent::Local && is_given() {
                self.add_store(Store { place: result, value: store.place }, &mut seen);
            }
        }
    }

    /// Past the limit, what is stored escapes, and the object that it is stored in is unknown.
    fn bound_stores(&mut self) {
        let most = self.link.limits().stores_per_function;
        let depth = |store: &Store| store.place.steps().len() + store.value.steps().len();
        self.stores.sort_by_key(depth);
        for Store { place, value } in self.stores.split_off(most.min(self.stores.len())) {
            if value.root != Root::Unknown {
                self.kept.push(Access {
                    path: value,
                    action: Action::Escape(Escape::Limit),
                    node: self.code.id(),
                    by_name: false,
                });
            }
            let unknown = Store { place: Path::new(place.root).then(Step::ANY), value: Path::new(Root::Unknown) };
            if !self.stores.contains(&unknown) {
                self.stores.push(unknown);
            }
        }
    }

    /// A local object is known outside by where it is stored, and so are its parts.
    fn add_store(&mut self, store: Store, seen: &mut FxHashSet<Store>) {
        if !seen.insert(store) {
            return;
        }
        // Local objects that hold each other have ever more paths. Past the limit, what they hold escapes.
        if seen.len() > self.link.limits().stores_per_variable && self.extent(store.value.root) == Extent::Local {
            for held in self.found.heap.reachable(&[store.value]) {
                let is_outside = !matches!(held.root, Root::Unknown) && self.extent(held.root) != Extent::Local;
                self.kept.extend(is_outside.then_some(Access {
                    path: held,
                    action: Action::Escape(Escape::Limit),
                    node: self.code.id(),
                    by_name: false,
                }));
            }
            return self.add_store(Store { value: Path::new(Root::Unknown), ..store }, seen);
        }
        match (self.extent(store.place.root), self.extent(store.value.root)) {
            (_, Extent::Local) => {
                for exposed in self.exposed.get(&store.value.root).cloned().unwrap_or_default() {
                    if exposed.overlaps(&store.value) {
                        let place = store.place.extended(exposed.below(&store.value).unwrap_or_default());
                        self.add_store(Store { place, value: Path::new(Root::Unknown) }, seen);
                    }
                }
                for inner in self.found.heap.stores_at(store.value.root) {
                    if let Some(steps) =
                        inner.place.below(&store.value).filter(|steps| !steps.is_empty() || store.value.is_full())
                    {
                        self.add_store(Store { place: store.place.extended(steps), value: inner.value }, seen);
                    }
                }
            }
            (Extent::Lasting, Extent::Lasting) if store.place.root == store.value.root => {}
            (Extent::Lasting, Extent::Lasting) => {
                self.kept.push(Access {
                    path: store.value,
                    action: Action::Escape(Escape::Unknown),
                    node: self.code.id(),
                    by_name: false,
                });
            }
            (Extent::Lasting, _) if store.value.root == Root::Unknown => {}
            _ => self.stores.push(store),
        }
    }
}

fn is_enumerator(variable: Node<'_>) -> bool {
    variable.writer().is_some_and(|writer| writer.has(Flags::ENUMERATOR))
}
