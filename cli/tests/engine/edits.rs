//! Random edits that suit any of the languages. They go by lines and indentation, so a few break the syntax.

use std::ops::Range;

use fastrand::Rng;
use testaudit_ir::path;

use super::Texts;

/// Adds, removes or edits a file.
pub fn edit_project(texts: &mut Texts, random: &mut Rng) {
    let Some(file) = random.choice(texts.keys()).cloned() else { return };
    match random.usize(..12) {
        0 => drop(texts.remove(&file)),
        1 => {
            // The middle of a name is free in every runner's pattern for test files.
            let middle = file.len() - path::file_name(&file).len() + path::stem(&file).len() / 2;
            let (start, end) = file.split_at(file.floor_char_boundary(middle));
            texts.insert(format!("{start}x{end}"), texts[&file].clone());
        }
        _ => drop(texts.insert(file.clone(), edit_text(&file, &texts[&file], random))),
    }
}

pub fn edit_text(file: &str, text: &str, random: &mut Rng) -> String {
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    if lines.is_empty() {
        return "\n".to_owned();
    }
    let at = random.usize(..lines.len());
    let (margin, extension) = (" ".repeat(indentation(&lines[at])), path::extension(file));
    let mark = if matches!(extension, "py" | "rb") { "#" } else { "//" };
    match random.usize(..11) {
        0 => lines.insert(at, format!("{margin}{mark} A comment.")),
        1 => lines.insert(at, String::new()),
        2 => lines.insert(at, format!("{margin}{}", doc_comment(extension, random.u8(..3)))),
        3 => return rename(text, random),
        4 | 5 => return change_number(text, random),
        6 => drop(lines.drain(block(&lines, at))),
        7 => drop(lines.splice(at..at, lines[block(&lines, at)].to_vec())),
        8 => lines.insert(at, format!("{margin}{}", lines[random.usize(..lines.len())].trim_start())),
        9 => lines.insert(at, format!("{margin}{}", assignment(extension, some_word(text, random)))),
        _ => lines.insert(at, format!("{margin}{}", function(extension))),
    }
    lines.join("\n") + "\n"
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// A line with all that is indented below it, and the line that closes that: a statement, a function or a test.
fn block(lines: &[String], start: usize) -> Range<usize> {
    let depth = indentation(&lines[start]);
    let inside = lines[start + 1..].iter().take_while(|line| line.is_empty() || indentation(line) > depth).count();
    let end = start + 1 + inside;
    let closes = |line: &String| line.trim_start().starts_with(['}', ')', ']']) || line.trim() == "end";
    start..end + usize::from(inside > 0 && lines.get(end).is_some_and(closes))
}

fn doc_comment(extension: &str, bound: u8) -> String {
    match extension {
        "py" => format!("\"\"\":raises ValueError: if it is above {bound}\"\"\""),
        "rb" => format!("# @raise [ArgumentError] if it is above {bound}"),
        _ => format!("/** @throws RangeError if it is above {bound} */"),
    }
}

fn assignment(extension: &str, name: &str) -> String {
    format!("{name} = 7{}", if extension == "java" { ";" } else { "" })
}

fn function(extension: &str) -> &'static str {
    match extension {
        "py" => "def added(x): return x",
        "rb" => "def added(x) = x",
        "go" => "func added(x int) int { return x }",
        "java" => "static int added(int x) { return x; }",
        _ => "function added(x) { return x; }",
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn some_word<'t>(text: &'t str, random: &mut Rng) -> &'t str {
    let words = text.split(|character| !is_in_word(character)).filter(|word| word.starts_with(char::is_alphabetic));
    random.choice(words.collect::<Vec<_>>()).unwrap_or("none")
}

fn rename(text: &str, random: &mut Rng) -> String {
    let old = some_word(text, random);
    let rename = |piece: &str| match piece.strip_prefix(old) {
        Some(rest) if !rest.starts_with(is_in_word) => format!("{old}2{rest}"),
        _ => piece.to_owned(),
    };
    text.split_inclusive(|character| !is_in_word(character)).map(rename).collect()
}

fn change_number(text: &str, random: &mut Rng) -> String {
    let digits: Vec<_> = text.match_indices(|character: char| character.is_ascii_digit()).collect();
    let Some((at, _)) = random.choice(digits) else { return format!("\n{text}") };
    format!("{}{}{}", &text[..at], random.u8(1..10), &text[at + 1..])
}
