//! Random edits that keep enough of an input intact to get deep into its reader.

use fastrand::Rng;

const FRAGMENTS: &[&str] = &[
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "\"",
    "'",
    "`",
    "\\",
    "\n",
    "\r",
    "\t",
    "\0",
    ",",
    ".",
    ":",
    "=",
    "<",
    "*",
    "#",
    "@",
    "/*",
    "${",
    "#{",
    "<<~A",
    "...",
    "\\u{",
    "\\x",
    "é",
    "\u{1f600}",
    "null",
    "\"\"",
    "[]",
    "{}",
];
const NUMBERS: &[&str] = &["0", "1", "2", "5", "-1", "0.5", "1e308", "4294967295", "9223372036854775807", "0x", "1_0"];

/// Applies a few edits. Text that is spliced in comes from `bytes` itself or from `donor`.
pub(super) fn mutate(random: &mut Rng, bytes: &[u8], donor: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..random.usize(1..5) {
        let source = if random.bool() { donor } else { &bytes };
        let (range, new) = match random.usize(..9) {
            0 => (piece(random, &bytes), Vec::new()),
            1 => (point(random, &bytes), source[piece(random, source)].to_vec()),
            2 => (point(random, &bytes), FRAGMENTS[random.usize(..FRAGMENTS.len())].into()),
            3 => (run(random, &bytes, u8::is_ascii_digit), NUMBERS[random.usize(..NUMBERS.len())].into()),
            4 | 5 => (run(random, &bytes, is_in_word), source[run(random, source, is_in_word)].to_vec()),
            6 => (run(random, &bytes, is_in_line), source[run(random, source, is_in_line)].to_vec()),
            7 => {
                let range = piece(random, &bytes);
                (range.clone(), bytes[range].repeat(random.usize(2..300)))
            }
            _ => {
                let start = random.usize(..=bytes.len());
                (start..bytes.len().min(start + 1), vec![random.u8(..)])
            }
        };
        bytes.splice(range, new);
    }
    bytes
}

type Range = std::ops::Range<usize>;

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphabetic() || *byte == b'_'
}

fn is_in_line(byte: &u8) -> bool {
    *byte != b'\n'
}

fn point(random: &mut Rng, bytes: &[u8]) -> Range {
    let at = random.usize(..=bytes.len());
    at..at
}

fn piece(random: &mut Rng, bytes: &[u8]) -> Range {
    let start = random.usize(..=bytes.len());
    start..bytes.len().min(start + random.usize(1..24))
}

/// The whole run of such bytes at or after a random place.
fn run(random: &mut Rng, bytes: &[u8], belongs: fn(&u8) -> bool) -> Range {
    let from = random.usize(..=bytes.len());
    let inside = bytes[from..].iter().position(belongs).map_or(bytes.len(), |offset| from + offset);
    let start = bytes[..inside].iter().rposition(|byte| !belongs(byte)).map_or(0, |before| before + 1);
    start..inside + bytes[inside..].iter().take_while(|byte| belongs(byte)).count()
}
