//! Checks whose outcome follows from their form, whatever the values in them.

use testaudit_ir::link::DeclarationSearch;
use testaudit_ir::meaning::{Assertion, Check, Meaning};
use testaudit_ir::{Kind, Literal, Node, Role, path};

use super::Cause;
use super::conditions::are_alike;
use super::layout::{Layout, is_lent};
use crate::calls;
use crate::language::{Falsy, TypeKind};

/// Whether a check always passes or always fails, and why.
pub(super) fn outcome<'w>(layout: &Layout<'_, 'w>, check: Node<'w>) -> Option<(bool, Cause)> {
    if check.is(Kind::Assert) {
        return truth(layout, check.child(Role::Condition)?);
    }
    let meaning = layout.link.meaning(check)?;
    let Meaning::Assertion(assertion) = &*meaning else { return None };
    let (holds, cause) = claim(layout, assertion)?;
    Some((holds != assertion.negated, cause))
}

fn claim<'w>(layout: &Layout<'_, 'w>, assertion: &Assertion<'w>) -> Option<(bool, Cause)> {
    let subject = assertion.subject?;
    let is = |wanted: bool| truth(layout, subject).filter(|_| is_boolean(subject)).map(|(it, why)| (it == wanted, why));
    match (assertion.check, &assertion.expected[..]) {
        (Check::Truthy, []) => truth(layout, subject),
        (Check::True, []) => is(true),
        (Check::False, []) => is(false),
        (Check::Null, []) => subject.is(Kind::Function).then_some((false, Cause::AlwaysTrue)),
        (Check::Equal | Check::Identical, &[expected]) if expected.is(Kind::Boolean) && is_boolean(subject) => {
            is(expected.text() == "true")
        }
        (Check::Equal | Check::Identical, &[expected]) => equality(layout, subject, expected, assertion.check),
        _ => None,
    }
}

/// The truth of a condition.
pub(super) fn truth<'w>(layout: &Layout<'_, 'w>, condition: Node<'w>) -> Option<(bool, Cause)> {
    let falsy = layout.language.semantics().falsy;
    let elements = || condition.all(Role::Element);
    let known = match condition.kind() {
        Kind::Operator => return of_operator(layout, condition),
        Kind::Boolean => condition.text() == "true",
        Kind::Null => false,
        Kind::Integer => condition.text() != "0" || falsy == Falsy::NoOthers,
        Kind::Text => !condition.text().is_empty() || falsy == Falsy::NoOthers,
        Kind::Template if elements().any(|part| part.string().is_some_and(|text| !text.is_empty())) => true,
        Kind::Function => true,
        // A generator is an object, whatever it would give.
        Kind::Collection if condition.text() == "generator" => true,
        Kind::Collection if condition.tag() != "comprehension" && elements().any(|it| !it.is(Kind::Spread)) => true,
        _ => return None,
    };
    Some((known, Cause::AlwaysTrue))
}

fn of_operator<'w>(layout: &Layout<'_, 'w>, operator: Node<'w>) -> Option<(bool, Cause)> {
    let operands: Vec<_> = operator.all(Role::Operand).collect();
    let negated = |(holds, cause): (bool, Cause)| (!holds, cause);
    match (operator.text(), &operands[..]) {
        ("!", &[operand]) => truth(layout, operand).map(negated),
        ("||", &[one, other]) if are_opposite(one, other) => Some((true, Cause::AlwaysTrue)),
        ("||" | "&&", _) => {
            let decisive = operator.text() == "||";
            let truths: Vec<_> = operands.iter().map(|operand| truth(layout, *operand)).collect();
            let deciding = truths.iter().flatten().find(|(holds, _)| *holds == decisive);
            deciding.copied().or_else(|| truths.iter().copied().collect::<Option<Vec<_>>>()?.pop())
        }
        ("==", &[left, right]) => equality(layout, left, right, Check::Equal),
        ("!=", &[left, right]) => equality(layout, left, right, Check::Equal).map(negated),
        ("===", &[left, right]) => equality(layout, left, right, Check::Identical),
        ("!==", &[left, right]) => equality(layout, left, right, Check::Identical).map(negated),
        _ => None,
    }
}

/// `x || !x`, or `x == y || x != y`, with no call that could answer differently.
fn are_opposite(one: Node<'_>, other: Node<'_>) -> bool {
    let negates = |negation: Node<'_>, plain| {
        negation.text() == "!" && negation.child(Role::Operand).is_some_and(|it| are_alike(it, plain))
    };
    let mut operators = [one.text(), other.text()];
    operators.sort_unstable();
    let has_same_operands =
        || one.all(Role::Operand).zip(other.all(Role::Operand)).all(|(one, other)| are_alike(one, other));
    let are_complements =
        one.is(Kind::Operator) && matches!(operators, ["!=", "=="] | ["!==", "==="]) && has_same_operands();
    (negates(one, other) || negates(other, one) || are_complements) && !one.subtree().any(|part| part.is(Kind::Call))
}

fn is_boolean(expression: Node<'_>) -> bool {
    match (expression.kind(), expression.text()) {
        (Kind::Operator, "||" | "&&") => expression.all(Role::Operand).all(is_boolean),
        (Kind::Operator, operator) => matches!(operator, "!" | "==" | "!=" | "===" | "!==" | "<" | "<=" | ">" | ">="),
        (kind, _) => kind == Kind::Boolean,
    }
}

fn equality<'w>(layout: &Layout<'_, 'w>, left: Node<'w>, right: Node<'w>, how: Check) -> Option<(bool, Cause)> {
    if let (Some(one), Some(other)) = (Literal::of(left), Literal::of(right)) {
        return (left.kind() == right.kind() && left.tag() == right.tag()).then_some((one == other, Cause::AlwaysTrue));
    }
    let variable = same_variable(left, right).or_else(|| same_variable(right, left))?;
    let is_the_languages_own = how == Check::Identical || !may_define_equality(layout, variable);
    (is_the_languages_own && !speaks_of_nan(layout, variable)).then_some((true, Cause::ComparedWithItself))
}

/// The local variable that both names stand for, where `copy` is the same name, or was assigned from it just now.
fn same_variable<'w>(copy: Node<'w>, original: Node<'w>) -> Option<Node<'w>> {
    let variable = original.binding().filter(|it| it.writer().is_some_and(|writer| writer.is(Kind::Assign)))?;
    if copy.binding()? == variable {
        return Some(variable);
    }
    let source = copy.only_value().filter(|source| source.binding() == Some(variable))?;
    let home = original.enclosing(Kind::Function);
    let last = if copy.precedes(original) { copy } else { original };
    // Whatever uses either of them in between, or can reach them from elsewhere, may tell them apart.
    let is_harmless = |used: Node<'w>| {
        // A method or a slice may keep the address of what it is taken from.
        let is_taken_from = used.role() == Role::Object && used.parent().is_some_and(|part| part.precedes(last));
        let is_in_between = source.precedes(used) && used.precedes(last);
        used.enclosing(Kind::Function) == home && !is_lent(used) && !is_taken_from && !is_in_between
    };
    let is_in_step = source.enclosing(Kind::Loop) == original.enclosing(Kind::Loop);
    (is_in_step && original.occurrences().chain(copy.occurrences()).all(is_harmless)).then_some(variable)
}

/// A class with an equality of its own may break it, so comparing one of its objects with itself is a check.
fn may_define_equality<'w>(layout: &Layout<'_, 'w>, variable: Node<'w>) -> bool {
    let (link, Some(method)) = (layout.link, layout.testing.equality_method) else { return false };
    if scalar_type(layout, variable).is_some() {
        return false;
    }
    let is_an_object = !calls::instance_classes(link, variable).is_empty();
    let search = DeclarationSearch::below(&link.project_of(variable.path()), path::extension(variable.path()), method);
    is_an_object || !link.search(&search).is_empty()
}

/// What the declared type of a variable, or of the function that gives its value, says of it.
fn scalar_type<'w>(layout: &Layout<'_, 'w>, variable: Node<'w>) -> Option<TypeKind> {
    let maker = || layout.link.follow(variable.only_value()?.child(Role::Callee)?).function();
    layout.language.words().type_kind(variable.declared_type().or_else(|| maker()?.child(Role::Type))?.text())
}

/// Only a value that is not a number differs from itself, and a test may be about just that.
fn speaks_of_nan<'w>(layout: &Layout<'_, 'w>, variable: Node<'w>) -> bool {
    let code = layout.statement_of(variable).enclosing(Kind::Function).and_then(Node::parent);
    let test = variable.enclosing(Kind::Function).into_iter().flat_map(Node::subtree);
    let titles = code.filter(|it| it.is(Kind::Call)).into_iter().flat_map(Node::positional);
    scalar_type(layout, variable) == Some(TypeKind::Float)
        || test
            .chain(titles)
            .any(|node| node.text().contains("NaN") || super::intent::words(node.text()).any(|word| word == "nan"))
}
