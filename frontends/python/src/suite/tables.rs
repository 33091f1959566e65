//! Everything that fills a test's parameters row by row.

use testaudit_ir::link::Link;
use testaudit_ir::suite::{Cell, Context, Row, Rows, TestRun};
use testaudit_ir::{Kind, Node, Role};

use super::{fixtures, marks};
use crate::names::{argument, external_path, is_boolean, strings};

/// Lists that are joined from other lists, which can double at each step.
const MOST_LISTS: usize = 200;

pub(super) fn parametrize<'w>(link: &Link<'w>, call: Node<'w>, function: Node<'w>, run: &mut TestRun<'w>) {
    let written = argument(call, 0, "argnames").map(|names| link.value_of(names));
    let is_readable = |names: &Node<'w>| {
        names.is(Kind::Text) || names.is(Kind::Collection) && names.children().all(|it| it.is(Kind::Text))
    };
    let (Some(written), Some(source)) = (written.filter(is_readable), argument(call, 1, "argvalues")) else {
        return run.context.push(Context::Modifier(call));
    };
    let names: Vec<_> =
        strings(written).flat_map(|it| it.split(',')).map(str::trim).filter(|it| !it.is_empty()).collect();
    let indirect = argument(call, 2, "indirect").filter(|indirect| !is_boolean(*indirect, false));
    let is_indirect =
        |name: &str| indirect.is_some_and(|it| !it.is(Kind::Collection) || strings(it).any(|listed| listed == name));
    let parameter = |name: &str| function.all(Role::Parameter).find(|it| it.name() == Some(name) && !is_indirect(name));

    let spread = names.len() > 1 || !written.is(Kind::Text);
    let mut rows = rows(link, source, spread.then_some(names.len()));
    let mut columns: Vec<usize> = (0..names.len()).collect();
    if let Rows::Listed(listed) = &mut rows {
        // Named columns may stand in any order, so they take that of the parameters.
        columns.sort_by_key(|&column| parameter(names[column]).map(Node::id));
        for row in listed.iter_mut() {
            row.cells = columns.iter().map(|&column| row.cells[column].clone()).collect();
        }
        if listed.iter().any(|row| !call.contains(row.node) && row.cells.iter().any(is_mutable)) {
            run.context.push(Context::SharedState("the rows of a table that is defined once".to_owned()));
        }
    }
    for (position, name) in columns.iter().map(|&column| names[column]).enumerate() {
        // A column that a fixture receives, or that replaces one, counts by its name.
        let is_asked = fixtures::in_scope(run).any(|it| it.code.all(Role::Parameter).any(|it| it.name() == Some(name)));
        if is_asked || parameter(name).is_none() {
            run.context.push(Context::Token(format!("column {position} is {name}, indirect: {}", is_indirect(name))));
        }
    }
    let targets: Vec<_> = columns.iter().map(|&column| parameter(names[column]).unwrap_or(written)).collect();
    run.context.push(Context::table(targets, rows));
    run.context.extend(call.keyword("scope").into_iter().chain(indirect).map(Context::Modifier));
}

fn is_mutable(cell: &Cell<'_>) -> bool {
    let Cell::Node(cell) = cell else { return false };
    cell.subtree().any(|node| {
        matches!(node.kind(), Kind::Record | Kind::Call) || node.is(Kind::Collection) && node.tag() != "tuple"
    })
}

/// The `params` of a fixture, which reach it as `request.param`.
pub(super) fn of_fixture<'w>(link: &Link<'w>, fixture: Node<'w>, option: Node<'w>) -> Context<'w> {
    let source = option.child(Role::Value).unwrap_or(option);
    let request = fixture.all(Role::Parameter).find(|parameter| parameter.name() == Some("request"));
    let Rows::Listed(mut listed) = rows(link, source, None) else {
        return Context::table(request, Rows::Unknown(source));
    };
    for row in &mut listed {
        row.cells = row.cells.drain(..).map(|cell| Cell::Record(vec![("param".to_owned(), cell)])).collect();
    }
    Context::table(vec![request.unwrap_or(option)], Rows::Listed(listed))
}

/// Hypothesis fills parameters by keyword, or from the right.
pub(super) fn given<'w>(call: Node<'w>, function: Node<'w>) -> Vec<Context<'w>> {
    let parameters: Vec<_> = function.all(Role::Parameter).collect();
    let mut from_the_right = parameters.iter().skip(parameters.len().saturating_sub(call.positional().count()));
    let drawn = call.all(Role::Argument).map(|strategy| {
        let filled = match strategy.kind() {
            Kind::Entry => parameters.iter().find(|it| it.name() == strategy.name()).zip(strategy.child(Role::Value)),
            Kind::Spread => None,
            _ => from_the_right.next().zip(Some(strategy)),
        };
        filled.map_or(Context::Modifier(strategy), |(&target, strategy)| {
            Context::table(vec![target], Rows::Unknown(strategy))
        })
    });
    drawn.collect()
}

/// `parameterized.expand(rows)` and `ddt.data(*rows)`, which fill parameters in order.
pub(super) fn positional<'w>(link: &Link<'w>, call: Node<'w>, path: &str, function: Node<'w>) -> Context<'w> {
    let targets: Vec<_> = function.all(Role::Parameter).collect();
    let (elements, width) = match path {
        "ddt.data" => (Some(call.positional().collect()), (targets.len() > 1).then_some(targets.len())),
        _ => (call.argument(0).and_then(|source| elements(link, source)), Some(targets.len())),
    };
    let is_plain = |element: &Node<'w>| !element.is(Kind::Spread);
    let listed = elements.and_then(|all| all.iter().map(|it| row(link, *it, width).filter(|_| is_plain(it))).collect());
    Context::table(targets, listed.map_or(Rows::Unknown(call), Rows::Listed))
}

/// Binds one parameter to what a decorator hands over.
pub(super) fn single<'w>(parameter: Option<Node<'w>>, decorator: Node<'w>) -> Context<'w> {
    let row = Row { node: decorator, cells: vec![Cell::Node(decorator)], modifiers: Vec::new(), skipped: false };
    parameter.map_or(Context::Modifier(decorator), |parameter| Context::table(vec![parameter], Rows::Listed(vec![row])))
}

/// With a `width`, each element of `source` is a collection of that many cells.
fn rows<'w>(link: &Link<'w>, source: Node<'w>, width: Option<usize>) -> Rows<'w> {
    if source.subtree().any(|name| is_changed_in_place(link, name)) {
        return Rows::Unknown(source);
    }
    let listed =
        elements(link, source).and_then(|all| all.into_iter().map(|element| row(link, element, width)).collect());
    listed.map_or(Rows::Computed { source, spread: width.is_some() }, Rows::Listed)
}

/// The elements of a literal list, through constants, `+` and `*`.
fn elements<'w>(link: &Link<'w>, source: Node<'w>) -> Option<Vec<Node<'w>>> {
    fn add<'w>(link: &Link<'w>, source: Node<'w>, found: &mut Vec<Node<'w>>, budget: &mut usize) -> Option<()> {
        *budget = budget.checked_sub(1).filter(|_| !is_changed_in_place(link, source))?;
        let list = link.value_of(source);
        match (list.kind(), list.tag(), list.text()) {
            (Kind::Operator, _, "+") => list.children().try_for_each(|operand| add(link, operand, found, budget)),
            (Kind::Collection, "" | "tuple", _) => list.children().try_for_each(|element| match element.kind() {
                Kind::Spread => add(link, element.child(Role::Value)?, found, budget),
                _ => {
                    found.push(element);
                    Some(())
                }
            }),
            _ => None,
        }
    }
    let mut found = Vec::new();
    add(link, source, &mut found, &mut { MOST_LISTS }).map(|()| found)
}

/// Whether a name is that of a list that gains or loses elements after it is written down.
fn is_changed_in_place<'w>(link: &Link<'w>, name: Node<'w>) -> bool {
    let changes = |user: Node<'w>| {
        user.writer().is_some() && user.is(Kind::Index)
            || user.is(Kind::Member)
                && matches!(user.text(), "append" | "extend" | "insert" | "remove" | "pop" | "clear")
    };
    let variable = link.follow(name).node().filter(|variable| variable.is(Kind::Name));
    variable
        .is_some_and(|it| it.occurrences().filter(|it| it.role() == Role::Object).filter_map(Node::parent).any(changes))
}

fn row<'w>(link: &Link<'w>, node: Node<'w>, width: Option<usize>) -> Option<Row<'w>> {
    let value = link.value_of(node);
    let is_param = value.is(Kind::Call) && external_path(link, value).as_deref() == Some("pytest.param");
    let cells: Vec<_> = match width {
        _ if is_param => value.positional().collect(),
        None => vec![node],
        Some(_) if value.is(Kind::Collection) && matches!(value.tag(), "" | "tuple") => value.children().collect(),
        Some(_) => return None,
    };
    if cells.len() != width.unwrap_or(1) || cells.iter().any(|cell| cell.is(Kind::Spread)) {
        return None;
    }
    let marks = value.keyword("marks").filter(|_| is_param).map(|it| marks::listed(link, it)).unwrap_or_default();
    Some(Row {
        node,
        cells: cells.into_iter().map(Cell::Node).collect(),
        skipped: marks.iter().any(marks::Mark::always_skips),
        modifiers: marks.into_iter().map(|mark| mark.node).collect(),
    })
}
