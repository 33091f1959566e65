//! Heredocs by value, at their opener. The grammar puts a body wherever the opener's line ends.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use testaudit_ir::{Draft, Kind, Role, Span};
use testaudit_syntax::Syntax;

use super::Lowerer;
use super::literals::{DOUBLE_QUOTED, Piece, pieces};
use super::nested_heredocs::{NESTING, Nested};

const TAB_WIDTH: usize = 8;

#[derive(Default)]
pub(super) struct Heredocs<'s> {
    /// By the offset of the opener.
    bodies: FxHashMap<u32, Syntax<'s>>,
    nested: Vec<Nested>,
    /// The end of the last body that was lowered.
    pub read_up_to: u32,
    depth: usize,
}

impl<'s> Heredocs<'s> {
    pub fn pair(root: Syntax<'s>, nested: Vec<Nested>) -> Self {
        let (mut waiting, mut bodies) = (VecDeque::new(), FxHashMap::default());
        for syntax in root.subtree() {
            match syntax.kind() {
                "heredoc_beginning" => waiting.push_back(syntax.span().start),
                "heredoc_body" => bodies.extend(waiting.pop_front().map(|opener| (opener, syntax))),
                _ => {}
            }
        }
        Heredocs { bodies, nested, ..Heredocs::default() }
    }

    /// The body that holds an opener's lines, and where in it they are.
    fn lines_of(&self, opener: Syntax<'s>, written: &str) -> Option<(Syntax<'s>, Span)> {
        let Ok(position) = self.nested.binary_search_by_key(&opener.span(), |nested| nested.opener) else {
            let body = *self.bodies.get(&opener.span().start)?;
            return Some((body, content(body, written)?));
        };
        let content = self.nested[position].content;
        let mut around = std::iter::successors(opener.parent(), |outer| outer.parent());
        let body = around.find(|outer| outer.kind() == "heredoc_body" && outer.span().contains(content))?;
        // Where the interpolation goes on after these lines, the parser has read them as code.
        let interpolation = body.children().find(|part| part.span().contains(opener.span()))?;
        (interpolation.span().end <= content.start).then_some((body, content))
    }

    /// The pieces of `content`, without the lines of the heredocs that it opens.
    fn own_pieces(&self, body: Syntax<'s>, content: Span) -> Vec<Piece<'s>> {
        let first = self.nested.partition_point(|nested| nested.opener.start < content.start);
        let inside = self.nested[first..].iter().take_while(|nested| nested.opener.start < content.end);
        let (mut own, mut start) = (Vec::new(), content.start);
        for nested in inside {
            if nested.content.start >= start {
                own.extend(pieces(body, Span { start, end: nested.content.start }));
                start = nested.end;
            }
        }
        own.extend(pieces(body, Span { start, end: content.end }));
        own
    }
}

impl<'s> Lowerer<'s> {
    pub(super) fn heredoc(&mut self, opener: Syntax<'s>) -> Draft<'s> {
        let written = opener.text().trim_start_matches(['<', '-', '~']);
        let Some((body, content)) = self.heredocs.lines_of(opener, written).filter(|_| self.heredocs.depth < NESTING)
        else {
            return Draft::new(Kind::Error, opener.span()).text("a heredoc has no end");
        };
        let is_raw = written.starts_with('\'');
        let mut pieces = self.heredocs.own_pieces(body, content);
        if opener.text().starts_with("<<~") {
            dedent(&mut pieces);
        }
        self.heredocs.depth += 1;
        let text =
            self.join(pieces, opener.span(), |text| if is_raw { text.into() } else { DOUBLE_QUOTED.decode(text) });
        self.heredocs.depth -= 1;
        self.heredocs.read_up_to = self.heredocs.read_up_to.max(body.span().end);
        if written.starts_with('`') {
            return Draft::new(Kind::Other, opener.span()).tag("subshell").child(Role::Extra, text);
        }
        text
    }
}

/// The lines between the opener's and the terminator's, if the body is the one that `written` opens.
fn content(body: Syntax<'_>, written: &str) -> Option<Span> {
    let terminator = body.child_of_kind("heredoc_end")?;
    let closing = terminator.text().trim();
    if closing.is_empty() || !written.trim_start_matches(['\'', '"', '`']).starts_with(closing) {
        return None;
    }
    let start = body.span().start;
    let text = body.tree().text(Span { start, end: terminator.span().start });
    let (first, last) = (text.find('\n')?, text.rfind('\n')?);
    let is_on_its_own_line = text[last..].trim().is_empty();
    is_on_its_own_line.then_some(Span { start: start + first as u32 + 1, end: start + last as u32 + 1 })
}

/// Removes the least indentation of the lines that hold more than white space.
fn dedent(pieces: &mut Vec<Piece<'_>>) {
    let mut lines = Vec::new();
    let mut starts_line = true;
    for piece in pieces.drain(..) {
        let Piece::Text(text) = piece else {
            lines.extend(starts_line.then_some((true, Piece::Text(""))));
            lines.push((false, piece));
            starts_line = false;
            continue;
        };
        for line in text.split_inclusive('\n') {
            lines.push((starts_line, Piece::Text(line)));
            starts_line = line.ends_with('\n');
        }
    }
    let indentation = |(starts_line, piece): &(bool, Piece<'_>)| match piece {
        Piece::Text(line) if *starts_line && line.trim_start_matches([' ', '\t']) != "\n" => {
            Some(columns(line).last().unwrap_or(0))
        }
        _ => None,
    };
    let least = lines.iter().filter_map(indentation).min().unwrap_or(0);
    pieces.extend(lines.into_iter().map(|(starts_line, piece)| match piece {
        Piece::Text(line) if starts_line => Piece::Text(&line[columns(line).take_while(|&to| to <= least).count()..]),
        _ => piece,
    }));
}

/// The column after each byte of a line's indentation.
fn columns(line: &str) -> impl Iterator<Item = usize> {
    line.bytes().scan(0, |column, byte| {
        *column = match byte {
            b' ' => *column + 1,
            b'\t' => (*column / TAB_WIDTH + 1) * TAB_WIDTH,
            _ => return None,
        };
        Some(*column)
    })
}
