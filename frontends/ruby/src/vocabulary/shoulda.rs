//! shoulda's matchers. Each validates a model with values of its own, and looks at the errors of one attribute.

use testaudit_analysis::evaluate::{Arguments, Data, Machine, Value};
use testaudit_ir::{Kind, Node};

use super::enums;
use super::models::{is_model, try_value};
use crate::resolve::{class_named, full_name};

/// Set while the subject of a matcher is evaluated. An empty model that is built then is never validated as it is.
const FINDING_THE_MODEL: &str = "finding the model of a matcher";

/// Each comparison, with whether it lets through the numbers just below its bound, on it, and just above it.
const COMPARISONS: &[(&str, [bool; 3])] = &[
    ("is_greater_than", [false, false, true]),
    ("is_greater_than_or_equal_to", [false, true, true]),
    ("is_equal_to", [false, true, false]),
    ("is_other_than", [true, false, true]),
    ("is_less_than", [true, false, false]),
    ("is_less_than_or_equal_to", [true, true, false]),
];

/// The longest text that is written out for a length.
const LONGEST_TEXT: i128 = 1 << 20;

/// A value, and whether the attribute must accept it.
type Trial<'w> = (Value<'w>, bool);

struct Matcher<'w> {
    /// The matcher itself, and then its qualifiers.
    links: Vec<(&'w str, Arguments<'w>)>,
}

impl<'w> Matcher<'w> {
    fn link(&self, name: &str) -> Option<&Arguments<'w>> {
        self.links.iter().find(|(own, _)| *own == name).map(|(_, arguments)| arguments)
    }

    fn value(&self, name: &str) -> Option<&Value<'w>> {
        self.link(name)?.positional.first()
    }

    fn has(&self, name: &str) -> bool {
        self.link(name).is_some()
    }
}

pub(super) fn is_an_empty_subject(machine: &Machine<'_, '_>, arguments: &Arguments<'_>) -> bool {
    machine.recall(FINDING_THE_MODEL).is_some_and(|it| !it.is_null()) && arguments.values().next().is_none()
}

/// The outcomes that a matcher claims, given the calls of its chain.
pub(super) fn run<'w>(
    machine: &mut Machine<'_, 'w>,
    subject: Node<'w>,
    links: &[Node<'w>],
    is_negated: bool,
) -> Option<Vec<Value<'w>>> {
    let (model, node) = (model_of(machine, subject), links[0]);
    let class = machine.class_of(&model).filter(|class| is_model(machine.link(), *class))?;
    let links = links.iter().map(|link| (link.name().unwrap_or_default(), machine.arguments(*link))).collect();
    let (matcher, name) = (Matcher { links }, node.name()?);
    let attribute = matcher.value("for").or(matcher.value(name))?.string()?.to_owned();
    let mut trials = match (name, is_negated) {
        ("allow_value" | "allow_values", _) => {
            let given = matcher.link(name)?;
            let values = given.positional.iter().cloned().chain(given.open.then(Value::unknown));
            values.map(|value| (value, !is_negated)).collect()
        }
        ("validate_presence_of", true) => vec![(Data::Null.into(), true)],
        // Any of its values may be the one that keeps it from matching.
        (_, true) if name.starts_with("validate_") => vec![(Value::unknown(), true)],
        (_, true) => Vec::new(),
        (_, false) => trials(machine, &matcher, name, model.field(&attribute)),
    };
    trials.extend((matcher.has("allow_nil") && !is_negated).then(|| (Data::Null.into(), true)));
    trials.extend((matcher.has("allow_blank") && !is_negated).then(|| (Value::text(""), true)));
    if trials.is_empty() {
        // It reads a declaration of the class, which is no evidence for any attribute.
        return Some(vec![try_value(machine, class, "", Value::unknown(), node)]);
    }
    let outcome =
        |(value, is_valid): Trial<'w>| try_value(machine, class, &attribute, value, node).as_failure(!is_valid);
    Some(trials.into_iter().map(outcome).collect())
}

/// In a class of Minitest that names no subject, it is a new object of the class that the test is named after.
fn model_of<'w>(machine: &mut Machine<'_, 'w>, subject: Node<'w>) -> Value<'w> {
    machine.remember(FINDING_THE_MODEL, Value::unknown());
    let model = machine.evaluate(subject);
    machine.remember(FINDING_THE_MODEL, Data::Null.into());
    let by_name = || {
        let test = subject.enclosing(Kind::Class).filter(|_| subject.text() == "subject" && !model.is_known())?;
        class_named(machine.link(), test, full_name(test)?.strip_suffix("Test")?)
    };
    by_name().map_or(model.clone(), Value::instance)
}

fn trials<'w>(
    machine: &mut Machine<'_, 'w>,
    matcher: &Matcher<'w>,
    name: &str,
    own: Option<Value<'w>>,
) -> Vec<Trial<'w>> {
    match name {
        "validate_presence_of" if matcher.has("allow_nil") => vec![(Value::text(""), false)],
        "validate_presence_of" => vec![(Data::Null.into(), false)],
        "validate_absence_of" => vec![(Value::text("an arbitrary value"), false)],
        "validate_acceptance_of" => vec![(Data::Boolean(false).into(), false)],
        "validate_uniqueness_of" => vec![(own.filter(|it| !it.is_null()).unwrap_or_else(|| Value::text("a")), false)],
        "validate_confirmation_of" => vec![(Value::text("same value"), true), (Value::text("different value"), false)],
        "validate_length_of" => lengths(matcher),
        "validate_numericality_of" => [vec![(Value::text("abcd"), false)], numbers(matcher)].concat(),
        "validate_comparison_of" => numbers(matcher),
        "validate_inclusion_of" => members(machine, matcher, true),
        "validate_exclusion_of" => members(machine, matcher, false),
        // It compares the members with those that the class declares, so a change to any of them fails it.
        "define_enum_for" => {
            let listed =
                matcher.link("with_values").map(|it| it.positional.first().cloned().unwrap_or(it.keyword_record()));
            match listed.map(|listed| enums::listed_members(machine, &listed)) {
                Some(Some(members)) => members.iter().map(|(name, _)| (enums::symbol(name), true)).collect(),
                Some(None) => vec![(Value::unknown(), true)],
                None => Vec::new(),
            }
        }
        _ if name.starts_with("validate_") => vec![(Value::unknown(), false)],
        _ => Vec::new(),
    }
}

fn lengths<'w>(matcher: &Matcher<'w>) -> Vec<Trial<'w>> {
    let text = |bound: &Value<'w>, step: i128| match bound.integer().map(|length| length + step) {
        Some(..0) => None,
        Some(length @ ..=LONGEST_TEXT) => Some((Value::text(&"x".repeat(length as usize)), step == 0)),
        _ => Some((Value::unknown(), step == 0)),
    };
    let bounds = [("is_at_least", -1), ("is_equal_to", -1), ("is_at_most", 1), ("is_equal_to", 1)].into_iter();
    let bounds = bounds.filter_map(|(name, outwards)| Some((matcher.value(name)?, outwards)));
    bounds.flat_map(|(bound, outwards)| [text(bound, 0), text(bound, outwards)]).flatten().collect()
}

fn numbers<'w>(matcher: &Matcher<'w>) -> Vec<Trial<'w>> {
    let kinds = [("only_integer", Data::Float(0.1)), ("odd", Data::Integer(2)), ("even", Data::Integer(1))];
    let mut trials: Vec<_> =
        kinds.into_iter().filter(|(kind, _)| matcher.has(kind)).map(|(_, it)| (it.into(), false)).collect();
    let step = if matcher.has("odd") || matcher.has("even") { 2 } else { 1 };
    for (name, outcomes) in COMPARISONS {
        let around = matcher.value(name).into_iter().flat_map(|bound| [-step, 0, step].map(|it| shifted(bound, it)));
        trials.extend(around.zip(*outcomes));
    }
    trials.extend(matcher.value("is_in").into_iter().flat_map(|range| ends(range, true)));
    trials
}

/// `in_array` and `in_range`, whose members are accepted if `are_valid`.
fn members<'w>(machine: &mut Machine<'_, 'w>, matcher: &Matcher<'w>, are_valid: bool) -> Vec<Trial<'w>> {
    if let Some(range) = matcher.value("in_range") {
        // The matcher takes zero for the lowest number.
        let is_tried = |(value, _): &Trial<'w>| value.integer() != Some(-1) || !starts_at_zero(range);
        return ends(range, are_valid).into_iter().filter(is_tried).collect();
    }
    let listed =
        matcher.value("in_array").and_then(|list| machine.elements(list)).unwrap_or_else(|| vec![Value::unknown()]);
    let outside = match listed.first().map(|member| &member.data) {
        Some(Data::Boolean(_)) => None,
        Some(Data::Integer(_)) => Some(Data::Integer(123_456_789).into()),
        _ => Some(Value::text("shoulda-matchers test string")),
    };
    let outside = outside.filter(|_| are_valid).map(|value| (value, false));
    listed.into_iter().map(|member| (member, are_valid)).chain(outside).collect()
}

fn starts_at_zero(range: &Value<'_>) -> bool {
    matches!(&range.data, Data::Range(range) if range.0.integer() == Some(0))
}

/// The ends of a range, and the numbers just outside it.
fn ends<'w>(range: &Value<'w>, is_valid_inside: bool) -> Vec<Trial<'w>> {
    let Data::Range(range) = &range.data else { return vec![(Value::unknown(), true), (Value::unknown(), false)] };
    let last = shifted(&range.1, if range.2 { 0 } else { -1 });
    let outside = [shifted(&range.0, -1), shifted(&last, 1)].map(|value| (value, !is_valid_inside));
    [range.0.clone(), last].map(|value| (value, is_valid_inside)).into_iter().chain(outside).collect()
}

fn shifted<'w>(number: &Value<'w>, step: i128) -> Value<'w> {
    match number.data {
        Data::Integer(number) => Data::Integer(number.saturating_add(step)).into(),
        Data::Float(number) => Data::Float(number + step as f64).into(),
        _ => Value::unknown(),
    }
}
