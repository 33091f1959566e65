//! From bytes as people save them to text with `\n` line ends, and back.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use similar::{ChangeTag, TextDiff};

/// Names that Python and Ruby know and the Encoding Standard does not, without `-` and `_`.
const ALIASES: &[(&str, &str)] = &[
    ("cp932", "shift_jis"),
    ("shiftjis", "shift_jis"),
    ("cp936", "gbk"),
    ("cp949", "euc-kr"),
    ("cp950", "big5"),
    ("eucjp", "euc-jp"),
    ("euckr", "euc-kr"),
    ("latin9", "iso-8859-15"),
    ("macroman", "macintosh"),
];

/// The detector takes its prior from a country's domain. A source file has so few letters beyond ASCII that without
/// one, Latin-1 is often taken for another alphabet.
const WESTERN_EUROPE: &[u8] = b"fr";

/// The text of a file, or the cause of a failure.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, String> {
    let text = Saved::read(bytes)?.text;
    Ok(match line_end(&text) {
        "\r" => text.replace('\r', "\n").into(),
        _ if text.contains('\r') => text.replace("\r\n", "\n").into(),
        _ => text,
    })
}

/// The bytes of `text` saved as `original` was: its encoding, its byte order mark, and on each line
/// that stays the same, that line's own end.
pub(crate) fn encode_like(original: &[u8], text: &str) -> Result<Vec<u8>, String> {
    let saved = Saved::read(original)?;
    let end = line_end(&saved.text);
    let saved_lines: Vec<&str> = saved.text.split_inclusive(if end == "\r" { '\r' } else { '\n' }).collect();
    let before = decode(original)?;
    let [old, new] = [&*before, text].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut whole = String::with_capacity(text.len());
    for change in TextDiff::from_slices(&old, &new).iter_all_changes() {
        match (change.tag(), change.old_index()) {
            (ChangeTag::Equal, Some(index)) => whole.push_str(saved_lines[index]),
            (ChangeTag::Insert, _) => whole.push_str(&change.value().replace('\n', end)),
            _ => {}
        }
    }
    saved.encode(&whole).ok_or_else(|| format!("the new text has a character that {} lacks", saved.encoding.name()))
}

struct Saved<'a> {
    encoding: &'static Encoding,
    /// The byte order mark.
    mark: &'a [u8],
    text: Cow<'a, str>,
}

impl<'a> Saved<'a> {
    fn read(bytes: &'a [u8]) -> Result<Saved<'a>, String> {
        // `decode` lets a byte order mark overrule the encoding that it is given.
        let (text, encoding, is_malformed) = declared(bytes).unwrap_or_else(|| detected(bytes)).decode(bytes);
        let mark = &bytes[..Encoding::for_bom(bytes).map_or(0, |(_, length)| length)];
        let saved = Saved { encoding, mark, text };
        if is_malformed {
            return Err(format!("it is not valid {}", encoding.name()));
        }
        // Some Asian encodings have two codes for one character, so that texts which differ would read the same.
        if encoding != UTF_8 && saved.encode(&saved.text).as_deref() != Some(bytes) {
            return Err(format!("it has a character that is ambiguous in {}; save it as UTF-8", encoding.name()));
        }
        Ok(saved)
    }

    /// `None` if the encoding lacks one of the characters.
    fn encode(&self, text: &str) -> Option<Vec<u8>> {
        // encoding_rs reads UTF-16, but does not write it.
        if self.encoding == UTF_16LE || self.encoding == UTF_16BE {
            let order = if self.encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            return Some(self.mark.iter().copied().chain(text.encode_utf16().flat_map(order)).collect());
        }
        let (encoded, _, is_lossy) = self.encoding.encode(text);
        (!is_lossy).then(|| [self.mark, &encoded].concat())
    }
}

fn detected(bytes: &[u8]) -> &'static Encoding {
    // The detector gives the same answer, but takes almost half as long as parsing the file.
    if str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(Some(WESTERN_EUROPE), Utf8Detection::Allow)
}

/// The encoding in a `# coding: NAME` comment on one of the first two lines, which Python and Ruby obey.
fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(512)]);
    let mut comments = start.lines().take(2).filter(|line| line.trim_start().starts_with('#'));
    let value = comments.find_map(|line| line.split_once("coding:").or_else(|| line.split_once("coding=")))?.1;
    let is_name = |character: char| character.is_ascii_alphanumeric() || "-_".contains(character);
    let name = value.trim_start_matches([' ', '\t', '"', '\'']).split(|character| !is_name(character)).next()?;
    let bare = name.to_ascii_lowercase().replace(['-', '_'], "");
    let alias = ALIASES.iter().find(|(alias, _)| *alias == bare).map(|(_, label)| *label);
    let encoding =
        [alias.unwrap_or(name), &bare].into_iter().find_map(|label| Encoding::for_label(label.as_bytes()))?;
    // A declaration that could be read as ASCII does not stand in UTF-16.
    Some(encoding.output_encoding())
}

/// A lone CR ends lines only in a file with no LF. Elsewhere it may be data in a string.
fn line_end(text: &str) -> &'static str {
    match text.find('\n') {
        Some(first) if text[..first].ends_with('\r') => "\r\n",
        None if text.contains('\r') => "\r",
        _ => "\n",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(order).collect()
    }

    #[test]
    fn each_way_of_saving_reads_the_same_and_is_written_back() {
        let forms: [fn(&str) -> Vec<u8>; 7] = [
            |text| text.into(),
            |text| text.replace('\n', "\r\n").into(),
            |text| text.replace('\n', "\r").into(),
            |text| format!("\u{feff}{text}").into(),
            |text| utf16(&format!("\u{feff}{}", text.replace('\n', "\r\n")), u16::to_le_bytes),
            |text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
            |text| text.chars().map(|character| character as u8).collect(),
        ];
        let (before, after) = ("a = 'é'\nb = 2\n", "a = 'é'\nc = 'ü'\nd = 4\n");
        for save in forms {
            assert_eq!(decode(&save(before)).unwrap(), before);
            assert_eq!(encode_like(&save(before), after).unwrap(), save(after));
        }
    }

    #[test]
    fn a_declared_encoding_is_obeyed() {
        assert_eq!(decode(b"#!/bin/x\n# -*- coding: cp1251 -*-\n\xe4\xe0").unwrap().lines().last(), Some("да"));
        assert_eq!(decode(b"# encoding: Shift_JIS\n\x82\xa0").unwrap().lines().last(), Some("あ"));
        assert_eq!(decode(b"# coding=latin-1\n\xc3\xa9").unwrap().lines().last(), Some("Ã©"));
        assert_eq!(decode("# encoding: binary\né".as_bytes()).unwrap().lines().last(), Some("é"));
        assert_eq!(decode(b"# coding: utf-8\n\xe9").unwrap_err(), "it is not valid UTF-8");
    }

    #[test]
    fn an_encoding_that_is_not_declared_is_detected_and_written_back() {
        use encoding_rs::{GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
        let western = ["naïve", "£5", "µs", "ç", "it’s 5 €"].map(|word| (WINDOWS_1252, word));
        // In Shift_JIS, the second byte of 表 is a backslash.
        let others = [(SHIFT_JIS, "ユーザー一覧の表"), (GBK, "测试用户登录"), (WINDOWS_1251, "проверка суммы")];
        for (encoding, word) in western.into_iter().chain(others) {
            let [before, after] = [1, 2].map(|number| format!("check(\"{word}\", {number});\n"));
            let saved = encoding.encode(&before).0;
            assert_eq!(decode(&saved).unwrap(), before);
            assert_eq!(encode_like(&saved, &after).unwrap(), *encoding.encode(&after).0);
        }
    }

    #[test]
    fn files_that_differ_in_one_byte_have_different_texts() {
        let text = |byte| decode(&[b"f('caf", &[byte][..], b"')\n"].concat()).unwrap().into_owned();
        assert_eq!((0x80..=0xff).map(text).collect::<std::collections::BTreeSet<_>>().len(), 128);
    }

    #[test]
    fn a_second_code_for_one_character_is_refused() {
        assert_eq!(decode(b"# coding: cp932\n\x81\xe6").unwrap().lines().last(), Some("∵"));
        assert!(decode(b"# coding: cp932\n\x87\x9a").unwrap_err().contains("ambiguous in Shift_JIS"));
    }

    #[test]
    fn mixed_line_ends_and_a_lone_return_are_kept() {
        let original = b"one\r\n't\rwo'\nthree\r\n";
        assert_eq!(decode(original).unwrap(), "one\n't\rwo'\nthree\n");
        assert_eq!(encode_like(original, "one\n't\rwo'\nfour\n").unwrap(), b"one\r\n't\rwo'\nfour\r\n");
    }

    #[test]
    fn a_character_that_the_encoding_lacks_is_refused() {
        assert!(encode_like(b"'\xe9'\n", "'あ'\n").unwrap_err().contains("windows-1252"));
    }
}
