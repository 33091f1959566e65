//! The context that a test file gives its tests: settings, plugins, conftest.py files and its own set-up.

use testaudit_analysis::effects;
use testaudit_ir::link::{Definition, Link};
use testaudit_ir::suite::{Context, Lifetime, Phase};
use testaudit_ir::{Kind, Module, Node, Role, path};

use super::definitions::{self, Defined};
use super::fixtures;
use crate::lower::BINDS_PACKAGE;
use crate::names::{decorators, external_path, strings};
use crate::project::Project;
use crate::settings::Settings;
use crate::{imports, meaning};

/// Marks a generator of parameters that looks at the class of each test.
pub(super) const READS_CLASSES: &str = "pytest_generate_tests reads the test's class";

const MODULE_HOOKS: &[(&str, Phase)] = &[
    ("setUpModule", Phase::Before),
    ("setup_module", Phase::Before),
    ("tearDownModule", Phase::After),
    ("teardown_module", Phase::After),
];

const FUNCTION_HOOKS: &[(&str, Phase)] = &[("setup_function", Phase::Before), ("teardown_function", Phase::After)];

/// Libraries whose decorators change nothing but the definition that they stand on.
const SELF_CONTAINED: &[&str] = &[
    "pytest",
    "pytest_asyncio",
    "unittest",
    "hypothesis",
    "functools",
    "contextlib",
    "typing",
    "parameterized",
    "ddt",
];

pub(super) fn context<'w>(
    link: &Link<'w>,
    module: &'w Module,
    settings: &Settings,
    defined: &[Defined<'w>],
) -> Vec<Context<'w>> {
    let mut context = vec![Context::ParametersByName];
    context.extend(settings.file.clone().map(Context::Token));
    for plugin in plugins(link, module, settings) {
        let defined = definitions::of_module(link, plugin);
        let has_hooks = defined.iter().any(|defined| defined.name.starts_with("pytest_"));
        if has_hooks || plugin.root().statements().any(|statement| is_set_up(link, statement)) {
            context.push(Context::Token(plugin.path.clone()));
        }
        context.extend(fixtures::providers(link, defined.iter()));
        context.extend(generated_parameters(&defined));
    }
    let set_up =
        module.root().statements().filter(|statement| is_set_up(link, *statement) && !is_test(*statement, settings));
    context.extend(set_up.map(Context::SetUp));
    context.extend(hooks(link, module, MODULE_HOOKS, Lifetime::Shared));
    context.extend(fixtures::providers(link, defined.iter()));
    context.extend(generated_parameters(defined));
    for name in settings.words("usefixtures") {
        for entry in &mut context {
            if let Context::Provider(provider) = entry {
                provider.eager |= &*provider.name == name;
            }
        }
    }
    context
}

/// The hooks around each test that stands outside any class.
pub(super) fn function_hooks<'w>(link: &Link<'w>, module: &'w Module) -> Vec<Context<'w>> {
    hooks(link, module, FUNCTION_HOOKS, Lifetime::Test)
}

fn hooks<'w>(link: &Link<'w>, module: &'w Module, names: &[(&str, Phase)], lifetime: Lifetime) -> Vec<Context<'w>> {
    let code = |name: &str| link.follow_definition(crate::exports::lookup(link, module, name)).function();
    names.iter().filter_map(|&(name, phase)| Some(Context::Hook { code: code(name)?, phase, lifetime })).collect()
}

/// `pytest_generate_tests` fills parameters by their names, unless it looks at the test itself.
pub(super) fn generated_parameters<'w>(defined: &[Defined<'w>]) -> Vec<Context<'w>> {
    let Some(hook) = defined.iter().rfind(|defined| defined.name == "pytest_generate_tests") else { return Vec::new() };
    let reads = |names: &[&str]| hook.node.subtree().any(|node| node.is(Kind::Member) && names.contains(&node.text()));
    let mut context = vec![super::place(hook.node)];
    if reads(&["function", "name", "nodeid", "module"]) {
        context.push(Context::TitleIsInput("pytest_generate_tests picks its rows by the test".to_owned()));
    }
    if reads(&["cls"]) {
        context.push(Context::Token(READS_CLASSES.to_owned()));
    }
    context
}

/// The plugins and then the conftest.py files that apply to a module, the farthest first.
pub(super) fn plugins<'w>(link: &Link<'w>, module: &'w Module, settings: &Settings) -> Vec<&'w Module> {
    let folders = path::ancestors(&module.path).take_while(|folder| folder.len() >= settings.folder().len());
    let mut conftests: Vec<_> = folders.filter_map(|folder| link.module(&path::child(folder, "conftest.py"))).collect();
    conftests.reverse();
    let load = |importer: &Module, name: &str| match imports::module(link, &importer.path, name) {
        Definition::Namespace(key) => link.module(&key),
        _ => None,
    };
    let project = Project::at(link, &link.project_of(&module.path));
    let configured = project.plugins.iter().map(String::as_str).chain(settings.plugins());
    let mut plugins: Vec<_> = configured.filter_map(|name| load(module, name)).collect();
    let mut pending: Vec<_> = plugins.iter().chain(&conftests).copied().chain([module]).rev().collect();
    while let Some(importer) = pending.pop() {
        let named = importer.top_level("pytest_plugins").and_then(Node::initializer).into_iter().flat_map(strings);
        for plugin in named.filter_map(|name| load(importer, name)) {
            if !plugins.iter().any(|known| known.id == plugin.id) {
                plugins.push(plugin);
                pending.push(plugin);
            }
        }
    }
    plugins.extend(conftests);
    plugins
}

fn is_test(statement: Node<'_>, settings: &Settings) -> bool {
    let is_named =
        |node: Node<'_>| node.is(Kind::Function) && node.name().is_some_and(|name| settings.functions.matches(name));
    is_named(statement)
        || super::describe::is_block(settings, statement)
        || statement.is(Kind::Class)
            && (statement.all(Role::Member).any(is_named)
                || statement.name().is_some_and(|name| settings.classes.matches(name)))
}

/// Whether a top-level statement may do more than give a name to a value.
pub(super) fn is_set_up<'w>(link: &Link<'w>, statement: Node<'w>) -> bool {
    match statement.kind() {
        Kind::Import => is_imported_for_effect(link, statement),
        _ => has_effect(link, statement),
    }
}

pub(super) fn has_effect<'w>(link: &Link<'w>, statement: Node<'w>) -> bool {
    match statement.kind() {
        Kind::Import => statement.text() == "__future__",
        Kind::Text | Kind::Error => false,
        Kind::Function | Kind::Class => decorators(statement).into_iter().any(|it| !is_self_contained(link, it)),
        Kind::Assign => {
            let is_declaration = statement.child(Role::Target).is_some_and(|target| {
                target
                    .subtree()
                    .all(|part| part.is(Kind::Collection) || part.is(Kind::Name) && part.writes().nth(1).is_none())
            });
            !is_declaration
                || statement.name() == Some("pytest_plugins")
                || statement.subtree().any(|node| may_act(link, node))
        }
        Kind::Branch if is_never_taken(statement) => false,
        Kind::Branch | Kind::Block => {
            let mut inside = statement.children().filter(|child| child.role() != Role::Condition);
            inside.any(|child| child.is(Kind::Import) || has_effect(link, child))
        }
        _ => true,
    }
}

/// `if __name__ == "__main__":` and `if TYPE_CHECKING:`.
fn is_never_taken(branch: Node<'_>) -> bool {
    let is_false = |condition: Node<'_>| {
        condition.text() == "TYPE_CHECKING"
            || condition.text() == "==" && condition.children().any(|it| it.text() == "__main__")
    };
    branch.child(Role::Else).is_none() && branch.child(Role::Condition).is_some_and(is_false)
}

fn is_self_contained<'w>(link: &Link<'w>, decorator: Node<'w>) -> bool {
    let path = external_path(link, link.value_of(decorator));
    meaning::only_shapes_a_class(link, decorator)
        || path.is_some_and(|path| !path.contains('.') || SELF_CONTAINED.contains(&imports::top_name(&path)))
}

/// Whether a node is a call that does more than build a value.
fn may_act<'w>(link: &Link<'w>, node: Node<'w>) -> bool {
    let Some(callee) = node.child(Role::Callee) else { return false };
    let builds = match link.follow(callee) {
        Definition::Node(class) => class.is(Kind::Class),
        Definition::External(path) => !path.contains('.') && &*path != "setattr" || &*path == "logging.getLogger",
        _ => false,
    };
    node.name() == Some("importorskip") || !builds && !effects::only_builds(link, node)
}

/// An import of a module of the repository that acts when it is loaded, and is not used by name.
fn is_imported_for_effect<'w>(link: &Link<'w>, import: Node<'w>) -> bool {
    let acts = |module: Definition<'w>| {
        let Definition::Namespace(key) = module else { return false };
        *link.shared(format!("effects of {key}"), |link| {
            link.module(&key)
                .is_some_and(|module| module.root().statements().any(|it| !it.is(Kind::Import) && has_effect(link, it)))
        })
    };
    if import.tag() == BINDS_PACKAGE {
        return acts(imports::module(link, import.path(), import.text()));
    }
    let is_unused =
        |imported: &Node<'w>| imported.child(Role::Target).is_some_and(|name| name.occurrences().nth(1).is_none());
    let rebinds = |imported: Node<'w>| {
        imported.child(Role::Target).is_some_and(|name| name.binding() != Some(name) && !imported.text().is_empty())
    };
    has_effect(link, import)
        || import.all(Role::Element).any(rebinds)
        || import.all(Role::Element).filter(is_unused).any(|imported| acts(link.resolve(imported)))
}
