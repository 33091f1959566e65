//! Contracts in doc comments: in tags, and in sections under a heading that is underlined or ends in a colon.

use std::sync::LazyLock;

use regex_lite::Regex;
use testaudit_ir::{Node, Role};

use super::rejections::Rejection;
use super::{Machine, Strength, Term, Words};

#[derive(Debug, PartialEq)]
enum Tag {
    Parameter(String),
    Error,
    Other,
}

impl<'w> Machine<'_, 'w> {
    pub(super) fn read_documentation(&mut self, function: Node<'w>) {
        let mut declarations: Vec<_> = function.all(Role::Throws).collect();
        // A function that is assigned to a name has its comment above the assignment.
        let doc = function
            .child(Role::Doc)
            .or_else(|| function.parent().filter(|_| function.role() == Role::Value)?.child(Role::Doc));
        let words = self.words;
        for (tag, doc) in doc.into_iter().flat_map(|doc| tags(doc.text(), words).into_iter().map(move |tag| (tag, doc)))
        {
            match tag {
                Tag::Error if !declarations.contains(&doc) => declarations.push(doc),
                Tag::Parameter(text) => self.read_range(function, &text, doc),
                _ => {}
            }
        }
        let documented = |node| Rejection::declared(Vec::new(), node, Strength::Documented);
        self.contract.rejections.extend(declarations.into_iter().map(documented));
    }

    fn read_range(&mut self, function: Node<'w>, text: &str, doc: Node<'w>) {
        let (Some(name), Some((low, high))) = (tagged_names(text), range(text)) else { return };
        let position =
            function.all(Role::Parameter).position(|parameter| parameter.name().is_some_and(|own| name.contains(&own)));
        self.contract.documented_ranges.extend(position.map(|position| (Term::parameter(position), low, high, doc)));
    }
}

/// The first two words of a tag outside any type, one of which names the parameter.
fn tagged_names(text: &str) -> Option<Vec<&str>> {
    let text = text.trim_start();
    let after_type = if text.starts_with('{') { text.split_once('}')?.1 } else { text };
    let head =
        after_type.split_once(':').filter(|(head, _)| head.split_whitespace().count() <= 2).map(|(head, _)| head);
    let words = head.unwrap_or(after_type).split_whitespace().take(if head.is_some() || after_type.starts_with('[') {
        2
    } else {
        1
    });
    Some(words.map(|word| word.trim_matches(['[', ']']).split('=').next().unwrap_or_default()).collect())
}

fn range(text: &str) -> Option<(f64, f64)> {
    static RANGE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let number = r"(-?\d[\d_]*(?:\.\d+)?)";
        Regex::new(&format!(r"(?i){number}\s*\.\.\s*{number}|between {number} and {number}|from {number} to {number}"))
            .ok()
    });
    let found = RANGE.as_ref()?.captures(text)?;
    let mut numbers =
        found.iter().skip(1).flatten().filter_map(|number| number.as_str().replace('_', "").parse::<f64>().ok());
    numbers.next().zip(numbers.next()).filter(|(low, high)| low < high)
}

/// Each tag, or entry of a docstring's section, with its continuation lines joined.
fn tags(doc: &str, words: &Words) -> Vec<Tag> {
    let (mut tags, mut section, mut entry_indent) = (Vec::new(), "", None);
    let lines: Vec<&str> = doc.lines().collect();
    for (number, line) in lines.iter().enumerate() {
        let text = line.trim_start_matches([' ', '\t', '/', '*', '#', '"']).trim_end_matches(['*', '/', ' ', '"']);
        let indent = line.len() - line.trim_start().len();
        let (word, rest) = text.split_once(' ').unwrap_or((text, ""));
        let is_underlined = lines.get(number + 1).is_some_and(|next| next.trim().starts_with("---"));
        let heading = text
            .strip_suffix(':')
            .filter(|heading| heading.starts_with(char::is_uppercase) && heading.split(' ').count() <= 2);
        if let Some(heading) =
            heading.filter(|_| entry_indent.is_none_or(|entry| indent < entry)).or(is_underlined.then_some(text))
        {
            (section, entry_indent) = (heading, None);
            tags.push(if words.error_tags.contains(&section) { Tag::Error } else { Tag::Other });
        } else if word.starts_with(['@', ':']) && !word.contains('`') {
            let word = word.trim_end_matches(':');
            tags.push(match (words.error_tags.contains(&word), words.parameter_tags.contains(&word)) {
                (true, _) => Tag::Error,
                (_, true) => Tag::Parameter(rest.to_owned()),
                _ => Tag::Other,
            });
        } else if text.is_empty() || text.starts_with("---") {
            continue;
        } else if words.parameter_tags.contains(&section) && indent <= *entry_indent.get_or_insert(indent) {
            tags.push(Tag::Parameter(text.to_owned()));
        } else if let Some(Tag::Parameter(so_far)) = tags.last_mut() {
            so_far.extend([" ", text]);
        }
    }
    tags
}

#[cfg(test)]
mod tests {
    use super::*;

    const WORDS: Words =
        Words { parameter_tags: &["@param", "Args", "Parameters"], error_tags: &["@throws"], ..Words::NONE };

    fn ranges(doc: &str) -> Vec<(String, (f64, f64))> {
        let of = |tag| {
            if let Tag::Parameter(text) = tag { Some((tagged_names(&text)?.join(" "), range(&text)?)) } else { None }
        };
        tags(doc, &WORDS).into_iter().filter_map(of).collect()
    }

    #[test]
    fn each_style_gives_its_range() {
        assert_eq!(
            ranges("/**\n * @param {number} [level=3] - from -5\n * to 11.\n */"),
            [("level".into(), (-5.0, 11.0))]
        );
        assert_eq!(ranges("Dim.\n\n    Args:\n        level (int): in 0..9\n"), [("level (int)".into(), (0.0, 9.0))]);
        assert_eq!(
            ranges("Dim.\n\n    Parameters\n    ----------\n    p : float\n        between 0 and 1\n"),
            [("p".into(), (0.0, 1.0))]
        );
    }

    #[test]
    fn prose_declares_nothing() {
        assert_eq!(tags("// Most are between 1 and 5, and it raises an error otherwise.", &WORDS), []);
    }
}
