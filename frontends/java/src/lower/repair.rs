//! Valid Java that the grammar rejects, rewritten byte for byte into Java that it reads. Nodes keep
//! the text of the source, so a rewrite inside a name, string or comment loses nothing.

/// `None` if there is nothing to rewrite.
pub(super) fn patched(source: &str) -> Option<String> {
    let mut bytes = source.as_bytes().to_vec();
    for end in word_ends(source, "case").chain(word_ends(source, "instanceof")) {
        simplify_patterns(&mut bytes[end..]);
    }
    // A constructor may run statements before it calls another; as a method call that parses anywhere.
    for end in word_ends(source, "super").chain(word_ends(source, "this")) {
        if source[end..].starts_with('(') {
            bytes[end - 1] = b'_';
        }
    }
    for end in word_ends(source, "import") {
        if source[end..].starts_with(" module ") {
            bytes[end..end + " module".len()].fill(b' ');
        }
    }
    for (dots, _) in source.match_indices("...") {
        blank_annotation_at_end(&mut bytes[..dots]);
    }
    String::from_utf8(bytes).ok().filter(|patched| patched != source)
}

/// Patterns longer than this are left alone, which keeps the rewrite linear.
const LONGEST_PATTERN: usize = 1_000;

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}

fn word_ends<'a>(source: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let in_word = |offset: usize| source.as_bytes().get(offset).is_some_and(|&byte| is_word_byte(byte));
    let starts = source.match_indices(word).map(|(start, _)| start);
    starts
        .filter(move |start| !in_word(start.wrapping_sub(1)))
        .map(|start| start + word.len())
        .filter(move |&end| !in_word(end))
}

/// Makes one identifier of each qualified name in the record pattern that starts `rest`, and drops
/// `final` from its variables.
fn simplify_patterns(rest: &mut [u8]) {
    if rest.starts_with(b" final ") {
        rest[.." final".len()].fill(b' ');
    }
    let Some(length) = record_pattern_length(rest) else { return };
    for offset in 1..length {
        if rest[offset] == b'.' {
            rest[offset] = b'_';
        } else if rest[offset..length].starts_with(b"final ") && !is_word_byte(rest[offset - 1]) {
            rest[offset..offset + "final".len()].fill(b' ');
        }
    }
}

fn record_pattern_length(rest: &[u8]) -> Option<usize> {
    let start = rest.iter().take(LONGEST_PATTERN).position(|byte| !byte.is_ascii_whitespace())?;
    let mut depth = 0_usize;
    for (offset, &byte) in rest.iter().enumerate().skip(start).take(LONGEST_PATTERN) {
        match byte {
            b'(' if offset > start => depth += 1,
            b')' if depth == 1 => return Some(offset),
            b')' => depth = depth.checked_sub(1)?,
            b'.' | b'<' | b'>' | b'?' => {}
            b',' | b'[' | b']' | b' ' | b'\t' | b'\n' if depth > 0 => {}
            _ if is_word_byte(byte) => {}
            _ => return None,
        }
    }
    None
}

/// The grammar has no place for the annotation in `String @Nullable ... names`.
fn blank_annotation_at_end(before: &mut [u8]) {
    let end = before.trim_ascii_end().len();
    let start = before[..end].iter().rposition(|&byte| !is_word_byte(byte));
    if let Some(start) = start.filter(|&start| before[start] == b'@') {
        before[start..end].fill(b' ');
    }
}
