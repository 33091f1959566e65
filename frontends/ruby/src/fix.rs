//! Tables as a loop around one example.

use testaudit_core::ir::{Kind, Node, Role};
use testaudit_core::rewrite::{Attempt, Dialect, Edit, File, Merge, Syntax, Table, require};

use crate::is_constant;

const DIALECT: Dialect = Dialect {
    comment: "#",
    reserved: "alias and begin break case class def defined do else elsif end ensure false for if in it module next \
        nil not or redo rescue retry return self subject super then true undef unless until when while yield",
    is_snake_case: true,
    columns_are_variables: true,
    fails_when_empty: false,
    implicit_imports: &[],
    date_builders: &["Date", "DateTime", "Time"],
};

const GROUPS: &[&str] = &["describe", "context", "feature", "example_group"];
/// Besides those that end in `!`: what changes a string, or tells it from an equal one.
const BY_IDENTITY: &[&str] = &["<<", "be", "equal", "equal?", "freeze", "concat", "replace", "force_encoding"];

pub(crate) struct Tables;

impl Syntax for Tables {
    fn dialect(&self) -> &Dialect {
        &DIALECT
    }

    fn table<'w>(&self, merge: &Merge<'_, 'w>) -> Attempt<Table> {
        check(merge)?;
        let titles: Vec<_> = merge.rows.iter().filter_map(|row| title(row.run.declaration)).collect();
        let description = titles.first().map(|_| merge.free_name(&["description", "title"]));
        let row = |row: usize| {
            let title = titles.get(row).map(|title| merge.file.source(*title).to_owned());
            match &title.into_iter().chain(merge.cells(row)).collect::<Vec<_>>()[..] {
                [only] => only.clone(),
                cells => merge.bracketed(1, ("[", "]"), cells, ""),
            }
        };
        let (indent, rows) = (merge.indent, merge.row_lines(1, row));
        let names: Vec<_> = description.as_deref().into_iter().chain(merge.column_names()).collect();
        let head = format!("[\n{}\n{indent}].each do |{}|\n", rows.trim_end_matches([',', '\n']), names.join(", "));
        let mut edits = merge.references("");
        edits.extend(merge.deepen(merge.code.start + 1..merge.code.end, 1));
        edits.extend(titles.first().zip(description).map(|(title, name)| Edit::replace(title.span().range(), name)));
        edits.push(Edit::insert(merge.code.start, head + &merge.indented(1)));
        edits.push(Edit::insert(merge.code.end, format!("\n{indent}end")));
        Ok(Table { edits, imports: Vec::new() })
    }

    fn group<'w>(&self, _file: &File<'_, 'w>, holder: Node<'w>) -> Option<Node<'w>> {
        let is_seen_outside = |node: Node<'w>| match node.kind() {
            Kind::Class => true,
            Kind::Assign => node.name().is_some_and(is_constant),
            _ => false,
        };
        let call = holder.parent().filter(|call| call.name().is_some_and(|name| GROUPS.contains(&name)));
        call.filter(|_| !holder.subtree().any(is_seen_outside))
    }
}

fn title(example: Node<'_>) -> Option<Node<'_>> {
    example.argument(0).filter(|title| title.is(Kind::Text))
}

fn check<'w>(merge: &Merge<'_, 'w>) -> Attempt<()> {
    let is_computed = |first: Node<'w>| !first.kind().is_literal();
    let mut examples = merge.rows.iter().map(|row| row.run.declaration);
    require(!examples.any(|example| example.argument(0).is_some_and(is_computed)), "its title is computed")?;
    let nodes = || merge.function.subtree();
    let keeps_indentation = |node: Node<'w>| {
        let source = merge.file.source(node);
        matches!(node.kind(), Kind::Text | Kind::Template) && source.starts_with("<<") && !source.starts_with("<<~")
    };
    require(!nodes().any(keeps_indentation), "it has a heredoc that cannot be indented")?;
    // Two equal literals are two strings, and one column is one.
    let joins_strings = merge.columns.iter().any(|column| column.literals.len() > 1 && column.cells[0].is(Kind::Text));
    let is_by_identity = |node: Node<'w>| {
        (node.is(Kind::Operator) || node.role() == Role::Callee)
            && (BY_IDENTITY.contains(&node.text()) || node.text().len() > 1 && node.text().ends_with('!'))
    };
    require(!(joins_strings && nodes().any(is_by_identity)), "two equal strings would become one object")
}
