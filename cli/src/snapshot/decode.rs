//! From bytes as people save them to text with `\n` line ends, and back.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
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
    let mut bytes = saved.mark.to_vec();
    if saved.encoding == UTF_16LE || saved.encoding == UTF_16BE {
        let order = if saved.encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        bytes.extend(whole.encode_utf16().flat_map(order));
    } else {
        let (encoded, _, lossy) = saved.encoding.encode(&whole);
        if lossy {
            return Err(format!("the new text has a character that {} lacks", saved.encoding.name()));
        }
        bytes.extend_from_slice(&encoded);
    }
    Ok(bytes)
}

struct Saved<'a> {
    encoding: &'static Encoding,
    /// The byte order mark.
    mark: &'a [u8],
    text: Cow<'a, str>,
}

impl<'a> Saved<'a> {
    fn read(bytes: &'a [u8]) -> Result<Saved<'a>, String> {
        if bytes.starts_with(b"\xff\xfe\0\0") || bytes.starts_with(b"\0\0\xfe\xff") {
            return Err("it is in UTF-32; save it as UTF-8".to_owned());
        }
        let (known, length) = Encoding::for_bom(bytes).unzip();
        let (mark, body) = bytes.split_at(length.unwrap_or(0));
        let decoded = |encoding: &'static Encoding| {
            Some(Saved { encoding, mark, text: encoding.decode_without_bom_handling_and_without_replacement(body)? })
        };
        match known.or_else(|| unmarked_utf16(body)).or_else(|| declared(body)) {
            Some(encoding) => decoded(encoding).ok_or_else(|| format!("it is not valid {}", encoding.name())),
            // Each byte is its own character in Windows-1252, so texts that differ stay different.
            None => decoded(UTF_8).or_else(|| decoded(WINDOWS_1252)).ok_or_else(|| "it is not text".to_owned()),
        }
    }
}

fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        [1..=127, 0, 1..=127, 0, ..] => Some(UTF_16LE),
        [0, 1..=127, 0, 1..=127, ..] => Some(UTF_16BE),
        _ => None,
    }
}

/// The encoding in a `# coding: NAME` comment on one of the first two lines, or in an XML declaration.
fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(512)]);
    let lines = start.lines().take(2).map(str::trim_start);
    let mut declaring = lines.filter(|line| line.starts_with('#') || line.starts_with("<?xml"));
    let value = declaring.find_map(|line| line.split_once("coding:").or_else(|| line.split_once("coding=")))?.1;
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
        let forms: [fn(&str) -> Vec<u8>; 8] = [
            |text| text.into(),
            |text| text.replace('\n', "\r\n").into(),
            |text| text.replace('\n', "\r").into(),
            |text| format!("\u{feff}{text}").into(),
            |text| utf16(&format!("\u{feff}{}", text.replace('\n', "\r\n")), u16::to_le_bytes),
            |text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
            |text| utf16(text, u16::to_le_bytes),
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
