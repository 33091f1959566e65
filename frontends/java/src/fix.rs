//! Tables as `@ParameterizedTest`: with `@CsvSource` where every value reads well as text, else with
//! a factory.

use testaudit_ir::suite::TestRun;
use testaudit_ir::{Flags, Kind, Node, Role, path};
use testaudit_rules::rewrite::{
    Attempt, Column, Dialect, Edit, File, Merge, Syntax, Table, line_end, line_start, require,
};

use crate::annotations::Annotation;
use crate::libraries::lists;
use crate::manifests::MANIFESTS;
use crate::names;
use crate::typing;

const DIALECT: Dialect = Dialect {
    comment: "//",
    directives: &["CHECKSTYLE", "NOPMD", "NOSONAR"],
    heredoc: None,
    reserved: "abstract assert boolean break byte case catch char class const continue default do double else enum \
        extends false final finally float for goto if implements import instanceof int interface long native new null \
        package private protected public return short static strictfp super switch synchronized this throw throws \
        transient true try void volatile while",
    is_snake_case: false,
    columns_are_variables: true,
    runners: &["test"],
    name_filters: &["-Dtest", "-Dit.test", "--tests", "includeTestsMatching", "excludeTestsMatching"],
    counters: &["times"],
    doc_example: None,
    implicit_imports: &[],
    date_builders: &["GregorianCalendar"],
};

const PARAMS: &str = "org.junit.jupiter.params";
const PROVIDERS: &str = "org.junit.jupiter.params.provider";
/// What a build file says when it has the module for parameterized tests.
const DEPENDENCIES: &[&str] = &[
    "junit-jupiter-params",
    "junit-jupiter<",
    "junit-jupiter:",
    "junit-jupiter\"",
    "junit-jupiter'",
    "junit.jupiter)",
    "spring-boot-starter-test",
];
/// The annotations that cannot give a class any test.
const PLAIN_ANNOTATIONS: &str = "DisplayName Nested SuppressWarnings Tag";
/// Types that take an `int` only if it is a constant.
const NARROW: &str = "byte short char Byte Short Character";
/// Checks that tell an interned literal from an equal string.
const BY_IDENTITY: &str = "assertSame assertNotSame isSameAs isSameInstanceAs sameInstance same ==";

pub(crate) struct Tables;

impl Syntax for Tables {
    fn dialect(&self) -> &Dialect {
        &DIALECT
    }

    fn table<'w>(&self, merge: &Merge<'_, 'w>) -> Attempt<Table> {
        let (file, annotations) = (merge.file, Annotation::all_on(merge.file.link, merge.function));
        let marker = annotations.iter().find(|annotation| annotation.is("org.junit.jupiter.api.Test"));
        let marker = marker.ok_or("only a plain `@Test` of JUnit 5 can become a `@ParameterizedTest`")?;
        require(has_params_module(file), "no build file of its project names junit-jupiter-params")?;
        let literals = merge.columns.iter().flat_map(|column| &column.literals);
        require(!literals.copied().any(|literal| must_be_constant(file, literal)), "a value must be a constant")?;
        merge.require_any_order()?;

        let mut needed = vec![(PARAMS, "ParameterizedTest")];
        let mut edits = vec![parameters(merge)?];
        let source = match csv_rows(merge) {
            Some(rows) => {
                needed.push((PROVIDERS, "CsvSource"));
                format!("@CsvSource({{\n{}{}}})", merge.row_lines(1, |row| rows[row].clone()), merge.indent)
            }
            None => {
                needed.extend([(PROVIDERS, "Arguments"), (PROVIDERS, "MethodSource"), ("java.util.stream", "Stream")]);
                edits.push(factory(merge)?);
                "@MethodSource".to_owned()
            }
        };
        let markers = format!("@ParameterizedTest(name = \"{{0}}\")\n{}{source}", merge.indent);
        edits.push(Edit::replace(marker.node.span().range(), markers));
        let titles = annotations.iter().filter(|annotation| annotation.name() == "DisplayName");
        edits.extend(titles.map(|title| removal(file, title.node)));
        edits.extend(merge.references("").into_iter().chain(merge.renaming()));
        let imports: Attempt<Vec<_>> = needed.into_iter().map(|(package, name)| import(file, package, name)).collect();
        Ok(Table { edits, imports: imports?.into_iter().flatten().collect() })
    }

    fn group<'w>(&self, file: &File<'_, 'w>, holder: Node<'w>) -> Option<Node<'w>> {
        let is_plain = Annotation::all_on(file.link, holder).iter().all(|it| lists(PLAIN_ANNOTATIONS, it.name()));
        let inherits =
            holder.all(Role::Base).any(|base| !file.link.resolve(base).is_external("junit.framework.TestCase"));
        (holder.is(Kind::Class) && is_plain && !inherits).then_some(holder)
    }

    fn is_idle<'w>(&self, _file: &File<'_, 'w>, statement: Node<'w>) -> bool {
        matches!(statement.kind(), Kind::Import | Kind::Pragma)
    }

    /// JUnit 3 and 4 report a class without tests as a failure.
    fn fails_when_empty<'w>(&self, file: &File<'_, 'w>, run: &TestRun<'w>) -> bool {
        let annotations = Annotation::all_on(file.link, run.declaration);
        !annotations.iter().any(|annotation| annotation.package().starts_with("org.junit.jupiter"))
    }

    fn literal_type(&self, literal: Node<'_>) -> Option<&'static str> {
        Some(match (literal.kind(), literal.tag()) {
            (Kind::Boolean, _) => "boolean",
            (Kind::Integer, "long") => "long",
            (Kind::Integer, _) => "int",
            (Kind::Float, "float") => "float",
            (Kind::Float, _) => "double",
            (Kind::Text, "char") => "char",
            (Kind::Text, _) => "String",
            _ => return None,
        })
    }
}

fn has_params_module(file: &File<'_, '_>) -> bool {
    let (link, own) = (file.link, &file.module.path);
    let paths = path::ancestors(own).flat_map(|folder| MANIFESTS.iter().map(move |name| path::child(folder, name)));
    let builds: Vec<_> = paths.filter_map(|path| link.text(&path)).collect();
    builds.is_empty()
        || builds.iter().any(|build| DEPENDENCIES.iter().any(|name| build.contains(name)))
        || !link.files_containing(&link.project_of(own), "java", &[PARAMS]).is_empty()
}

/// Whether the code compiles, or means the same, only while the literal is a constant.
fn must_be_constant<'w>(file: &File<'_, 'w>, literal: Node<'w>) -> bool {
    let is_computed = |outer: &Node<'w>| outer.is(Kind::Operator);
    let whole = literal.ancestors().take_while(is_computed).last().unwrap_or(literal);
    // A final variable with a constant value is a constant too.
    let variable = whole.parent().filter(|it| it.is(Kind::Assign) && it.has(Flags::FINAL));
    let uses = variable.and_then(|it| it.child(Role::Target)).into_iter().flat_map(Node::occurrences);
    let needs_constant = |value: Node<'w>| {
        let is_label = value.role() == Role::Condition && value.parent().is_some_and(|it| it.is(Kind::Case));
        let is_in_constant = value != literal && value.enclosing(Kind::Assign).is_some_and(|it| it.has(Flags::FINAL));
        is_label || is_in_constant && is_whole_number(literal) || may_be_narrowed(file, value, literal)
    };
    uses.filter(|used| used.writer().is_none()).chain([literal]).any(needs_constant)
}

fn is_whole_number(literal: Node<'_>) -> bool {
    literal.is(Kind::Integer) && literal.tag() != "long" || literal.tag() == "char"
}

/// Whether the compiler may narrow `value`, which stands for `literal`, as in `byte[] data = {1}`.
fn may_be_narrowed<'w>(file: &File<'_, 'w>, value: Node<'w>, literal: Node<'w>) -> bool {
    let is_passed_on = |outer: &Node<'w>| match outer.kind() {
        Kind::Collection | Kind::Assign | Kind::Branch => true,
        Kind::Operator => outer.text() != "as",
        _ => false,
    };
    let is_narrow = |outer: Node<'w>| match (outer.child(Role::Type), outer.child(Role::Target)) {
        (Some(written), _) => written.subtree().any(|part| lists(NARROW, part.text())),
        (_, Some(target)) => {
            typing::type_of(file.link, target).path().is_none_or(|it| lists(NARROW, names::split(it).1))
        }
        _ => false,
    };
    let is_own_type = |outer: &Node<'w>| {
        let mut parts = outer.child(Role::Type).into_iter().flat_map(Node::subtree);
        parts.any(|part| Tables.literal_type(literal) == Some(part.text()))
    };
    // The type of a result, or of an arm of `?:`, is declared elsewhere.
    let is_result = |part: Node<'w>| {
        matches!(part.role(), Role::Body | Role::Then | Role::Else)
            || part.parent().is_some_and(|outer| matches!(outer.kind(), Kind::Return | Kind::Yield))
    };
    let outers = || value.ancestors().take_while(is_passed_on);
    is_whole_number(literal)
        && (outers().filter(|outer| !is_own_type(outer)).any(is_narrow)
            || outers().take_while(|outer| outer.is(Kind::Operator)).chain([value]).any(is_result))
}

/// The columns come before the parameters that an extension fills.
fn parameters<'w>(merge: &Merge<'_, 'w>) -> Attempt<Edit> {
    let (text, function) = (merge.file.text, merge.function);
    let name = function.child(Role::Name).ok_or("it has no name")?.span().range();
    let inside = name.end + text[name.end..].find('(').ok_or("it has no parameter list")? + 1;
    let is_final = |token: Node<'w>| token.has(Flags::FINAL) || token.is(Kind::Token) && token.text() == "final";
    let is_final = |parameter: Node<'w>| parameter.subtree().any(is_final);
    let known =
        merge.file.module.root().subtree().find(|node| node.is(Kind::Parameter) && node.child(Role::Type).is_some());
    let modifier = if known.is_some_and(is_final) { "final " } else { "" };
    let mut declared = vec![format!("{modifier}String {}", merge.free_name(&["name", "title"]))];
    for column in &merge.columns {
        let written = Tables.literal_type(column.cells[0]).ok_or("the type of a value is not known")?;
        declared.push(format!("{modifier}{written} {}", column.name));
    }
    let more = if function.child(Role::Parameter).is_some() { ", " } else { "" };
    let line = format!("void {}({}{more}) {{", merge.name, declared.join(", "));
    let start = if merge.fits(0, &line) { String::new() } else { format!("\n{}", merge.indented(2)) };
    Ok(Edit::insert(inside, format!("{start}{}{more}", declared.join(", "))))
}

fn csv_rows<'w>(merge: &Merge<'_, 'w>) -> Option<Vec<String>> {
    let has_strings = merge.columns.iter().any(|column| column.cells[0].is(Kind::Text));
    if has_strings && merge.function.subtree().any(|node| !node.is(Kind::Text) && lists(BY_IDENTITY, node.text())) {
        return None;
    }
    let field = |cell: Node<'w>| match cell.kind() {
        Kind::Text => csv_text(cell.text()),
        Kind::Boolean => Some(cell.text().to_owned()),
        _ => {
            let digits = merge.file.source(cell).trim_end_matches(['L', 'l', 'f', 'F', 'd', 'D']);
            let is_decimal = digits.chars().all(|it| it.is_ascii_digit() || matches!(it, '-' | '.'));
            (is_decimal && (cell.is(Kind::Float) || digits == cell.text())).then(|| digits.to_owned())
        }
    };
    let row = |row: usize| {
        let is_bare = |column: &Column<'w>| merge.cell(column, row) == merge.file.source(column.cells[row]);
        let fields = merge.columns.iter().map(|column| field(column.cells[row]).filter(|_| is_bare(column)));
        let fields: Vec<_> = [csv_text(&merge.rows[row].run.title)].into_iter().chain(fields).collect::<Option<_>>()?;
        Some(format!("\"{}\"", fields.join(", ")))
    };
    (0..merge.rows.len()).map(row).collect()
}

fn csv_text(text: &str) -> Option<String> {
    let is_plain = text.chars().all(|it| matches!(it, ' '..='~') && !matches!(it, '"' | '\'' | '\\'));
    let needs_quotes = text.is_empty() || text.contains([',', '#']) || text.trim() != text;
    is_plain.then(|| if needs_quotes { format!("'{text}'") } else { text.to_owned() })
}

/// A method of the test's own name, which `@MethodSource` finds by default.
fn factory<'w>(merge: &Merge<'_, 'w>) -> Attempt<Edit> {
    let is_inner = merge.function.owner().is_some_and(|class| class.owner().is_some() && !class.has(Flags::STATIC));
    require(!is_inner, "its rows need a static factory, which an inner class cannot have before Java 16")?;
    let row = |row: usize| {
        let title = merge.rows[row].run.title.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
        merge.bracketed(2, ("Arguments.of(", ")"), &[vec![format!("\"{title}\"")], merge.cells(row)].concat(), "")
    };
    let (outer, inner, rows) = (merge.indent, merge.indented(1), merge.row_lines(2, row));
    let body = format!("{inner}return Stream.of(\n{});", rows.trim_end_matches([',', '\n']));
    Ok(Edit::insert(
        merge.code.end,
        format!("\n\n{outer}static Stream<Arguments> {}() {{\n{body}\n{outer}}}", merge.name),
    ))
}

/// With the space up to what follows it.
fn removal<'w>(file: &File<'_, 'w>, annotation: Node<'w>) -> Edit {
    let range = annotation.span().range();
    Edit::delete(range.start..file.text.len() - file.text[range.end..].trim_start().len())
}

/// In alphabetical order among the imports of types; `None` if the file has it.
fn import<'w>(file: &File<'_, 'w>, package: &str, name: &str) -> Attempt<Option<Edit>> {
    let imports: Vec<_> = names::imports(file.module).filter(|import| import.tag() != "static").collect();
    let path = |import: &Node<'w>| format!("{}.{}", import.text(), import.child(Role::Element).map_or("", Node::text));
    let wanted = format!("{package}.{name}");
    if imports.iter().map(path).any(|known| known == wanted || known == format!("{package}.*")) {
        return Ok(None);
    }
    if file.module.root().subtree().any(|node| node.is(Kind::Name) && node.text() == name) {
        return Err(format!("its file has another `{name}`"));
    }
    let shared =
        |import: &&Node<'w>| path(import).split('.').zip(wanted.split('.')).take_while(|(a, b)| a == b).count();
    let most = imports.iter().map(|import| shared(&import)).max();
    let nearest: Vec<_> = imports.iter().filter(|import| Some(shared(import)) == most).collect();
    let offset = match (nearest.iter().find(|import| path(import) > wanted), nearest.last()) {
        (Some(next), _) => line_start(file.text, next.span().range().start),
        (None, Some(last)) => line_end(file.text, last.span().range().end) + 1,
        (None, None) => return Err("its file has no imports to add to".to_owned()),
    };
    Ok(Some(Edit::insert(offset, format!("import {wanted};\n"))))
}
