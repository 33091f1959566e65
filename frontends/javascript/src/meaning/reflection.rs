//! Code that reaches a test's locals by name, or changes a class under its instances.

use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};
use testaudit_syntax::locals::is_of_local_class;

use crate::nodes::{external_path, uncast};

/// Functions that can read the name or the source text of a function that they are given.
const INSPECTORS: &[&str] = &[
    "Reflect.get",
    "Reflect.getOwnPropertyDescriptor",
    "Object.getOwnPropertyDescriptor",
    "Object.getOwnPropertyDescriptors",
    "Object.getOwnPropertyNames",
    "Reflect.ownKeys",
    "String",
    "util.inspect",
];

/// Functions that change the object that they are given first.
const PATCHERS: &[&str] = &["assign", "defineProperty", "defineProperties", "setPrototypeOf", "set"];

/// The kin of `eval`: a global, and the functions of Node's `vm`.
const EVALUATORS: &[&str] =
    &["Function", "Script", "compileFunction", "runInContext", "runInNewContext", "runInThisContext"];

const READS_NAME: &str = "it reads the name or text of a local function or class";
const PATCHES: &str = "it patches a prototype after an instance exists";

pub(super) fn description<'w>(link: &Link<'w>, node: Node<'w>) -> Option<&'static str> {
    match node.kind() {
        Kind::Call | Kind::Construct => call(link, node),
        Kind::With => Some("a `with` statement decides at run time what its names mean"),
        Kind::Member => reads_name(node).then_some(READS_NAME),
        Kind::Assign => {
            let target = node.child(Role::Target)?;
            let object = target.child(Role::Object)?;
            (is_prototype_in_use(object) || target.text() == "__proto__" && is_of_local_class(object))
                .then_some(PATCHES)
        }
        Kind::Name if node.text() == "eval" && node.binding().is_none() && node.owner().is_none() => {
            Some("it calls `eval`")
        }
        Kind::Name => {
            let parent = node.parent()?;
            let is_computed_read = node.role() == Role::Object && parent.is(Kind::Index) && parent.role() != Role::Type;
            let by_key = is_computed_read && parent.argument(0).and_then(Node::string) == Some("name");
            ((by_key || parent.is(Kind::Template)) && is_local_definition(node)).then_some(READS_NAME)
        }
        _ => None,
    }
}

fn call<'w>(link: &Link<'w>, call: Node<'w>) -> Option<&'static str> {
    let (callee, first) = (call.child(Role::Callee)?, uncast(call.argument(0)?));

    let is_evaluator = |path: String| path == "Function" || path.starts_with("vm.");
    if EVALUATORS.contains(&callee.text()) && external_path(link, callee).is_some_and(is_evaluator) {
        return Some("it evaluates a string as code");
    }
    let name = call.name()?;
    if PATCHERS.contains(&name) && is_prototype_in_use(first) || name == "setPrototypeOf" && is_of_local_class(first) {
        return Some(PATCHES);
    }
    let inspects = is_local_definition(first)
        && external_path(link, callee).is_some_and(|path| INSPECTORS.contains(&path.as_str()));
    inspects.then_some(READS_NAME)
}

fn reads_name(member: Node<'_>) -> bool {
    let Some(object) = member.child(Role::Object).map(uncast).filter(|_| matches!(member.text(), "name" | "toString"))
    else {
        return false;
    };
    let beside_a_local_class = || {
        let function = member.enclosing(Kind::Function);
        let is_local_class = |node: Node<'_>| node.is(Kind::Class) && node.tag().is_empty();
        function.is_some_and(|function| function.subtree().any(is_local_class))
    };
    is_local_definition(object) || object.is(Kind::Member) && object.text() == "constructor" && beside_a_local_class()
}

/// Whether a name is a function or class defined in a function, which takes its own name from it.
fn is_local_definition(name: Node<'_>) -> bool {
    let Some(binding) = name.binding().filter(|binding| binding.enclosing(Kind::Function).is_some()) else {
        return false;
    };
    let definition = binding.initializer().or_else(|| binding.writer());
    let is_at_top = binding.scope().is_some_and(|scope| scope.is(Kind::Module));
    !is_at_top
        && definition.is_some_and(|definition| {
            matches!(definition.kind(), Kind::Function | Kind::Class) && definition.tag() != "enum"
        })
}

/// Whether this is the prototype of an object in a local variable, or `Class.prototype` later in a
/// function than a `new Class`.
fn is_prototype_in_use(node: Node<'_>) -> bool {
    let node = uncast(node);
    let instance = match node.name() {
        Some("getPrototypeOf") => node.argument(0),
        Some("__proto__") => node.child(Role::Object),
        _ => None,
    };
    if let Some(instance) = instance {
        return instance
            .binding()
            .is_some_and(|variable| variable.enclosing(Kind::Function) == node.enclosing(Kind::Function));
    }
    let class = node.child(Role::Object).filter(|_| node.is(Kind::Member) && node.text() == "prototype");
    let (Some(class), Some(function)) = (class.and_then(Node::binding), node.enclosing(Kind::Function)) else {
        return false;
    };
    let constructs =
        |name: &Node<'_>| name.role() == Role::Callee && name.parent().is_some_and(|parent| parent.is(Kind::Construct));
    class.occurrences().filter(constructs).any(|name| function.contains(name) && name.starts_before(node))
}
