//! Tables as a slice of structs, with a subtest for each.

mod formats;
mod types;

use testaudit_ir::{Kind, Node, Role, path};
use testaudit_rules::rewrite::{
    Attempt, Column, Dialect, Edit, File, Merge, Syntax, Table, line_end, line_start, require,
};

use crate::modules::MANIFEST;

const DIALECT: Dialect = Dialect {
    comment: "//",
    directives: &["nolint"],
    heredoc: None,
    reserved: "break case chan const continue default defer else fallthrough for func go goto if import interface \
        map name package range return select struct switch type var",
    is_snake_case: false,
    columns_are_variables: false,
    runners: &["test"],
    name_filters: &["-run", "--run", "-skip", "-test.run", "-test.skip", "-testify.m"],
    counters: &["Times", "MinTimes", "Twice"],
    doc_example: None,
    implicit_imports: &[],
    date_builders: &["Date"],
};

/// From this minor version on, each turn of a loop has variables of its own.
const FRESH_LOOP_VARIABLES: u32 = 22;

pub(crate) struct Tables;

impl Syntax for Tables {
    fn dialect(&self) -> &Dialect {
        &DIALECT
    }

    fn table<'w>(&self, merge: &Merge<'_, 'w>) -> Attempt<Table> {
        let is_a_spec = merge.run.declaration.is(Kind::Call) && !is_call(merge.run.declaration, "Run");
        require(!is_a_spec, "a table of Ginkgo specs is not written")?;
        let row = merge.free_name(&["tt", "tc"]);
        let (mut edits, mut fields) = (Vec::new(), Vec::new());
        for column in &merge.columns {
            match formats::from_other_columns(merge, column, &row) {
                Some(format) => edits.extend(format),
                None => {
                    let is_format = column.literals.is_empty() && column.cells.iter().any(|it| it.text().contains('%'));
                    require(!is_format, "their failure messages differ, and a format reads badly in a row")?;
                    edits.extend(formats::without_constant_format(merge, column));
                    fields.push((column, types::of_column(merge.file, column)?));
                }
            }
        }
        edits.extend(merge.references(&format!("{row}.")));
        let layout = Layout { merge, row, fields };
        edits.extend(if merge.run.declaration.is(Kind::Call) {
            layout.of_subtests()?
        } else {
            layout.of_functions()?
        });
        Ok(Table { edits, imports: Vec::new() })
    }

    fn writes_column<'w>(&self, merge: &Merge<'_, 'w>, column: &Column<'w>) -> bool {
        formats::from_other_columns(merge, column, "").is_none()
    }

    fn group<'w>(&self, _file: &File<'_, 'w>, holder: Node<'w>) -> Option<Node<'w>> {
        let is_test = holder.name().is_some_and(|name| name.starts_with("Test"));
        if is_test { Some(holder) } else { holder.parent().filter(|call| is_call(*call, "Run")) }
    }

    /// An import without a name acts on every test of the package.
    fn is_idle<'w>(&self, _file: &File<'_, 'w>, statement: Node<'w>) -> bool {
        statement.is(Kind::Pragma)
            || statement.is(Kind::Import) && statement.child(Role::Element).is_some()
            || is_call(statement, "Parallel")
    }

    /// The compiler rejects an unused dot import, and the source does not show which names come from one.
    fn check_rest<'w>(&self, file: &File<'_, 'w>, is_removed: &dyn Fn(Node<'w>) -> bool) -> Attempt<()> {
        let nodes = || file.module.root().subtree();
        if !nodes().any(|node| node.is(Kind::Imported) && node.text() == "*") {
            return Ok(());
        }
        let is_free = |node: &Node<'w>| {
            node.is(Kind::Name) && node.binding().is_none() && node.text().starts_with(char::is_uppercase)
        };
        let (gone, kept): (Vec<_>, Vec<_>) = nodes().filter(is_free).partition(|name| is_removed(*name));
        let is_still_used = |name: &Node<'w>| kept.iter().any(|other| other.text() == name.text());
        require(gone.iter().all(is_still_used), "it may be the last use of a dot import")
    }

    fn companions<'w>(&self, _file: &File<'_, 'w>, list: Node<'w>, _row: Node<'w>) -> Attempt<Vec<Node<'w>>> {
        let length =
            list.child(Role::Type).filter(|written| written.child(Role::Object).map(Node::text) == Some("[n]"));
        require(
            length.is_none_or(|array| array.argument(0).is_some_and(|it| it.text() == "...")),
            "its array has a fixed length",
        )?;
        Ok(Vec::new())
    }
}

fn is_call(node: Node<'_>, method: &str) -> bool {
    node.is(Kind::Call) && node.name() == Some(method)
}

struct Layout<'a, 'w> {
    merge: &'a Merge<'a, 'w>,
    /// The loop's variable.
    row: String,
    /// Each with its type.
    fields: Vec<(&'a Column<'w>, String)>,
}

impl<'w> Layout<'_, 'w> {
    fn of_functions(&self) -> Attempt<Vec<Edit>> {
        let Layout { merge, row, .. } = self;
        let (text, function) = (merge.file.text, merge.function);
        require(
            function.child(Role::Receiver).is_none(),
            "a suite runs `SetupTest` for a method, not for its subtests",
        )?;
        let parameter = function.child(Role::Parameter).filter(|_| merge.run.title.starts_with("Test"));
        let parameter = parameter.ok_or("an example or fuzz target has no subtests")?;
        let handle = parameter.name().filter(|name| *name != "_").ok_or("its `*testing.T` has no name")?;
        let body = function.child(Role::Body).ok_or("it has no body")?.span().range();
        let inside = line_end(text, body.start) + 1..line_start(text, body.end - 1);
        let opens_alone = function.statements().all(|statement| inside.contains(&statement.span().range().start));
        require(opens_alone, "its body is on the line of its name")?;

        let tests = merge.free_name(&["tests", "cases"]);
        let titles: Vec<_> = merge.rows.iter().map(|row| format!("\"{}\"", row.run.title)).collect();
        let mut head = if self.is_parallel() { format!("\t{handle}.Parallel()\n") } else { String::new() };
        head += &format!("\t{tests} := {}\n\tfor _, {row} := range {tests} {{\n", self.slice(1, &titles));
        head += &format!("{}\t\t{handle}.Run({row}.name, func({}) {{\n", self.copy(2), merge.file.source(parameter));
        let mut edits = vec![Edit::insert(inside.start, head), Edit::insert(inside.end, "\t\t})\n\t}\n")];
        edits.extend(merge.deepen(inside, 2).into_iter().chain(merge.renaming()));
        Ok(edits)
    }

    /// The slice has no name, so that it takes none from the parent test.
    fn of_subtests(&self) -> Attempt<Vec<Edit>> {
        let Layout { merge, row, .. } = self;
        let titles: Option<Vec<_>> = merge.rows.iter().map(|row| row.run.declaration.argument(0)).collect();
        let titles = titles.ok_or("it has no title")?;
        let sources: Vec<_> = titles.iter().map(|title| merge.file.source(*title).to_owned()).collect();
        let head =
            format!("for _, {row} := range {} {{\n{}{}", self.slice(0, &sources), self.copy(1), merge.indented(1));
        let mut edits = merge.deepen(merge.code.start + 1..merge.code.end, 1);
        edits.extend([
            Edit::insert(merge.code.start, head),
            Edit::replace(titles[0].span().range(), format!("{row}.name")),
            Edit::insert(merge.code.end, format!("\n{}}}", merge.indent)),
        ]);
        Ok(edits)
    }

    fn slice(&self, levels: usize, titles: &[String]) -> String {
        let (merge, outer, inner) = (self.merge, self.merge.indented(levels), self.merge.indented(levels + 1));
        let typed = self.fields.iter().map(|(column, written)| (column.name.as_str(), written.as_str()));
        let fields: Vec<_> = [("name", "string")].into_iter().chain(typed).collect();
        let width = fields.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        let fields: String = fields.iter().map(|(name, written)| format!("{inner}{name:width$} {written}\n")).collect();
        let row = |row: usize| {
            let cell = |(column, _): &(&Column<'w>, String)| format!(", {}: {}", column.name, merge.cell(column, row));
            format!("{{name: {}{}}}", titles[row], self.fields.iter().map(cell).collect::<String>())
        };
        format!("[]struct {{\n{fields}{outer}}}{{\n{}{outer}}}", merge.row_lines(levels + 1, row))
    }

    fn is_parallel(&self) -> bool {
        self.merge.function.subtree().any(|node| is_call(node, "Parallel"))
    }

    /// The line that gives a parallel subtest a row of its own, where the loop does not.
    fn copy(&self, levels: usize) -> String {
        let (file, row) = (self.merge.file, &self.row);
        let manifest = file.link.text(&path::child(&file.link.project_of(&file.module.path), MANIFEST));
        let minor = manifest.as_deref().and_then(|manifest| {
            let version = manifest.lines().find_map(|line| line.strip_prefix("go 1."))?;
            version.split(|it: char| !it.is_ascii_digit()).next()?.parse::<u32>().ok()
        });
        // A helper that gets the `*testing.T` may call `Parallel` too.
        let handle = self.merge.function.child(Role::Parameter).and_then(|parameter| parameter.child(Role::Target));
        let goes_to_helper = |used: Node<'w>| {
            let callee = used.parent().and_then(|call| call.child(Role::Callee));
            used.role() == Role::Argument && callee.is_some_and(|it| file.link.resolve(it).external_path().is_none())
        };
        let may_be_parallel = self.is_parallel() || handle.into_iter().flat_map(Node::occurrences).any(goes_to_helper);
        let is_needed = may_be_parallel && minor.is_none_or(|minor| minor < FRESH_LOOP_VARIABLES);
        if is_needed { format!("{}{row} := {row}\n", self.merge.indented(levels)) } else { String::new() }
    }
}
