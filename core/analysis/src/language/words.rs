//! The words that mean something to the evaluator, as one language spells them.

use super::TypeKind;

/// What a member of a result says about the call that gave it.
#[derive(Clone, Copy)]
pub enum OutcomeMember {
    /// It is the error, or a part of it.
    Error,
    /// It is true if the call failed.
    Failed,
    Succeeded,
    /// It is an HTTP status.
    Status,
    ExitCode,
}

/// A segment of a route's path that takes any value.
pub struct PathVariable<'a> {
    pub name: &'a str,
    /// It takes all the segments that are left.
    pub takes_the_rest: bool,
    pub is_optional: bool,
}

/// A list is empty where the language has no such word.
pub struct Words {
    /// What the types that the repository does not define say of their values, by their last name.
    pub types: &'static [(TypeKind, &'static [&'static str])],
    /// Types that admit any value.
    pub any_types: &'static [&'static str],
    /// Types that admit no value but null or a missing one.
    pub null_types: &'static [&'static str],
    /// Generic types whose values are those of their first argument, or null.
    pub optional_types: &'static [&'static str],
    /// Generic types that stand for their first argument once a result is awaited.
    pub awaited_types: &'static [&'static str],
    /// The ends of the names of error types.
    pub error_endings: &'static [&'static str],
    /// A library's error constants, by their whole name or by their first word.
    pub error_constants: &'static [&'static str],
    /// Members that tell how a call ended, by their name in lower case without `get`, `is`, `has` or punctuation.
    pub outcome_members: &'static [(OutcomeMember, &'static [&'static str])],
    /// Reads one segment of a route's path; `None` for a fixed one.
    pub path_variable: fn(&str) -> Option<PathVariable<'_>>,
    /// Segments of a route's path that only mark where it ends.
    pub path_ends: &'static [&'static str],
    /// What a request may add to a fixed segment to ask for a format.
    pub path_formats: &'static [&'static str],
    /// The folders in which a project keeps its data files, besides those that any project may have.
    pub resource_folders: &'static [&'static str],
    /// Texts that a failed result turns into.
    pub failure_texts: &'static [&'static str],
    /// Names of the value that is not a number. What is built from it is invalid.
    pub not_a_number: &'static [&'static str],
    /// The member of a type that gives the type as a value.
    pub type_members: &'static [&'static str],
    /// The method of a class that constructs it.
    pub constructing_method: Option<&'static str>,
    /// The method that runs once the fields of a class without a constructor are set.
    pub after_construction: Option<&'static str>,
    /// Modifiers by which a constructor's parameter also declares a field.
    pub field_modifiers: &'static [&'static str],
    /// How the size of a collection is read, where a matcher is short for that.
    pub size: Option<Size>,
    /// The tags of number literals that are equal to a value just when they are identical to it.
    pub identical_number_tags: &'static [&'static str],
    /// Modifiers of a class that has no instances of its own.
    pub abstract_modifiers: &'static [&'static str],
    /// Names under which a file offers its main function, which is then named after the file.
    pub main_exports: &'static [&'static str],
    /// The provider that an assertion without a subject checks.
    pub implicit_subject: Option<&'static str>,
    /// Doc tags, or headings of a doc comment's sections, that declare an error.
    pub error_tags: &'static [&'static str],
    /// Doc tags, or headings of a doc comment's sections, that describe parameters.
    pub parameter_tags: &'static [&'static str],
}

#[derive(Clone, Copy)]
pub enum Size {
    Member(&'static str),
    Method(&'static str),
    Function(&'static str),
}

impl Words {
    pub const NONE: Words = Words {
        types: &[],
        any_types: &[],
        null_types: &[],
        optional_types: &[],
        awaited_types: &[],
        error_endings: &[],
        error_constants: &[],
        outcome_members: &[],
        path_variable: |_| None,
        path_ends: &[],
        path_formats: &[],
        resource_folders: &[],
        failure_texts: &[],
        not_a_number: &[],
        type_members: &[],
        constructing_method: None,
        after_construction: None,
        field_modifiers: &[],
        size: None,
        identical_number_tags: &[],
        abstract_modifiers: &[],
        main_exports: &[],
        implicit_subject: None,
        error_tags: &[],
        parameter_tags: &[],
    };

    pub(crate) fn type_kind(&self, name: &str) -> Option<TypeKind> {
        self.types.iter().find(|(_, names)| names.contains(&name)).map(|(kind, _)| *kind)
    }

    pub(crate) fn outcome_of(&self, name: &str) -> Option<OutcomeMember> {
        let word: String =
            name.chars().filter(char::is_ascii_alphabetic).map(|letter| letter.to_ascii_lowercase()).collect();
        let bare = ["get", "is", "has"].iter().find_map(|prefix| word.strip_prefix(prefix)).unwrap_or(&word);
        self.outcome_members.iter().find(|(_, names)| names.contains(&&*word) || names.contains(&bare)).map(|row| row.0)
    }

    pub(crate) fn is_error_type(&self, name: &str) -> bool {
        self.error_endings.iter().any(|ending| name.ends_with(ending)) && name.starts_with(char::is_uppercase)
    }

    pub(crate) fn is_error_constant(&self, name: &str) -> bool {
        let mut rests = self.error_constants.iter().filter_map(|word| name.strip_prefix(word));
        rests.any(|rest| rest.starts_with(char::is_uppercase) || rest.is_empty() && !name.contains(char::is_lowercase))
    }
}
