//! The rows of a `@CsvSource`, read as JUnit reads them.

use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node};

use crate::annotations::{Annotation, constant_text};

/// A record with the expression that it is written in; `None` stands for null.
type Record<'w> = (Node<'w>, Vec<Option<String>>);

struct Dialect {
    delimiter: String,
    quote: String,
    trims: bool,
    empty: String,
    nulls: Vec<String>,
}

/// `None` if any part is no constant, or a quote is left open.
pub(super) fn records<'w>(link: &Link<'w>, source: &Annotation<'w>) -> Option<Vec<Record<'w>>> {
    let option = |name: &str, usual: &str| {
        source.element(name).map_or(Some(usual.to_owned()), |given| constant_text(link, given))
    };
    let is_set = |name: &str, value: &str| {
        source.element(name).is_some_and(|given| given.is(Kind::Boolean) && given.text() == value)
    };
    let dialect = Dialect {
        delimiter: option("delimiterString", &option("delimiter", ",")?).filter(|delimiter| !delimiter.is_empty())?,
        quote: option("quoteCharacter", "'").filter(|quote| !quote.is_empty())?,
        trims: !is_set("ignoreLeadingAndTrailingWhitespace", "false"),
        empty: option("emptyValue", "")?,
        nulls: source.texts(link, "nullValues")?,
    };
    let mut records = Vec::new();
    for line in source.values("value") {
        records.push((line, dialect.fields(&constant_text(link, line)?)?));
    }
    if let Some(block) = source.element("textBlock") {
        let (text, comment) = (constant_text(link, block)?, option("commentCharacter", "#")?);
        for line in text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with(&comment)) {
            records.push((block, dialect.fields(line)?));
        }
    }
    Some(records.into_iter().skip(usize::from(is_set("useHeadersInDisplayName", "true"))).collect())
}

impl Dialect {
    fn fields(&self, line: &str) -> Option<Vec<Option<String>>> {
        let is_padding = |character: char| self.trims && character <= ' ' && !self.delimiter.contains(character);
        let (mut fields, mut rest) = (Vec::new(), Some(line));
        while let Some(start) = rest.map(|text| text.trim_start_matches(is_padding)) {
            let (quoted, tail) = match start.strip_prefix(&self.quote) {
                Some(inside) => self.quoted(inside).map(|(value, tail)| (Some(value), tail))?,
                None => (None, start),
            };
            let (plain, next) =
                tail.split_once(&self.delimiter).map_or((tail, None), |(plain, next)| (plain, Some(next)));
            let value = match (quoted, plain.trim_end_matches(is_padding)) {
                (Some(value), "") if value.is_empty() => Some(self.empty.clone()),
                (quoted, "") => quoted,
                (None, plain) => Some(plain.to_owned()),
                (Some(_), _) => return None,
            };
            fields.push(value.filter(|value| !self.nulls.contains(value)));
            rest = next;
        }
        Some(fields)
    }

    /// The text up to the closing quote, in which a doubled quote is one, and what follows.
    fn quoted<'a>(&self, mut rest: &'a str) -> Option<(String, &'a str)> {
        let mut value = String::new();
        loop {
            let (part, after) = rest.split_once(&self.quote)?;
            value.push_str(part);
            let Some(more) = after.strip_prefix(&self.quote) else { return Some((value, after)) };
            value.push_str(&self.quote);
            rest = more;
        }
    }
}
