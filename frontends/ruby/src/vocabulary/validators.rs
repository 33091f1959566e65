//! What each of ActiveModel's validators demands of one attribute.

use testaudit_analysis::evaluate::{Arguments, Builtin, Constraint, Data, Form, JsonType, Machine, Strength, Value};
use testaudit_ir::{Kind, Node, Role};

/// Options that make a validation depend on state that is not followed.
const CONDITIONS: &[&str] = &["if", "unless", "on", "except_on"];

/// The other options of `validates` that name no validator.
const OPTIONS: &[&str] = &["allow_nil", "allow_blank", "strict", "message"];

/// Who supplies an attribute.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    /// The caller does, and the value is validated as it was given.
    Caller,
    /// The caller does, but a column's type or a constructor may convert the value, such as `"3"` to `3`.
    Cast,
    /// The caller does, and `normalizes` then changes the value in a way that is not followed.
    Normalized,
    /// A default, a callback or an association may, where the caller does not.
    Model,
}

struct Validator<'w> {
    name: String,
    /// Its own, after those that it shares with the others of its call.
    options: Vec<(String, Value<'w>)>,
}

impl Validator<'_> {
    fn is_on(&self, option: &str) -> bool {
        let value = self.options.iter().rfind(|(name, _)| name == option).map(|(_, value)| value);
        value.is_some_and(|value| !value.is_null() && !matches!(value.data, Data::Boolean(false)))
    }

    fn allows_nil(&self) -> bool {
        self.is_on("allow_nil") || self.is_on("allow_blank")
    }
}

/// Whether a call, or a `with_options` around it, has a condition.
pub(super) fn is_conditional(call: Node<'_>) -> bool {
    with_outer_options(call).any(|call| CONDITIONS.iter().any(|condition| call.keyword(condition).is_some()))
}

/// The calls of `with_options` around a call, and then itself.
fn with_outer_options(call: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    call.ancestors().filter(|outer| outer.is(Kind::Call) && outer.name() == Some("with_options")).chain([call])
}

/// Declares what a `validates` or `validates_…_of` demands of the input for one of its attributes.
pub(super) fn constrain<'w>(machine: &mut Machine<'_, 'w>, call: Node<'w>, input: &Value<'w>, source: Source) {
    let is_in_a_branch = call.enclosing(Kind::Branch).is_some();
    let validators = validators(machine, call);
    for validator in &validators {
        let Some(mut found) = constraints(machine, validator) else {
            machine.note_unread(call);
            continue;
        };
        if source == Source::Model {
            found.retain(|constraint| !asks_for_any_value(constraint));
        }
        let is_obscured = source == Source::Normalized && validator.name != "presence";
        if is_obscured || is_in_a_branch || CONDITIONS.iter().any(|condition| validator.is_on(condition)) {
            found
                .first()
                .into_iter()
                .for_each(|_| machine.constrain(input, Constraint::Other, call, Strength::Documented));
        } else if validator.name == "uniqueness" {
            // Whether a value is taken depends on the database. Beside other rules it would only blur them.
            let is_alone = validators.len() == 1;
            found
                .into_iter()
                .filter(|_| is_alone)
                .for_each(|it| machine.constrain(input, it, call, Strength::Documented));
        } else {
            declare_forms(machine, validator, &found, input, source);
            let strength = if source == Source::Model { Strength::Documented } else { Strength::Enforced };
            found.into_iter().for_each(|constraint| declare(machine, validator, constraint, input, call, strength));
        }
    }
}

fn asks_for_any_value(constraint: &Constraint<'_>) -> bool {
    matches!(constraint, Constraint::Filled)
        || matches!(constraint, Constraint::MinimumLength(it) if it.integer() == Some(1))
}

fn validators<'w>(machine: &mut Machine<'_, 'w>, call: Node<'w>) -> Vec<Validator<'w>> {
    let written = with_outer_options(call).flat_map(|call| call.all(Role::Argument));
    let arguments =
        machine.listed_arguments(written.filter(|argument| matches!(argument.kind(), Kind::Entry | Kind::Spread)));
    if arguments.open {
        machine.note_unread(call);
    }
    let given = arguments.keyword_record().fields();
    if let Some(name) = call.name().and_then(|name| name.strip_prefix("validates_")?.strip_suffix("_of")) {
        return vec![Validator { name: name.to_owned(), options: given }];
    }
    let is_shared = |(name, _): &(String, Value<'w>)| CONDITIONS.contains(&&**name) || OPTIONS.contains(&&**name);
    let (shared, named): (Vec<_>, Vec<_>) = given.into_iter().partition(is_shared);
    let validator = |(name, value): (String, Value<'w>)| {
        let own = match value.data {
            Data::Boolean(false) | Data::Null => return None,
            Data::Boolean(true) => Vec::new(),
            Data::Object(_) if value.is_known() => value.fields(),
            // `length: 3..9` is short for `length: { in: 3..9 }`.
            _ => vec![(if name == "format" { "with" } else { "in" }.to_owned(), value)],
        };
        Some(Validator { name, options: [shared.clone(), own].concat() })
    };
    named.into_iter().filter_map(validator).collect()
}

/// `None` for a validator of the application or of a gem.
fn constraints<'w>(machine: &mut Machine<'_, 'w>, validator: &Validator<'w>) -> Option<Vec<Constraint<'w>>> {
    let name = validator.name.as_str();
    let of_option = |(option, value): &(String, Value<'w>)| of_option(machine, name, option, value.clone());
    let found: Vec<_> = validator.options.iter().flat_map(of_option).collect();
    Some(match name {
        "presence" if validator.is_on("allow_blank") => Vec::new(),
        "presence" => vec![Constraint::Filled],
        "length" | "size" | "inclusion" => found,
        "numericality" | "comparison" | "format" if !found.is_empty() => found,
        "numericality" | "comparison" | "format" | "exclusion" | "acceptance" | "absence" | "confirmation"
        | "uniqueness" => {
            vec![Constraint::Other]
        }
        _ => return None,
    })
}

fn of_option<'w>(
    machine: &mut Machine<'_, 'w>,
    validator: &str,
    option: &str,
    value: Value<'w>,
) -> Vec<Constraint<'w>> {
    let is_a_bound = matches!(option, "minimum" | "maximum" | "is") || option.contains("_than") || option == "equal_to";
    match (validator, option, &value.data) {
        // A method or a block gives the bound at run time.
        (_, _, Data::Symbol(_) | Data::Function(_)) if is_a_bound => vec![Constraint::Other],
        ("length" | "size", "in" | "within", _) => ends(&value, Constraint::MinimumLength, Constraint::MaximumLength),
        ("length" | "size", "minimum", _) => vec![Constraint::MinimumLength(value)],
        ("length" | "size", "maximum", _) => vec![Constraint::MaximumLength(value)],
        ("length" | "size", "is", _) => {
            vec![Constraint::MinimumLength(value.clone()), Constraint::MaximumLength(value)]
        }
        ("inclusion" | "numericality", "in" | "within", Data::Range(range)) if !range.2 && !range.1.is_null() => {
            let least = Some(range.0.clone()).filter(|least| !least.is_null()).map(Constraint::AtLeast);
            least.into_iter().chain([Constraint::Below(range.1.clone())]).collect()
        }
        ("inclusion" | "numericality", "in" | "within", Data::Range(_)) => {
            ends(&value, Constraint::AtLeast, Constraint::AtMost)
        }
        // Allowing both booleans only rules out `nil`.
        ("inclusion", "in" | "within", _) => match machine.elements(&value) {
            Some(members) if members.len() == 2 && members.iter().all(|it| matches!(it.data, Data::Boolean(_))) => {
                Vec::new()
            }
            members => vec![members.map_or(Constraint::Other, Constraint::OneOf)],
        },
        ("numericality" | "comparison", "greater_than", _) => vec![Constraint::Above(value)],
        ("numericality" | "comparison", "greater_than_or_equal_to", _) => vec![Constraint::AtLeast(value)],
        ("numericality" | "comparison", "less_than", _) => vec![Constraint::Below(value)],
        ("numericality" | "comparison", "less_than_or_equal_to", _) => vec![Constraint::AtMost(value)],
        ("numericality" | "comparison", "equal_to", _) => vec![Constraint::OneOf(vec![value])],
        ("numericality" | "comparison", "other_than" | "odd" | "even" | "in", _) => vec![Constraint::Other],
        ("format", "with", Data::Pattern(_)) => vec![Constraint::Matches(value)],
        _ => Vec::new(),
    }
}

/// The constraints that the closed ends of an integer range give.
fn ends<'w>(
    range: &Value<'w>,
    least: fn(Value<'w>) -> Constraint<'w>,
    most: fn(Value<'w>) -> Constraint<'w>,
) -> Vec<Constraint<'w>> {
    let Data::Range(range) = &range.data else { return vec![Constraint::Other] };
    let last = range.1.integer().filter(|_| !range.2);
    let last = last.map_or(range.1.clone(), |end| Data::Integer(end.saturating_sub(1)).into());
    let closed = [(least, range.0.clone()), (most, last)].into_iter().filter(|(_, end)| !end.is_null());
    closed.map(|(bound, end)| bound(end)).collect()
}

/// Unlike most libraries, ActiveModel also holds `nil` against a rule, unless it is told to allow that.
fn declare_forms<'w>(
    machine: &mut Machine<'_, 'w>,
    validator: &Validator<'w>,
    found: &[Constraint<'w>],
    input: &Value<'w>,
    source: Source,
) {
    let fails_for_nil = |constraint: &Constraint<'w>| match constraint {
        Constraint::MinimumLength(least) => least.integer().is_some_and(|least| least > 0),
        Constraint::OneOf(members) => !members.iter().any(Value::is_null),
        // `nil` is matched as an empty text.
        Constraint::Matches(written) if let Data::Pattern(pattern) = written.data => {
            regex_lite::Regex::new(pattern.text()).is_ok_and(|pattern| !pattern.is_match(""))
        }
        other => !matches!(other, Constraint::MaximumLength(_) | Constraint::Other | Constraint::Filled),
    };
    let is_numeric = validator.name == "numericality";
    let is_of_booleans = validator.name == "inclusion" && found.is_empty();
    let refuses_nil = (is_numeric || is_of_booleans || found.iter().any(fails_for_nil)) && !validator.allows_nil();
    let is_compared_as_given = validator.name == "inclusion" && source == Source::Caller;
    let forms = [
        (Form::NotNull, refuses_nil && source != Source::Model),
        (Form::Present, refuses_nil && source != Source::Model),
        (Form::Of(JsonType::Numeric), is_numeric && !validator.is_on("allow_blank")),
        (Form::NumericOrBlank, is_numeric && validator.is_on("allow_blank")),
        (Form::Not(JsonType::Boolean), is_numeric && !validator.is_on("allow_blank")),
        (Form::Integer, is_numeric && validator.is_on("only_integer")),
    ];
    let of_members =
        found.iter().filter(|_| is_compared_as_given && !validator.is_on("allow_blank")).filter_map(form_of_members);
    let forms = forms.into_iter().filter(|(_, applies)| *applies).map(|(form, _)| form);
    forms.chain(of_members).for_each(|form| machine.declare_form(input, form));
}

/// A range of numbers does not hold `"3"`, nor a list of strings `:a`, nor a list of symbols `"a"`.
fn form_of_members(constraint: &Constraint<'_>) -> Option<Form> {
    let members = match constraint {
        Constraint::OneOf(members) => &members[..],
        Constraint::AtLeast(end) | Constraint::AtMost(end) | Constraint::Below(end) => std::slice::from_ref(end),
        _ => return None,
    };
    if members.iter().all(|it| matches!(it.data, Data::Text(_))) {
        return Some(Form::NotSymbol);
    }
    let has_no_text = members.iter().all(|it| matches!(it.data, Data::Symbol(_) | Data::Integer(_) | Data::Float(_)));
    has_no_text.then_some(Form::Not(JsonType::Text))
}

/// Declares a constraint for the values that the validator does not pass over.
fn declare<'w>(
    machine: &mut Machine<'_, 'w>,
    validator: &Validator<'w>,
    constraint: Constraint<'w>,
    input: &Value<'w>,
    call: Node<'w>,
    strength: Strength,
) {
    let may_refuse_blank_text = match &constraint {
        Constraint::OneOf(members) => members.iter().all(|member| member.string().is_some()),
        other => matches!(other, Constraint::MinimumLength(_) | Constraint::MaximumLength(_) | Constraint::Matches(_)),
    };
    let applies = match constraint {
        _ if may_refuse_blank_text && validator.is_on("allow_blank") => machine.is_filled(input),
        Constraint::Filled if validator.allows_nil() => {
            machine.builtin(Builtin::IsNotNull, Some(input), &Arguments::default(), call)
        }
        _ => Data::Boolean(true).into(),
    };
    machine.maybe(&applies, call, |machine| {
        machine.constrain(input, constraint, call, strength);
        Value::unknown()
    });
}
