//! The rows of `each` and `for`, and of a loop or helper call around tests.

use testaudit_ir::link::Link;
use testaudit_ir::suite::{Cell, Context, Row, Rows};
use testaudit_ir::{Kind, Node, Role};

use crate::nodes::{constant, uncast};

/// The table of `it.each(rows)`, or with `word` "for", which never spreads a row, of `it.for(rows)`.
pub(super) fn of_factory<'w>(link: &Link<'w>, word: &str, call: Node<'w>, function: Node<'w>) -> Option<Context<'w>> {
    let (source, parameters) = (uncast(call.argument(0)?), function.all(Role::Parameter));
    if call.tag() == "tagged" {
        return Some(Context::table(
            parameters.take(1),
            template_rows(source).map_or(Rows::Unknown(source), Rows::Listed),
        ));
    }
    if word == "for" {
        return Some(over(source, parameters.take(1)));
    }
    let spread = rows_are_lists(link, source).unwrap_or(parameters.clone().count() > 1);
    let rows = match spread {
        true => listed(source, |row| Some(elements(uncast(row))?.map(Cell::Node).collect())),
        false => listed(source, |row| Some(vec![Cell::Node(row)])),
    };
    // A parameter after the last cell is Jest's `done`.
    let widest = rows.as_ref().and_then(|rows| rows.iter().map(|row| row.cells.len()).max());
    let width = widest.unwrap_or(if spread { usize::MAX } else { 1 });
    Some(Context::table(parameters.take(width), rows.map_or(Rows::Computed { source, spread }, Rows::Listed)))
}

/// One row for each element of `source`.
pub(super) fn over<'w>(source: Node<'w>, targets: impl IntoIterator<Item = Node<'w>>) -> Context<'w> {
    let source = uncast(source);
    let rows = listed(source, |row| Some(vec![Cell::Node(row)]));
    Context::table(targets, rows.map_or(Rows::Computed { source, spread: false }, Rows::Listed))
}

/// Binds a helper's parameters to the arguments of one call.
pub(super) fn arguments<'w>(call: Node<'w>, helper: Node<'w>) -> Context<'w> {
    if call.positional().any(|argument| argument.is(Kind::Spread)) {
        return unknown(call, helper.all(Role::Parameter));
    }
    Context::table(
        helper.all(Role::Parameter),
        Rows::Listed(vec![row(call, call.positional().map(Cell::Node).collect())]),
    )
}

pub(super) fn unknown<'w>(source: Node<'w>, targets: impl IntoIterator<Item = Node<'w>>) -> Context<'w> {
    Context::table(targets, Rows::Unknown(source))
}

fn row<'w>(node: Node<'w>, cells: Vec<Cell<'w>>) -> Row<'w> {
    Row { node, cells, modifiers: Vec::new(), skipped: false }
}

/// The elements of an array literal that spreads nothing.
fn elements(list: Node<'_>) -> Option<impl Iterator<Item = Node<'_>>> {
    let is_plain = list.is(Kind::Collection) && !list.children().any(|element| element.is(Kind::Spread));
    is_plain.then(|| list.all(Role::Element))
}

fn listed<'w>(source: Node<'w>, cells: impl Fn(Node<'w>) -> Option<Vec<Cell<'w>>>) -> Option<Vec<Row<'w>>> {
    elements(source)?.map(|element| Some(row(element, cells(element)?))).collect()
}

/// The runners spread the rows only if every one of them is an array. `None` where that is not known.
fn rows_are_lists<'w>(link: &Link<'w>, source: Node<'w>) -> Option<bool> {
    let source = constant(link, source);
    if source.is(Kind::Call) && source.name() == Some("entries") {
        return Some(true);
    }
    let mut rows =
        Some(source).filter(|source| source.is(Kind::Collection))?.all(Role::Element).map(|row| constant(link, row));
    let is_scalar =
        |row: Node<'w>| row.kind().is_literal() || matches!(row.kind(), Kind::Record | Kind::Template | Kind::Function);
    if rows.clone().any(is_scalar) { Some(false) } else { rows.any(|row| row.is(Kind::Collection)).then_some(true) }
}

/// A heading of names divided by `|`, then a value for each name in each row.
fn template_rows(template: Node<'_>) -> Option<Vec<Row<'_>>> {
    let heading = template.child(Role::Element).filter(|heading| heading.tag() == "raw")?;
    let names: Vec<&str> = heading.text().split('|').map(str::trim).collect();
    let values: Vec<Node<'_>> = template.all(Role::Element).filter(|part| part.tag() != "raw").collect();
    let rows = values.chunks_exact(names.len()).map(|values| {
        let cells = names.iter().zip(values).map(|(&name, &value)| (name.to_owned(), Cell::Node(value)));
        row(values[0], vec![Cell::Record(cells.collect())])
    });
    values.len().is_multiple_of(names.len()).then(|| rows.collect())
}
