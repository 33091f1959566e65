//! Tables as `it.each`, or as a loop where the runner or the test's form has no `each`.

mod types;

use testaudit_ir::link::Definition;
use testaudit_ir::suite::TestRun;
use testaudit_ir::{Flags, Kind, Node, Role};
use testaudit_rules::rewrite::{Attempt, Column, Dialect, Edit, File, Merge, Syntax, Table, require};

use crate::settings::{self, Runner};
use crate::suite::{Api, Chain};

const DIALECT: Dialect = Dialect {
    comment: "//",
    directives: &["@ts-", "eslint-"],
    heredoc: None,
    reserved: "arguments await break case catch class const continue debugger default delete do else enum eval \
        export extends false finally for function if implements import in instanceof interface let new null package \
        private protected public return static super switch this throw true try typeof undefined var void while \
        with yield",
    is_snake_case: false,
    columns_are_variables: true,
    runners: &["jest", "vitest", "mocha", "test --", "--test", "testname"],
    name_filters: &[
        "-t",
        "-g",
        "--grep",
        "--fgrep",
        "--testNamePattern",
        "testNamePattern",
        "--test-name-pattern",
        "--test-skip-pattern",
    ],
    counters: &["assertions", "plan"],
    doc_example: None,
    implicit_imports: &["React", "h", "jsx"],
    date_builders: &["Date", "UTC"],
};

const PACKAGES_WITH_EACH: &[&str] = &["vitest", "@jest/globals", "bun:test"];
/// The modifiers that `each` may follow.
const BEFORE_EACH: &[&str] = &["concurrent", "sequential", "only", "fails", "failing"];
/// Checks of static types, which a literal has and a column does not.
const TYPE_CHECKS: &[&str] = &["expectTypeOf", "assertType", "expectType"];

pub(crate) struct Tables;

impl Syntax for Tables {
    fn dialect(&self) -> &Dialect {
        &DIALECT
    }

    fn table<'w>(&self, merge: &Merge<'_, 'w>) -> Attempt<Table> {
        let call = merge.run.declaration;
        let chain = Chain::of_call(merge.file.link, call).ok_or("it is declared by a helper")?;
        let titles = merge.rows.iter().map(|row| row.run.declaration.argument(0).filter(|title| title.is(Kind::Text)));
        let titles: Vec<_> = titles.collect::<Option<_>>().ok_or("its title is computed")?;
        let names = || call.subtree().filter(|node| matches!(node.kind(), Kind::Name | Kind::Member)).map(Node::text);
        require(!names().any(|name| name.ends_with("InlineSnapshot")), "an inline snapshot cannot stand in a table")?;
        require(!names().any(|name| TYPE_CHECKS.contains(&name)), "it checks static types, which a table would widen")?;
        require(!merge.file.source(call).contains("@ts-expect-error"), "it expects a type error")?;
        let assertion = if types::needs_literal_types(merge)? { " as const" } else { "" };
        let mut edits = special_references(merge)?;
        edits.extend(merge.references(""));
        edits.extend(match empty_parameters(merge).filter(|_| has_each(merge, &chain)) {
            Some(parameters) => each(merge, &titles, parameters, assertion),
            None => in_loop(merge, &titles, assertion),
        });
        Ok(Table { edits, imports: Vec::new() })
    }

    fn group<'w>(&self, file: &File<'_, 'w>, holder: Node<'w>) -> Option<Node<'w>> {
        holder.parent().filter(|call| Chain::of_call(file.link, *call).is_some_and(|chain| chain.api == Api::Group))
    }

    /// An import without names, or of a test file, may declare tests.
    fn is_idle<'w>(&self, file: &File<'_, 'w>, statement: Node<'w>) -> bool {
        let link = file.link;
        let loads_tests = || matches!(link.resolve(statement), Definition::Namespace(path) if link.frontend().is_test_file(link, &path));
        let only_binds =
            statement.child(Role::Element).is_some() && !statement.subtree().any(|it| it.has(Flags::EXPORTED));
        matches!(statement.kind(), Kind::Pragma | Kind::Text)
            || statement.is(Kind::Import) && only_binds && !loads_tests()
    }

    fn fails_when_empty<'w>(&self, _file: &File<'_, 'w>, _run: &TestRun<'w>) -> bool {
        true
    }

    /// These flags make a pattern remember where it last matched.
    fn is_mutable<'w>(&self, _file: &File<'_, 'w>, literal: Node<'w>) -> bool {
        literal.is(Kind::Pattern) && literal.tag().contains(['g', 'y'])
    }
}

fn has_each<'w>(merge: &Merge<'_, 'w>, chain: &Chain<'w>) -> bool {
    let is_offered = match chain.package.as_str() {
        "" => settings::runner(merge.file.link, &merge.file.module.path) != Some(Runner::Other),
        package => PACKAGES_WITH_EACH.contains(&package),
    };
    is_offered && chain.steps.iter().all(|step| BEFORE_EACH.contains(&step.word.as_str()))
}

/// The place between the brackets of a function that takes nothing.
fn empty_parameters(merge: &Merge<'_, '_>) -> Option<usize> {
    let source = merge.file.source(merge.function);
    let inside = source.find('(')? + 1;
    let is_empty = merge.function.child(Role::Parameter).is_none() && source[inside..].starts_with(')');
    is_empty.then(|| merge.function.span().range().start + inside)
}

/// The rows are lists, since `%s` prints a title as it is, where `$title` would quote and shorten it.
fn each<'w>(merge: &Merge<'_, 'w>, titles: &[Node<'w>], parameters: usize, assertion: &str) -> Vec<Edit> {
    let row = |row: usize| {
        let title = merge.file.source(titles[row]).to_owned();
        merge.bracketed(1, ("[", "]"), &[vec![title], merge.cells(row)].concat(), ",")
    };
    let callee = merge.run.declaration.child(Role::Callee).unwrap_or(merge.run.declaration);

    let rows = format!(".each([\n{}{}]{assertion})", merge.row_lines(1, row), merge.indent);
    vec![
        Edit::insert(callee.span().range().end, rows),
        Edit::replace(titles[0].span().range(), merge.quoted("%s")),
        Edit::insert(parameters, format!("{}, {}", merge.free_name(&["_title"]), merge.column_names().join(", "))),
    ]
}

fn in_loop<'w>(merge: &Merge<'_, 'w>, titles: &[Node<'w>], assertion: &str) -> Vec<Edit> {
    let title = merge.free_name(&["title", "description"]);
    let names = [vec![title.as_str()], merge.column_names()].concat();
    let row = |row: usize| {
        let values = [merge.file.source(titles[row]).to_owned()].into_iter().chain(merge.cells(row));
        let entries: Vec<_> = names.iter().zip(values).map(|(name, value)| format!("{name}: {value}")).collect();
        merge.bracketed(1, ("{ ", " }"), &entries, ",")
    };
    let (indent, rows) = (merge.indent, merge.row_lines(1, row));
    let head = format!("for (const {{ {} }} of [\n{rows}{indent}]{assertion}) {{\n", names.join(", "));
    let end = merge.code.end + usize::from(merge.file.text[merge.code.end..].starts_with(';'));
    let mut edits = merge.deepen(merge.code.start + 1..end, 1);
    edits.extend([
        Edit::insert(merge.code.start, head + &merge.indented(1)),
        Edit::replace(titles[0].span().range(), title.as_str()),
        Edit::insert(end, format!("\n{indent}}}")),
    ]);
    edits
}

/// References that are more than a name in a literal's place: `{ size }` and `size={size}`.
fn special_references<'w>(merge: &Merge<'_, 'w>) -> Attempt<Vec<Edit>> {
    let (text, mut edits) = (merge.file.text, Vec::new());
    for Column { name, cells, literals, .. } in &merge.columns {
        for literal in literals {
            let Some(entry) = literal.parent().filter(|parent| parent.is(Kind::Entry)) else { continue };
            let range = literal.span().range();
            if text[..range.start].ends_with('=') {
                let is_plain = |cell: &Node<'w>| !merge.file.source(*cell).contains(['\\', '&', '\n']);
                require(cells.iter().all(is_plain), "a value means something else outside JSX")?;
                edits.push(Edit::replace(range, format!("{{{name}}}")));
            } else if merge.file.source(entry) == format!("{name}: {}", merge.file.source(*literal)) {
                edits.push(Edit::replace(entry.span().range(), name));
            }
        }
    }
    Ok(edits)
}
