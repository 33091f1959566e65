//! Tables as a loop around one example.

use testaudit_ir::link::Definition;
use testaudit_ir::{Kind, Node, Role};
use testaudit_rules::rewrite::{Attempt, Dialect, Edit, File, Merge, Syntax, Table, require};

const DIALECT: Dialect = Dialect {
    comment: "#",
    directives: &["rubocop:"],
    heredoc: Some("<<"),
    reserved: "alias and begin break case class def defined do else elsif end ensure false for if in it module next \
        nil not or redo rescue retry return self subject super then true undef unless until when while yield",
    is_snake_case: true,
    columns_are_variables: true,
    runners: &["rspec", "minitest", "rails", "rake"],
    name_filters: &["-e", "-E", "--example", "--example-matches", "-n", "--name"],
    counters: &["exactly", "at_least", "twice", "thrice"],
    doc_example: None,
    implicit_imports: &[],
    date_builders: &["Date", "DateTime", "Time"],
};

const GROUPS: &[&str] = &["describe", "context", "feature", "example_group"];

pub(crate) struct Tables;

impl Syntax for Tables {
    fn dialect(&self) -> &Dialect {
        &DIALECT
    }

    fn table<'w>(&self, merge: &Merge<'_, 'w>) -> Attempt<Table> {
        check(merge)?;
        let titles: Option<Vec<_>> = merge.rows.iter().map(|row| title(row.run.declaration)).collect();
        let titles = titles.ok_or("it has no plain title to name its row")?;
        let description = merge.free_name(&["description", "title"]);
        let row = |row: usize| {
            let title = merge.file.source(titles[row]).to_owned();
            merge.bracketed(1, ("[", "]"), &[vec![title], merge.cells(row)].concat(), "")
        };
        let (indent, rows) = (merge.indent, merge.row_lines(1, row));
        let names: Vec<_> = [description.as_str()].into_iter().chain(merge.column_names()).collect();
        let head = format!("[\n{}\n{indent}].each do |{}|\n", rows.trim_end_matches([',', '\n']), names.join(", "));
        let mut edits = merge.references("");
        edits.extend(merge.deepen(merge.code.start + 1..merge.code.end, 1));
        edits.push(Edit::replace(titles[0].span().range(), description));
        edits.push(Edit::insert(merge.code.start, head + &merge.indented(1)));
        edits.push(Edit::insert(merge.code.end, format!("\n{indent}end")));
        Ok(Table { edits, imports: Vec::new() })
    }

    fn group<'w>(&self, _file: &File<'_, 'w>, holder: Node<'w>) -> Option<Node<'w>> {
        // The settings can include shared examples in every group that has some tag.
        let is_tag = |argument: Node<'w>| {
            argument.is(Kind::Symbol) || argument.is(Kind::Entry) && argument.name() != Some("type")
        };
        let call = holder.parent().filter(|call| call.name().is_some_and(|name| GROUPS.contains(&name)));
        call.filter(|call| !call.all(Role::Argument).any(is_tag))
    }

    /// Every file of a run shares what one of them requires, and a required file may declare examples.
    fn is_idle<'w>(&self, file: &File<'_, 'w>, statement: Node<'w>) -> bool {
        let loads_tests = || {
            let Definition::Namespace(path) = file.link.resolve(statement) else { return false };
            !statement.text().ends_with("_helper") && file.link.frontend().is_test_code(file.link, &path)
        };
        statement.is(Kind::Pragma) || statement.is(Kind::Import) && !loads_tests()
    }

    fn is_mutable<'w>(&self, file: &File<'_, 'w>, literal: Node<'w>) -> bool {
        let freezes = |node: Node<'w>| node.is(Kind::Pragma) && node.text() == "frozen_string_literal: true";
        literal.is(Kind::Text) && !file.module.root().children().any(freezes)
    }
}

fn title(example: Node<'_>) -> Option<Node<'_>> {
    example.argument(0).filter(|title| title.is(Kind::Text))
}

fn check<'w>(merge: &Merge<'_, 'w>) -> Attempt<()> {
    let keeps_indentation = |node: Node<'w>| {
        let source = merge.file.source(node);
        matches!(node.kind(), Kind::Text | Kind::Template) && source.starts_with("<<") && !source.starts_with("<<~")
    };
    require(!merge.function.subtree().any(keeps_indentation), "it has a heredoc that cannot be indented")
}
