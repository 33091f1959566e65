//! Strings, and conversions to and from them.

use std::rc::Rc;

use testaudit_ir::{Node, limits};

use super::comparisons::{check, decided};
use super::value::Signal;
use super::{Builtin, Data, HOLE, Machine, Term, Test, TypeKind, Value};

impl<'w> Machine<'_, 'w> {
    pub(super) fn text_builtin(&mut self, builtin: Builtin, operands: &[Value<'w>]) -> Option<Value<'w>> {
        let first = operands.first()?;
        let is_input = matches!(first.data, Data::Input(_));
        let value = match builtin {
            Builtin::ToNumber
            | Builtin::ToInteger
            | Builtin::ToText
            | Builtin::ToSymbol
            | Builtin::Trim
            | Builtin::ParseJson
                if is_input =>
            {
                first.clone()
            }
            Builtin::UpperCase | Builtin::LowerCase if is_input => first.ignoring_case(),
            Builtin::StartsWith => self.text_test(first, operands.get(1)?, ("^", "")),
            Builtin::EndsWith => self.text_test(first, operands.get(1)?, ("", "$")),
            Builtin::Matches => {
                pattern_test(first, operands.get(1)?, false).or_else(|| pattern_test(&operands[1], first, false))?
            }
            Builtin::MatchesWhole => pattern_test(first, operands.get(1)?, true)?,
            Builtin::ToNumber => number(first)?,
            Builtin::ToInteger => Data::Integer(
                number(first)?
                    .integer()
                    .or_else(|| first.number().filter(|number| number.is_finite()).map(|number| number as i128))?,
            )
            .into(),
            Builtin::ToText => Some(first.sketch())
                .filter(|text| text.chars().any(|character| character != HOLE) || text.is_empty())
                .map(|text| Value::text(&text))?,
            Builtin::ToSymbol => Data::Symbol(first.string()?.into()).into(),
            Builtin::Minimum | Builtin::Maximum => extreme(builtin == Builtin::Maximum, operands)?,
            Builtin::Repeat => self.repeated(first, operands.get(1)?),
            Builtin::UpperCase => Value::text(&first.string()?.to_uppercase()),
            Builtin::LowerCase => Value::text(&first.string()?.to_lowercase()),
            Builtin::Trim if operands.len() == 1 => Value::text(first.string()?.trim()),
            Builtin::Join => {
                let separator = operands.iter().find_map(Value::string).unwrap_or_default().to_owned();
                let parts = self.elements(operands.iter().find(|operand| operand.string().is_none())?)?;
                self.joined(&parts, &separator)
            }
            Builtin::Split if operands.len() > 2 => return None,
            Builtin::Split if operands.get(1).and_then(Value::string) == Some("") && first.string()?.is_ascii() => {
                Value::list(self.elements(first)?)
            }
            Builtin::Split => Value::list(match operands.get(1) {
                Some(separator) => first
                    .string()?
                    .split(separator.string().filter(|text| !text.is_empty())?)
                    .map(Value::text)
                    .collect(),
                None => first.string()?.split_whitespace().map(Value::text).collect(),
            }),
            Builtin::Format => self.formatted(first, &operands[1..]),
            Builtin::ParseJson => super::schema::from_json(&serde_json::from_str(first.string()?).ok()?),
            _ => return None,
        };
        Some(operands.iter().fold(value, Value::traced_to))
    }

    /// The character that a value is, where it stands in the place of this type and that is a number.
    pub(super) fn character(&self, value: &Value<'w>, wanted: Option<Node<'w>>) -> Option<char> {
        let Data::Text(text) = &value.data else { return None };
        let character = text.parse().ok().filter(|_| self.semantics.characters_are_numbers)?;
        (self.type_kind(wanted?) == Some(TypeKind::Integer)).then_some(character)
    }

    /// The parts as one text, with a hole for each that is not known.
    pub(super) fn joined(&mut self, parts: &[Value<'w>], separator: &str) -> Value<'w> {
        let unknown = Value::derived(parts);
        if unknown.depends_on_input() {
            return unknown;
        }
        let size: usize = parts
            .iter()
            .map(|part| if let Data::Text(text) | Data::Sketch(text) = &part.data { text.len() } else { 0 })
            .sum();
        self.steps_left = self.steps_left.saturating_sub(size / 1024);
        if size > limits::MAX_BUILT_TEXT {
            return unknown;
        }
        let text = parts.iter().map(Value::sketch).collect::<Vec<_>>().join(separator);
        Value { data: Value::text(&text).data, ..unknown }
    }

    pub(super) fn formatted(&mut self, template: &Value<'w>, values: &[Value<'w>]) -> Value<'w> {
        let Some(mut rest) = template.string() else { return Value::derived(values.iter().chain([template])) };
        let (mut parts, mut values) = (Vec::new(), values.iter());
        while let Some(start) = rest.find(['%', '{']) {
            let (before, directive) = rest.split_at(start);
            let closes = |character: char| {
                if directive.starts_with('{') {
                    character == '}'
                } else {
                    character.is_ascii_alphabetic() || character == '%'
                }
            };
            let length = directive[1..].find(closes).map_or(1, |end| end + 2);
            parts.push(Value::text(before));
            let (part, length) = match &directive[..length] {
                "%%" => (Value::text("%"), length),
                "%d" | "%s" | "%v" | "{}" => (values.next().cloned().unwrap_or_default(), length),
                // A brace of a JSON body is no placeholder.
                braced
                    if braced.starts_with('{')
                        && !braced[1..].starts_with(|next: char| next.is_alphanumeric() || ":!".contains(next)) =>
                {
                    (Value::text("{"), 1)
                }
                _ => (Value::derived(values.next()), length),
            };
            parts.push(part);
            rest = &directive[length..];
        }
        parts.push(Value::text(rest));
        self.joined(&parts, "")
    }

    /// Whether `text` holds `part`, anchored at either end.
    pub(super) fn text_test(&self, text: &Value<'w>, part: &Value<'w>, anchors: (&str, &str)) -> Value<'w> {
        if text.signal == Signal::Error {
            self.note_clue(part);
        }
        let known = text.string().zip(part.string()).map(|(text, part)| match anchors {
            ("^", _) => text.starts_with(part),
            (_, "$") => text.ends_with(part),
            _ => text.contains(part),
        });
        match (&text.data, part.string()) {
            (Data::Input(term), Some(part)) => {
                check(term, Test::Matches([anchors.0, &regex_lite::escape(part), anchors.1].concat()), text)
            }
            _ => decided(
                known,
                &[text, part],
                if text.signal == Signal::Error { Signal::Failed(true) } else { Signal::None },
            ),
        }
    }
}

impl<'w> Value<'w> {
    /// An input as a guard sees it that does not tell upper from lower case.
    pub fn ignoring_case(&self) -> Value<'w> {
        let Data::Input(term) = &self.data else { return self.clone() };
        Value { data: Data::Input(Rc::new(Term { ignores_case: true, ..Term::clone(term) })), ..self.clone() }
    }
}

/// The source of a pattern literal or text, with its flags inline.
pub(super) fn pattern_source(pattern: &Value<'_>) -> Option<String> {
    match &pattern.data {
        Data::Pattern(node) => {
            let flags: String = node.tag().chars().filter(|flag| "ixs".contains(*flag)).collect();
            Some(if flags.is_empty() { node.text().to_owned() } else { format!("(?{flags}){}", node.text()) })
        }
        _ => pattern.string().map(str::to_owned),
    }
}

fn pattern_test<'w>(text: &Value<'w>, pattern: &Value<'w>, whole: bool) -> Option<Value<'w>> {
    let source = pattern_source(pattern).filter(|_| !matches!(text.data, Data::Pattern(_)))?;
    let source = if whole { format!("^(?:{source})$") } else { source };
    match &text.data {
        Data::Input(term) => Some(check(term, Test::Matches(source), text)),
        _ => Some(
            Data::Boolean(super::predicate::matches(
                &source,
                text.string().filter(|_| matches!(pattern.data, Data::Pattern(_)) || whole)?,
            )?)
            .into(),
        ),
    }
}

fn number<'w>(value: &Value<'w>) -> Option<Value<'w>> {
    match value.string().map(str::trim) {
        Some(text) => {
            text.parse().map(Data::Integer).ok().or_else(|| text.parse().map(Data::Float).ok()).map(Value::from)
        }
        None => value.number().map(|_| value.plain().clone()),
    }
}

/// The number that a language which converts by itself takes a text for.
pub(super) fn coerced_number<'w>(text: &str) -> Option<Data<'w>> {
    match text.trim() {
        "" => Some(Data::Integer(0)),
        text if text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.".contains(&byte)) => {
            Some(number(&Value::text(text)).map_or(Data::Float(f64::NAN), |number| number.data))
        }
        // It may have an exponent or a radix, or spell infinity.
        text => (!text.starts_with(|first: char| first.is_ascii_digit() || "+-.I".contains(first)))
            .then_some(Data::Float(f64::NAN)),
    }
}

fn extreme<'w>(is_maximum: bool, operands: &[Value<'w>]) -> Option<Value<'w>> {
    let numbers: Vec<_> = operands.iter().map(|operand| Some((operand.number()?, operand))).collect::<Option<_>>()?;
    let better = |best: (f64, _), next: (f64, _)| if (next.0 > best.0) == is_maximum { next } else { best };
    numbers.into_iter().reduce(better).map(|(_, value): (f64, &Value<'w>)| value.clone())
}
