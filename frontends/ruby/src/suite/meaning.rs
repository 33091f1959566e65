//! What a call or name inside an example means.

use testaudit_ir::link::Link;
use testaudit_ir::meaning::Meaning;
use testaudit_ir::{Kind, Node, Role};

use super::dsl::{self, Word};
use super::{assertions, matchers};
use crate::discovery::is_run_by_minitest;
use crate::minitest::{RESPONSE_ASSERTIONS, is_assertion, parts};
use crate::nodes::{bare_name, block_of, is_rspec};

/// Methods whose first argument names a method, variable or constant.
const SELECTORS: &[&str] = &[
    "__send__",
    "const_get",
    "const_set",
    "define_method",
    "define_singleton_method",
    "have_key",
    "have_received",
    "hide_const",
    "instance_method",
    "instance_variable_get",
    "instance_variable_set",
    "method",
    "public_send",
    "receive",
    "respond_to",
    "respond_to?",
    "send",
    "stub",
    "stub_const",
    "stubs",
    "try",
];

const EVALUATORS: &[&str] = &["eval", "instance_eval", "class_eval", "module_eval"];

/// Methods that change the class that they are called on.
const PATCHES: &[&str] =
    &["class_eval", "class_exec", "define_method", "include", "prepend", "remove_method", "undef_method"];

/// What an example can be asked for without giving away its title or position.
const NEUTRAL: &[&str] =
    &["run", "call", "run_with_retry", "exception", "to_proc", "skip", "pending", "execution_result"];

/// The keys of an example's metadata that hold its title or position.
const TITLE_KEYS: &[&str] =
    &["description", "location", "line_number", "file_path", "example_group", "scoped_id", "block"];

pub(crate) fn meaning<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Meaning<'w>> {
    match node.kind() {
        Kind::Name if node.role() != Role::Callee => of_name(node).or_else(|| of_minitest(link, node)),
        Kind::Member if node.text() == "@NAME" => Some(Meaning::ReadsTitle("it reads the test's name")),
        Kind::Call => of_minitest(link, node).or_else(|| of_call(node)),
        _ => None,
    }
}

/// RSpec can use Minitest's assertions too, so they count in any test code that does not define their names itself.
fn of_minitest<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Meaning<'w>> {
    let name = node.name().filter(|_| node.role() != Role::Name)?;
    let is_the_frameworks =
        || link.is_test_code(node) && link.resolve(node.child(Role::Callee).unwrap_or(node)).node().is_none();
    let is_own = bare_name(node).is_some() || node.receiver().is_some_and(|of| of.is(Kind::This));
    let assertion = match name {
        "name" | "method_name" | "location" | "class_name" | "desc" | "__method__" if is_own => {
            let reads_title = is_the_frameworks() && is_run_by_minitest(link, node.path());
            return reads_title.then_some(Meaning::ReadsTitle("it reads the test's name"));
        }
        _ if compares_with_a_stored_result(name) && is_the_frameworks() => {
            return Some(Meaning::ReadsTitle("its snapshot may be named after its title"));
        }
        _ if is_own && evaluates_a_variable(link, node, name) => {
            return Some(Meaning::Reflection("it evaluates a string as code"));
        }
        "flunk" if is_own => assertions::assertion(node, name),
        _ if is_own && is_assertion(name) => assertions::assertion(node, name),
        _ if !node.is(Kind::Call) => None,
        // A session that the test has opened has these too.
        _ if RESPONSE_ASSERTIONS.contains(&name) => assertions::of_a_session(node, name),
        _ if is_own && name.starts_with("assert_") => assertions::of_a_gem(node, name),
        _ => assertions::expectation(node, name).or_else(|| assertions::expected_call(node)),
    };
    assertion.filter(|_| is_the_frameworks()).map(Meaning::Assertion)
}

fn compares_with_a_stored_result(name: &str) -> bool {
    ["assert_", "must_"].iter().any(|start| name.starts_with(start))
        && ["snapshot", "golden", "approv"].iter().any(|word| name.contains(word))
}

/// `assert_difference(code)`, where the text is not in the call and so the locals that it names are not known.
fn evaluates_a_variable<'w>(link: &Link<'w>, call: Node<'w>, name: &str) -> bool {
    let is_local_text = |code: Node<'w>| {
        code.binding().is_some_and(|local| local.enclosing(Kind::Function) == call.enclosing(Kind::Function))
            && link.value_of(code).string().is_some_and(|text| !text.starts_with(char::is_uppercase))
    };
    matches!(parts(name), Some(("difference" | "changes", _))) && call.argument(0).is_some_and(is_local_text)
}

fn of_name(name: Node<'_>) -> Option<Meaning<'_>> {
    if name.binding().is_some() {
        return (is_running_example(name) && gives_away_title(name))
            .then_some(Meaning::ReadsTitle("it reads the example's description"));
    }
    Some(match name.text() {
        "binding" | "local_variables" => Meaning::Reflection("it reaches its locals by name"),
        "__FILE__" => Meaning::OwnFile,
        "__dir__" => Meaning::OwnFolder,
        "__LINE__" | "caller" | "caller_locations" => Meaning::ReadsTitle("it reads its own position"),
        "inspect" if name.role() != Role::Name && name.enclosing(Kind::Class).is_none() => {
            Meaning::ReadsTitle("it reads the example's description")
        }
        "skip" | "pending" if name.role() == Role::Statement => Meaning::Skip(Vec::new()),
        _ => return None,
    })
}

fn of_call(call: Node<'_>) -> Option<Meaning<'_>> {
    let (name, receiver) = (call.name()?, call.receiver());
    let is_own_class =
        |class: Node<'_>| class.name() == Some("class") && class.receiver().is_some_and(|of| of.is(Kind::This));
    Some(match (name, bare_name(call)) {
        ("to" | "not_to" | "should" | "should_not" | "should_receive" | "should_not_receive", _) => {
            Meaning::Assertion(matchers::operator_assertion(call).or_else(|| matchers::assertion(call))?)
        }
        (_, Some("skip" | "pending")) => Meaning::Skip(call.positional().collect()),
        (_, Some("aggregate_failures")) => {
            Meaning::Subtest { titles: call.argument(0).into_iter().collect(), body: block_of(call)? }
        }
        (_, Some("verify")) if block_of(call).is_some() => {
            Meaning::ReadsTitle("its approved result is named after its title")
        }
        ("inspect", _) if receiver.is_some_and(|of| of.is(Kind::This)) && call.enclosing(Kind::Class).is_none() => {
            Meaning::ReadsTitle("it reads the example's description")
        }
        ("source_location", _) => Meaning::ReadsTitle("it reads a position in the source"),
        ("binding", _) | (_, Some("local_variables")) => Meaning::Reflection("it reaches its locals by name"),
        _ if EVALUATORS.contains(&name) && call.argument(0).is_some() && (name != "eval" || is_kernel(receiver)) => {
            Meaning::Reflection("it evaluates a string as code")
        }
        _ if patches_after_use(call) => Meaning::Reflection("it changes a class that already has an instance"),
        ("current_example", _) if receiver.is_some_and(is_rspec) && gives_away_title(call) => {
            Meaning::ReadsTitle("it reads the example's description")
        }
        ("description" | "metadata" | "name" | "top_level_description", _) if receiver.is_some_and(is_own_class) => {
            Meaning::ReadsTitle("it reads its group's description")
        }
        (_, Some("change")) => Meaning::Selects(vec![call.argument(1)?]),
        ("inject" | "reduce", None) => {
            Meaning::Selects(call.positional().filter(|method| method.is(Kind::Symbol)).collect())
        }
        ("receive_message_chain" | "dig", _) => Meaning::Selects(call.positional().collect()),
        ("expect", None) => Meaning::Selects(vec![call.argument(0)?]),
        ("require_relative" | "__dir__", _) => Meaning::OwnFolder,
        // shoulda's matchers name the attribute that they try.
        ("for", None) => Meaning::Selects(vec![call.argument(0)?]),
        (_, Some(matcher)) if matcher.starts_with("validate_") && matcher.ends_with("_of") => {
            Meaning::Selects(vec![call.argument(0)?])
        }
        _ if SELECTORS.contains(&name) => Meaning::Selects(vec![call.argument(0)?]),
        _ => return None,
    })
}

fn is_kernel(receiver: Option<Node<'_>>) -> bool {
    receiver.is_none_or(|receiver| matches!(receiver.name(), Some("Kernel" | "binding" | "TOPLEVEL_BINDING")))
}

/// Whether a name is the parameter through which RSpec hands the example to a block.
fn is_running_example(name: Node<'_>) -> bool {
    let parameter = name.binding().filter(|binding| *binding != name).and_then(Node::writer);
    let call =
        parameter.filter(|parameter| parameter.is(Kind::Parameter)).and_then(|parameter| parameter.parent()?.parent());
    let word = call.filter(|call| call.is(Kind::Call)).and_then(|call| dsl::word(call.name()?));
    matches!(word, Some(Word::Example(_) | Word::Its(_) | Word::Hook { .. } | Word::Let { .. } | Word::Subject { .. }))
}

/// Whether this use of the running example may read its title or position.
fn gives_away_title(example: Node<'_>) -> bool {
    let Some(user) = example.parent() else { return false };
    match (user.kind(), user.text()) {
        (Kind::Operator, "&") => false,
        (Kind::Member, "metadata") => {
            let key = user
                .parent()
                .and_then(Node::parent)
                .filter(|lookup| lookup.is(Kind::Index))
                .and_then(|lookup| lookup.argument(0));
            key.and_then(Node::string).is_none_or(|key| TITLE_KEYS.iter().any(|known| key.contains(known)))
        }
        (Kind::Member, method) => !NEUTRAL.contains(&method),
        _ => true,
    }
}

fn patches_after_use(call: Node<'_>) -> bool {
    let name = call.name().map(|name| if name == "send" { call.argument(0).map_or("", Node::text) } else { name });
    let class =
        call.receiver().filter(|class| class.is(Kind::Name) && name.is_some_and(|name| PATCHES.contains(&name)));
    let (Some(class), Some(function)) = (class, call.enclosing(Kind::Function)) else { return false };
    function
        .subtree()
        .take_while(|node| *node != call)
        .any(|node| node.is(Kind::Construct) && node.name() == Some(class.text()))
}
