//! The text of URL patterns: regular expressions as paths, and paths with their variables filled in.

use testaudit_analysis::evaluate::{HOLE, Value};
use testaudit_syntax::http::path_variable;

/// `^years/(?P<year>[0-9]{4})/$` as `years/<year>/`. `None` if it matches more than such a path can say.
pub(super) fn from_regex(regex: &str) -> Option<String> {
    let (mut path, mut rest) =
        (String::new(), regex.trim_start_matches('^').trim_end_matches('$').trim_end_matches(r"\Z"));
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '(' => {
                let group = &rest[..group_length(rest)?];
                let name = group.strip_prefix("(?P<").and_then(|named| named.split('>').next());
                let takes_the_rest = group.ends_with(".*)") || group.ends_with(".+)");
                (name.is_some() || !group.starts_with("(?")).then_some(())?;
                let unnamed = format!("arg{}", path.matches('<').count());
                path += &format!("<{}{}>", if takes_the_rest { "path:" } else { "" }, name.unwrap_or(&unnamed));
                group.len()
            }
            '\\' => {
                path.push(rest[1..].chars().next().filter(char::is_ascii_punctuation)?);
                2
            }
            // A final slash makes no difference to matching.
            '?' if path.ends_with('/') => 1,
            '[' | '*' | '+' | '?' | '{' | '|' => return None,
            _ => {
                path.push(first);
                first.len_utf8()
            }
        };
        rest = &rest[length..];
    }
    Some(path)
}

fn group_length(text: &str) -> Option<usize> {
    let (mut depth, mut is_escaped) = (0, false);
    for (position, character) in text.char_indices() {
        match character {
            '(' if !is_escaped => depth += 1,
            ')' if !is_escaped && depth == 1 => return Some(position + 1),
            ')' if !is_escaped => depth -= 1,
            _ => {}
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    None
}

pub(super) fn variables(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter_map(path_variable).map(|variable| variable.name)
}

/// Whether a URL has something else where a path wants an integer or a UUID.
pub(super) fn converter_refuses(path: &str, url: &str) -> bool {
    let refuses = |(segment, given): (&str, &str)| match segment.strip_prefix('<').and_then(|it| it.split_once(':')) {
        _ if given.contains(HOLE) => false,
        Some(("int", _)) => !given.bytes().all(|byte| byte.is_ascii_digit()),
        Some(("uuid", _)) => given.split('-').map(str::len).ne([8, 4, 4, 4, 12]),
        _ => false,
    };
    path.split('/').zip(url.split('?').next().unwrap_or_default().split('/')).any(refuses)
}

/// A path with values in place of its variables, which are given in order or by name.
pub(super) fn filled<'w>(path: &str, by_position: &[Value<'w>], by_name: &Value<'w>) -> String {
    let mut by_position = by_position.iter().cloned();
    let segment = |segment: &str| match path_variable(segment) {
        Some(variable) => {
            by_name.field(variable.name).or_else(|| by_position.next()).map_or(HOLE.into(), |it| it.sketch())
        }
        None => segment.to_owned(),
    };
    path.split('/').map(segment).collect::<Vec<_>>().join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_regular_expression_becomes_a_path_or_nothing() {
        assert_eq!(from_regex(r"^years/(?P<year>[0-9]{4})/?$").as_deref(), Some("years/<year>/"));
        assert_eq!(from_regex(r"^a\.txt/(\d+)/(?P<rest>.*)$").as_deref(), Some("a.txt/<arg0>/<path:rest>"));
        assert_eq!([r"^(?:a|b)/$", r"^a/\d+$", "^a/(b"].map(from_regex), [None, None, None]);
    }
}
