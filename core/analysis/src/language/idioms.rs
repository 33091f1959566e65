//! The words by which test code is put into canonical form, as one language spells them.

/// Words divided by spaces. A `*` at the start or the end of one stands for any text.
#[derive(Clone, Copy)]
pub struct WordList(pub &'static str);

impl WordList {
    pub const EMPTY: WordList = WordList("");

    pub fn has(self, name: &str) -> bool {
        self.0.split_ascii_whitespace().any(|word| match (word.strip_prefix('*'), word.strip_suffix('*')) {
            (None, None) => word == name,
            (Some(end), None) => name.ends_with(end),
            (None, Some(start)) => name.starts_with(start),
            (Some(rest), Some(_)) => name.contains(rest.trim_end_matches('*')),
        })
    }

    /// For a list without a `*`.
    pub fn has_in_any_case(self, name: &str) -> bool {
        self.0.split_ascii_whitespace().any(|word| word.eq_ignore_ascii_case(name))
    }
}

/// A list is empty where the language has no such word.
pub struct Idioms {
    /// Functions and methods that describe a value, by their last name. Where a test applies one to a class or function
    /// of its own, the names in that are a part of its body, and so of its fingerprint.
    pub describers: WordList,
    /// The members of a class or function that hold its names, with the same consequence.
    pub name_members: WordList,
    /// Functions and members that lead from an object to its class.
    pub class_getters: WordList,
    /// Names that mean the class which is being constructed.
    pub constructed_class: WordList,
    /// Functions that take an object and the name of the member to read.
    pub member_getters: WordList,
    /// Annotations that only mark a class, and cannot change what its code does.
    pub marking_annotations: WordList,
    /// Functions that give the length of a collection.
    pub length_functions: WordList,
    /// Words in the names of the library functions that only make text of their arguments.
    pub formatting: WordList,
    /// Words in the names of the library functions and methods that tidy a title.
    pub tidying: WordList,
    /// The types by which a failed assertion can be caught.
    pub failure_types: WordList,
    /// The names of files that stand for their folder.
    pub index_files: WordList,
    /// Words in the name of a process's exit status, other than "exit".
    pub exit_statuses: WordList,
    pub keys: KeyIdioms,
}

/// How code asks for a key, which unlike a value is never a column of a table.
pub struct KeyIdioms {
    /// Methods and matchers that ask for a key, whatever they are called on, with the key's position.
    pub tests: &'static [(WordList, usize)],
    /// The methods of a map whose first argument is a key.
    pub map_methods: WordList,
    /// The functions of a map type that take keys and values in turn.
    pub map_builders: WordList,
    /// The paths of the library's map types.
    pub map_types: WordList,
    /// Functions and members that give a map, or its keys.
    pub map_sources: WordList,
}

impl Idioms {
    pub const NONE: Idioms = Idioms {
        describers: WordList::EMPTY,
        name_members: WordList::EMPTY,
        class_getters: WordList::EMPTY,
        constructed_class: WordList::EMPTY,
        member_getters: WordList::EMPTY,
        marking_annotations: WordList::EMPTY,
        length_functions: WordList::EMPTY,
        formatting: WordList::EMPTY,
        tidying: WordList::EMPTY,
        failure_types: WordList::EMPTY,
        index_files: WordList::EMPTY,
        exit_statuses: WordList::EMPTY,
        keys: KeyIdioms::NONE,
    };
}

impl KeyIdioms {
    pub const NONE: KeyIdioms = KeyIdioms {
        tests: &[],
        map_methods: WordList::EMPTY,
        map_builders: WordList::EMPTY,
        map_types: WordList::EMPTY,
        map_sources: WordList::EMPTY,
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_text() {
        let list = WordList("len get* *Map *Assert*");
        for name in ["len", "get", "getName", "HashMap", "AssertionError", "SoftAssertions"] {
            assert!(list.has(name), "{name}");
        }
        for name in ["", "length", "forget", "Mapper"] {
            assert!(!list.has(name), "{name}");
        }
        assert!(WordList("*").has("anything") && !WordList::EMPTY.has(""));
    }
}
