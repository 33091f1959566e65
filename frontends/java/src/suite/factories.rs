//! The methods and fields that supply rows: `@MethodSource`, `@FieldSource` and `@Parameters`.

use testaudit_ir::link::Link;
use testaudit_ir::suite::{Cell, Row, Rows};
use testaudit_ir::{Kind, Node, Role};

use super::sources::{Consumer, row, type_of, value_cell};
use crate::annotations::Annotation;
use crate::libraries::lists;
use crate::lower::ARRAY;
use crate::names;
use crate::types::Type;
use crate::typing;

/// Calls whose arguments are the elements of their result.
const LISTINGS: &str = "java.util.stream.Stream.of java.util.stream.IntStream.of java.util.stream.LongStream.of \
    java.util.stream.DoubleStream.of java.util.List.of java.util.Arrays.asList java.util.Arrays.stream \
    com.google.common.collect.ImmutableList.of com.google.common.collect.Lists.newArrayList";

const ARGUMENTS: &str = "org.junit.jupiter.params.provider.Arguments.";

/// The methods or fields that a source names; `None` if one cannot be found.
pub(super) fn named_by<'w>(link: &Link<'w>, source: &Annotation<'w>, consumer: &Consumer<'w>) -> Option<Vec<Node<'w>>> {
    let kind = match source.name() {
        "MethodSource" => Kind::Function,
        "FieldSource" => Kind::Assign,
        _ => return Some(Vec::new()),
    };
    let mut named = source.texts(link, "value")?;
    if named.is_empty() {
        named.push(consumer.method.name()?.to_owned());
    }
    let find = |reference: &String| {
        let reference = reference.split('(').next()?;
        let (class, name) = match reference.split_once('#') {
            Some((class, name)) => (names::qualified(link, consumer.class.path(), class).class()?, name),
            None => (consumer.class, reference),
        };
        let is_named = |member: &Node<'w>| member.is(kind) && member.name() == Some(name);
        let members = link.classes_of(class).into_iter().flat_map(|class| class.all(Role::Member));
        members
            .filter(is_named)
            .find(|member| member.child(Role::Type).is_some() && member.child(Role::Parameter).is_none())
    };
    named.iter().map(find).collect()
}

/// A field's value, or the result of a method that does nothing but return it.
fn result_of(factory: Node<'_>) -> Option<Node<'_>> {
    match factory.kind() {
        Kind::Assign => factory.child(Role::Value),
        _ => factory.statements().next().filter(|statement| statement.is(Kind::Return))?.child(Role::Value),
    }
}

pub(super) fn computed<'w>(factory: Node<'w>, targets: &[Node<'w>]) -> Rows<'w> {
    let yields_rows = |written: Node<'w>| written.subtree().any(|part| matches!(part.text(), "Arguments" | ARRAY));
    let spread = targets.len() > 1 || factory.child(Role::Type).is_some_and(yields_rows);
    Rows::Computed { source: result_of(factory).unwrap_or(factory), spread }
}

/// The rows of a factory that writes them out one by one.
pub(super) fn listed<'w>(link: &Link<'w>, factory: Node<'w>, targets: &[Node<'w>]) -> Option<Vec<Row<'w>>> {
    let elements = elements(link, result_of(factory)?)?.into_iter();
    elements.map(|element| Some(row(element, cells(link, element, targets)?))).collect()
}

fn callee_path<'w>(link: &Link<'w>, call: Node<'w>) -> String {
    let callee = call.child(Role::Callee).filter(|_| call.is(Kind::Call)).map(|callee| link.resolve(callee));
    callee.and_then(|callee| callee.external_path().map(str::to_owned)).unwrap_or_default()
}

fn elements<'w>(link: &Link<'w>, listing: Node<'w>) -> Option<Vec<Node<'w>>> {
    if listing.is(Kind::Collection) {
        return Some(listing.all(Role::Element).collect());
    }
    if listing.is(Kind::Call) && matches!(listing.name(), Some("stream" | "iterator")) && listing.argument(0).is_none()
    {
        return elements(link, listing.receiver()?);
    }
    let arguments: Vec<_> = listing.positional().collect();
    match arguments[..] {
        _ if !lists(LISTINGS, &callee_path(link, listing)) => None,
        // One argument may be an array that the call spreads.
        [only] if only.is(Kind::Collection) => elements(link, only),
        [only] if !only.kind().is_literal() && !callee_path(link, only).starts_with(ARGUMENTS) => None,
        _ => Some(arguments),
    }
}

fn cells<'w>(link: &Link<'w>, element: Node<'w>, targets: &[Node<'w>]) -> Option<Vec<Cell<'w>>> {
    // An array of objects is a row even where the only parameter is an array.
    let holds_cells = element.parent().and_then(|rows| rows.child(Role::Type)).is_some_and(is_table_type);
    let takes_array =
        !holds_cells && matches!(targets, [only] if type_of(*only).map(names::simple_name) == Some(ARRAY));
    let is_row = || match typing::type_of(link, element) {
        Type::Array(_) => true,
        given => given.path() == ARGUMENTS.strip_suffix('.'),
    };
    let values: Vec<_> = match callee_path(link, element).strip_prefix(ARGUMENTS) {
        Some(factory) => element.positional().skip(usize::from(factory == "argumentSet")).collect(),
        None if element.is(Kind::Collection) && !takes_array => element.all(Role::Element).collect(),
        None if !element.kind().is_literal() && (targets.len() > 1 || is_row()) => return None,
        None => vec![element],
    };
    let is_labelled = |value: Node<'w>| callee_path(link, value).starts_with("org.junit.jupiter.api.Named.");
    let without_label = |value: Node<'w>| value.argument(1).filter(|_| is_labelled(value)).unwrap_or(value);
    let cell = |(column, value)| value_cell(link, without_label(value), targets.get(column).copied());
    Some(values.into_iter().enumerate().map(cell).collect())
}

/// Whether a type is `Object[][]`.
fn is_table_type(written: Node<'_>) -> bool {
    written.argument(0).and_then(|row| row.argument(0)).is_some_and(|cell| cell.text() == "Object")
}
