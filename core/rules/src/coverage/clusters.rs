//! Classes of values for a parameter that declares none of its own.

use testaudit_analysis::credentials::observed::unlabelled;
use testaudit_analysis::evaluate::Observed;

/// The value's cluster in words; `None` for a value that is not known.
pub(super) fn cluster(value: &Observed) -> Option<String> {
    let value = unlabelled(value);
    Some(match value {
        Observed::Unknown => return None,
        Observed::Missing | Observed::Null => "null or missing".to_owned(),
        Observed::Integer(_) | Observed::Float(_) => of_number(value.number()?),
        Observed::Text { start, length } => of_text(start, *length),
        Observed::Character(character) => of_text(character.encode_utf8(&mut [0; 4]), 1),
        Observed::List { length } => of_collection(*length),
        Observed::Record { class: None, size, .. } => of_collection(*size),
        Observed::Record { class: Some(name), .. } | Observed::Opaque(name) => format!("a {name}"),
        Observed::Boolean(_) | Observed::Symbol(_) | Observed::Member { .. } => value.to_string(),
    })
}

/// Text in a URL or command line counts as the number that it is parsed to.
pub(super) fn cluster_of_parsed(value: &Observed) -> Option<String> {
    value.number().map(of_number).or_else(|| cluster(value))
}

fn of_number(number: f64) -> String {
    let sign = if number < 0.0 { "negative" } else { "positive" };
    match number.abs() {
        0.0 => "zero".to_owned(),
        size if size.is_nan() => "not a number".to_owned(),
        size if size.is_infinite() => format!("{sign} infinity"),
        size => match size.log10().floor() as i32 {
            0 => format!("{sign}, 1 digit"),
            magnitude if magnitude > 0 => format!("{sign}, {} digits", magnitude + 1),
            magnitude => format!("{sign}, about 1e{magnitude}"),
        },
    }
}

fn of_text(start: &str, length: usize) -> String {
    type Class = (&'static str, fn(char) -> bool);
    const CLASSES: [Class; 6] = [
        ("lower case", |character| character.is_ascii_lowercase()),
        ("upper case", |character| character.is_ascii_uppercase()),
        ("digits", |character| character.is_ascii_digit()),
        ("spaces", |character| character.is_ascii_whitespace() || character.is_ascii_control()),
        ("punctuation", |character| character.is_ascii_punctuation()),
        ("non-ASCII", |character| !character.is_ascii()),
    ];
    let Some(magnitude) = length.checked_ilog10() else { return "empty text".to_owned() };
    let present: Vec<_> = CLASSES.iter().filter(|(_, holds)| start.chars().any(holds)).map(|(name, _)| *name).collect();
    format!(
        "text of {} to {} characters: {}",
        10_usize.pow(magnitude),
        10_usize.pow(magnitude + 1) - 1,
        present.join(" + ")
    )
}

fn of_collection(size: usize) -> String {
    ["an empty collection", "a collection of one", "a collection of many"][size.min(2)].to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_differ_by_sign_and_magnitude() {
        let of = |number| cluster(&Observed::Integer(number));
        assert_eq!(of(21), of(58));
        assert!(of(7) != of(15) && of(7) != of(-7) && of(0) != of(1));
    }

    #[test]
    fn texts_differ_by_characters_and_magnitude_of_length() {
        let of = |text| cluster(&Observed::text(text));
        assert_eq!(of("rent"), of("gift"));
        assert!(of("rent") != of("Rent") && of("rent") != of("") && of("rent") != of("subscription"));
    }
}
