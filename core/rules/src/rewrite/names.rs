//! Names for a table and its columns.

use super::Dialect;

/// Words that a name should not end in.
const LOOSE_ENDS: &str = "a after an and are as at be before by can does for from has if in into is no not of on only or \
    should than that the to using via when with without";

/// The first of `name`, `name_value`, `name2`… that is free.
pub(super) fn free(dialect: &Dialect, name: &str, suffix: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let worded = [name.to_owned(), joined(dialect, name, suffix)];
    let is_free = |name: &String| !is_taken(name) && !is_reserved(dialect, name);
    let worded = worded.into_iter().take(if name == suffix { 1 } else { 2 });
    worded.chain((2..).map(|number| format!("{name}{number}"))).find(is_free).unwrap_or_default()
}

pub(super) fn is_reserved(dialect: &Dialect, name: &str) -> bool {
    dialect.reserved.split(' ').any(|word| word == name)
}

/// A parameter's or key's name as a variable would have it: `maxLength` for `MaxLength`, `url` for `URL`.
pub(super) fn of_variable(name: &str) -> String {
    let capitals = name.chars().take_while(char::is_ascii_uppercase).count();
    let starts_word = capitals > 1 && name[capitals..].starts_with(char::is_lowercase);
    let (head, tail) = name.split_at(capitals - usize::from(starts_word));
    head.to_lowercase() + tail
}

/// What the tests' names have in common, filled out with the name of what they test.
pub(super) fn of_table(dialect: &Dialect, names: &[&str], subject: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let all: Vec<_> = names.iter().map(|name| words(name)).collect();
    let first = &all[0];
    let shortest = all.iter().map(Vec::len).min().unwrap_or(0);
    let same_start = (0..shortest).take_while(|&at| all.iter().all(|name| name[at] == first[at])).count();
    let is_same_end = |back: &usize| all.iter().all(|name| name[name.len() - back] == first[first.len() - back]);
    let same_end = (1..=shortest - same_start).take_while(is_same_end).count();

    let plain = |word: &str| word.trim_matches('_').to_lowercase();
    let is_loose = |word: &&str| plain(word).is_empty() || LOOSE_ENDS.split(' ').any(|loose| loose == plain(word));
    let start = &first[..first[..same_start].iter().rposition(|word| !is_loose(word)).map_or(0, |last| last + 1)];
    let (middle, end) = first[same_start..].split_at(first.len() - same_start - same_end);
    // Where `_` divides phrases of several words, an end is a whole phrase.
    let is_phrased = names[0].contains('_');
    let end: String = end.iter().copied().skip_while(|word| is_phrased && !word.starts_with('_')).collect();
    let is_in_middle =
        |name: &[&str], word: &str| name[same_start..name.len() - same_end].iter().any(|it| plain(it) == plain(word));
    let is_shared = |word: &&str| !is_loose(word) && all.iter().all(|name| is_in_middle(name, word));
    let shared: Vec<_> = middle.iter().copied().filter(is_shared).collect();

    let (says_something, start) = (start.iter().any(|word| plain(word) != "test"), start.concat());
    let name = match subject {
        _ if says_something && !is_taken(&start) => start,
        _ if says_something => start + &end,
        _ if !shared.is_empty() => joined(dialect, &start, &shared.join("_")) + &end,
        "" if start.is_empty() || end.is_empty() => joined(dialect, names[0], "cases"),
        _ if !end.is_empty() && (is_loose(&subject) || plain(&end).contains(&plain(subject))) => {
            joined(dialect, &start, &end)
        }
        _ => joined(dialect, &start, subject) + &end,
    };
    free(dialect, &name, "cases", is_taken)
}

/// Each with the `_` before it.
fn words(name: &str) -> Vec<&str> {
    let pairs = name.char_indices().zip(name.char_indices().skip(1));
    let starts = pairs.filter_map(|((_, before), (offset, letter))| {
        let is_capital = letter.is_uppercase() && !before.is_uppercase();
        let is_number = letter.is_numeric() && !before.is_numeric();
        (before != '_' && (letter == '_' || is_capital || is_number)).then_some(offset)
    });
    let bounds: Vec<_> = [0].into_iter().chain(starts).chain([name.len()]).collect();
    bounds.windows(2).map(|bounds| &name[bounds[0]..bounds[1]]).collect()
}

pub(super) fn joined(dialect: &Dialect, start: &str, more: &str) -> String {
    let mut name = start.to_owned();
    for word in words(more).into_iter().map(|word| word.trim_matches('_')).filter(|word| !word.is_empty()) {
        if name.is_empty() {
            name = word.to_lowercase();
        } else if dialect.is_snake_case {
            name = format!("{name}_{}", word.to_lowercase());
        } else {
            let mut letters = word.chars();
            name.extend(letters.next().into_iter().flat_map(char::to_uppercase));
            name.extend(letters);
        }
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dialect(is_snake_case: bool) -> Dialect {
        Dialect {
            comment: "#",
            directives: &[],
            heredoc: None,
            reserved: "in",
            is_snake_case,
            columns_are_variables: true,
            runners: &[],
            name_filters: &[],
            counters: &[],
            doc_example: None,
            implicit_imports: &[],
            date_builders: &[],
        }
    }

    #[test]
    fn a_table_is_named_after_what_its_tests_share() {
        for (names, expected) in [
            (["test_refund_for_a_tyre", "test_refund_for_an_outage"], "test_refund"),
            (["test_int_raises", "test_text_raises"], "test_parse_value_raises"),
            (["test_taken_1", "test_taken_2"], "test_taken_cases"),
            (["TestFareOfACommute", "TestFareOfAnErrand"], "TestFare"),
            (["test_type_choice", "test_choice_of_signs"], "test_choice"),
            (["TestQuickParseValue", "TestSlowParseValue"], "TestParseValue"),
            (["skillAdminMayParseValueOfSkill", "superAdminMayParseValueOfSkill"], "adminMayParseValueOfSkill"),
            (["aLowBattery", "aFullOne"], "parseValue"),
        ] {
            let dialect = dialect(names[0].contains('_'));
            assert_eq!(of_table(&dialect, &names, "parseValue", |name| name == "test_taken"), expected);
        }
    }

    #[test]
    fn a_column_avoids_keywords_and_names_in_use() {
        assert_eq!(free(&dialect(true), "in", "value", |_| false), "in_value");
        assert_eq!(free(&dialect(false), "value", "value", |name| name == "value"), "value2");
        assert_eq!(["URL", "HTTPPort", "MaxLength"].map(of_variable), ["url", "httpPort", "maxLength"]);
    }
}
