//! Annotations that are written as strings: `"Crate | None"`, `list["Crate"]`.

use testaudit_ir::{Draft, Kind, Role, Span};

/// Brackets within brackets.
const DEEPEST: usize = 12;

/// Replaces each string that stands for a type by that type. One that is more than names, subscripts, unions and plain
/// literals stays a string.
pub(super) fn unquote(annotation: &mut Draft<'_>) {
    let types = match (annotation.kind, annotation.children.first().map(|first| &*first.text)) {
        (Kind::Text, _) => {
            if let Some(parsed) = parse(annotation) {
                // Code that reads annotations can tell the two spellings apart.
                *annotation = parsed.tag("quoted").role(annotation.role);
            }
            return;
        }
        (Kind::Index, Some("Literal")) => 0,
        (Kind::Index, Some("Annotated")) => 2,
        (Kind::Index | Kind::Operator, _) => usize::MAX,
        _ => 0,
    };
    annotation.children.iter_mut().take(types).for_each(unquote);
}

fn parse<'s>(string: &Draft<'_>) -> Option<Draft<'s>> {
    // Only without a prefix or an escape does each character of the text stand where its span says.
    (string.span.range().len() == string.text.len() + 2).then_some(())?;
    let mut parser = Parser { rest: &string.text, end: string.span.end - 1 };
    parser.union(0).filter(|parsed| parser.rest.trim().is_empty() && !parsed.kind.is_literal())
}

struct Parser<'t> {
    rest: &'t str,
    /// Where the text ends in the file.
    end: u32,
}

impl<'t> Parser<'t> {
    fn union<'s>(&mut self, depth: usize) -> Option<Draft<'s>> {
        let mut union = self.term(depth)?;
        for _ in 0..DEEPEST {
            if !self.takes('|') {
                return Some(union);
            }
            let next = self.term(depth)?;
            union =
                Draft::new(Kind::Operator, union.span.to(next.span)).text("|").children(Role::Operand, [union, next]);
        }
        None
    }

    fn term<'s>(&mut self, depth: usize) -> Option<Draft<'s>> {
        let mut term = self.atom().filter(|_| depth < DEEPEST)?;
        for _ in 0..DEEPEST {
            if !self.takes('.') {
                break;
            }
            let name = self.atom().filter(|name| name.kind == Kind::Name)?;
            term = Draft::new(Kind::Member, term.span.to(name.span)).text(name.text).child(Role::Object, term);
        }
        if !self.takes('[') {
            return Some(term);
        }
        let mut index = Draft::new(Kind::Index, term.span).child(Role::Object, term);
        index.push(Role::Argument, self.union(depth + 1)?);
        while self.takes(',') {
            index.push(Role::Argument, self.union(depth + 1)?);
        }
        self.takes(']').then_some(())?;
        index.span.end = self.position();
        Some(index)
    }

    fn atom<'s>(&mut self) -> Option<Draft<'s>> {
        self.rest = self.rest.trim_start();
        let (start, first) = (self.position(), self.rest.chars().next()?);
        let (kind, text) = if matches!(first, '\'' | '"') {
            (Kind::Text, self.advance(self.rest[1..].find(first)? + 2).trim_matches(first))
        } else {
            let length = self.rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(self.rest.len());
            match self.advance(length) {
                "None" => (Kind::Null, ""),
                word if word.parse::<u64>().is_ok_and(|number| number.to_string() == word) => (Kind::Integer, word),
                word if word.starts_with(|it: char| !it.is_ascii_digit()) && !matches!(word, "True" | "False") => {
                    (Kind::Name, word)
                }
                _ => return None,
            }
        };
        Some(Draft::new(kind, Span { start, end: self.position() }).text(text.to_owned()))
    }

    fn takes(&mut self, wanted: char) -> bool {
        let rest = self.rest.trim_start().strip_prefix(wanted);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn advance(&mut self, length: usize) -> &'t str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn position(&self) -> u32 {
        self.end - self.rest.len() as u32
    }
}
