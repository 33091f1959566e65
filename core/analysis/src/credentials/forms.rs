//! Credentials that their form gives away, whatever they are called.

use std::ops::Range;

use super::names::{Hint, words};

/// How the tokens of well-known services start.
#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glrt-", "gldt-", "xoxb-", "xoxp-", "xoxa-",
    "xoxr-", "xoxs-", "xapp-", "sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "sk-ant-", "sk-proj-",
    "sk-or-", "GOCSPX-", "dop_v1_", "shpat_", "shpss_", "dckr_pat_", "lin_api_", "sq0atp-", "sq0csp-", "ya29.",
];
/// These start ordinary names too, as in `npm_config_registry`, so the rest must be long and hold a digit or mix cases.
const SHORT_PREFIXES: &[&str] =
    &["sk-", "sk_", "npm_", "pypi-", "hf_", "gsk_", "xai-", "AIza", "ATATT", "dapi", "SG.", "hvs.", "eyJ"];
const AWS_PREFIXES: &[&str] = &["AKIA", "ASIA"];

const MIN_KEY_BYTES: usize = 20;
/// Shorter runs of hexadecimal digits are ids.
const MIN_HEX_KEY_BYTES: usize = 32;
/// The text of a PEM key of 8,192 bits fits, with the quotes around each of its lines.
const MAX_PEM_BYTES: usize = 10_000;

pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for run in runs(text, 0..text.len(), |byte| byte.is_ascii_alphanumeric() || b"+/_-.".contains(&byte)) {
        if run.len() >= 8 {
            keys(text, run.clone(), &mut found);
        }
        found.extend(after_scheme(text, run));
    }
    if text.contains("-----BEGIN ") {
        found.extend(text.match_indices("-----BEGIN ").filter_map(|(start, _)| private_key(text, start)));
    }
    if text.contains('@') {
        found.extend(text.match_indices("://").filter_map(|(at, _)| password_in_url(text, at + 3)));
        found.extend(text.match_indices("@tcp(").filter_map(|(at, _)| password_before(text, at)));
    }
    found
}

/// The longest runs of ASCII bytes that `belongs` accepts.
pub(super) fn runs(text: &str, part: Range<usize>, belongs: fn(u8) -> bool) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut end) = (&text.as_bytes()[..part.end], part.start);
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(|byte| belongs(*byte))?;
        end = start + bytes[start..].iter().take_while(|byte| belongs(**byte)).count();
        Some(start..end)
    })
}

/// A run may be one key, or a path or a dotted name with a key in it.
fn keys(text: &str, run: Range<usize>, found: &mut Vec<Range<usize>>) {
    let with_padding = |key: Range<usize>| {
        key.start..key.end + text.as_bytes()[key.end..].iter().take(2).take_while(|byte| **byte == b'=').count()
    };
    for segment in runs(text, run.clone(), |byte| byte != b'/') {
        let word = text[segment.clone()].trim_end_matches('.');
        // In source code, the `n` of an escaped line break comes before it.
        let skipped = usize::from(text[..segment.start].ends_with('\\') && !word.is_empty());
        if has_known_prefix(&word[skipped..]) {
            found.push(segment.start + skipped..segment.start + word.len());
        }
    }
    // A message may name a commit, so hexadecimal digits count only where they are a value.
    let is_value = |key: &Range<usize>| {
        key.len() == text.len()
            || text[..key.start].ends_with(['"', '\'', '=']) && !text[key.end..].starts_with(['…', '^', '~'])
    };
    let is_key = |key: &Range<usize>| match text[key.clone()].bytes().all(|byte| byte.is_ascii_hexdigit()) {
        true => is_value(key) && is_random(&text[key.clone()], MIN_HEX_KEY_BYTES),
        false => is_random(&text[key.clone()], MIN_KEY_BYTES) && !is_uuid(&text[key.clone()]),
    };
    for part in runs(text, run, |byte| byte != b'.').filter(|part| part.len() >= MIN_KEY_BYTES) {
        if is_key(&part) {
            found.push(with_padding(part));
        } else {
            found.extend(runs(text, part, |byte| byte.is_ascii_alphanumeric()).filter(is_key).map(with_padding));
        }
    }
}

fn has_known_prefix(word: &str) -> bool {
    let rest = |prefixes: &[&str]| prefixes.iter().find_map(|prefix| word.strip_prefix(prefix));
    let has = |rest: &str, class: fn(&u8) -> bool| rest.as_bytes().iter().any(class);
    let is_mixed = |rest: &str| has(rest, u8::is_ascii_uppercase) && has(rest, u8::is_ascii_lowercase);
    let is_upper = |rest: &str| rest.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
    rest(PREFIXES).is_some_and(|rest| rest.len() >= 4)
        || rest(SHORT_PREFIXES)
            .is_some_and(|rest| rest.len() >= 12 && (has(rest, u8::is_ascii_digit) || is_mixed(rest)))
        || rest(AWS_PREFIXES).is_some_and(|rest| rest.len() >= 16 && is_upper(rest))
}

/// Whether a text is drawn at random from the letters and digits, unlike a name, a path or a number.
pub(super) fn is_random(text: &str, least_length: usize) -> bool {
    let text = text.trim_end_matches('=');
    let separators = text.bytes().filter(|byte| !byte.is_ascii_alphanumeric()).count();
    let is_encoded = |byte: u8| byte.is_ascii_alphanumeric() || b"+/_-".contains(&byte);
    if text.len() < least_length || separators * 8 > text.len() || !text.bytes().all(is_encoded) {
        return false;
    }
    let distinct = text.bytes().fold(0_u128, |seen, byte| seen | 1 << byte).count_ones() as usize;
    let changes = words(text).count().saturating_sub(separators + 1);
    let readable: usize = words(text).filter(|word| is_readable(word)).map(str::len).sum();
    let is_hex = text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let has_no_words = changes * 5 >= text.len() && (is_hex || readable * 5 < text.len() * 2);
    distinct >= 10 && (has_no_words || changes * 10 >= text.len() && has_even_letters(text))
}

/// Whether the rarest letters of English are nearly as frequent as the commonest, which they are in no name.
fn has_even_letters(text: &str) -> bool {
    let count = |letters: &[u8]| text.bytes().filter(|byte| letters.contains(&byte.to_ascii_lowercase())).count();
    let letters = text.bytes().filter(u8::is_ascii_alphabetic).count();
    letters >= 12 && count(b"etaoinsr").saturating_sub(count(b"qjzxkvwy")) * 20 < letters * 3
}

/// Whether a run of letters could be a word.
fn is_readable(word: &str) -> bool {
    const SHORT_WORDS: &[&str] = &["is", "to", "of", "in", "on", "as", "at", "by", "if", "or", "no", "id"];
    let is_vowel = |byte: &u8| b"aeiouyAEIOUY".contains(byte);
    let vowels = word.as_bytes().iter().filter(|byte| is_vowel(byte)).count();
    let is_rare = |byte: u8| b"qjzQJZ".contains(&byte);
    let has_a_lower_case = !word.bytes().all(|byte| byte.is_ascii_uppercase());
    match word.len() {
        0..=2 => has_a_lower_case && super::names::is_in(SHORT_WORDS, word),
        3 => has_a_lower_case && vowels > 0 && !word.bytes().any(is_rare),
        length => vowels * 6 >= length && word.as_bytes().split(is_vowel).all(|consonants| consonants.len() <= 4),
    }
}

fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

/// What follows `Bearer` or `Basic` in a header, unless it is the next word of a sentence.
fn after_scheme(text: &str, scheme: Range<usize>) -> Option<Range<usize>> {
    if !matches!(&text[scheme.clone()], "Bearer" | "bearer" | "Basic" | "Token") {
        return None;
    }
    let rest = text[scheme.end..].strip_prefix(' ')?;
    let length = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"+/=_-.~".contains(byte)).count();
    let (token, start) = (rest[..length].trim_end_matches('.'), scheme.end + 1);
    let is_all = scheme.start == 0 && length == rest.len()
        || text[..scheme.start].ends_with(['"', '\'']) && rest[length..].starts_with(['"', '\'']);
    let is_sure = match &text[scheme] {
        "Bearer" | "bearer" if is_all => !token.is_empty() && token != "token",
        "Bearer" | "bearer" => Hint::Weak.fits(token) && !token.bytes().all(|byte| byte.is_ascii_lowercase()),
        _ => token.len() >= 8 && (token.ends_with('=') || super::is_distinctive(token)) || is_random(token, 12),
    };
    is_sure.then_some(start..start + token.len())
}

/// From the first line of a private key to its last, or to the end of a text that is cut short.
fn private_key(text: &str, start: usize) -> Option<Range<usize>> {
    let rest = &text[start..text.floor_char_boundary(start + MAX_PEM_BYTES)];
    let label = rest["-----BEGIN ".len()..].split(['-', '\n']).next()?;
    let last_line = rest.find("-----END ").map(|at| at + "-----END ".len());
    let end = last_line.map(|at| rest[at..].find("-----").map_or(at, |length| at + length + "-----".len()));
    let end = end.or_else(|| rest.find(['"', '\'', '`'])).unwrap_or(rest.len());
    label.contains("PRIVATE KEY").then_some(start..start + end)
}

fn ends_an_address(character: char) -> bool {
    character.is_whitespace() || "\"'`".contains(character)
}

/// `hunter2` of `postgres://ann:hunter2@host/db`.
fn password_in_url(text: &str, start: usize) -> Option<Range<usize>> {
    let address = text[start..].split(ends_an_address).next()?;
    let (user, rest) = address.split_once(':').filter(|(user, _)| !user.contains(['/', '@', '[']))?;
    let is_port = rest.split(['/', '?', '#']).next().is_some_and(|port| port.bytes().all(|byte| byte.is_ascii_digit()));
    let first = rest.find('@').filter(|_| !is_port)?;
    // A password may hold an `@` of its own.
    let end = first + rest[first..].split(['/', '?']).next()?.rfind('@')?;
    let start = start + user.len() + 1;
    (end > 0 && !is_placeholder(rest)).then_some(start..start + end)
}

/// `hunter2` of `ann:hunter2@tcp(host)/db`.
fn password_before(text: &str, end: usize) -> Option<Range<usize>> {
    let (_, password) = text[..end].rsplit(ends_an_address).next()?.split_once(':')?;
    (!password.is_empty() && !is_placeholder(password)).then(|| end - password.len()..end)
}

/// Whether a text starts with a gap that is filled in later.
pub(super) fn is_placeholder(text: &str) -> bool {
    ["${", "#{", "{", "%s", "%v", "%(", "<"].iter().any(|start| text.starts_with(start))
}
