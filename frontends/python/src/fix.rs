//! Tables as `pytest.mark.parametrize`, or as `subTest` in a `TestCase`.

use testaudit_core::ir::{Kind, Node, Role};
use testaudit_core::link::Definition;
use testaudit_core::rewrite::{
    Attempt, Dialect, Edit, File, Merge, Syntax, Table, indent_at, line_end, line_start, require,
};
use testaudit_core::suite::{Context, Lifetime, TestRun};

use crate::names::{decorators, external_path};

const DIALECT: Dialect = Dialect {
    comment: "#",
    // After the keywords come the fixtures that pytest itself offers.
    reserved: "and as assert async await break class continue def del elif else except finally for from global if \
        import in is lambda nonlocal not or pass raise return try while with yield self cache capfd caplog capsys \
        monkeypatch pytest pytestconfig recwarn request tmp_path tmpdir",
    is_snake_case: true,
    columns_are_variables: true,
    fails_when_empty: false,
    implicit_imports: &[],
    date_builders: &["date", "datetime"],
};

/// How the decorators begin that only decide whether a test runs.
const SKIPS: &[&str] = &["unittest.skip", "pytest.mark.skip"];
/// How those begin that let pytest see and fill a test's further parameters.
const TRANSPARENT: &[&str] = &["unittest.skip", "pytest.mark.", "unittest.mock.patch", "mock.patch", "freezegun."];
/// The bases that do nothing between two tests but call the hooks.
const PLAIN_BASES: &[&str] = &["unittest.TestCase", "unittest.case.TestCase", "object", "abc.ABC"];

pub(crate) struct Tables;

impl Syntax for Tables {
    fn dialect(&self) -> &Dialect {
        &DIALECT
    }

    fn table<'w>(&self, merge: &Merge<'_, 'w>) -> Attempt<Table> {
        let in_test_case = |run: &TestRun<'w>| run.class.is_some_and(|class| is_test_case(merge, class));
        let is_unittest = in_test_case(merge.run);
        require(merge.runs().all(|run| in_test_case(run) == is_unittest), "a TestCase and a plain class both run it")?;
        let mut table = if is_unittest { subtests(merge)? } else { parametrized(merge)? };
        table.edits.extend(merge.references("").into_iter().chain(merge.renaming()));
        Ok(table)
    }

    fn group<'w>(&self, _file: &File<'_, 'w>, holder: Node<'w>) -> Option<Node<'w>> {
        holder.is(Kind::Class).then_some(holder)
    }
}

fn is_test_case<'w>(merge: &Merge<'_, 'w>, class: Node<'w>) -> bool {
    let bases = merge.file.link.classes_of(class).into_iter().flat_map(|class| class.all(Role::Base));
    bases.filter_map(Node::name).any(|name| name.ends_with("TestCase"))
}

fn require_decorators(merge: &Merge<'_, '_>, allowed: &[&str]) -> Attempt<()> {
    for decorator in decorators(merge.function) {
        let path = external_path(merge.file.link, decorator.child(Role::Callee).unwrap_or(decorator));
        if !path.is_some_and(|path| allowed.iter().any(|start| path.starts_with(start))) {
            return Err(format!("`@{}` may not work on a table", decorator.name().unwrap_or("…")));
        }
    }
    Ok(())
}

fn parametrized<'w>(merge: &Merge<'_, 'w>) -> Attempt<Table> {
    require_decorators(merge, TRANSPARENT)?;
    let file = merge.file;
    let row = |row: usize| {
        let id = format!("id={}", merge.quoted(&merge.rows[row].run.title));
        merge.bracketed(2, ("pytest.param(", ")"), &[merge.cells(row), vec![id]].concat(), ",")
    };
    let names = match &merge.column_names().iter().map(|name| merge.quoted(name)).collect::<Vec<_>>()[..] {
        [only] => only.clone(),
        names => format!("({})", names.join(", ")),
    };
    let (outer, inner, rows) = (merge.indent, merge.indented(1), merge.row_lines(2, row));
    let decorator = format!("@pytest.mark.parametrize(\n{inner}{names},\n{inner}[\n{rows}{inner}],\n{outer})\n{outer}");
    let edits = vec![Edit::insert(merge.code.start, decorator), parameters(merge)?];
    Ok(Table { edits, imports: pytest_import(file).into_iter().collect() })
}

/// The columns follow the required parameters, since `mock.patch` fills the first ones.
fn parameters<'w>(merge: &Merge<'_, 'w>) -> Attempt<Edit> {
    let function = merge.function;
    let is_annotated = function.child(Role::Type).is_some();
    let names = merge.columns.iter().map(|column| match type_of(column.cells[0]).filter(|_| is_annotated) {
        Some(written) => format!("{}: {written}", column.name),
        None => column.name.clone(),
    });
    let names: Vec<_> = names.collect();
    let known: Vec<_> = function.all(Role::Receiver).chain(function.all(Role::Parameter)).collect();
    let is_required = |parameter: &&Node<'w>| parameter.tag().is_empty() && parameter.child(Role::Value).is_none();
    if let Some(last) = known.iter().take_while(is_required).last() {
        let (text, range) = (merge.file.text, last.span().range());
        let indent = indent_at(text, range.start);
        let has_own_line = line_start(text, range.start) + indent.len() == range.start;
        let separator = if has_own_line { format!(",\n{indent}") } else { ", ".to_owned() };
        return Ok(Edit::insert(range.end, format!("{separator}{}", names.join(&separator))));
    }
    let name = function.child(Role::Name).ok_or("it has no name")?.span().range().end;
    let opening = merge.file.text[name..].find('(').ok_or("it has no parameter list")?;
    Ok(Edit::insert(name + opening + 1, names.join(", ") + if known.is_empty() { "" } else { ", " }))
}

fn type_of(literal: Node<'_>) -> Option<&'static str> {
    match (literal.kind(), literal.tag()) {
        (Kind::Text, "bytes") => Some("bytes"),
        (Kind::Text, "") => Some("str"),
        (Kind::Integer, "") => Some("int"),
        (Kind::Float, "") => Some("float"),
        (Kind::Boolean, _) => Some("bool"),
        _ => None,
    }
}

/// Between the imports of libraries and the project's own, as import sorters have it.
fn pytest_import<'w>(file: &File<'_, 'w>) -> Option<Edit> {
    if file.module.top_level("pytest").is_some() {
        return None;
    }
    let statements = || file.module.root().statements();
    let imports: Vec<_> = statements().take_while(|it| matches!(it.kind(), Kind::Import | Kind::Pragma)).collect();
    let before = |node: Node<'w>| line_start(file.text, node.span().range().start);
    let is_own = |import: &&Node<'w>| {
        import.is(Kind::Import) && !matches!(file.link.frontend().import(file.link, **import), Definition::External(_))
    };
    if let Some(import) = imports.iter().find(|import| import.text() == "pytest") {
        return Some(Edit::insert(before(*import), "import pytest\n"));
    }
    if let Some(import) = imports.iter().find(is_own) {
        let is_set_off = before(*import) == 0 || file.text[..before(*import)].ends_with("\n\n");
        return Some(Edit::insert(before(*import), if is_set_off { "import pytest\n\n" } else { "import pytest\n" }));
    }
    Some(match imports.last().copied().or(file.module.root().child(Role::Doc)) {
        Some(last) => Edit::insert(line_end(file.text, last.span().range().end), "\n\nimport pytest"),
        None => {
            let header = file.text.split_inclusive('\n').take_while(|line| line.starts_with('#'));
            Edit::insert(header.map(str::len).sum(), "import pytest\n\n\n")
        }
    })
}

fn subtests<'w>(merge: &Merge<'_, 'w>) -> Attempt<Table> {
    let (file, function) = (merge.file, merge.function);
    require_decorators(merge, SKIPS)?;
    let leaves = |node: Node<'w>| node.is(Kind::Return) && node.enclosing(Kind::Function) == Some(function);
    require(!function.subtree().any(leaves), "its `return` would skip the later rows")?;
    require(!function.subtree().any(|node| node.text() == "addCleanup"), "its clean-up would wait for the last row")?;
    let receiver = function.child(Role::Receiver).and_then(Node::name).ok_or("it is no method")?;
    let first = function
        .statements()
        .next()
        .filter(|first| first.line() > merge.function.child(Role::Name).map_or(0, Node::line));
    let start = first_line_of_body(file.text, first.ok_or("its body is on the line of its name")?);

    let (cases, title) = (merge.free_name(&["cases"]), merge.free_name(&["name", "title"]));
    let row = |row: usize| {
        let title = merge.quoted(&merge.rows[row].run.title);
        merge.bracketed(2, ("(", ")"), &[vec![title], merge.cells(row)].concat(), ",")
    };
    let [body, in_loop, in_subtest] = [1, 2, 3].map(|levels| merge.indented(levels));
    let mut head = format!("{body}{cases} = [\n{}{body}]\n", merge.row_lines(2, row));
    head += &format!("{body}for {title}, {} in {cases}:\n", merge.column_names().join(", "));
    head += &format!("{in_loop}with {receiver}.subTest({title}):\n");
    if needs_set_up(merge)? {
        head += &format!("{in_subtest}{receiver}.setUp()\n");
    }
    let edits = [vec![Edit::insert(start, head)], merge.deepen(start..merge.code.end, 2)].concat();
    Ok(Table { edits, imports: Vec::new() })
}

/// With the comments above the first statement.
fn first_line_of_body(text: &str, statement: Node<'_>) -> usize {
    let start = line_start(text, statement.span().range().start);
    let comments = text[..start].split_inclusive('\n').rev().take_while(|line| line.trim_start().starts_with('#'));
    start - comments.map(str::len).sum::<usize>()
}

/// Hooks run once for all subtests. Each row gets fresh objects by calling `setUp` again, which is
/// sound only if it does nothing that must be undone.
fn needs_set_up<'w>(merge: &Merge<'_, 'w>) -> Attempt<bool> {
    const ONCE: &str = "its hooks would run once for all subtests, and not for each";
    let link = merge.file.link;
    for class in merge.runs().filter_map(|run| run.class) {
        let is_plain =
            |base: &Definition<'w>| base.class().is_some() || PLAIN_BASES.iter().any(|it| base.is_external(it));
        require(link.lineage(class).iter().all(is_plain), "its base class may reset state between tests")?;
    }
    let mut set_ups = Vec::new();
    for context in merge.runs().flat_map(|run| run.full_context()) {
        match context {
            Context::Hook { code, lifetime: Lifetime::Test, .. } => {
                let must_be_undone = |node: Node<'w>| matches!(node.text(), "addCleanup" | "enterContext" | "start");
                require(code.name() == Some("setUp") && !code.subtree().any(must_be_undone), ONCE)?;
                set_ups.push(*code);
            }
            Context::Provider(provider) => require(!provider.eager || provider.lifetime != Lifetime::Test, ONCE)?,
            _ => {}
        }
    }
    let is_used = |node: Node<'w>| {
        let is_check = |member: Node<'w>| member.text().starts_with("assert") || member.text() == "fail";
        node.role() != Role::Target && node.is_receiver() && !node.parent().is_some_and(is_check)
    };
    let only_builds = |code: Node<'w>| {
        code.statements().all(|statement| {
            let object = statement.child(Role::Target).and_then(|target| target.child(Role::Object));
            object.is_some_and(Node::is_receiver)
        })
    };
    Ok(!set_ups.is_empty() && (merge.function.subtree().any(is_used) || !set_ups.into_iter().all(only_builds)))
}
