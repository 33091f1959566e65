//! The columns of a table: the finding's own, and those for failure messages that differ.

use testaudit_ir::meaning::Meaning;
use testaudit_ir::suite::{Access, Context};
use testaudit_ir::{Flags, Kind, Node, Role};

use super::edit::{line_end, line_start, next_line};
use super::merge::Member;
use super::{Attempt, Column, Edit, File, labels, names, require};

/// Every node of a test's failure messages, in order. Comparison leaves them out, so tests of one
/// shape may differ in them.
pub(super) fn messages<'w>(file: &File<'_, 'w>, function: Node<'w>) -> Vec<Node<'w>> {
    let mut nodes = Vec::new();
    for node in function.subtree() {
        let meaning = file.link.meaning(node);
        let messages = match meaning.as_deref() {
            _ if node.role() == Role::Message => std::slice::from_ref(&node),
            Some(Meaning::Assertion(assertion)) => &assertion.messages[..],
            Some(Meaning::Message(texts) | Meaning::Skip(texts) | Meaning::Subtest { titles: texts, .. }) => &texts[..],
            _ => &[],
        };
        for &message in messages {
            let is_link_of_chain = message == node && message.role() != Role::Message || message.role() == Role::Object;
            match is_link_of_chain {
                true => nodes.extend(message.all(Role::Argument).flat_map(Node::subtree)),
                false => nodes.extend(message.subtree()),
            }
        }
    }
    nodes
}

/// Whether two tests' messages differ at most in literals that a column could hold.
pub(super) fn have_like_messages(one: &[Node<'_>], other: &[Node<'_>]) -> bool {
    let may_differ = |node: Node<'_>| {
        let is_value = node.kind().is_literal() && node.role() != Role::Key;
        is_value && !node.parent().is_some_and(|parent| parent.is(Kind::Template)) || node.binding().is_some()
    };
    let are_alike = |(one, other): (&Node<'_>, &Node<'_>)| {
        (one.kind(), one.tag()) == (other.kind(), other.tag()) && (one.text() == other.text() || may_differ(*one))
    };
    one.len() == other.len() && one.iter().zip(other).all(are_alike)
}

/// The columns in which `members` differ, and the edits that remove the variables they replace.
pub(super) fn of<'w>(
    file: &File<'_, 'w>,
    proposed: &[String],
    members: &[&Member<'_, 'w>],
) -> Attempt<(Vec<Column<'w>>, Vec<Edit>)> {
    let (first, mut columns) = (members[0], Vec::<Column<'w>>::new());
    for (position, name) in proposed.iter().enumerate() {
        let cells = members.iter().map(|member| member.literals[position][0]).collect();
        if let Some(column) = column_for(&mut columns, name, cells) {
            column.literals.extend(&first.literals[position]);
        }
    }
    require(!columns.is_empty(), "the tests that stand together have the same values")?;
    labels::refine(file, proposed, &mut columns);
    columns.sort_by_key(|column| column.name.starts_with(labels::EXPECTED));
    for (position, &literal) in first.messages.iter().enumerate() {
        let is_free = literal.kind().is_literal() && !first.literals.iter().flatten().any(|slot| *slot == literal);
        let cells = members.iter().map(|member| member.messages[position]).collect();
        if is_free && let Some(column) = column_for(&mut columns, labels::MESSAGE, cells) {
            column.messages.push(literal);
        }
    }
    for column in &columns {
        column
            .cells
            .iter()
            .chain(&column.literals)
            .try_for_each(|&literal| require_movable(file, literal, first.function))?;
        require_one_object(file, column, first.function)?;
    }
    let deletions = name(file, first, &mut columns)?;
    Ok((columns, deletions))
}

/// The column with these cells, which is added if need be. `None` if they are all the same.
fn column_for<'c, 'w>(
    columns: &'c mut Vec<Column<'w>>,
    name: &str,
    cells: Vec<Node<'w>>,
) -> Option<&'c mut Column<'w>> {
    let value = |cell: &Node<'w>| (cell.kind(), cell.tag(), cell.text());
    cells.iter().find(|cell| value(cell) != value(&cells[0]))?;
    let known = columns.iter().position(|column| column.cells.iter().map(value).eq(cells.iter().map(value)));
    let position = known.unwrap_or_else(|| {
        columns.push(Column { name: names::of_variable(name), cells, literals: Vec::new(), messages: Vec::new() });
        columns.len() - 1
    });
    columns.get_mut(position)
}

fn require_movable<'w>(file: &File<'_, 'w>, literal: Node<'w>, function: Node<'w>) -> Attempt<()> {
    let source = file.source(literal);
    require(!file.is_heredoc(literal), "a value is a heredoc")?;
    let is_word = literal.parent().is_some_and(|list| list.is(Kind::Collection) && file.source(list).starts_with('%'));
    let is_bare = match literal.kind() {
        Kind::Text => !source.ends_with(['"', '\'', '`']) && !source.starts_with('%'),
        Kind::Symbol => !source.starts_with(':'),
        _ => false,
    };
    require(!is_word && !is_bare, "a value is not written as a literal of its own")?;
    let mut around = literal.ancestors().take_while(|outer| *outer != function && function.contains(*outer));
    require(!around.any(|outer| outer.has(Flags::CLOSED)), "a value is in a definition that cannot see the row")
}

/// A literal that makes a new object each time must be evaluated once, as its cell is. Otherwise a test
/// that compares an argument with a second, equal literal would compare the argument with itself.
fn require_one_object<'w>(file: &File<'_, 'w>, column: &Column<'w>, function: Node<'w>) -> Attempt<()> {
    let is_run_by_check = |block: Node<'w>| {
        let meanings = block.ancestors().take_while(|outer| *outer != function).filter_map(|it| file.link.meaning(it));
        meanings.into_iter().any(|it| matches!(&*it, Meaning::Assertion(check) if check.subject == Some(block)))
    };
    let may_repeat = |outer: Node<'w>| outer.is(Kind::Loop) || outer.is(Kind::Function) && !is_run_by_check(outer);
    let is_evaluated_once = match column.literals[..] {
        [] => true,
        [only] => !only.ancestors().take_while(|outer| *outer != function).any(may_repeat),
        _ => false,
    };
    let is_mutable = column.cells.iter().any(|cell| file.syntax.is_mutable(file, *cell));
    require(is_evaluated_once || !is_mutable, "two equal values would become one object, which the code could change")
}

/// The names by which the test, or anything that it asks for, gets a value from the runner.
fn supplied_names<'m>(first: &'m Member<'_, '_>) -> Vec<&'m str> {
    let providers = first.run.full_context().filter_map(|context| match context {
        Context::Provider(provider) => Some(provider),
        _ => None,
    });
    let mut names = Vec::new();
    for provider in providers {
        let asked = provider.code.all(Role::Parameter).filter(|_| provider.access == Access::Parameter);
        names.extend(asked.filter_map(Node::name).chain([&*provider.name]));
    }
    names
}

/// Gives each column a name that hides nothing. One that only fills a variable takes the variable's place.
fn name<'w>(file: &File<'_, 'w>, first: &Member<'_, 'w>, columns: &mut [Column<'w>]) -> Attempt<Vec<Edit>> {
    let dialect = file.syntax.dialect();
    let supplied = supplied_names(first);
    let acts = |name: &str| names::is_reserved(dialect, name) || supplied.contains(&name);
    let is_taken = |name: &str| {
        let is_used = || first.run.declaration.subtree().any(|node| node.is(Kind::Name) && node.text() == name);
        acts(name) || dialect.columns_are_variables && is_used()
    };
    let mut replaced = Vec::new();
    for column in columns {
        let variable = replaceable_variable(file, column, first.function).filter(|_| dialect.columns_are_variables);
        let other = names::joined(dialect, "input", &column.name);
        let is_input = !column.literals.is_empty() && !column.name.starts_with(labels::EXPECTED);
        match variable {
            Some((statement, variable)) if !acts(variable) => {
                column.name = variable.to_owned();
                replaced.push(statement);
            }
            Some((_, variable)) => {
                return Err(format!("a column named `{variable}` would mean something to the runner"));
            }
            None if !is_taken(&column.name) => {}
            None if is_input && !is_taken(&other) => column.name = other,
            None => return Err(format!("a column named `{}` would hide another use of that name", column.name)),
        }
    }
    let opening: Vec<_> = first.function.statements().take_while(|statement| replaced.contains(statement)).collect();
    let deletion = |statement: &Node<'w>| {
        let range = statement.span().range();
        let mut end = next_line(file.text, range.end);
        if opening.contains(statement) {
            end = line_start(file.text, file.text.len() - file.text[end..].trim_start().len());
        }
        Edit::delete(line_start(file.text, range.start)..end)
    };
    Ok(replaced.iter().map(deletion).collect())
}

/// The statement, on lines of its own, that gives the column's first literal to a variable which
/// nothing else assigns.
fn replaceable_variable<'w>(
    file: &File<'_, 'w>,
    column: &Column<'w>,
    function: Node<'w>,
) -> Option<(Node<'w>, &'w str)> {
    let literal = *column.literals.first()?;
    let statement = literal.parent().filter(|parent| function.statements().any(|it| it == *parent))?;
    let variable = statement.child(Role::Target).filter(|target| target.is(Kind::Name))?;
    let is_own = variable.binding() == Some(variable) && variable.only_value() == Some(literal);
    let mut namesakes = function.subtree().filter(|node| node.is(Kind::Name) && node.text() == variable.text());
    let has_own_type =
        statement.child(Role::Type).is_some_and(|written| file.syntax.literal_type(literal) != Some(written.text()));
    let (text, start, end) = (file.text, variable.span().range().start, literal.span().range().end);
    let is_alone = text[line_start(text, start)..start].chars().all(|it| it.is_alphabetic() || it.is_whitespace())
        && !text[..start].trim_end().ends_with(',')
        && matches!(text[end..line_end(text, end)].trim(), "" | ";");
    let is_plain = is_own && is_alone && !has_own_type && variable.occurrences().count() > 1;
    (is_plain && namesakes.all(|name| name.binding() == Some(variable))).then(|| (statement, variable.text()))
}
