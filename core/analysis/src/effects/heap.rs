//! Which paths may lead to one object.

use rustc_hash::{FxHashMap, FxHashSet};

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
#[derive(Default)]
pub(super) struct Heap {
    by_root: FxHashMap<Root, Vec<Store>>,
    /// The roots in the order of their first store, which no hash decides.
    roots: Vec<Root>,
    /// Since the pass began.
    loaded: FxHashSet<Path>,
    is_stale: bool,
}

impl Heap {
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

    /// False if the place holds `most` values already.
    pub fn store(&mut self, place: Path, mut value: Path, most: usize) -> bool {
        let held = || self.stores_at(place.root).iter().filter(|store| store.place == place).map(|store| store.value);
        if place == value || held().any(|known| known == value) {
            return true;
        }
        // A walk down a tree meets ever more paths from one root, so their names are given up.
        if held().filter(|known| known.root == value.root).count() > value.steps().len().max(2) {
            value = Path::new(value.root).extended(&vec![Step::ANY; value.steps().len()]);
            if place == value || held().any(|known| known == value) {
                return true;
            }
        }
        if held().count() >= most {
            return false;
        }
        if !self.by_root.contains_key(&place.root) {
            self.roots.push(place.root);
        }
        self.by_root.entry(place.root).or_default().push(Store { place, value });
        self.is_stale |= self.loaded.contains(&outline(place));
        true
    }

    /// The value in any of `places`.
    pub fn load(&mut self, places: impl IntoIterator<Item = Path>) -> Paths {
        let mut paths = Paths::new();
        for place in places {
            self.loaded.insert(outline(place));
            let is_same = |store: &&Store| store.place.below(&place).is_some_and(<[Step]>::is_empty);
            add(
                &mut paths,
                [place].into_iter().chain(self.stores_at(place.root).iter().filter(is_same).map(|it| it.value)),
            );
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
