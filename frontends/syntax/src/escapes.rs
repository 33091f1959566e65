//! String literals by value, whatever their quoting.

use std::borrow::Cow;

/// The backslash escapes that one kind of string literal has.
pub struct Escapes {
    /// Each character that follows a backslash, with the text that the two stand for.
    pub simple: &'static [(char, &'static str)],
    /// Each character that starts a hexadecimal code, with its number of digits. Digits in braces
    /// may be any number.
    pub hexadecimal: &'static [(char, usize)],
    /// Whether up to three octal digits give a code.
    pub octal: bool,
    /// Whether `\xff` and `\377` are bytes, and so not the character U+00FF.
    pub codes_are_bytes: bool,
    /// Whether any other escape keeps its backslash.
    pub keeps_unknown: bool,
}

/// The escapes that the C family shares.
pub const USUAL: &[(char, &str)] = &[
    ('n', "\n"),
    ('t', "\t"),
    ('r', "\r"),
    ('b', "\u{8}"),
    ('f', "\u{c}"),
    ('v', "\u{b}"),
    ('\\', "\\"),
    ('\'', "'"),
    ('"', "\""),
    ('\n', ""),
];

/// Raw bytes and lone surrogates are no characters. They move to a private-use plane, where each
/// stays distinct from every other value.
const STAND_INS: u32 = 0x10_0000;

impl Escapes {
    pub fn decode<'s>(&self, written: &'s str) -> Cow<'s, str> {
        if !written.contains('\\') {
            return written.into();
        }
        let mut value = String::with_capacity(written.len());
        let mut rest = written;
        while let Some((before, after)) = rest.split_once('\\') {
            value.push_str(before);
            rest = &after[self.decode_one(after, &mut value)..];
        }
        value.push_str(rest);
        value.into()
    }

    /// Decodes the escape at the start of `after`, and gives the bytes that it took.
    fn decode_one(&self, after: &str, value: &mut String) -> usize {
        let Some(first) = after.chars().next() else {
            value.push('\\');
            return 0;
        };
        if let Some((code, length)) = self.code(first, after) {
            let is_byte = self.codes_are_bytes && code >= 0x80 && !matches!(first, 'u' | 'U');
            let character = char::from_u32(code).filter(|_| !is_byte);
            value.extend(character.or_else(|| char::from_u32(STAND_INS + (code & 0xffff))));
            return length;
        }
        match self.simple.iter().find(|(escape, _)| *escape == first) {
            Some((_, text)) => value.push_str(text),
            None if self.keeps_unknown => value.extend(['\\', first]),
            None => value.push(first),
        }
        first.len_utf8()
    }

    fn code(&self, first: char, after: &str) -> Option<(u32, usize)> {
        if self.octal && first.is_digit(8) {
            let length = after.bytes().take(3).take_while(|byte| (b'0'..=b'7').contains(byte)).count();
            return Some((u32::from_str_radix(&after[..length], 8).ok()?, length));
        }
        let &(_, width) = self.hexadecimal.iter().find(|(escape, _)| *escape == first)?;
        let (digits, length) = match after[1..].strip_prefix('{') {
            Some(braced) => braced.split_once('}').map(|(digits, _)| (digits, digits.len() + 3))?,
            None => {
                let count = after[1..].bytes().take(width).take_while(u8::is_ascii_hexdigit).count();
                (&after[1..=count], count + 1)
            }
        };
        Some((u32::from_str_radix(digits, 16).ok()?, length))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BYTES: Escapes = Escapes {
        simple: USUAL,
        hexadecimal: &[('x', 2), ('u', 4)],
        octal: true,
        codes_are_bytes: true,
        keeps_unknown: true,
    };

    #[test]
    fn spellings_of_one_character_agree() {
        assert_eq!(BYTES.decode(r"\x41\101\u0041\u{41}\t\d"), "AAAA\t\\d");
    }

    #[test]
    fn a_raw_byte_is_not_the_character_with_its_code() {
        assert_ne!(BYTES.decode(r"\xe9"), BYTES.decode(r"\u00e9"));
    }
}
