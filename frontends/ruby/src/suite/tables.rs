//! The values that a loop, or the inclusion of a shared group, binds for the examples inside it.

use testaudit_ir::link::Link;
use testaudit_ir::suite::{Cell, Context, Row, Rows};
use testaudit_ir::{Kind, Literal, Node, Role};

/// The context of examples inside `block`, which `call` runs any number of times.
pub(super) fn of_block<'w>(link: &Link<'w>, call: Node<'w>, block: Node<'w>) -> Vec<Context<'w>> {
    let targets: Vec<_> = block.all(Role::Parameter).collect();
    let source = call.receiver().filter(|_| call.child(Role::Argument).is_none());
    let rows = source.and_then(|source| rows(link, source, call.name()?, targets.len()));
    let Some(rows) = rows else {
        let callee = call.child(Role::Callee).unwrap_or(call);
        let values = (!targets.is_empty()).then(|| Context::table(targets, Rows::Unknown(callee)));
        return [callee].into_iter().chain(call.all(Role::Argument)).map(Context::Modifier).chain(values).collect();
    };
    vec![Context::table(targets, rows)]
}

/// The context of examples inside a `for` or `while` loop.
pub(super) fn of_loop<'w>(link: &Link<'w>, statement: Node<'w>) -> Option<Context<'w>> {
    let (Some(target), Some(source)) = (statement.child(Role::Target), statement.child(Role::Value)) else {
        return statement.child(Role::Condition).map(Context::Modifier);
    };
    let targets = if target.is(Kind::Collection) { target.all(Role::Element).collect() } else { vec![target] };
    let rows = rows(link, source, "each", targets.len())?;
    Some(Context::table(targets, rows))
}

fn rows<'w>(link: &Link<'w>, source: Node<'w>, method: &str, targets: usize) -> Option<Rows<'w>> {
    let mut listed = link.value_of(source);
    while let Some(inner) = listed.receiver().filter(|_| listed.name() == Some("freeze")) {
        listed = inner;
    }
    let elements = || listed.all(Role::Element);
    let is_whole = elements().all(|element| !element.is(Kind::Spread));
    let of_entries = |roles: &[Role]| {
        let cells = |entry: Node<'w>| roles.iter().filter_map(|&role| entry.child(role)).map(Cell::Node).collect();
        Rows::Listed(elements().map(|entry| row(entry, cells(entry))).collect())
    };
    Some(match (listed.kind(), method, targets) {
        (Kind::Record, "each" | "each_pair" | "map", 2) if is_whole => of_entries(&[Role::Key, Role::Value]),
        (Kind::Record, "each_key", 1) if is_whole => of_entries(&[Role::Key]),
        (Kind::Record, "each_value", 1) if is_whole => of_entries(&[Role::Value]),
        (Kind::Collection, "each_with_index", 2) if is_whole => {
            let numbered =
                |(element, index)| row(element, vec![Cell::Node(element), Cell::Literal(Literal::Integer(index))]);
            Rows::Listed(elements().zip(0..).map(numbered).collect())
        }
        (Kind::Collection, "each" | "map" | "reverse_each", _) => {
            Rows::Computed { source: listed, spread: targets > 1 }
        }
        (_, "each" | "map" | "reverse_each", _) => Rows::Computed { source, spread: targets > 1 },
        _ => return None,
    })
}

/// Binds the parameters of `function` to the arguments of `call`, from the one at `first`.
pub(super) fn of_arguments<'w>(function: Node<'w>, call: Node<'w>, first: usize) -> Option<Context<'w>> {
    let targets: Vec<_> = function.all(Role::Parameter).filter(|parameter| parameter.tag() != "block").collect();
    if targets.is_empty() {
        return None;
    }
    let mut positional = call.positional().skip(first);
    let mut keywords: Vec<_> = call.all(Role::Argument).filter(|argument| argument.is(Kind::Entry)).collect();
    let takes_keywords = targets.iter().any(|parameter| parameter.tag().starts_with("keyword"));
    let cell = |parameter: &Node<'w>| {
        let default = || parameter.child(Role::Value).map_or(Cell::Literal(Literal::Null), Cell::Node);
        match parameter.tag() {
            "keyword" => {
                let given = keywords.iter().position(|entry| entry.name() == parameter.name());
                Some(given.and_then(|given| keywords.remove(given).child(Role::Value)).map_or_else(default, Cell::Node))
            }
            "keywords" => record(&mut keywords),
            "rest" => None,
            _ => match positional.next() {
                Some(argument) => (!argument.is(Kind::Spread)).then_some(Cell::Node(argument)),
                None if takes_keywords || keywords.is_empty() => Some(default()),
                None => record(&mut keywords),
            },
        }
    };
    let cells: Option<Vec<_>> = targets.iter().map(cell).collect();
    let rows = match cells.filter(|_| positional.next().is_none()) {
        Some(cells) => Rows::Listed(vec![row(call, cells)]),
        None => Rows::Unknown(call),
    };
    Some(Context::table(targets, rows))
}

fn record<'w>(entries: &mut Vec<Node<'w>>) -> Option<Cell<'w>> {
    let field = |entry: Node<'w>| {
        let key = entry.child(Role::Key).filter(|key| key.is(Kind::Symbol))?;
        Some((key.text().to_owned(), Cell::Node(entry.child(Role::Value)?)))
    };
    entries.drain(..).map(field).collect::<Option<_>>().map(Cell::Record)
}

fn row<'w>(node: Node<'w>, cells: Vec<Cell<'w>>) -> Row<'w> {
    Row { node, cells, modifiers: Vec::new(), skipped: false }
}
