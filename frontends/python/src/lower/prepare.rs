//! Heads off the faults of tree-sitter-python before it sees a file, by patching a copy byte for byte.

use rustc_hash::FxHashSet;
use testaudit_ir::Comment;

/// The scanner writes past its buffer at 383 open indentations, and Python itself stops at 100.
const INDENTATION_WIDTHS: usize = 300;

/// The scanner reads the rest of a run of comment lines again for each of them.
const COMMENTS_IN_A_RUN: usize = 64;

/// How far to go. A repair costs the comments within brackets, so it is for files that do not parse.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Effort {
    #[default]
    Usual,
    Repair,
}

pub(super) struct Prepared {
    pub text: String,
    /// Where each statement starts that never closes a bracket. One placeholder name stands there.
    pub unclosed: Vec<u32>,
}

pub(super) fn prepare(source: &str, effort: Effort) -> Result<Prepared, String> {
    let mut patcher = Patcher { source: source.as_bytes(), patched: source.into(), effort, ..Patcher::default() };
    patcher.run();
    let text = String::from_utf8(patcher.patched).unwrap_or_else(|_| source.to_owned());
    if indentation_widths(text.as_bytes()) > INDENTATION_WIDTHS {
        return Err(format!("it has more than {INDENTATION_WIDTHS} different indentations"));
    }
    Ok(Prepared { text, unclosed: patcher.unclosed })
}

/// The number of different widths, measured as the scanner does. Its stack holds each at most once.
fn indentation_widths(text: &[u8]) -> usize {
    let mut widths = FxHashSet::default();
    let (mut width, mut continued) = (Some(0_u16), false);
    for &byte in text {
        width = match (byte, width) {
            (b'\n' | b'\r', Some(_)) if continued => width,
            (b'\n' | b'\r' | b'\x0c' | 0, _) => Some(0),
            (_, None) => continue,
            (b' ', Some(width)) => Some(width.wrapping_add(1)),
            (b'\t', Some(width)) => Some(width.wrapping_add(8)),
            (_, Some(so_far)) => {
                widths.insert(so_far);
                width.filter(|_| byte == b'\\')
            }
        };
        continued = width.is_some() && (byte == b'\\' || continued && byte == b'\r');
    }
    widths.len()
}

#[derive(Default)]
struct Patcher<'s> {
    source: &'s [u8],
    patched: Vec<u8>,
    effort: Effort,
    unclosed: Vec<u32>,
    /// Open brackets.
    depth: usize,
    /// Where the current statement starts, once it has a token.
    statement: Option<usize>,
    /// The tokens of the current statement so far, but for `async`.
    tokens: usize,
    in_type_parameters: bool,
    comment_run: usize,
    follows_decorator: bool,
}

impl Patcher<'_> {
    fn run(&mut self) {
        let mut at = 0;
        while let Some(&byte) = self.source.get(at) {
            at = match byte {
                b' ' | b'\t' | b'\r' => at + 1,
                b'\\' => at + 2,
                b'#' => self.comment(at),
                b'\n' => self.line_end(at),
                _ => self.token(at, byte),
            };
        }
        if self.depth > 0 {
            self.abandon_statement(self.source.len());
        }
    }

    fn comment(&mut self, start: usize) -> usize {
        let end = self.skip(start, |byte| byte != b'\n');
        let is_directive = || std::str::from_utf8(&self.source[start..end]).is_ok_and(|it| it.contains(Comment::MARK));
        // The scanner takes a comment that is indented less than the decorator above it for a dedent.
        let in_the_way = self.effort == Effort::Repair && (self.depth > 0 || self.follows_decorator && !is_directive());
        let is_surplus =
            self.comment_run >= COMMENTS_IN_A_RUN && (self.comment_run >= 2 * COMMENTS_IN_A_RUN || !is_directive());
        if in_the_way || is_surplus {
            self.patched[start..end].fill(b' ');
        } else {
            self.comment_run += 1;
        }
        end
    }

    fn line_end(&mut self, at: usize) -> usize {
        if self.depth > 0 && self.effort == Effort::Repair {
            let next = &self.source[self.skip(at + 1, |byte| matches!(byte, b' ' | b'\t'))..];
            let starts_definition = [&b"def "[..], b"async def ", b"class "].iter().any(|word| next.starts_with(word));
            if starts_definition || next.starts_with(b"@") && next.get(1).is_some_and(u8::is_ascii_alphabetic) {
                self.abandon_statement(at);
            } else {
                // The scanner takes a line that is indented less than its block for a dedent.
                self.patched[at] = b' ';
            }
        }
        if self.depth == 0 && self.statement.is_some() {
            self.follows_decorator = self.statement_starts_with(&["@"]);
            (self.statement, self.tokens) = (None, 0);
        }
        at + 1
    }

    /// An open bracket would swallow the definitions after it.
    fn abandon_statement(&mut self, end: usize) {
        self.depth = 0;
        let Some(start) = self.statement.filter(|_| self.effort == Effort::Repair) else { return };
        if self.statement_starts_with(&["def ", "async def ", "class ", "@"]) {
            self.patched[start..end].copy_from_slice(&self.source[start..end]);
            return;
        }
        self.patched[start..end].fill(b' ');
        self.patched[start] = b'_';
        self.unclosed.push(start as u32);
    }

    fn token(&mut self, at: usize, byte: u8) -> usize {
        self.statement.get_or_insert(at);
        self.comment_run = 0;
        self.tokens += 1;
        match byte {
            b'"' | b'\'' => return self.string(at, byte),
            b'(' | b'[' | b'{' => {
                self.depth += 1;
                self.in_type_parameters |= byte == b'['
                    && self.tokens == 3
                    && self.statement_starts_with(&["def ", "async def ", "class ", "type "]);
            }
            b')' | b']' | b'}' => {
                self.depth = self.depth.saturating_sub(1);
                self.in_type_parameters &= self.depth > 0;
            }
            // The grammar knows a type parameter's bound but not its default.
            b'=' if self.in_type_parameters && self.depth == 1 => self.patched[at] = b':',
            _ if is_word(byte) => return self.word(at),
            _ => {}
        }
        at + 1
    }

    fn word(&mut self, start: usize) -> usize {
        let end = self.skip(start, is_word);
        match &self.source[start..end] {
            b"async" => self.tokens -= 1,
            // The grammar reads `type(mock).size = 3` as a type alias.
            b"type" if matches!(self.source.get(end), Some(b'(' | b'[')) => self.patched[start] = b'_',
            _ => {}
        }
        end
    }

    fn string(&self, start: usize, quote: u8) -> usize {
        let triple = [quote; 3];
        let closing = if self.source[start..].starts_with(&triple) { &triple[..] } else { &triple[..1] };
        let mut at = start + closing.len();
        while let Some(&byte) = self.source.get(at) {
            match byte {
                b'\\' => at += 2,
                b'\n' if closing.len() == 1 => return at,
                _ if byte == quote && self.source[at..].starts_with(closing) => return at + closing.len(),
                _ => at += 1,
            }
        }
        at
    }

    fn statement_starts_with(&self, words: &[&str]) -> bool {
        self.statement.is_some_and(|start| words.iter().any(|word| self.source[start..].starts_with(word.as_bytes())))
    }

    fn skip(&self, start: usize, is_skipped: impl Fn(u8) -> bool) -> usize {
        start + self.source[start..].iter().take_while(|&&byte| is_skipped(byte)).count()
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80
}
