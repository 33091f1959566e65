//! Loading modules on demand, and recording every read.

use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::lookups::Record;
use super::{DeclarationSearch, Definition, Lookup, Source};
use crate::hash::Digest;
use crate::limits::Limits;
use crate::link::Frontend;
use crate::meaning::Meaning;
use crate::path;
use crate::place::Diagnostic;
use crate::tree::{FileId, Flags, Module, Node, NodeId, PartDigests, PartsRead, reads};

type Shared = (Arc<dyn Any + Send + Sync>, Arc<Record>);

/// The modules of one frontend. Threads share it; dropping it frees their IR.
pub struct Workspace<'s> {
    pub(super) source: &'s dyn Source,
    frontend: &'s dyn Frontend,
    limits: Limits,
    /// One for each file.
    slots: Vec<Slot>,
    shared: Mutex<FxHashMap<TypeId, FxHashMap<Vec<u8>, Shared>>>,
    /// The answers so far of [`Workspace::files_declaring`]. They outlive the modules.
    pub(super) searches: Mutex<FxHashMap<DeclarationSearch, Arc<[FileId]>>>,
}

#[derive(Default)]
struct Slot {
    module: OnceLock<Result<Box<Module>, String>>,
    /// They outlive the module. `None` if the file cannot be lowered.
    digests: OnceLock<Option<Box<PartDigests>>>,
}

impl<'s> Workspace<'s> {
    pub fn new(source: &'s dyn Source, frontend: &'s dyn Frontend) -> Self {
        let slots = source.files().paths().iter().map(|_| Slot::default()).collect();
        Workspace {
            source,
            frontend,
            slots,
            limits: Limits::default(),
            shared: Mutex::default(),
            searches: Mutex::default(),
        }
    }

    pub fn with_limits(self, limits: Limits) -> Self {
        Workspace { limits, ..self }
    }

    pub fn link(&self) -> Link<'_> {
        Link {
            workspace: self,
            record: RefCell::default(),
            definitions: RefCell::default(),
            meanings: RefCell::default(),
            members: RefCell::default(),
            lineages: RefCell::default(),
            test_code: RefCell::default(),
            following: RefCell::default(),
            depth: Cell::new(0),
        }
    }

    /// Does a piece of work on this thread, and gives all that it read, sorted. Where it read only nodes of a file, and
    /// no position, that is a [`Lookup::Nodes`].
    pub fn recorded<'w, T>(&'w self, work: impl FnOnce(&Link<'w>) -> T) -> (T, Vec<Lookup>) {
        let (result, record) = self.record(work);
        (result, record.lookups(self.source.files()))
    }

    /// A fresh link has no memo that could hide a read from the record.
    fn record<'w, T>(&'w self, work: impl FnOnce(&Link<'w>) -> T) -> (T, Record) {
        let link = self.link();
        let (result, nodes) = reads::record(|| work(&link));
        (result, Record { nodes: Some(nodes), ..link.record.into_inner() })
    }

    /// The answer to a [`Lookup::Nodes`]. `None` if the file has no such nodes.
    pub fn digest_of_nodes(&self, path: &str, read: &PartsRead) -> Option<Digest> {
        self.digests(path)?.digest(read)
    }

    /// Lets [`Workspace::digest_of_nodes`] answer for this file after its IR is freed, without lowering it again.
    pub fn keep_digests(&self, path: &str) {
        self.digests(path);
    }

    fn digests(&self, path: &str) -> Option<&PartDigests> {
        let file = self.source.files().id(path)?;
        let of_module = || Some(Box::new(PartDigests::of(self.load(file).as_ref().ok()?)));
        self.slots[file.0 as usize].digests.get_or_init(of_module).as_deref()
    }

    /// Frees a file's IR. It is lowered again if anything asks for it.
    pub fn forget(&mut self, path: &str) {
        self.source.files().id(path).inspect(|file| drop(self.slots[file.0 as usize].module.take()));
    }

    /// Frees the IR of every file, and every shared result.
    pub fn forget_all(&mut self) {
        self.slots.iter_mut().for_each(|slot| drop(slot.module.take()));
        self.shared = Mutex::default();
    }

    fn load(&self, file: FileId) -> &Result<Box<Module>, String> {
        self.slots[file.0 as usize].module.get_or_init(|| {
            let ir = self.source.ir(file, self.frontend)?;
            Ok(Box::new(Module::new(file, self.source.files().path(file).to_owned(), ir)))
        })
    }
}

/// The part of a file that belongs to the tests.
enum TestCode<'w> {
    Whole,
    Sections(Vec<Node<'w>>),
}

/// One thread's view of a [`Workspace`] while it works on one file.
pub struct Link<'w> {
    pub(super) workspace: &'w Workspace<'w>,
    record: RefCell<Record>,
    pub(super) definitions: RefCell<FxHashMap<NodeId, Definition<'w>>>,
    meanings: RefCell<FxHashMap<NodeId, Option<Rc<Meaning<'w>>>>>,
    pub(super) members: RefCell<FxHashMap<NodeId, Rc<super::classes::Members<'w>>>>,
    pub(super) lineages: RefCell<FxHashMap<NodeId, Rc<[Definition<'w>]>>>,
    test_code: RefCell<FxHashMap<FileId, TestCode<'w>>>,
    /// The aliases being followed, to end a cycle.
    pub(super) following: RefCell<Vec<NodeId>>,
    pub(super) depth: Cell<usize>,
}

impl<'w> Link<'w> {
    pub fn frontend(&self) -> &'w dyn Frontend {
        self.workspace.frontend
    }

    pub fn limits(&self) -> &'w Limits {
        &self.workspace.limits
    }

    /// The file's IR, if it exists, is in this frontend's language and can be read.
    pub fn module(&self, path: &str) -> Option<&'w Module> {
        self.try_module(path).ok()
    }

    /// Like [`Link::module`], with the cause of a failure.
    pub fn try_module(&self, path: &str) -> Result<&'w Module, &'w str> {
        self.frontend().language(path).ok_or("it is in another language")?;
        self.load(self.file(path).ok_or("there is no such file")?)
    }

    fn load(&self, file: FileId) -> Result<&'w Module, &'w str> {
        let loaded = self.workspace.load(file).as_deref().map_err(String::as_str);
        let record = &mut *self.record.borrow_mut();
        // A fault is reported with its line, whichever part it lies in.
        let is_sound = loaded.is_ok_and(|module| !module.root().has(Flags::DAMAGED));
        if is_sound { &mut record.lowered } else { &mut record.read }.insert(file);
        loaded
    }

    /// The node that a [`Link::shared`] result names.
    pub fn node(&self, id: NodeId) -> Option<Node<'w>> {
        self.load(id.file).ok()?.find(id)
    }

    /// The text of any file, such as a runner's settings.
    pub fn text(&self, path: &str) -> Option<Arc<str>> {
        let file = self.file(path)?;
        self.record.borrow_mut().read.insert(file);
        self.workspace.source.text(file).ok()
    }

    fn file(&self, path: &str) -> Option<FileId> {
        let file = self.workspace.source.files().id(path);
        if file.is_none() {
            self.ask(Lookup::Exists(path.to_owned()));
        }
        file
    }

    pub fn exists(&self, path: &str) -> bool {
        self.ask(Lookup::Exists(path.to_owned()));
        self.workspace.source.files().id(path).is_some()
    }

    pub fn folder_exists(&self, folder: &str) -> bool {
        self.ask(Lookup::FolderExists(folder.to_owned()));
        !self.workspace.source.files().below(folder).is_empty()
    }

    /// The files directly in `folder`.
    pub fn files_within(&self, folder: &str) -> Vec<&'w str> {
        self.ask(Lookup::Within(folder.to_owned()));
        self.workspace.source.files().within(folder)
    }

    /// The files at any depth below `folder` that have this extension.
    pub fn files_below(&self, folder: &str, extension: &str) -> Vec<&'w str> {
        self.ask(Lookup::Below { folder: folder.to_owned(), extension: extension.to_owned() });
        self.with_extension(folder, extension).collect()
    }

    /// The files with this name, in any folder.
    pub fn files_named(&self, name: &str) -> Vec<&'w str> {
        self.ask(Lookup::Named(name.to_owned()));
        self.workspace.source.files().named(name)
    }

    /// Those of [`Link::files_below`] whose text holds one of `words`. It reads them all, so call it
    /// within [`Link::shared`], and only when nothing cheaper can find the file.
    pub fn files_containing(&self, folder: &str, extension: &str, words: &[&str]) -> Vec<&'w str> {
        let listed = words.iter().map(|&word| word.to_owned()).collect();
        self.ask(Lookup::Containing { folder: folder.to_owned(), extension: extension.to_owned(), words: listed });
        let source = self.workspace.source;
        let text = |path: &str| source.text(source.files().id(path)?).ok();
        let holds_a_word = |path: &&str| text(path).is_some_and(|text| words.iter().any(|word| text.contains(word)));
        self.with_extension(folder, extension).filter(holds_a_word).collect()
    }

    fn with_extension(&self, folder: &str, extension: &str) -> impl Iterator<Item = &'w str> {
        let below = self.workspace.source.files().below(folder).iter().map(String::as_str);
        below.filter(move |path| path::extension(path) == extension)
    }

    /// The folder of the nearest manifest of this frontend around `path`, else the root.
    pub fn project_of(&self, path: &str) -> Arc<String> {
        self.shared(("project of", path::folder(path)), |link| {
            let has_manifest =
                |folder: &&str| link.frontend().manifests().iter().any(|name| link.exists(&path::child(folder, name)));
            path::ancestors(path).find(has_manifest).unwrap_or_default().to_owned()
        })
    }

    /// Computes a value once for the whole workspace, by its type and `key`. Every link that uses
    /// the value records the lookups behind it. `compute` must not ask for its own key.
    pub fn shared<T: Any + Send + Sync>(&self, key: impl Hash, compute: impl FnOnce(&Link<'w>) -> T) -> Arc<T> {
        let key = KeyBytes::of(key);
        let all = || self.workspace.shared.lock().unwrap_or_else(PoisonError::into_inner);
        let known = all().get(&TypeId::of::<T>()).and_then(|by_key| by_key.get(&key)).cloned();
        let (value, record) = known.unwrap_or_else(|| {
            let (value, record) = self.workspace.record(compute);
            let shared: Shared = (Arc::new(value), Arc::new(record));
            all().entry(TypeId::of::<T>()).or_default().entry(key).or_insert(shared).clone()
        });
        self.record.borrow_mut().include(&record);
        value.downcast().unwrap_or_else(|_| unreachable!("shared values are stored by their type"))
    }

    /// Whether a node belongs to the tests; see [`Frontend::is_test_code`] and [`Frontend::test_sections`].
    pub fn is_test_code(&self, node: Node<'_>) -> bool {
        self.with_test_code(node, |test_code| match test_code {
            TestCode::Whole => true,
            TestCode::Sections(sections) => sections.iter().any(|section| section.contains(node)),
        })
    }

    /// Whether a node stands in a production file that also holds tests.
    pub fn is_beside_test_sections(&self, node: Node<'_>) -> bool {
        self.with_test_code(node, |test_code| matches!(test_code, TestCode::Sections(sections) if !sections.is_empty()))
    }

    fn with_test_code(&self, node: Node<'_>, ask: impl Fn(&TestCode<'w>) -> bool) -> bool {
        if let Some(known) = self.test_code.borrow().get(&node.id().file) {
            return ask(known);
        }
        let test_code = match self.frontend().is_test_code(self, node.path()) {
            true => TestCode::Whole,
            false => TestCode::Sections(self.frontend().test_sections(self, node.path())),
        };
        ask(self.test_code.borrow_mut().entry(node.id().file).or_insert(test_code))
    }

    /// What the test framework makes of a node; see [`Frontend::meaning`].
    pub fn meaning(&self, node: Node<'w>) -> Option<Rc<Meaning<'w>>> {
        if !Meaning::may_apply_to(node.kind()) {
            return None;
        }
        if let Some(known) = self.meanings.borrow().get(&node.id()) {
            return known.clone();
        }
        let meaning = self.frontend().meaning(self, node).map(Rc::new);
        self.meanings.borrow_mut().insert(node.id(), meaning.clone());
        meaning
    }

    /// Whether some name lay behind more steps than [`Limits::resolution_depth`].
    pub fn went_too_deep(&self) -> bool {
        self.record.borrow().went_too_deep
    }

    pub(super) fn note_too_deep(&self) {
        self.record.borrow_mut().went_too_deep = true;
    }

    /// Says that a manifest or settings file cannot be read, which leaves the run incomplete. Like a
    /// lookup, it reaches every link that uses a [`Link::shared`] value behind which it was said.
    pub fn report_damaged_settings(&self, path: &str, cause: &str) {
        let message = format!("these settings cannot be read, so tests may be missed: {cause}");
        let diagnostic = Diagnostic::incomplete(path, None, "damaged-settings", message);
        self.record.borrow_mut().damaged_settings.push(diagnostic);
    }

    /// The damaged settings that this link has met so far, sorted.
    pub fn damaged_settings(&self) -> Vec<Diagnostic> {
        self.record.borrow().damaged_settings()
    }

    pub(super) fn ask(&self, lookup: Lookup) {
        self.record.borrow_mut().asked.insert(lookup);
    }

    /// All that this link has read so far, sorted, with each file as a whole.
    pub fn lookups(&self) -> Vec<Lookup> {
        self.record.borrow().lookups(self.workspace.source.files())
    }
}

/// All the bytes that a key would be hashed by, so that keys of any type compare exactly.
struct KeyBytes(Vec<u8>);

impl KeyBytes {
    fn of(key: impl Hash) -> Vec<u8> {
        let mut bytes = KeyBytes(Vec::with_capacity(64));
        key.hash(&mut bytes);
        bytes.0
    }
}

impl Hasher for KeyBytes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        FxBuildHasher.hash_one(&self.0)
    }
}
