//! pytest's hooks that look at the name or the path of a test, and so may treat two identical tests differently.
//!
//! A hook is not run. The test that it is handed is followed through variables, loops and helpers, to each
//! attribute that is read from it.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use testaudit_ir::link::Link;
use testaudit_ir::suite::{Context, TestRun};
use testaudit_ir::{Kind, Module, Node, Role, path};
use testaudit_syntax::scripts::TestName;

use super::{definitions, place};

/// This hook is handed all the tests of a session, also those outside the folder of its conftest.py.
const SESSION_HOOK: &str = "pytest_collection_modifyitems";

/// The starts of the names of hooks that decide whether and how a test runs.
const HOOKS: &[&str] = &["pytest_collect", "pytest_ignore", "pytest_item", "pytest_py", "pytest_runtest"];

/// Such a hook commonly reads names only to report them. It matters if it sets one of [`OUTCOMES`].
const REPORTING_HOOKS: &[&str] = &["pytest_runtest_makereport", "pytest_runtest_log", "pytest_collectreport"];
const OUTCOMES: &[&str] = &["outcome", "wasxfail"];

/// What each parameter of a hook, and each attribute of a test, holds.
const PARAMETERS: &[(&str, Held)] = &[
    ("item items nextitem pyfuncitem collector session obj", Held::Test),
    ("name", Held::Name),
    ("path collection_path module_path file_path", Held::Path),
];
const ATTRIBUTES: &[(&str, Held)] = &[
    ("items session parent function obj callspec getparent listchain iter_parents", Held::Test),
    ("name originalname nodeid _nodeid location reportinfo listnames id", Held::Name),
    ("__name__ __qualname__ __doc__", Held::Name),
    ("path fspath module __module__", Held::Path),
    ("cls instance", Held::Class),
    ("keywords", Held::Keywords),
];

/// Functions and methods that give the same text, or a part of it, in another form.
const CONVERSIONS: &[&str] =
    &["str", "lower", "upper", "casefold", "as_posix", "fspath", "Path", "resolve", "absolute"];

/// Calls that only show a text to a person.
const OUTPUT: &[&str] =
    &["print", "debug", "info", "warn", "warning", "error", "log", "write", "write_line", "skip", "fail"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Held {
    /// A test, something that leads to one, or a list of them.
    Test,
    Name,
    Path,
    Class,
    /// The names of a test's marks, and those of the test itself and of all that it lies in.
    Keywords,
}

/// One use that a hook makes of a test.
struct Reading {
    held: Held,
    place: String,
    /// The texts that it is compared with, if that is all.
    texts: Option<Vec<String>>,
    /// Whether the texts are looked for anywhere in it.
    is_search: bool,
}

pub(super) fn add_context<'w>(link: &Link<'w>, file: &str, plugins: &[&'w Module], runs: &mut [TestRun<'w>]) {
    let elsewhere = session_plugins(link, &link.project_of(file));
    let elsewhere = elsewhere.iter().filter(|other| plugins.iter().all(|plugin| plugin.path != **other));
    let own = plugins.iter().map(|plugin| readings(link, &plugin.path, HOOKS));
    for readings in own.chain(elsewhere.map(|other| readings(link, other, &[SESSION_HOOK]))) {
        for run in runs.iter_mut() {
            let context: Vec<_> = readings.iter().filter_map(|reading| reading.context(file, run)).collect();
            run.context.extend(context);
        }
    }
}

/// The conftest.py files in the project's subfolders that may define [`SESSION_HOOK`].
fn session_plugins(link: &Link<'_>, project: &str) -> Arc<Vec<String>> {
    link.shared(format!("session hooks in {project}"), |link| {
        let is_inside = |file: &&str| path::folder(file) != project && *link.project_of(file) == project;
        // A search leaves each test depending only on those that hold the word, where reading them all would not.
        let has_hook = |file: &&str| link.files_containing(path::folder(file), "py", &[SESSION_HOOK]).contains(file);
        link.files_named("conftest.py").into_iter().filter(is_inside).filter(has_hook).map(str::to_owned).collect()
    })
}

fn readings(link: &Link<'_>, plugin: &str, hooks: &[&str]) -> Arc<Vec<Reading>> {
    link.shared(format!("{hooks:?} in {plugin}"), |link| {
        let mut tracer = Tracer { link, seen: FxHashSet::default(), pending: Vec::new(), readings: Vec::new() };
        let Some(module) = link.module(plugin) else { return Vec::new() };
        let imported = definitions::of_module(link, module).into_iter().map(|defined| defined.node);
        for hook in module.root().subtree().chain(imported).filter(|node| is_hook(*node, hooks)) {
            for parameter in hook.all(Role::Parameter) {
                held_by(PARAMETERS, parameter.name().unwrap_or_default()).inspect(|held| tracer.bind(parameter, *held));
            }
        }
        while let Some((node, held)) = tracer.pending.pop() {
            if held == Held::Test {
                tracer.follow_test(node)
            } else {
                tracer.follow_text(node, held)
            };
        }
        tracer.readings
    })
}

fn is_hook(function: Node<'_>, hooks: &[&str]) -> bool {
    let Some(name) = function.name().filter(|_| function.is(Kind::Function)) else { return false };
    let sets_outcome =
        |node: Node<'_>| node.is(Kind::Member) && OUTCOMES.contains(&node.text()) && node.role() == Role::Target;
    hooks.iter().any(|start| name.starts_with(start))
        && (!REPORTING_HOOKS.iter().any(|start| name.starts_with(start)) || function.subtree().any(sets_outcome))
}

fn held_by(table: &[(&str, Held)], name: &str) -> Option<Held> {
    table.iter().find(|(names, _)| names.split(' ').any(|known| known == name)).map(|(_, held)| *held)
}

/// The strings that an expression stands for, if it is one string a collection of nothing else, or a
/// dictionary with such keys.
pub(super) fn literal_texts<'w>(link: &Link<'w>, written: Node<'w>) -> Option<Vec<&'w str>> {
    let is_changed =
        |name: Node<'w>| name.parent().is_some_and(|it| matches!(it.text(), "add" | "append" | "extend" | "update"));
    if written.is(Kind::Name) && written.occurrences().any(is_changed) {
        return None;
    }
    let value = link.value_of(written);
    let value =
        value.argument(0).filter(|_| matches!(value.name(), Some("frozenset" | "set" | "tuple"))).unwrap_or(value);
    match value.kind() {
        Kind::Collection => value.all(Role::Element).map(|element| link.value_of(element).string()).collect(),
        Kind::Record => value.all(Role::Element).map(|entry| entry.child(Role::Key)?.string()).collect(),
        _ => value.string().map(|text| vec![text]),
    }
}

struct Tracer<'l, 'w> {
    link: &'l Link<'w>,
    seen: FxHashSet<(Node<'w>, Held)>,
    /// Expressions, with what their value holds.
    pending: Vec<(Node<'w>, Held)>,
    readings: Vec<Reading>,
}

impl<'w> Tracer<'_, 'w> {
    fn add(&mut self, node: Node<'w>, held: Held) {
        if self.seen.insert((node, held)) {
            self.pending.push((node, held));
        }
    }

    /// Follows the variables that a parameter, loop or assignment sets.
    fn bind(&mut self, owner: Node<'w>, held: Held) {
        let names = owner.child(Role::Target).into_iter().flat_map(Node::subtree).filter(|it| it.is(Kind::Name));
        names.flat_map(Node::occurrences).filter(|it| it.role() != Role::Target).for_each(|it| self.add(it, held));
    }

    fn follow_test(&mut self, node: Node<'w>) -> Option<()> {
        let user = node.parent()?;
        match (user.kind(), node.role()) {
            (Kind::Member, _) => self.add(user, held_by(ATTRIBUTES, user.text())?),
            (Kind::Loop | Kind::Assign, Role::Value) => self.bind(user, Held::Test),
            (Kind::Call, Role::Argument) => self.follow_test_into(user, node)?,
            (Kind::Call, Role::Callee) if matches!(node.text(), "function" | "obj") => {}
            (Kind::Template, _) => self.add(user, Held::Name),
            (Kind::Index | Kind::Collection | Kind::Spread | Kind::Call, _) | (Kind::Loop, Role::Body) => {
                self.add(user, Held::Test);
            }
            (Kind::Entry, _) => self.bind_argument(user.parent()?, user, Held::Test)?,
            _ => {}
        }
        Some(())
    }

    fn follow_test_into(&mut self, call: Node<'w>, argument: Node<'w>) -> Option<()> {
        match call.name()? {
            "getattr" => {
                self.add(call, call.argument(1)?.string().map_or(Some(Held::Name), |it| held_by(ATTRIBUTES, it))?)
            }
            "str" | "repr" | "getsource" | "getdoc" => self.add(call, Held::Name),
            "append" | "extend" | "insert" => {
                call.receiver()?.occurrences().for_each(|list| self.add(list, Held::Test))
            }
            _ if self.bind_argument(call, argument, Held::Test).is_some() => {}
            _ => {
                // As in `filter(is_slow, items)`. The `key` of a sort is left out, since it only changes the order.
                let callbacks = call
                    .positional()
                    .filter_map(|it| if it.is(Kind::Function) { Some(it) } else { self.link.follow(it).function() });
                let parameters: Vec<_> = callbacks.flat_map(|callback| callback.all(Role::Parameter)).collect();
                parameters.into_iter().for_each(|parameter| self.bind(parameter, Held::Test));
                self.add(call, Held::Test);
            }
        }
        Some(())
    }

    /// Follows an argument into a function of the repository, if that is what is called.
    fn bind_argument(&mut self, call: Node<'w>, argument: Node<'w>, held: Held) -> Option<()> {
        let function = self.link.follow(call.child(Role::Callee)?).function()?;
        let mut parameters = function.all(Role::Parameter);
        let parameter = match call.positional().position(|given| given == argument) {
            Some(position) => parameters.nth(position),
            None => parameters.find(|parameter| parameter.name() == argument.name()),
        };
        self.bind(parameter?, held);
        Some(())
    }

    fn follow_text(&mut self, node: Node<'w>, held: Held) -> Option<()> {
        let user = node.parent()?;
        let call = user.parent().filter(|_| user.role() == Role::Callee).unwrap_or(user);
        let name = call.name().filter(|_| call.is(Kind::Call)).unwrap_or_default();
        let mut statement = node.ancestors().take_while(|outer| !outer.is(Kind::Block));
        if statement.any(|outer| outer.is(Kind::Call) && outer.name().is_some_and(|name| OUTPUT.contains(&name))) {
            return None;
        }
        if CONVERSIONS.contains(&name) || name == "getattr" && call.argument(2) == Some(node) {
            self.add(call, held);
        } else if user.is(Kind::Assign) && user.child(Role::Target)?.is(Kind::Name) {
            self.bind(user, held);
        } else if !user.is(Kind::Call) || self.bind_argument(user, node, held).is_none() {
            let other = match (user.kind(), user.text()) {
                (Kind::Operator, "in" | "==" | "!=") => user.all(Role::Operand).find(|operand| *operand != node),
                (Kind::Member, "startswith" | "endswith" | "get") => call.argument(0),
                (Kind::Index, _) if held == Held::Keywords => user.argument(0),
                _ => None,
            };
            let texts = other.and_then(|other| literal_texts(self.link, other));
            self.readings.push(Reading {
                held,
                place: format!("{}:{}", node.path(), node.line()),
                texts: texts.map(|texts| texts.iter().map(|text| text.to_lowercase()).collect()),
                is_search: user.text() == "in" && user.child(Role::Operand) != Some(node),
            });
        }
        Some(())
    }
}

impl Reading {
    fn context<'w>(&self, file: &str, run: &TestRun<'w>) -> Option<Context<'w>> {
        let hook = &self.place;
        let by_name = || Context::TitleIsInput(format!("the hook at {hook} reads the test's name"));
        let by_file = || Context::Token(format!("the hook at {hook} reads the path {file}"));
        let (titles, path) = (TestName::of(file, run).titles.join("::").to_lowercase(), file.to_lowercase());
        let texts = match (self.held, &self.texts) {
            (Held::Class, _) => return run.class.map(place),
            (Held::Path, None) => return Some(by_file()),
            // Keywords are looked up by a mark's name, which only a folder is likely to share.
            (Held::Keywords, None) => {
                return Some(Context::Token(format!("the hook at {hook} sees {}", path::folder(file))));
            }
            (_, None) => return Some(by_name()),
            (_, Some(texts)) => texts,
        };
        // A test in whose full name no text occurs gets the same answer as any other such test.
        let is_in = |whole: &str, text: &str| match self.held {
            Held::Keywords => whole.split(['/', ':']).any(|part| part == text),
            _ => whole.contains(text.split('[').next().filter(|test| !test.is_empty()).unwrap_or(text)),
        };
        let (path, full_name) = (format!("/{path}"), format!("/{path}::{titles}"));
        let names_it = |text: &String| {
            is_in(&titles, text) || is_in(&full_name, text) && !is_in(&path, text) || names_a_row(run, text)
        };
        if self.held != Held::Path && texts.iter().any(names_it) {
            return Some(by_name());
        }
        let found = texts.iter().find(|text| is_in(&path, text))?;
        Some(if self.is_search {
            Context::Token(format!("the hook at {hook} finds {found} in the path"))
        } else {
            by_file()
        })
    }
}

/// The label of a row is a part of the test's name.
fn names_a_row(run: &TestRun<'_>, text: &str) -> bool {
    let options = run.declaration.all(Role::Annotation).flat_map(Node::subtree).filter(|node| node.is(Kind::Entry));
    let labels =
        options.filter(|option| matches!(option.name(), Some("id" | "ids"))).filter_map(|it| it.child(Role::Value));
    labels
        .flat_map(Node::subtree)
        .filter_map(Node::string)
        .any(|label| label.to_lowercase().contains(text.trim_matches(['[', ']'])))
}
