//! What test code means beyond its checks: reflection and reads of the test's title.

mod test_case;

use testaudit_ir::link::Link;
use testaudit_ir::meaning::Meaning;
use testaudit_ir::{Kind, Node, Role};
use testaudit_syntax::locals::is_of_local_class;

use crate::assertions;
use crate::names::{external_path, last_name, parameter_of};

/// Functions that reach names as text, and whether they do so only when given no argument.
const REFLECTION: &[(&str, &str, bool)] = &[
    ("eval", "it calls eval", false),
    ("exec", "it calls exec", false),
    ("locals", "it reads its own variables through locals()", false),
    ("globals", "it reaches the variables of its file through globals()", false),
    ("vars", "it reads its own variables through vars()", true),
    ("dir", "it reads its own variables through dir()", true),
    ("sys._getframe", "it inspects its own stack frame", false),
    ("inspect.currentframe", "it inspects its own stack frame", false),
    ("inspect.stack", "it inspects its own stack frame", false),
];

/// Fixtures of plugins that keep a file for each test, under its name.
const SNAPSHOT_FIXTURES: &[&str] = &[
    "snapshot",
    "snapshot_json",
    "data_regression",
    "dataframe_regression",
    "file_regression",
    "image_regression",
    "ndarrays_regression",
    "num_regression",
    "regtest",
    "vcr",
    "vcr_cassette",
    "betamax_session",
];

/// Members of `request` and of its node that do not tell one test from another.
const NAMELESS: &[&str] = &[
    "param",
    "config",
    "session",
    "scope",
    "addfinalizer",
    "applymarker",
    "getfixturevalue",
    "fixturename",
    "fixturenames",
    "get_closest_marker",
    "iter_markers",
    "own_markers",
    "add_marker",
    "stash",
];

/// Decorators that read no name of the function that they stand on.
const INERT: &[&str] = &[
    "abc.abstractmethod",
    "classmethod",
    "contextlib.asynccontextmanager",
    "contextlib.contextmanager",
    "functools.cached_property",
    "functools.wraps",
    "property",
    "staticmethod",
    "typing.override",
];

/// Decorators that only shape the class that they stand on.
const SHAPING: &[&str] = &[
    "dataclass",
    "total_ordering",
    "final",
    "runtime_checkable",
    "unique",
    "define",
    "frozen",
    "mutable",
    "attrs",
    "s",
];

/// Calls that take the name of a member or module among their first two arguments.
const SELECTORS: &[(&str, usize)] = &[
    ("getattr", 1),
    ("setattr", 1),
    ("delattr", 1),
    ("hasattr", 1),
    ("patch", 0),
    ("object", 1),
    ("spy", 1),
    ("import_module", 0),
    ("importorskip", 0),
    ("getfixturevalue", 0),
    ("attrgetter", 0),
    ("methodcaller", 0),
];

pub(crate) fn of<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Meaning<'w>> {
    if node.parent().is_some_and(|parent| parent.is(Kind::Annotation)) {
        if is_inert(link, node) {
            return Some(Meaning::Inert);
        } else if only_shapes_a_class(link, node) {
            return Some(Meaning::Shapes);
        }
    }
    if reads_current_test(node) {
        return Some(Meaning::ReadsTitle("it reads the name of the running test"));
    }
    match node.kind() {
        Kind::Call => assertions::of_call(link, node).or_else(|| of_call(link, node)),
        Kind::With => assertions::of_with(link, node),
        Kind::Member => of_member(node),
        Kind::Name if test_case::is_given_away(link, node) => {
            Some(Meaning::ReadsTitle("it hands its test case to code that may read its name"))
        }
        Kind::Name => of_name(node),
        Kind::Assign => of_assignment(node),
        _ => None,
    }
}

/// pytest keeps the running test's id in an environment variable.
fn reads_current_test(node: Node<'_>) -> bool {
    let asks_for_it = |lookup: Node<'_>| lookup.argument(0).and_then(Node::string) == Some("PYTEST_CURRENT_TEST");
    matches!(node.text(), "environ" | "getenv") && node.ancestors().take(2).any(asks_for_it)
}

fn is_inert<'w>(link: &Link<'w>, decorator: Node<'w>) -> bool {
    match external_path(link, decorator) {
        Some(path) => INERT.contains(&&*path),
        None => decorator.is(Kind::Member) && matches!(decorator.text(), "setter" | "deleter"),
    }
}

pub(crate) fn only_shapes_a_class<'w>(link: &Link<'w>, decorator: Node<'w>) -> bool {
    match external_path(link, decorator) {
        Some(path) => SHAPING.contains(&last_name(&path)),
        // Libraries wrap the standard decorator under its own name.
        None => decorator.name().is_some_and(|name| name.ends_with("dataclass")),
    }
}

fn of_call<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Meaning<'w>> {
    let path = external_path(link, call);
    let (path, name) = (path.as_deref().unwrap_or_default(), call.name()?);
    let is_bare = call.child(Role::Argument).is_none();
    if let Some((_, reason, _)) = REFLECTION.iter().find(|(known, _, bare)| *known == path && (is_bare || !bare)) {
        return Some(Meaning::Reflection(reason));
    }
    if matches!(path, "vars" | "dir" | "inspect.getmembers") && call.argument(0).is_some_and(is_of_local_class) {
        return Some(Meaning::Reflection(READS_MEMBERS));
    }
    // pandas reads the caller's variable where a query says `@name`.
    if matches!(name, "query" | "eval") && call.argument(0).and_then(Node::string).is_some_and(names_a_variable) {
        return Some(Meaning::Reflection("a query may name its variables"));
    }
    if name == "setattr" && call.argument(0).is_some_and(|class| has_earlier_instance(class, call)) {
        return Some(Meaning::Reflection(PATCHES_A_CLASS));
    }
    let is_own = call.receiver().is_some_and(Node::is_receiver);
    let describes_the_test =
        matches!(path, "str" | "repr") && call.argument(0).is_some_and(|it| it.is_receiver() && is_own_class(it));
    if is_own && matches!(name, "id" | "shortDescription")
        || describes_the_test
        || path.starts_with("approvaltests.")
        || matches!(path, "traceback.extract_stack" | "traceback.format_stack")
    {
        return Some(Meaning::ReadsTitle("it reads the name of the running test"));
    }
    // With no anchor, these are the files of the caller's package.
    if is_bare && matches!(path, "importlib.resources.files" | "importlib_resources.files") {
        return Some(Meaning::OwnFolder);
    }
    let &(_, position) = SELECTORS.iter().find(|(known, _)| *known == name)?;
    // An HTTP client has a `patch` too, and `monkeypatch.setattr("a.b", 1)` starts with the name.
    let is_mock = path.contains("mock.") || call.receiver().is_some_and(|it| it.text().ends_with("mocker"));
    let key = call.argument(0).filter(|first| first.is(Kind::Text)).or_else(|| call.argument(position))?;
    (name != "patch" || is_mock).then(|| Meaning::Selects(vec![key]))
}

fn names_a_variable(query: &str) -> bool {
    query.split([' ', '(', '<', '>', '=']).any(|word| word.starts_with('@'))
}

fn of_member(member: Node<'_>) -> Option<Meaning<'_>> {
    let object = member.child(Role::Object)?;
    match member.text() {
        "_testMethodName" | "_testMethodDoc" => Some(Meaning::ReadsTitle("it reads the name of the running test")),
        "__name__" | "__qualname__" | "__code__"
            if local_definition(object).is_some() || instance_behind(object).is_some_and(is_of_local_class) =>
        {
            Some(Meaning::Reflection("it reads the name of one of its own definitions"))
        }
        "f_locals" | "f_globals" => Some(Meaning::Reflection("it inspects a stack frame")),
        "modules"
            if member.parent().and_then(|lookup| lookup.argument(0)).is_some_and(|key| key.text() == "__name__") =>
        {
            Some(Meaning::Reflection("it reaches the variables of its file through sys.modules"))
        }
        "__dict__" if is_of_local_class(object) => Some(Meaning::Reflection(READS_MEMBERS)),
        "__name__" | "__qualname__" if is_own_class(object) => {
            Some(Meaning::ReadsTitle("it reads the name of its class"))
        }
        // Python puts the name of the class around the code in front of such a name.
        name if name.starts_with("__") && !name.ends_with("__") && !object.is_receiver() => {
            let class = member.enclosing(Kind::Class)?;
            class.enclosing(Kind::Function).is_none().then_some(Meaning::OwnClass)
        }
        _ => None,
    }
}

/// `cls`, `self.__class__` or `type(self)`, in a class that is no local one.
fn is_own_class(node: Node<'_>) -> bool {
    instance_behind(node).unwrap_or(node).is_receiver()
        && node.enclosing(Kind::Class).is_some_and(|class| class.enclosing(Kind::Function).is_none())
}

/// The `x` of `x.__class__` or `type(x)`.
fn instance_behind(class: Node<'_>) -> Option<Node<'_>> {
    match class.name()? {
        "__class__" => class.child(Role::Object),
        "type" => class.argument(0),
        _ => None,
    }
}

fn of_name(name: Node<'_>) -> Option<Meaning<'_>> {
    if name.binding().is_none() {
        return match name.text() {
            "__package__" => Some(Meaning::OwnFolder),
            "__file__" if gives_only_folder(name) => Some(Meaning::OwnFolder),
            "__file__" | "__name__" | "__spec__" | "__loader__" => Some(Meaning::OwnFile),
            _ => None,
        };
    }
    let parameter = parameter_of(name).filter(|parameter| parameter.role() == Role::Parameter)?;
    let function = parameter.parent().filter(|function| is_called_by_the_runner(*function))?;
    let is_use = name.role() != Role::Target;
    match name.text() {
        "request" if is_use && is_given_fixtures(function) => of_request(name),
        "datadir" | "shared_datadir" | "original_datadir" => Some(Meaning::OwnFile),
        fixture if SNAPSHOT_FIXTURES.contains(&fixture) => {
            Some(Meaning::ReadsTitle("a snapshot is stored under its name"))
        }
        _ if is_use && matches!(function.name(), Some("setup_method" | "setup_function")) => {
            Some(Meaning::ReadsTitle("its set-up is handed the running test"))
        }
        _ => None,
    }
}

/// As in `os.path.dirname(__file__)` and `Path(__file__).parent`.
fn gives_only_folder(file: Node<'_>) -> bool {
    let keeps_path = |outer: &Node<'_>| {
        matches!(outer.name(), Some("Path" | "absolute" | "abspath" | "realpath" | "resolve"))
            && outer.argument(1).is_none()
    };
    let user = file
        .ancestors()
        .find(|outer| !keeps_path(outer))
        .filter(|user| matches!(user.kind(), Kind::Call | Kind::Member));
    matches!(user.and_then(Node::name), Some("dirname" | "parent" | "parents" | "with_name"))
}

/// A function inside another is a test or a fixture only in a describe block, where nothing names it.
fn is_called_by_the_runner(function: Node<'_>) -> bool {
    let is_unused = |name: Node<'_>| name.occurrences().all(|it| it.role() == Role::Name);
    let is_in_a_test = |outer: Node<'_>| outer.name().is_none_or(|name| name.starts_with("test"));
    function
        .enclosing(Kind::Function)
        .is_none_or(|outer| !is_in_a_test(outer) && function.child(Role::Name).is_some_and(is_unused))
}

fn is_given_fixtures(function: Node<'_>) -> bool {
    function.name().is_some_and(|name| name.starts_with("test"))
        || function.child(Role::Annotation).is_some()
        || function.enclosing(Kind::Function).is_some()
}

/// Whatever is done with `request` may tell which test is running, unless it is known not to.
fn of_request(request: Node<'_>) -> Option<Meaning<'_>> {
    let mut members = request.ancestors().take_while(|node| node.is(Kind::Member)).skip_while(|it| it.text() == "node");
    let probed = || request.parent().filter(|call| matches!(call.name(), Some("getattr" | "hasattr")))?.argument(1);
    match members.next().or_else(probed).map(Node::text) {
        Some(member) if NAMELESS.contains(&member) => None,
        Some("module" | "path" | "fspath") => Some(Meaning::OwnFile),
        _ => Some(Meaning::ReadsTitle("`request` hands over the running test")),
    }
}

const READS_MEMBERS: &str = "it lists the members of one of its own classes";
const PATCHES_A_CLASS: &str = "it changes a class after an instance exists";

fn of_assignment(assign: Node<'_>) -> Option<Meaning<'_>> {
    let target = assign.child(Role::Target).filter(|target| target.is(Kind::Member))?;
    let patches =
        matches!(target.text(), "__class__" | "__bases__") || has_earlier_instance(target.child(Role::Object)?, assign);
    patches.then_some(Meaning::Reflection(PATCHES_A_CLASS))
}

fn has_earlier_instance(class: Node<'_>, change: Node<'_>) -> bool {
    local_definition(class).is_some_and(|definition| definition.is(Kind::Class) && !definition.contains(change))
        && class.occurrences().any(|name| name.role() == Role::Callee && name.precedes(change))
}

/// The function or class, defined inside a function, that a name stands for.
fn local_definition(name: Node<'_>) -> Option<Node<'_>> {
    let binding = name.binding().filter(|binding| binding.role() == Role::Name)?;
    binding.parent().filter(|definition| definition.enclosing(Kind::Function).is_some())
}
