//! What the name of a call says about its arguments.

use testaudit_ir::{Kind, Node, Role};

use super::names::{Hint, is_in, words};

/// A call that starts with one of these takes the name of a credential, and not its value.
#[rustfmt::skip]
const GETTERS: &[&str] = &[
    "get", "find", "fetch", "read", "load", "lookup", "del", "delete", "remove", "has", "open", "require", "list",
    "resolve", "clear", "count",
];
/// A call that starts with one of these takes the user whose credential it is.
const MAKERS: &[&str] = &["create", "generate", "make", "issue", "build", "reset", "forgot", "send", "request"];
/// A call with one of these in its name gives its argument back in another form.
#[rustfmt::skip]
const CONVERSIONS: &[&str] = &[
    "str", "string", "byte", "bytes", "char", "from", "of", "ptr", "encode", "hash", "trim", "strip", "freeze",
];
/// A call with one of these in its name compares its argument with its receiver, or makes that return it. So does
/// one with any short or long form of "equal".
const COMPARISONS: &[&str] = &["be", "contains", "include", "includes", "return", "resolved"];
/// Calls whose last argument, after a user's name, is a password, as their words run together.
const SIGN_INS: &[&str] = &["login", "signin", "authenticate", "basicauth", "userpassword", "usernamepassword"];

/// The hint for the only argument of a call, such as `withToken("…")` or `checkPassword("…")`.
pub(super) fn hint_for_argument(callee: &str, argument: Node<'_>) -> Hint {
    let written = argument.is(Kind::Name).then(|| argument.only_value()).flatten().unwrap_or(argument);
    let is_sentence = written.string().is_some_and(|text| text.contains(' '));
    match Hint::of(callee) {
        Hint::Public | Hint::None => Hint::None,
        hint if starts_with(&["set", "with"], callee) => hint,
        // An error such as `WrongPassword("try again")` takes a message.
        Hint::Strong if !is_sentence && !is_getter(callee) && !starts_with(MAKERS, callee) => Hint::Strong,
        _ => Hint::None,
    }
}

/// The arguments that a call's result is made of: what it converts, or a getter's default.
pub(super) fn passed_through(call: Node<'_>) -> Vec<Node<'_>> {
    let text = call.receiver().filter(|object| object.is(Kind::Text));
    let name = call.name().or_else(|| call.child(Role::Callee)?.argument(0)?.name()).unwrap_or_default();
    match text {
        Some(text) => vec![text],
        None if is_getter(name) => call.positional().skip(1).collect(),
        None if is_plain_conversion(call, name) || words(name).any(|word| is_in(CONVERSIONS, word)) => {
            call.argument(0).into_iter().collect()
        }
        None => Vec::new(),
    }
}

/// Whether a function with a one-word name is given one text that is no sentence, which it most likely encodes.
fn is_plain_conversion(call: Node<'_>, name: &str) -> bool {
    let is_word = |argument: Node<'_>| argument.string().is_some_and(|text| !text.contains(' '));
    let is_plain = call.is(Kind::Call) && call.receiver().is_none() && words(name).count() == 1;
    is_plain && !starts_with(MAKERS, name) && call.argument(0).is_some_and(is_word) && call.argument(1).is_none()
}

/// What a matcher is applied to: `user.password` of `expect(user.password).toBe(…)` and of `user.password.equals(…)`.
pub(super) fn subject_of(matcher: Node<'_>) -> Option<Node<'_>> {
    let receiver = matcher.receiver().or_else(|| matcher.parent()?.receiver())?;
    Some(receiver.argument(0).filter(|_| receiver.is(Kind::Call)).unwrap_or(receiver))
}

pub(super) fn compares(callee: &str) -> bool {
    let says_equal = |word: &str| word.get(..2).is_some_and(|start| start.eq_ignore_ascii_case("eq"));
    words(callee).any(|word| says_equal(word) || is_in(COMPARISONS, word))
}

pub(super) fn is_getter(callee: &str) -> bool {
    // A verb may be run together with what it acts on, which for a credential is the environment.
    starts_with(GETTERS, callee.strip_suffix("env").unwrap_or(callee))
}

pub(super) fn signs_in(callee: &str) -> bool {
    let joined = words(callee).collect::<String>().to_ascii_lowercase();
    SIGN_INS.iter().any(|known| joined.contains(known))
}

fn starts_with(verbs: &[&str], callee: &str) -> bool {
    words(callee).next().is_some_and(|verb| is_in(verbs, verb))
}
