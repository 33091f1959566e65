//! Tables as `pytest.mark.parametrize`, or as `subTest` in a `TestCase`.

use testaudit_ir::link::Definition;
use testaudit_ir::suite::{Context, Lifetime, TestRun};
use testaudit_ir::{Kind, Node, Role, path};
use testaudit_rules::rewrite::{
    Attempt, Dialect, Edit, File, Merge, Syntax, Table, indent_at, line_end, line_start, require,
};

use crate::names::{argument, decorators, external_path};

const DIALECT: Dialect = Dialect {
    comment: "#",
    directives: &["type: ignore", "pyright:", "noqa", "pylint:", "fmt: "],
    heredoc: None,
    // After the keywords come the fixtures of pytest and of widespread plugins, which a column would replace.
    reserved: "and as assert async await break class continue def del elif else except finally for from global if \
        import in is lambda nonlocal not or pass raise return try while with yield self \
        cache capfd capfdbinary caplog capsys capsysbinary doctest_namespace monkeypatch pytest pytestconfig \
        record_property recwarn request subtests tmp_path tmp_path_factory tmpdir tmpdir_factory \
        admin_user anyio_backend app base_url browser browser_name client context db device event_loop faker \
        faker_locale faker_seed live_server loop mocker rf settings worker_id",
    is_snake_case: true,
    columns_are_variables: true,
    runners: &["pytest", "addopts", "unittest", "tox", ".py::"],
    name_filters: &["-k", ".py::"],
    counters: &[],
    doc_example: Some(">>>"),
    implicit_imports: &[],
    date_builders: &["date", "datetime"],
};

/// How the decorators begin that only decide whether a test runs.
const SKIPS: &[&str] = &["unittest.skip", "pytest.mark.skip"];
/// How those begin that only label a test.
const MARKS: &[&str] = &["unittest.skip", "pytest.mark."];
/// How those begin that let pytest see and fill a test's further parameters.
const TRANSPARENT: &[&str] = &["unittest.skip", "pytest.mark.", "unittest.mock.patch", "mock.patch", "freezegun."];
/// The bases that do nothing between two tests but call the hooks.
const PLAIN_BASES: &[&str] = &["unittest.TestCase", "unittest.case.TestCase", "object", "abc.ABC"];
/// What makes a `TestCase` do something of its own at the start or the end of each test.
const PER_TEST: &[&str] = &["addCleanup", "enterContext", "__init__", "__call__", "run"];
/// Variables followed from a table to a list of its rows.
const LIST_STEPS: u32 = 4;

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

    /// A base, a metaclass or a decorator may give a class tests.
    fn group<'w>(&self, file: &File<'_, 'w>, holder: Node<'w>) -> Option<Node<'w>> {
        let is_plain = |base: Node<'w>| PLAIN_BASES.iter().any(|plain| file.link.follow(base).is_external(plain));
        let is_bare = holder.all(Role::Base).all(is_plain) && require_decorators(file, holder, MARKS).is_ok();
        (holder.is(Kind::Class) && is_bare).then_some(holder)
    }

    /// The runner collects imported tests too, so an import that nothing uses may be there for them.
    fn is_idle<'w>(&self, _file: &File<'_, 'w>, statement: Node<'w>) -> bool {
        let is_used = |imported: Node<'w>| {
            let name = imported.child(Role::Target).filter(|name| !name.text().to_lowercase().starts_with("test"));
            name.is_some_and(|name| name.occurrences().count() > 1)
        };
        let is_runner = || matches!(statement.text(), "__future__" | "pytest" | "unittest");
        statement.is(Kind::Pragma)
            || statement.is(Kind::Import) && (is_runner() || statement.all(Role::Element).all(is_used))
    }

    fn companions<'w>(&self, file: &File<'_, 'w>, list: Node<'w>, row: Node<'w>) -> Attempt<Vec<Node<'w>>> {
        let calls = file.module.root().subtree().filter(|node| node.is(Kind::Call));
        calls.filter_map(|call| id_of_row(file, call, list, row).transpose()).collect()
    }
}

/// Where `call` gives the rows of `list` a list of ids, the one for `row`.
fn id_of_row<'w>(file: &File<'_, 'w>, call: Node<'w>, list: Node<'w>, row: Node<'w>) -> Attempt<Option<Node<'w>>> {
    let (rows, ids) = match call.name() {
        Some("parametrize") => (argument(call, 1, "argvalues"), argument(call, 3, "ids")),
        _ => (call.keyword("params"), call.keyword("ids")),
    };
    let Some((rows, ids)) = rows.zip(ids).filter(|(rows, _)| leads_to(file, *rows, list, LIST_STEPS)) else {
        return Ok(None);
    };
    let is_function = file.link.value_of(ids).is(Kind::Function)
        || matches!(file.link.follow(ids).external_path(), Some("str" | "repr"));
    if is_function {
        return Ok(None);
    }
    let plain_length = |list: Node<'w>| {
        let is_listed = list.is(Kind::Collection) && matches!(list.tag(), "" | "tuple");
        (is_listed && !list.children().any(|item| item.is(Kind::Spread))).then(|| list.all(Role::Element).count())
    };
    let is_in_step =
        file.link.value_of(rows) == list && plain_length(ids).is_some_and(|it| Some(it) == plain_length(list));
    require(is_in_step, "its `ids` are not written beside the rows, one for each")?;
    Ok(list.all(Role::Element).zip(ids.all(Role::Element)).find(|(listed, _)| *listed == row).map(|(_, id)| id))
}

/// Whether an expression may be built from `list`, through at most `steps` variables.
fn leads_to<'w>(file: &File<'_, 'w>, expression: Node<'w>, list: Node<'w>, steps: u32) -> bool {
    let through = |name: Node<'w>| {
        let value = file.link.value_of(name);
        value != name && (steps == 0 || leads_to(file, value, list, steps - 1))
    };
    expression.contains(list) || expression.subtree().filter(|node| node.is(Kind::Name)).any(through)
}

fn is_test_case<'w>(merge: &Merge<'_, 'w>, class: Node<'w>) -> bool {
    let bases = merge.file.link.classes_of(class).into_iter().flat_map(|class| class.all(Role::Base));
    bases.filter_map(Node::name).any(|name| name.ends_with("TestCase"))
}

/// The classes that run the test, with their bases.
fn classes<'w>(merge: &Merge<'_, 'w>) -> Vec<Node<'w>> {
    merge.runs().filter_map(|run| run.class).flat_map(|class| merge.file.link.classes_of(class)).collect()
}

fn require_decorators<'w>(file: &File<'_, 'w>, definition: Node<'w>, allowed: &[&str]) -> Attempt<()> {
    for decorator in decorators(definition) {
        let path = external_path(file.link, decorator.child(Role::Callee).unwrap_or(decorator));
        if !path.is_some_and(|path| allowed.iter().any(|start| path.starts_with(start))) {
            return Err(format!("`@{}` may not work on a table", decorator.name().unwrap_or("…")));
        }
    }
    Ok(())
}

fn parametrized<'w>(merge: &Merge<'_, 'w>) -> Attempt<Table> {
    let file = merge.file;
    classes(merge).into_iter().chain([merge.function]).try_for_each(|it| require_decorators(file, it, TRANSPARENT))?;
    require_not_generated(merge)?;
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

/// A `pytest_generate_tests` hook fills the parameters of certain names in every test that has them.
fn require_not_generated(merge: &Merge<'_, '_>) -> Attempt<()> {
    let (link, own) = (merge.file.link, merge.file.module);
    let conftests = path::ancestors(&own.path).filter_map(|folder| link.module(&path::child(folder, "conftest.py")));
    let is_hook = |node: &Node<'_>| node.is(Kind::Function) && node.name() == Some("pytest_generate_tests");
    let hooks = conftests.chain([own]).flat_map(|module| module.root().subtree().filter(is_hook));
    let mut names = hooks.flat_map(Node::subtree).filter_map(Node::string).flat_map(|names| names.split(','));
    match names.find(|name| merge.column_names().contains(&name.trim())) {
        Some(name) => Err(format!("`pytest_generate_tests` would fill a column named `{}`", name.trim())),
        None => Ok(()),
    }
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
    require_decorators(file, function, SKIPS)?;
    require_fresh_rows(merge)?;
    merge.require_any_order()?;
    let leaves = |node: Node<'w>| node.is(Kind::Return) && node.enclosing(Kind::Function) == Some(function);
    require(!function.subtree().any(leaves), "its `return` would skip the later rows")?;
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

/// Subtests share one call of the method, on one object, and so all that is made for that call.
fn require_fresh_rows<'w>(merge: &Merge<'_, 'w>) -> Attempt<()> {
    for class in classes(merge) {
        require_decorators(merge.file, class, MARKS)
            .map_err(|_| "a decorator of its class would act once for all subtests, and not for each")?;
        let acts_per_test = |node: Node<'w>| {
            let is_own = node.child(Role::Object).is_some_and(Node::is_receiver) || node.role() == Role::Name;
            is_own && PER_TEST.contains(&node.text())
        };
        require(!class.subtree().any(acts_per_test), "its class would prepare or clean up once for all subtests")?;
    }
    require(merge.function.child(Role::Parameter).is_none(), "all subtests would share its arguments")?;
    let is_field = |node: Node<'w>| node.child(Role::Object).is_some_and(Node::is_receiver);
    let sets_field = merge.function.subtree().any(|node| node.writer().is_some() && is_field(node));
    require(!sets_field, "a field that it sets would still be set in the next subtest")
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
