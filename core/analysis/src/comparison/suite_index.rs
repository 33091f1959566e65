//! What is worked out once for a test file, whatever the run.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::link::Link;
use testaudit_ir::suite::{Access, Context, Table, TestRun};
use testaudit_ir::{FileId, Kind, Module, Node, path};

use super::read::{CanonicalForm, Form, Unit};
use super::state::{Depth, Footprint};

pub struct SuiteIndex<'l, 'w> {
    pub link: &'l Link<'w>,
    /// The files in which the tests at hand are written.
    pub test_modules: Vec<&'w Module>,
    /// The files that share variables with them.
    pub neighbours: Rc<[&'w str]>,
    tests: FxHashSet<Node<'w>>,
    /// The nodes that have a test somewhere below them.
    holders: FxHashSet<Node<'w>>,
    /// The name of each provider that tests ask for by a parameter.
    provider_names: FxHashMap<Node<'w>, Rc<str>>,
    /// The classes that run the tests.
    classes: FxHashSet<Node<'w>>,
    units: Memo<(Node<'w>, Form), Rc<Unit<'w>>>,
    test_code: Memo<FileId, bool>,
    project: OnceCell<u64>,
    mentions: Memo<FileId, Arc<Mentions>>,
    /// False where nothing asks whether tests share state, which is costly to find.
    pub finds_state: bool,
    pub shared_cells: Memo<(Node<'w>, *const Table<'w>), bool>,
    pub states: Memo<Node<'w>, bool>,
    pub(super) footprints: Memo<(FileId, Depth), Arc<Footprint>>,
    pub resets: Memo<Node<'w>, Rc<[Node<'w>]>>,
}

impl<'l, 'w> SuiteIndex<'l, 'w> {
    pub fn new(link: &'l Link<'w>, runs: &[TestRun<'w>]) -> Self {
        let mut holders = FxHashSet::default();
        for run in runs {
            run.declaration.ancestors().all(|holder| holders.insert(holder));
        }
        let mut test_modules: Vec<_> = runs.iter().map(|run| run.declaration.module()).collect();
        test_modules.sort_by_key(|module| module.id);
        test_modules.dedup_by_key(|module| module.id);
        let listed = |context: &Context<'w>| {
            if let Context::Neighbours(files) = context { Some(Rc::clone(files)) } else { None }
        };
        SuiteIndex {
            link,
            test_modules,
            neighbours: runs.first().and_then(|run| run.full_context().find_map(listed)).unwrap_or_default(),
            tests: runs.iter().filter_map(|run| run.function).collect(),
            holders,
            provider_names: provider_names(runs),
            classes: runs.iter().filter_map(|run| run.class).collect(),
            units: Memo::default(),
            test_code: Memo::default(),
            project: OnceCell::new(),
            mentions: Memo::default(),
            finds_state: true,
            shared_cells: Memo::default(),
            states: Memo::default(),
            footprints: Memo::default(),
            resets: Memo::default(),
        }
    }

    pub fn unit(&self, code: Node<'w>, form: Form) -> Rc<Unit<'w>> {
        self.units.get((code, form), || Rc::new(CanonicalForm::of(self.link, code, form).unit))
    }

    pub fn tests(&self) -> impl Iterator<Item = Node<'w>> {
        self.tests.iter().copied()
    }

    pub fn is_test(&self, function: Node<'w>) -> bool {
        self.tests.contains(&function)
    }

    pub fn holds_tests(&self, node: Node<'w>) -> bool {
        self.holders.contains(&node)
    }

    pub fn provider_name(&self, code: Node<'w>) -> Option<&str> {
        self.provider_names.get(&code).map(|name| &**name)
    }

    /// Whether all the tests at hand are written in this file, and so are the classes that they inherit from.
    pub fn is_self_contained(&self, module: &Module) -> bool {
        let mut classes = self.classes.iter().flat_map(|&class| self.link.classes_of(class));
        self.test_modules.iter().all(|own| own.id == module.id) && classes.all(|class| class.module().id == module.id)
    }

    pub fn is_test_code(&self, node: Node<'w>) -> bool {
        if self.link.is_beside_test_sections(node) {
            return self.link.is_test_code(node);
        }
        let file = node.module().id;
        self.test_code
            .get(file, || self.test_modules.iter().any(|module| module.id == file) || self.link.is_test_code(node))
    }

    /// A hash of the project that the tests lie in.
    pub fn project(&self) -> u64 {
        let of_module = |module: &&Module| super::mix_text(0, &self.link.project_of(&module.path));
        *self.project.get_or_init(|| self.test_modules.first().map(of_module).unwrap_or_default())
    }

    pub fn is_in_other_project(&self, node: Node<'w>) -> bool {
        let project = self.link.project_of(node.path());
        // A folder of helpers above the projects is a part of each.
        !project.is_empty() && self.test_modules.iter().all(|module| path::below(&project, &module.path).is_none())
    }

    /// The members, free names and imports in a file that are spelt `name`.
    pub fn mentions(&self, module: &'w Module, name: &str) -> Vec<Node<'w>> {
        let mentions = self.mentions.get(module.id, || self.link.shared(&module.path, |_| Mentions::of(module)));
        mentions.0.get(name).into_iter().flatten().filter_map(|&index| module.node(index)).collect()
    }
}

fn provider_names<'w>(runs: &[TestRun<'w>]) -> FxHashMap<Node<'w>, Rc<str>> {
    let mut seen = FxHashSet::default();
    let groups = runs.iter().flat_map(TestRun::groups).filter(|group| seen.insert(std::ptr::from_ref(*group)));
    let named = |context: &Context<'w>| match context {
        Context::Provider(provider) if provider.access == Access::Parameter => {
            Some((provider.code, Rc::clone(&provider.name)))
        }
        _ => None,
    };
    groups.flat_map(|group| &group.context).chain(runs.iter().flat_map(|run| &run.context)).filter_map(named).collect()
}

/// The positions in one file of its members, free names and imports, by their text.
struct Mentions(FxHashMap<String, Vec<u32>>);

impl Mentions {
    fn of(module: &Module) -> Self {
        let is_mention = |node: &Node<'_>| {
            matches!(node.kind(), Kind::Member | Kind::Imported) || (node.is(Kind::Name) && node.binding().is_none())
        };
        let mut by_text: FxHashMap<&str, Vec<u32>> = FxHashMap::default();
        for node in module.root().subtree().filter(is_mention) {
            by_text.entry(node.text()).or_default().push(node.index());
        }
        Mentions(by_text.into_iter().map(|(text, positions)| (text.to_owned(), positions)).collect())
    }
}

/// A cache that may be filled through a shared reference, also while it computes another value.
pub struct Memo<K, V>(RefCell<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(RefCell::default())
    }
}

impl<K: Eq + std::hash::Hash, V: Clone> Memo<K, V> {
    pub fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        let value = compute();
        self.0.borrow_mut().insert(key, value.clone());
        value
    }
}
