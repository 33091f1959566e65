//! The changes that twins in different files need not share: those of imports, and of the tests in any third file.

use std::sync::Arc;

use testaudit_ir::link::Link;
use testaudit_ir::suite::TestRun;
use testaudit_ir::{Flags, Kind, Module, Node, Role, path};

use super::code::RunCode;
use super::state::is_to_shared_state;
use super::trail::Trail;
use super::uses::{Use, Uses};
use crate::calls;
use crate::effects::{self, Access, Flow, Path, Root};
use crate::language::{self, Resource};

/// The writes to shared state that loading a file makes, apart from those to its own variables.
struct LoadTimeWrites(Vec<Access>);

/// The files among `loaded` that change what a run reads.
pub(super) fn changed_by_loading<'w>(link: &Link<'w>, trail: &Trail<'_, 'w>, loaded: &[&'w Module]) -> Option<String> {
    trail.reads().next()?;
    // The statements of test code are a part of the context.
    let production = loaded.iter().filter(|module| !link.frontend().is_test_file(link, &module.path));
    let change = |module: &&'w Module| {
        let writes = load_time_writes(link, module);
        let write = writes.0.iter().find(|write| trail.depends_on_path(&write.path))?;
        Some(format!("{} changes {}", module.path, write.description(link)))
    };
    let changes: Vec<_> = production.filter_map(change).collect();
    (!changes.is_empty()).then(|| changes.join(", and "))
}

fn load_time_writes<'w>(link: &Link<'w>, module: &'w Module) -> Arc<LoadTimeWrites> {
    link.shared(&module.path, |link| {
        let code = link.module(&module.path).map(|module| calls::load_time_code(link, module)).unwrap_or_default();
        let mut writes = Vec::new();
        for piece in code {
            let value = piece.child(Role::Value).filter(|_| piece.is(Kind::Annotation));
            // A flow counts a function that is written in the code as run, and a definition only keeps it.
            if piece.child(Role::Value).is_some_and(|it| it.is(Kind::Function))
                && piece.child(Role::Target).is_some_and(|it| it.binding() == Some(it))
            {
                continue;
            }
            writes.extend(
                Flow::of(link, value.unwrap_or(piece)).effects(link).accesses().filter(|it| it.action.writes()),
            );
        }
        let is_own = |write: &Access| matches!(write.path.root, Root::Variable(variable) if variable.file == module.id);
        writes.retain(|write| !is_own(write) && is_to_shared_state(link, write, None));
        LoadTimeWrites(writes)
    })
}

/// State that a run reads, and that a test of another file may change before it.
pub(super) fn exposed<'w>(link: &Link<'w>, trail: &Trail<'_, 'w>, run: &TestRun<'w>) -> Option<String> {
    let home = run.declaration.path();
    let is_isolated = (language::of(link).isolation().isolates_file)(link, home);
    let reads: Vec<_> = trail.reads().filter(|read| !is_isolated || read.is_on(Resource::Files)).collect();
    if let Some(read) = reads.iter().find(|read| has_a_writer(link, read)) {
        return Some(read.description(link));
    }
    let mut words: Vec<_> = reads.iter().flat_map(|read| words_of(link, read, run)).collect();
    words.sort_unstable();
    words.dedup();
    if words.is_empty() {
        return None;
    }
    let files = link.files_containing(&link.project_of(home), path::extension(home), &words).into_iter();
    let of_tests = files.filter(|file| link.frontend().is_test_file(link, file));
    of_tests.map(|file| changes_of_file(link, file)).find_map(|changes| {
        let is_shared = |path: &Path| !is_isolated || path.root == Root::Resource(Resource::Files);
        let change = changes.0.iter().find(|change| is_shared(&change.path) && trail.depends_on_path(&change.path))?;
        Some(change.description(link))
    })
}

/// The writes of all the functions in one file.
struct FunctionWrites(Vec<Path>);

/// Whether production code offers a way to change a variable. Any test may then take it, by any chain of calls.
fn has_a_writer<'w>(link: &Link<'w>, read: &Use<'w>) -> bool {
    let Root::Variable(variable) = read.path().root else { return false };
    let Some(variable) = link.node(variable) else { return true };
    let writes = link.shared(variable.path(), |link| {
        let nodes = link.module(variable.path()).into_iter().flat_map(|module| module.root().subtree());
        let load_time = link.module(variable.path()).map(|it| calls::load_time_code(link, it)).unwrap_or_default();
        let functions = nodes.filter(|node| node.is(Kind::Function) && !load_time.contains(node));
        FunctionWrites(functions.flat_map(|function| written_paths(link, function)).collect())
    });
    let changes_its_receiver = |method: Node<'w>| {
        let on_object = |path: &Path| Path::of_variable(variable).extended(path.steps());
        let own = written_paths(link, method).into_iter().filter(|path| path.root == Root::Receiver);
        !method.has(Flags::CONSTRUCTOR) && own.into_iter().any(|path| read.overlaps(&on_object(&path)))
    };
    let classes = calls::instance_classes(link, variable).into_iter().flat_map(|class| link.classes_of(class));
    let mut methods = classes.flat_map(|class| link.frontend().members(link, class)).filter(|it| it.is(Kind::Function));
    writes.0.iter().any(|write| read.overlaps(write)) || methods.any(changes_its_receiver)
}

fn written_paths<'w>(link: &Link<'w>, function: Node<'w>) -> Vec<Path> {
    effects::of(link, function).accesses().filter(|access| access.action.writes()).map(|access| access.path).collect()
}

/// Words of which a test file must spell one, to change what is read here by itself.
fn words_of<'w>(link: &Link<'w>, read: &Use<'w>, run: &TestRun<'w>) -> Vec<&'w str> {
    let Some(node) = link.node(read.access.node) else { return Vec::new() };
    let key = || link.value_of(node.argument(0)?).string();
    let mut words: Vec<_> = match read.path().root {
        // Every test of a function names it, and to call it is not to read its attributes.
        Root::Variable(variable) => {
            let is_state = |variable: &Node<'w>| variable.is(Kind::Name) || !read.path().steps().is_empty();
            Vec::from_iter(link.node(variable).filter(is_state).and_then(Node::name))
        }
        Root::Resource(Resource::Files) => {
            let texts = run.function.into_iter().flat_map(Node::subtree).filter_map(|it| link.value_of(it).string());
            texts.filter(|text| path::extension(text).starts_with(char::is_alphabetic)).chain(key()).collect()
        }
        Root::Resource(Resource::Environment) => Vec::from_iter(key().or(node.name())),
        _ if node.role() == Role::Callee => Vec::new(),
        // A library's setting is read and written under names that only end alike.
        _ => Vec::from_iter(
            node.subtree().find(|part| part.is(Kind::Name) && part.role() == Role::Object).and(node.name()),
        ),
    };
    words.retain(|word| !word.is_empty());
    words
}

/// What the tests and hooks of one file leave changed.
struct FileChanges(Vec<Access>);

fn changes_of_file(link: &Link<'_>, file: &str) -> Arc<FileChanges> {
    link.shared(file, |link| {
        let runs = link.module(file).map(|module| link.frontend().suite(link, module).runs).unwrap_or_default();
        let (uses, mut changes) = (Uses::new(link), Vec::new());
        for code in runs.iter().map(|run| RunCode::of(link, run)) {
            for pieces in [&code.once, &code.each_time] {
                changes.extend(Trail::of_calls(&uses, &code, pieces).changes().map(|change| change.access));
            }
        }
        FileChanges(changes)
    })
}
