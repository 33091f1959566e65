//! Which paths may lead to one object.

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::limits::Limits;

use super::{Path, Root, Step, Store};

/// Every path by which a value may be known. It is empty for a value that nothing can change.
pub(super) type Paths = Vec<Path>;

pub(super) fn add(paths: &mut Paths, more: impl IntoIterator<Item = Path>) {
    for path in more {
        if !paths.contains(&path) {
            paths.push(path);
        }
    }
}

/// All the stores of a piece of code, whatever their order.
///
/// Its size is bounded. A path that does not fit is given up: it escapes, and an unknown object takes its place.
#[derive(Default)]
pub(super) struct Heap {
    most_aliases: usize,
    most_stores: usize,
    /// The paths that were given up, until the walk lets them escape.
    pub given_up: Paths,
    /// The stores that were looked at so far.
    pub effort: usize,
    by_root: FxHashMap<Root, Vec<Store>>,
    /// The roots in the order of their first store, which no hash decides.
    roots: Vec<Root>,
    /// Since the pass began.
    loaded: FxHashSet<Path>,
    is_stale: bool,
}

impl Heap {
    pub fn new(limits: &Limits) -> Self {
        Heap { most_aliases: limits.aliases_per_value, most_stores: limits.stores_per_variable, ..Heap::default() }
    }

    /// Whether the pass that ends here loaded from a place before all was stored in it.
    pub fn end_pass(&mut self) -> bool {
        self.loaded.clear();
        std::mem::take(&mut self.is_stale)
    }

    pub fn stores(&self) -> impl Iterator<Item = &Store> {
        self.roots.iter().flat_map(|root| self.stores_at(*root))
    }

    pub fn stores_at(&self, root: Root) -> &[Store] {
        self.by_root.get(&root).map_or(&[], Vec::as_slice)
    }

    pub fn store(&mut self, place: Path, value: Path) {
        if place == value {
            return;
        }
        let stores = self.by_root.get(&place.root).map_or(&[][..], Vec::as_slice);
        self.effort += stores.len() + 1;
        // A walk down a tree meets ever more paths from one root, so their names are given up first.
        let (unnamed, mut held, mut kin) = (outline(value), 0, 0);
        for known in stores.iter().filter(|store| store.place == place).map(|store| store.value) {
            if known == value || known == unnamed {
                return;
            }
            held += 1;
            kin += usize::from(known.root == value.root);
        }
        let has_room = stores.len() < self.most_stores;
        if value.root == Root::Unknown && !has_room && !place.steps().is_empty() {
            return self.store(Path::new(place.root), value);
        }
        if value.root != Root::Unknown && (!has_room || held >= self.most_aliases) {
            add(&mut self.given_up, [value]);
            return self.store(place, Path::new(Root::Unknown));
        }
        if stores.is_empty() {
            self.roots.push(place.root);
        }
        let value = if kin > value.steps().len().max(2) { unnamed } else { value };
        self.by_root.entry(place.root).or_default().push(Store { place, value });
        self.is_stale |= self.loaded.contains(&outline(place));
    }

    /// The value in any of `places`.
    pub fn load(&mut self, places: impl IntoIterator<Item = Path>) -> Paths {
        let mut paths = Paths::new();
        for place in places {
            self.loaded.insert(outline(place));
            let stores = self.by_root.get(&place.root).map_or(&[][..], Vec::as_slice);
            self.effort += stores.len() + paths.len() + 1;
            let is_same =
                |store: &&Store| store.place.steps().len() == place.steps().len() && store.place.overlaps(&place);
            add(&mut paths, [place].into_iter().chain(stores.iter().filter(is_same).map(|store| store.value)));
        }
        self.bounded(paths)
    }

    pub fn bounded(&mut self, mut paths: Paths) -> Paths {
        if paths.len() > self.most_aliases + 1 {
            self.given_up.extend(paths.drain(self.most_aliases..));
            add(&mut paths, [Path::new(Root::Unknown)]);
        }
        paths
    }

    /// A member or an element of a value.
    pub fn step(&mut self, value: &[Path], step: Step) -> Paths {
        self.load(value.iter().map(|path| then(*path, step)))
    }

    /// The value, and all that its objects hold at any depth.
    pub fn reachable(&self, value: &[Path]) -> Paths {
        let (mut found, mut seen): (Paths, FxHashSet<_>) = (value.to_vec(), value.iter().copied().collect());
        let mut next = 0;
        while let Some(&path) = found.get(next) {
            let held = self.stores_at(path.root).iter().filter(|store| store.place.below(&path).is_some());
            found.extend(held.map(|store| store.value).filter(|value| seen.insert(*value)));
            next += 1;
        }
        found
    }
}

/// A part of an unknown object is unknown too.
pub(super) fn then(path: Path, step: Step) -> Path {
    if path.root == Root::Unknown { path } else { path.then(step) }
}

/// The same for all the paths that may be one place.
fn outline(path: Path) -> Path {
    path.steps().iter().fold(Path::new(path.root), |outline, _| outline.then(Step::ANY))
}
