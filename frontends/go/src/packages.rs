//! Packages: the names and methods that the files of one folder share.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Kind, Module, Node, NodeId, Role, path};

use crate::constraints::Constraint;
use crate::lower::{constructor, is_exported, pragma};
use crate::{dot_imports, modules};

pub(crate) const BASIC_TYPES: &[&str] = &[
    "bool",
    "byte",
    "complex128",
    "complex64",
    "float32",
    "float64",
    "int",
    "int16",
    "int32",
    "int64",
    "int8",
    "rune",
    "string",
    "uint",
    "uint16",
    "uint32",
    "uint64",
    "uint8",
    "uintptr",
];

/// The other names that need no import.
const PREDECLARED: &[&str] = &[
    "any",
    "append",
    "cap",
    "clear",
    "close",
    "comparable",
    "complex",
    "copy",
    "delete",
    "error",
    "imag",
    "len",
    "make",
    "max",
    "min",
    "new",
    "panic",
    "print",
    "println",
    "real",
    "recover",
    constructor::SLICE,
    constructor::ARRAY,
    constructor::MAP,
];

/// A folder's files are indexed in two halves, so that importing a package never reads its tests.
#[derive(Clone, Copy, PartialEq)]
enum Half {
    Production,
    Tests,
}

#[derive(Default)]
struct Index {
    files: Vec<File>,
    /// The top-level names, each with the position of its file in `files`.
    names: FxHashMap<String, Vec<(usize, NodeId)>>,
    /// The methods, by the name of their receiver's type.
    methods: FxHashMap<String, Vec<(usize, NodeId)>>,
}

struct File {
    path: String,
    package: String,
    constraint: Constraint,
}

fn index(link: &Link<'_>, folder: &str, half: Half) -> Arc<Index> {
    let key = if half == Half::Tests { &format!("{folder}/_test") } else { folder };
    link.shared(key, |link| {
        let mut index = Index::default();
        let files = link.files_within(folder).into_iter().filter(|file| is_compiled(file));
        let files = files.filter(|file| is_test_file_name(file) == (half == Half::Tests));
        files.filter_map(|file| link.module(file)).for_each(|module| index.add(module));
        index
    })
}

impl Index {
    fn add(&mut self, module: &Module) {
        let position = self.files.len();
        let package = package_name(module).to_owned();
        self.files.push(File { path: module.path.clone(), package, constraint: Constraint::of(module) });
        for declaration in declarations(module) {
            if let Some(receiver) = receiver_type(declaration) {
                self.methods.entry(receiver.text().to_owned()).or_default().push((position, declaration.id()));
                continue;
            }
            let declared = declaration.child(Role::Name).or_else(|| declaration.child(Role::Target));
            for name in declared.into_iter().flat_map(Node::subtree).filter(|name| name.binding().is_some()) {
                self.names.entry(name.text().to_owned()).or_default().push((position, name.id()));
            }
        }
    }

    /// The package that an import of this folder gives. A generator beside it may be a `main`.
    fn importable_package(&self) -> Option<&str> {
        let is_built = |file: &&File| file.constraint.holds_beside(&Constraint::default());
        let libraries = || self.files.iter().filter(|file| file.package != "main");
        libraries().find(is_built).or(libraries().next()).or(self.files.first()).map(|file| file.package.as_str())
    }

    /// The declaration of `name` in a package, and of several the one that is built beside `user`.
    fn find(&self, package: &str, name: &str, user: Option<&Module>) -> Option<NodeId> {
        let mut found =
            self.names.get(name)?.iter().filter(|(file, _)| self.files[*file].package == package).peekable();
        let first = found.next()?;
        if found.peek().is_none() {
            return Some(first.1);
        }
        let build = user.map(Constraint::of).unwrap_or_default();
        let fitting =
            [first].into_iter().chain(found).find(|(file, _)| self.files[*file].constraint.holds_beside(&build));
        Some(fitting.unwrap_or(first).1)
    }
}

pub(crate) fn is_test_file_name(file: &str) -> bool {
    file.ends_with("_test.go")
}

pub(crate) fn is_compiled(file: &str) -> bool {
    path::extension(file) == "go" && !path::file_name(file).starts_with(['_', '.'])
}

fn package_name(module: &Module) -> &str {
    let clause = module.root().children().find(|child| child.is(Kind::Pragma) && child.tag() == pragma::PACKAGE);
    clause.map_or("", Node::text)
}

/// A file's functions, types, constants and variables, also those that a syntax error holds.
pub(crate) fn declarations(module: &Module) -> impl Iterator<Item = Node<'_>> {
    let statements = module.root().statements().flat_map(|statement| {
        let inside_error =
            statement.is(Kind::Error).then(|| statement.children().filter(|child| child.is(Kind::Block)));
        std::iter::once(statement).chain(inside_error.into_iter().flatten().flat_map(Node::statements))
    });
    statements.filter(|statement| matches!(statement.kind(), Kind::Function | Kind::Class | Kind::Assign))
}

pub(crate) fn imports(module: &Module) -> impl Iterator<Item = Node<'_>> {
    let header = module.root().statements().take_while(|statement| !statement.is(Kind::Function));
    header.filter(|statement| statement.is(Kind::Import))
}

/// The name of the type that a method is declared on.
fn receiver_type(function: Node<'_>) -> Option<Node<'_>> {
    function.child(Role::Receiver)?.child(Role::Type)?.subtree().find(|part| part.is(Kind::Name))
}

/// The halves of its package that a file can see.
fn visible_halves(file: &str) -> &'static [Half] {
    if is_test_file_name(file) { &[Half::Tests, Half::Production] } else { &[Half::Production] }
}

fn definition<'w>(link: &Link<'w>, name: Option<NodeId>) -> Definition<'w> {
    name.and_then(|name| link.node(name)).map_or(Definition::Unknown, |name| link.resolve(name))
}

pub(crate) fn import<'w>(link: &Link<'w>, import: Node<'w>) -> Definition<'w> {
    match modules::folder_of(link, import.path(), import.text()) {
        Some(folder) => Definition::namespace(folder),
        None => Definition::external(modules::without_major_version(import.text())),
    }
}

/// The files that an import of `folder` compiles.
pub(crate) fn modules_of<'w>(link: &Link<'w>, folder: &str) -> Vec<&'w Module> {
    let index = index(link, folder, Half::Production);
    let package = index.importable_package();
    let files = index.files.iter().filter(|file| Some(file.package.as_str()) == package);
    files.filter_map(|file| link.module(&file.path)).collect()
}

/// The test files that are compiled into one binary with `module`, itself among them.
pub(crate) fn test_modules_beside<'w>(link: &Link<'w>, module: &Module) -> Vec<&'w Module> {
    let (index, build) = (index(link, path::folder(&module.path), Half::Tests), Constraint::of(module));
    let files = index.files.iter().filter(|file| file.constraint.holds_beside(&build));
    files.filter_map(|file| link.module(&file.path)).collect()
}

/// An external test package also sees what the package's own test files export.
pub(crate) fn member<'w>(link: &Link<'w>, folder: &str, name: &str) -> Definition<'w> {
    let production = index(link, folder, Half::Production);
    let Some(package) = production.importable_package() else { return Definition::Unknown };
    let from_tests = || index(link, folder, Half::Tests).find(package, name, None);
    definition(link, production.find(package, name, None).or_else(from_tests))
}

pub(crate) fn free_name<'w>(link: &Link<'w>, name: Node<'w>) -> Definition<'w> {
    let (module, text) = (name.module(), name.text());
    let in_half =
        |&half: &Half| index(link, path::folder(&module.path), half).find(package_name(module), text, Some(module));
    if let Some(found) = visible_halves(&module.path).iter().find_map(in_half) {
        return definition(link, Some(found));
    }
    if BASIC_TYPES.contains(&text) || PREDECLARED.contains(&text) {
        return Definition::external(text);
    }
    let imported = if is_exported(text) { through_dot_imports(link, module, text) } else { None };
    imported.or_else(|| misnamed_import(link, module, text)).unwrap_or(Definition::Unknown)
}

fn through_dot_imports<'w>(link: &Link<'w>, module: &'w Module, name: &str) -> Option<Definition<'w>> {
    let dotted = imports(module).filter(|import| import.all(Role::Element).any(|imported| imported.text() == "*"));
    let members = dotted.map(|import| link.member(&link.resolve(import), name)).filter(Definition::is_known);
    let (external, own): (Vec<_>, Vec<_>) = members.partition(|member| member.external_path().is_some());
    let is_listed = |member: &Definition<'w>| dot_imports::exports(member.external_path()?.rsplit_once('.')?.0, name);
    let listed = external.iter().find(|member| is_listed(member) == Some(true)).cloned();
    // Of several other packages that cannot be read, any might hold the name.
    let others: Vec<_> = external.iter().filter(|member| external.len() == 1 || is_listed(member).is_none()).collect();
    own.into_iter().next().or(listed).or_else(|| <[_; 1]>::try_from(others).ok().map(|[only]| only.clone()))
}

/// The import of a package whose name is not the one that its path suggests. Go rejects an unused
/// import, so it is among those whose guessed name the file never uses.
fn misnamed_import<'w>(link: &Link<'w>, module: &'w Module, name: &str) -> Option<Definition<'w>> {
    let is_unused = |import: &Node<'w>| {
        let guess = import.child(Role::Element).and_then(|imported| imported.child(Role::Target));
        guess.is_some_and(|guess| guess.occurrences().nth(1).is_none())
    };
    let mut candidates = imports(module).filter(is_unused).filter(|import| match link.resolve(*import) {
        Definition::Namespace(folder) => index(link, &folder, Half::Production).importable_package() == Some(name),
        _ => import.text().replace(['-', '_', '.', '/'], "").contains(&name.replace('_', "")),
    });
    candidates.next().filter(|_| candidates.next().is_none()).map(|import| link.resolve(import))
}

/// The methods of a type, from any file of its package. Those of the usual build come last and so win.
pub(crate) fn methods<'w>(link: &Link<'w>, class: Node<'w>) -> Vec<Node<'w>> {
    let is_top_level = class.parent().is_some_and(|parent| parent.is(Kind::Module));
    let Some(name) = class.name().filter(|_| is_top_level) else { return Vec::new() };
    let (package, build) = (package_name(class.module()), Constraint::of(class.module()));
    let half = if is_test_file_name(class.path()) { Half::Tests } else { Half::Production };
    let index = index(link, path::folder(class.path()), half);
    let declared = index.methods.get(name).into_iter().flatten();
    let mut methods: Vec<_> = declared.filter(|(file, _)| index.files[*file].package == package).collect();
    methods.sort_by_key(|(file, _)| index.files[*file].constraint.holds_beside(&build));
    methods.into_iter().filter_map(|(_, method)| link.node(*method)).collect()
}

pub(crate) fn owner<'w>(link: &Link<'w>, function: Node<'w>) -> Option<Node<'w>> {
    match receiver_type(function) {
        Some(receiver) => link.follow(receiver).class(),
        None => function.owner(),
    }
}
