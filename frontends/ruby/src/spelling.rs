//! How constants are spelt, and the names of the files that hold them.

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
