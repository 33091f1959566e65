//! How constants are spelt, the names of the files that hold them, and the plurals that Rails forms.

use testaudit_syntax::texts::capitalised;

/// Whether a name, or a path such as `::Shop::Cart`, is a constant's.
pub(crate) fn is_constant(name: &str) -> bool {
    name.starts_with(|first: char| first.is_uppercase() || first == ':')
}

/// `HTTPServer` is in `http_server.rb`.
pub(crate) fn snake_case(constant: &str) -> String {
    let characters: Vec<char> = constant.chars().collect();
    let mut snake = String::new();
    for (position, character) in characters.iter().enumerate() {
        let ends_a_word = |previous: char| {
            previous.is_lowercase()
                || previous.is_ascii_digit()
                || characters.get(position + 1).is_some_and(|next| next.is_lowercase())
        };
        if character.is_uppercase() && position > 0 && ends_a_word(characters[position - 1]) {
            snake.push('_');
        }
        snake.extend(character.to_lowercase());
    }
    snake
}

/// `admin/blog_posts` holds `Admin::BlogPosts`.
pub(crate) fn camel_case(path: &str) -> String {
    path.split('/').map(|part| part.split('_').map(capitalised).collect::<String>()).collect::<Vec<_>>().join("::")
}

/// Plural endings with their singular ones; the first that fits applies.
const ENDINGS: &[(&str, &str)] = &[
    ("people", "person"),
    ("children", "child"),
    ("series", "series"),
    ("news", "news"),
    ("movies", "movie"),
    ("ays", "ay"),
    ("eys", "ey"),
    ("ies", "y"),
    ("lves", "lf"),
    ("sses", "ss"),
    ("tuses", "tus"),
    ("tus", "tus"),
    ("xes", "x"),
    ("ches", "ch"),
    ("shes", "sh"),
    ("ss", "ss"),
    ("s", ""),
];

pub(crate) fn singular(word: &str) -> String {
    ENDINGS
        .iter()
        .find_map(|(many, one)| Some(format!("{}{one}", word.strip_suffix(many)?)))
        .unwrap_or_else(|| word.to_owned())
}

pub(crate) fn plural(word: &str) -> String {
    let is_plural = word.ends_with('s') && !word.ends_with("ss") && !word.ends_with("us");
    let changed = ENDINGS.iter().find_map(|(many, one)| Some(format!("{}{many}", word.strip_suffix(one)?)));
    changed.filter(|_| !is_plural).unwrap_or_else(|| word.to_owned())
}
