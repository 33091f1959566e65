//! What a call in test code means to the runner and the libraries around it.

mod asserts;
mod fluent;
mod hamcrest;
mod mockito;
mod resources;
mod responses;
mod scopes;

use std::rc::Rc;

use testaudit_ir::link::{Definition, Link};
use testaudit_ir::meaning::{Assertion, Check, Meaning};
use testaudit_ir::{Flags, Kind, Node, Role};
use testaudit_syntax::locals::is_of_local_class;

use crate::annotations::class_literal;
use crate::libraries::lists;
use crate::typing;

/// Methods by which a rule, extension or helper learns which test is running.
pub(crate) const TITLE_READERS: &str = "getMethodName getTestMethod getRequiredTestMethod getCurrentTestResult";

/// Methods that read the names in a class, which for a local class are otherwise free.
const MEMBER_READERS: &str = "getDeclaredField* getDeclaredMethod* getSimpleName getName getTypeName getCanonicalName";

/// Methods whose first text argument names a class or member.
const SELECTORS: &str = "forName getDeclaredField getDeclaredMethod getField getMethod setField invokeMethod \
    extracting hasProperty hasFieldOrProperty* jsonPath";

/// Annotations that no code reads at run time.
const FOR_THE_COMPILER: &str = "java.lang.Deprecated java.lang.FunctionalInterface java.lang.Override \
    java.lang.SafeVarargs java.lang.SuppressWarnings";

/// The packages of interpreters, whose `eval` and `evaluate` run a string.
const INTERPRETERS: [(&str, &str); 4] =
    [("javax", "script"), ("jdk", "jshell"), ("groovy", "lang"), ("org", "graalvm")];

pub(crate) fn of<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Meaning<'w>> {
    if node.parent().is_some_and(|parent| parent.is(Kind::Annotation)) {
        let annotation = link.resolve(node.child(Role::Callee).unwrap_or(node));
        let is_inert = annotation.external_path().is_some_and(|path| lists(FOR_THE_COMPILER, path));
        return if is_inert { Some(Meaning::Inert) } else { resources::meaning(link, node) };
    }
    match node.kind() {
        Kind::Call => of_call(link, node),
        Kind::Name => scopes::other_meaning(link, node).map(Meaning::Ambiguous),
        _ => None,
    }
}

fn of_call<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Meaning<'w>> {
    let callee = link.resolve(call.child(Role::Callee)?);
    let path = callee.external_path().unwrap_or_default();
    let assertion = (asserts::assertion(link, call, path))
        .or_else(|| hamcrest::assertion(link, call, path))
        .or_else(|| fluent::assertion(link, call))
        .or_else(|| mockito::assertion(link, call, path))
        .or_else(|| responses::assertion(call))
        .or_else(|| snapshot(call, path));
    if let Some(assertion) = assertion {
        return Some(Meaning::Assertion(assertion));
    }
    let name = call.name()?;
    Some(if always_aborts(call, path) {
        Meaning::Skip(call.positional().collect())
    } else if reads_title(link, call, &callee) {
        Meaning::ReadsTitle("it can learn the name of the running test")
    } else if name == "getClass" && is_on_this(call) || path == "java.lang.invoke.MethodHandles.lookup" {
        Meaning::OwnClass
    } else if matches!(name, "eval" | "evaluate") && callee.function().is_none() && runs_a_script(link, call) {
        Meaning::Reflection("it evaluates a string as code")
    } else if reads_local_class(link, call) {
        Meaning::Reflection("it reads a local class by reflection")
    } else if lists(SELECTORS, name) && callee.function().is_none() {
        let written = call.positional().find(|argument| argument.is(Kind::Text));
        Meaning::Selects(written.or(call.argument(0)).into_iter().collect())
    } else {
        return None;
    })
}

/// Whether the receiver is an interpreter's object, or the file names one by an import or in full.
fn runs_a_script<'w>(link: &Link<'w>, call: Node<'w>) -> bool {
    let is_interpreter = |path: &str| {
        let mut parts = path.split('.');
        parts.next().zip(parts.next()).is_some_and(|package| INTERPRETERS.contains(&package))
    };
    let names_one = |node: Node<'w>| match node.child(Role::Object) {
        Some(first) => INTERPRETERS.contains(&(first.text(), node.text())),
        None => node.is(Kind::Import) && is_interpreter(node.text()),
    };
    receiver_type(link, call).is_some_and(|path| is_interpreter(&path)) || call.module().root().subtree().any(names_one)
}

fn always_aborts(call: Node<'_>, path: &str) -> bool {
    let condition = || call.positional().find(|argument| argument.is(Kind::Boolean)).map(Node::text);
    match path.strip_prefix("org.junit.jupiter.api.Assumptions.").or_else(|| path.strip_prefix("org.junit.Assume.")) {
        Some("abort") => true,
        Some("assumeTrue") => condition() == Some("false"),
        Some("assumeFalse") => condition() == Some("true"),
        _ => false,
    }
}

/// The call that is made on the result of this one.
fn next_link(call: Node<'_>) -> Option<Node<'_>> {
    let member = call.parent().filter(|_| call.role() == Role::Object)?;
    member.parent().filter(|_| member.role() == Role::Callee)
}

fn is_named(call: Node<'_>, names: &str) -> bool {
    call.name().is_some_and(|name| lists(names, name))
}

fn is_on_this(call: Node<'_>) -> bool {
    call.receiver().is_none_or(|object| matches!(object.kind(), Kind::This | Kind::Super))
}

/// The full name of the external type that the receiver of a call is declared with.
fn receiver_type<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Rc<str>> {
    typing::type_of(link, call.receiver()?).path().map(Rc::from)
}

fn snapshot<'w>(call: Node<'w>, path: &str) -> Option<Assertion<'w>> {
    let subject = match call.name()? {
        name if name.starts_with("verify") && path.starts_with("org.approvaltests.") => call.argument(0),
        "toMatchSnapshot" | "toMatchDisk" => call.receiver(),
        _ => return None,
    };
    Some(Assertion { reads_title: true, ..Assertion::new(Check::Other, subject) })
}

fn reads_title<'w>(link: &Link<'w>, call: Node<'w>, callee: &Definition<'w>) -> bool {
    let from_junit = || receiver_type(link, call).is_some_and(|path| path.starts_with("org.junit"));
    match call.name() {
        _ if callee.function().is_some() => false,
        // JUnit 3 keeps the name in the test case itself.
        Some("getName") if is_on_this(call) => {
            call.enclosing(Kind::Class).is_some_and(|class| link.class_member(class, "getName").is_none())
        }
        Some("getName" | "getDisplayName" | "getUniqueId") => from_junit(),
        Some("getEnclosingMethod" | "getStackTrace") => true,
        Some("getClass") => is_on_this(call) && next_link(call).is_some_and(|reader| is_named(reader, MEMBER_READERS)),
        _ => is_named(call, TITLE_READERS) || callee.is_external("java.lang.StackWalker.getInstance"),
    }
}

fn reads_local_class<'w>(link: &Link<'w>, call: Node<'w>) -> bool {
    // What a record or `Object` prints starts with the name of the class.
    if call.name() == Some("toString") {
        return call.receiver().is_some_and(is_of_local_class);
    }
    let Some(reflected) = call.receiver().filter(|_| is_named(call, MEMBER_READERS)) else { return false };
    let Some(method) = call.ancestors().filter(|above| above.is(Kind::Function)).last() else { return false };
    let reflected = link.value_of(reflected);
    let has_free_name = |node: Node<'w>| node.has(Flags::PRIVATE) || node.is(Kind::Class) && node.name().is_some();
    match class_literal(reflected) {
        Some(written) => link.type_definition(written).class().is_some_and(|class| method.contains(class)),
        None => reflected.name() == Some("getClass") && method.subtree().any(has_free_name),
    }
}

/// What an assertion compares with: for `Cart.class`, the type.
fn expected(value: Node<'_>) -> Node<'_> {
    class_literal(value).unwrap_or(value)
}
