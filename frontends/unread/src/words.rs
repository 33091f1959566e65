//! The words by which a piece of test code may name production code.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::pattern::Pattern;

pub(crate) static STRING: Pattern = Pattern::new(r#""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`\n]*`"#);
pub(crate) static COMMENT: Pattern = Pattern::new(r"^[ \t]*(?://|/\*|\*[ /]|\*$|# |#$|;;)");
pub(crate) static IMPORT: Pattern = Pattern::new(
    r#"(?:^[ \t]*(?:from|import|require|require_relative)[ (]+['"]?|\b(?:from +|require\(|import\()['"])([\w@./-]+)"#,
);

/// An import whose names are used as they are, so that the code which uses one names it again.
pub(crate) static PLAIN_IMPORT: Pattern =
    Pattern::new(r"^(?:from \S+ import (?:\([^)]*\)|.*)|import (?:static )?[\w.]+;|import (?:type )?\{[^}]*\}.*)");

/// What takes a title as its first argument.
const TITLED: &[&str] = &["describe", "describetable", "context", "it", "specify", "test", "displayname"];

#[derive(Default)]
pub struct Words<'t> {
    /// The identifiers in its code, and in strings that are not prose.
    pub names: FxHashSet<&'t str>,
    /// Each segment of what may be the path of a request, with the one before it. The root, and what is not known,
    /// are empty.
    pub segments: BTreeSet<(String, String)>,
    /// The words in its strings.
    pub quoted: BTreeSet<String>,
}

impl<'t> Words<'t> {
    pub fn of(code: &'t str) -> Words<'t> {
        let mut words = Words::default();
        for line in code.lines().filter(|line| !COMMENT.is_match(line)) {
            let mut end = 0;
            for string in STRING.regex().find_iter(line.as_bytes()) {
                let before = &line[end..string.start()];
                words.add_code(before);
                if !identifiers(before).last().is_some_and(|callee| TITLED.contains(&callee.to_lowercase().as_str())) {
                    words.add_string(&line[string.start() + 1..string.end() - 1], line);
                }
                end = string.end();
            }
            words.add_code(&line[end..]);
        }
        words
    }

    fn add_code(&mut self, code: &'t str) {
        for name in identifiers(code) {
            self.names.insert(name);
            // A helper such as `hive_frames_path` builds the path from its own name.
            let parts = name.strip_suffix("_path").or(name.strip_suffix("_url"));
            for part in parts.into_iter().flat_map(|parts| parts.split('_').chain([parts])) {
                let plurals = ["", "s", "es"].map(|ending| format!("{part}{ending}"));
                let forms = plurals.into_iter().chain(part.strip_suffix('y').map(|stem| format!("{stem}ies")));
                self.segments.extend(forms.map(|form| (form, String::new())));
            }
        }
    }

    fn add_string(&mut self, string: &'t str, line: &str) {
        // A message calls nothing. Two apostrophes that are not quotes may enclose a call.
        if !string.contains(' ') || string.contains(['(', '{']) {
            self.names.extend(identifiers(string));
        }
        if IMPORT.is_match(line) {
            return;
        }
        self.quoted.extend(string.split([' ', '=']).map(str::to_owned));
        for path in string.split(' ').filter(|word| word.contains('/') && !word.starts_with('.')) {
            self.add_path(path);
        }
    }

    fn add_path(&mut self, url: &str) {
        let path = url.split_once("://").map_or(url, |(_, rest)| rest.find('/').map_or("/", |start| &rest[start..]));
        let mut before = "";
        for segment in path.split('/') {
            let is_in_word = |character: char| character.is_alphanumeric() || matches!(character, '-' | '_');
            let word = segment.split(|character| !is_in_word(character)).next().unwrap_or_default();
            self.segments.insert((word.to_owned(), before.to_owned()));
            before = if word == segment { word } else { "" };
        }
    }
}

pub(crate) fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && !matches!(character, '_' | '$'))
        .flat_map(|word| [word, word.strip_prefix('$').unwrap_or_default()])
        .filter(|word| !word.is_empty())
}

/// The modules, packages and paths that a text imports.
pub fn imports(text: &str) -> impl Iterator<Item = &str> {
    IMPORT.regex().captures_iter(text.as_bytes()).filter_map(|groups| text.get(groups.get(1)?.range()))
}

/// For a file of which some tests were read: what only they use is imported too.
pub fn without_plain_imports(code: &str) -> String {
    let (mut kept, mut end) = (String::new(), 0);
    for import in PLAIN_IMPORT.regex().find_iter(code.as_bytes()) {
        if !code[import.range()].contains(" as ") {
            kept.push_str(&code[end..import.start()]);
            end = import.end();
        }
    }
    kept + &code[end..]
}
