//! The comments of tests that are merged. What all of them say stays; the rest goes above its row.

use std::ops::Range;

use testaudit_ir::{Kind, Node, Role};

use super::edit::{line_end, line_start, next_line, starts_line};
use super::{Attempt, Column, Edit, File, require};

/// What starts a comment for testaudit itself.
const OWN_DIRECTIVE: &str = "testaudit-";

pub(super) struct Comment {
    pub range: Range<usize>,
    /// Its lines without their marks.
    lines: Vec<String>,
    /// It stands above the test and not in it.
    leads: bool,
    /// It stands among the test's statements.
    is_in_body: bool,
}

/// The comments in `lines`, which hold `declaration`.
pub(super) fn of<'w>(file: &File<'_, 'w>, declaration: Node<'w>, lines: Range<usize>) -> Vec<Comment> {
    let (text, mark, code) = (file.text, file.syntax.dialect().comment, file.code(declaration));
    let is_docstring = |node: Node<'w>| node.is(Kind::Doc) && !file.source(node).starts_with("/*");
    let is_quoted = |node: &Node<'w>| node.kind().is_literal() || node.is(Kind::Template) || is_docstring(*node);
    let quoted: Vec<_> = declaration.subtree().filter(is_quoted).map(|node| node.span().range()).collect();
    let mut comments = Vec::new();
    let mut add = |range: Range<usize>, lines: Vec<String>| {
        let is_doc = declaration.child(Role::Doc).is_some_and(|doc| doc.span().range() == range);
        let leads = range.start < code.start;
        comments.push(Comment { leads, is_in_body: !leads && !is_doc, range, lines });
    };
    if let Some(doc) = declaration.child(Role::Doc).filter(|doc| is_docstring(*doc)) {
        add(doc.span().range(), paragraph(doc.text()));
    }
    let mut done = lines.start;
    for (offset, _) in text[lines.clone()].match_indices(['#', '/']) {
        let start = lines.start + offset;
        if start < done || quoted.iter().any(|range| range.contains(&start)) {
            continue;
        }
        if text[start..].starts_with(mark) {
            done = line_end(text, start);
            add(start..done, vec![text[start + mark.len()..done].trim_end().to_owned()]);
        } else if let Some((inside, _)) = text[start..].strip_prefix("/*").and_then(|rest| rest.split_once("*/"))
            && mark == "//"
        {
            done = start + inside.len() + "/**/".len();
            add(start..done, paragraph(inside));
        }
    }
    comments
}

fn paragraph(text: &str) -> Vec<String> {
    let lines = text.lines().map(|line| line.trim().trim_start_matches('*').trim_start());
    lines.filter(|line| !line.is_empty()).map(|line| format!(" {line}")).collect()
}

pub(super) struct Sorted {
    /// For each test, the lines of comment above its row.
    pub of_rows: Vec<Vec<String>>,
    /// What takes those of the first test out of it.
    pub deletions: Vec<Edit>,
}

/// The comment right after a value, as in `8 /* September */`. It goes wherever the value goes.
pub(super) fn note_on(text: &str, literal: Node<'_>) -> Option<Range<usize>> {
    let end = literal.span().range().end;
    let rest = text[end..line_end(text, end)].trim_start();
    let start = line_end(text, end) - rest.len();
    Some(start..start + rest.strip_prefix("/*")?.find("*/")? + "/**/".len())
}

pub(super) fn sort(
    file: &File<'_, '_>,
    tests: &[&[Comment]],
    columns: &[Column<'_>],
    first_title: &str,
) -> Attempt<Sorted> {
    let (text, mark) = (file.text, file.syntax.dialect().comment);
    let is_common = |comment: &Comment| tests.iter().all(|test| test.iter().any(|other| other.lines == comment.lines));
    // A comment above the first test alone is most often the heading of them all.
    let has_heading = tests[1..].iter().all(|test| !test.iter().any(|comment| comment.leads))
        && !tests[0].iter().flat_map(|comment| &comment.lines).any(|line| line.contains(first_title));
    let replaced = columns.iter().flat_map(|column| &column.literals);
    let notes: Vec<_> = replaced.filter_map(|literal| note_on(text, *literal)).collect();
    let moves =
        |comment: &&Comment| notes.contains(&comment.range) || !(is_common(comment) || comment.leads && has_heading);

    let mut of_rows = Vec::new();
    for (row, comments) in tests.iter().enumerate() {
        let in_cells = columns.iter().filter_map(|column| note_on(text, column.cells[row]));
        let (mut said, mut lines): (Vec<_>, _) = (in_cells.map(|note| &text[note]).collect(), Vec::new());
        let mut from_body = 0;
        for comment in comments.iter().filter(moves) {
            let source = &text[comment.range.clone()];
            if source == mark || !said.contains(&source) {
                from_body += usize::from(comment.is_in_body);
                said.push(source);
                lines.extend(comment.lines.iter().map(|line| format!("{mark}{line}")));
            }
        }
        let directives = || file.syntax.dialect().directives.iter().chain([&OWN_DIRECTIVE]);
        let is_directive = |line: &String| directives().any(|word| line.contains(word));
        require(!lines.iter().any(is_directive), "the tests have different comments for a linter or type checker")?;
        // One remark is about the case. Several are about the steps, and mean nothing away from them.
        require(from_body <= 1, "the tests explain their steps in different comments")?;
        of_rows.push(lines);
    }
    let deletions = tests[0].iter().filter(moves).map(|comment| deletion(text, &comment.range)).collect();
    Ok(Sorted { of_rows, deletions })
}

fn deletion(text: &str, comment: &Range<usize>) -> Edit {
    let rest = text[comment.end..line_end(text, comment.end)].trim_start();
    Edit::delete(match (starts_line(text, comment.start), rest.is_empty()) {
        (true, true) => line_start(text, comment.start)..next_line(text, comment.end),
        (false, _) => text[..comment.start].trim_end().len()..comment.end,
        (true, false) => comment.start..line_end(text, comment.end) - rest.len(),
    })
}
