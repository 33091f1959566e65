//! Cuts shell text into simple commands. It reads any text, since scripts are embedded in many other formats.

#[derive(Debug, PartialEq)]
pub(super) enum Piece<'t> {
    /// The text of one command, with its quotes.
    Command(&'t str),
    EnterSubshell,
    LeaveSubshell,
}

pub(super) fn pieces(text: &str) -> Vec<Piece<'_>> {
    let bytes = text.as_bytes();
    let (mut pieces, mut start, mut at) = (Vec::new(), 0, 0);
    while let Some(&byte) = bytes.get(at) {
        let previous = if at == 0 { b'\n' } else { bytes[at - 1] };
        let is_separator = match byte {
            b'\n' | b';' | b'|' | b')' => true,
            b'(' => previous != b'=',
            b'&' => previous != b'>' && bytes.get(at + 1) != Some(&b'>'),
            b'#' => previous.is_ascii_whitespace(),
            _ => false,
        };
        if !is_separator {
            at = end_of_unit(bytes, at);
            continue;
        }
        pieces.push(Piece::Command(&text[start..at]));
        match byte {
            b'(' => pieces.push(Piece::EnterSubshell),
            b')' => pieces.push(Piece::LeaveSubshell),
            b'#' => at += text[at..].find('\n').unwrap_or(text.len() - at - 1),
            _ => {}
        }
        at += 1;
        start = at;
    }
    pieces.push(Piece::Command(text.get(start..).unwrap_or_default()));
    pieces
}

/// Where the escape, string, substitution or single byte at `start` ends.
pub(super) fn end_of_unit(bytes: &[u8], start: usize) -> usize {
    let mut closers = Vec::new();
    let mut at = start;
    while let Some(&byte) = bytes.get(at) {
        let (inside, next) = (closers.last().copied(), bytes.get(at + 1).copied());
        match byte {
            _ if inside == Some(byte) => drop(closers.pop()),
            // A quote that its line leaves open is more often an apostrophe in a here-document than a string.
            b'\n' if matches!(inside, Some(b'\'' | b'"' | b'`')) => break,
            _ if inside == Some(b'\'') => {}
            b'\\' => at += 1,
            b'$' if matches!(next, Some(b'(' | b'{')) => {
                closers.push(if next == Some(b'(') { b')' } else { b'}' });
                at += 1;
            }
            b'"' | b'`' => closers.push(byte),
            b'\'' if inside != Some(b'"') => closers.push(byte),
            b'(' if inside != Some(b'"') => closers.push(b')'),
            _ => {}
        }
        at += 1;
        if closers.is_empty() {
            return at.min(bytes.len());
        }
    }
    start + 1
}
