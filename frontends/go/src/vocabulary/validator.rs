//! The rules of go-playground/validator, which gin also applies.

use testaudit_analysis::evaluate::{Arguments, Builtin, Constraint, Data, LibraryCall, Machine, Strength, Value};
use testaudit_analysis::language::{TypeKind, WordList};
use testaudit_ir::link::Link;
use testaudit_ir::{Node, NodeId, Role};
use testaudit_syntax::tables::find;

use super::makers::{calls_in, production_modules};
use super::{standard, tags};
use crate::typing;

const VALIDATOR: &str = "github.com/go-playground/validator";

/// Structs within structs are validated down to here.
const MAX_DEPTH: usize = 3;

const PATTERNS: &[(&str, &str)] = &[
    ("alpha", "^[a-zA-Z]+$"),
    ("alphanum", "^[a-zA-Z0-9]+$"),
    ("hexadecimal", "^(0[xX])?[0-9a-fA-F]+$"),
    ("number", "^[0-9]+$"),
    ("numeric", r"^[-+]?[0-9]+(\.[0-9]+)?$"),
];

/// The library's own rules that reject some values and have no bound. Any other may be the application's.
const UNBOUNDED: WordList = WordList(
    "alpha* ascii base32* base64* bcp47_language_tag bic boolean btc_addr* cidr* contains* country_code credit_card cron cve \
     datauri datetime dir* dns_rfc1035_label e164 email ends* eq_ignore_case eth_addr* exclude* file* fqdn hexadecimal \
     hexcolor hostname* hsl* html* http_url https_url image ip* isbn* isdefault iso* issn json jwt latitude longitude \
     lowercase luhn_checksum mac md4 md5 mongodb* multibyte ne ne_ignore_case number numeric oneofci port postcode_* \
     printascii required_* rgb* semver sha* ssn starts* tcp* timezone udp* ulid unique unix_addr uppercase uri url* urn* \
     uuid* eqfield nefield gtfield gtefield ltfield ltefield eqcsfield necsfield gtcsfield gtecsfield \
     ltcsfield ltecsfield fieldcontains fieldexcludes iscolor",
);

/// What a bound on a value is about.
#[derive(Clone, Copy, PartialEq)]
enum Measure {
    Number,
    Text,
    /// The elements of a slice or map.
    Size,
    Unknown,
}

/// `validate.Struct(value)` and `validate.Var(value, rules)`.
pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let name = call.name.strip_suffix("Ctx").unwrap_or(call.name);
    (name.starts_with("Struct") || name.starts_with("Var")).then_some(())?;
    let declared = call.receiver?.declared.map(|written| machine.link().type_definition(written));
    let path = declared.as_ref().and_then(|declared| declared.external_path()).unwrap_or(call.path);
    match (name, call.arguments.positional.get(usize::from(name != call.name)..)?) {
        _ if !path.starts_with(VALIDATOR) => return None,
        ("Struct", [value]) if machine.class_of(value).is_some() => validate(machine, value, "validate", call.node),
        ("Var", [value, rules]) if let Some(rules) = rules.string() => {
            apply(machine, value, rules, value.declared, call.node)
        }
        _ => {
            machine.note_unread(call.node);
            return None;
        }
    }
    // What the rules reject is recorded, so the code that follows runs as for a valid value.
    Some(Data::Null.into())
}

pub(super) fn has_rules<'w>(machine: &Machine<'_, 'w>, class: Node<'w>, key: &str) -> bool {
    let inner = |field: &Node<'w>| struct_in(machine, field.child(Role::Type)?);
    let fields = machine.data_fields(class);
    let inner_fields = fields.iter().filter_map(inner).flat_map(|inner| machine.data_fields(inner));
    inner_fields.chain(fields.iter().copied()).any(|field| tags::value(field, key).is_some())
}

/// Declares the rules that the tags with this key put on the fields of `value`.
pub(super) fn validate<'w>(machine: &mut Machine<'_, 'w>, value: &Value<'w>, key: &str, node: Node<'w>) {
    validate_fields(machine, value, key, node, MAX_DEPTH);
}

/// The calls in a project by which a validator gets rules that its usual tags do not show.
struct Settings(Vec<NodeId>);

/// Such a call for every struct, or one that names this struct.
fn setting_for<'w>(link: &Link<'w>, class: Node<'w>) -> Option<Node<'w>> {
    const SETTERS: &[&str] = &["SetTagName", "RegisterStructValidation"];
    let project = link.project_of(class.path());
    let settings = link.shared(&*project, |link| {
        let modules = production_modules(link, &project, SETTERS);
        let is_setter = |call: &Node<'_>| SETTERS.iter().any(|it| call.name().is_some_and(|name| name.starts_with(it)));
        Settings(calls_in(&modules).filter(is_setter).map(Node::id).collect())
    });
    let applies = |call: &Node<'w>| match call.name() {
        Some("SetTagName") => !matches!(call.argument(0).and_then(Node::string), Some("validate" | "binding")),
        _ => call.positional().any(|given| typing::type_of(link, given).class() == Some(class)),
    };
    settings.0.iter().filter_map(|id| link.node(*id)).find(applies)
}

fn validate_fields<'w>(machine: &mut Machine<'_, 'w>, value: &Value<'w>, key: &str, node: Node<'w>, depth: usize) {
    if let Some(setting) = machine.class_of(value).and_then(|class| setting_for(machine.link(), class)) {
        machine.note_unread(setting);
    }
    for field in machine.class_of(value).map(|class| machine.data_fields(class)).unwrap_or_default() {
        let (rules, written) = (tags::value(field, key).unwrap_or_default(), field.child(Role::Type));
        let Some(name) = tags::visible_name(field).filter(|_| rules != "-") else { continue };
        let inner = written.and_then(|written| struct_in(machine, written));
        if rules.is_empty() && inner.is_none() {
            continue;
        }
        let input = machine.member(value, name, node);
        if input.depends_on_input() {
            apply(machine, &input, rules, written, field);
        }
        let goes_inside = !rules.split(',').any(|rule| matches!(rule, "structonly" | "nostructlevel"));
        let Some(inner) = inner.filter(|_| goes_inside) else { continue };
        if depth > 1 && !matches!(input.data, Data::Derived(_)) {
            // The fields behind a nil pointer are not looked at.
            let is_there = Vec::from_iter(is_pointer(written).then(|| machine.truth(&input)));
            where_all_hold(machine, &is_there, field, &|machine| {
                validate_fields(machine, &input, key, node, depth - 1)
            });
        } else if has_rules(machine, inner, key) {
            machine.note_unread(field);
        }
    }
}

fn struct_in<'w>(machine: &Machine<'_, 'w>, written: Node<'w>) -> Option<Node<'w>> {
    machine.link().type_definition(written).class().filter(|class| class.tag() == "struct")
}

fn is_pointer(written: Option<Node<'_>>) -> bool {
    written.is_some_and(|written| written.text() == "*")
}

fn measure_of<'w>(machine: &Machine<'_, 'w>, written: Node<'w>) -> Measure {
    let plain = written.child(Role::Operand).unwrap_or(written);
    match machine.type_kind(written) {
        Some(TypeKind::Integer | TypeKind::Float) => Measure::Number,
        Some(TypeKind::Text) => Measure::Text,
        None if !standard::constructor_of(standard::underlying(machine, plain)).is_empty() => Measure::Size,
        _ => Measure::Unknown,
    }
}

fn apply<'w>(machine: &mut Machine<'_, 'w>, input: &Value<'w>, rules: &str, written: Option<Node<'w>>, node: Node<'w>) {
    let measure = written.map_or(Measure::Unknown, |written| measure_of(machine, written));
    let is_scalar = !is_pointer(written) && written.is_some_and(|written| machine.type_kind(written).is_some());
    let all: Vec<_> = rules.split(',').filter(|rule| !matches!(*rule, "" | "structonly" | "nostructlevel")).collect();
    let (own, of_elements) = all.split_at(all.iter().position(|rule| *rule == "dive").unwrap_or(all.len()));
    let is_optional = own.first().is_some_and(|first| first.starts_with("omit"));
    // A nil pointer breaks any rule but one that is about the other fields.
    if is_pointer(written) && !is_optional && own.first().is_some_and(|first| !is_about_presence(first)) {
        machine.constrain(input, Constraint::Required, node, Strength::Enforced);
    }
    let declare = |machine: &mut Machine<'_, 'w>| {
        for &rule in own.iter().filter(|rule| !rule.starts_with("omit")) {
            match rule {
                "required" if is_scalar => {
                    let not_zero = if measure == Measure::Text { Constraint::NotBlank } else { Constraint::NotZero };
                    machine.constrain(input, not_zero, node, Strength::Enforced)
                }
                // A struct that is held by value is always there.
                "required" if !is_pointer(written) && written.is_some_and(|it| struct_in(machine, it).is_some()) => {}
                _ => declare_rule(machine, input, rule, (measure, is_optional), node),
            }
        }
        declare_elements(machine, input, of_elements, node);
    };
    let skips_zero = is_scalar && is_optional && own[0] != "omitnil";
    let is_set = if skips_zero { signs_of_a_value(machine, input, measure, node) } else { Vec::new() };
    where_all_hold(machine, &is_set, node, &declare);
}

/// What holds of a value that is not zero. In a request a number may be text.
fn signs_of_a_value<'w>(
    machine: &mut Machine<'_, 'w>,
    input: &Value<'w>,
    measure: Measure,
    node: Node<'w>,
) -> Vec<Value<'w>> {
    let is_zero = machine.builtin(Builtin::Equals, Some(input), &Arguments::of([Data::Integer(0).into()]), node);
    let is_not_zero = (measure == Measure::Number).then(|| Machine::negation(&is_zero));
    [machine.truth(input)].into_iter().chain(is_not_zero).collect()
}

fn where_all_hold<'w>(
    machine: &mut Machine<'_, 'w>,
    truths: &[Value<'w>],
    node: Node<'w>,
    work: &dyn Fn(&mut Machine<'_, 'w>),
) {
    let Some((first, rest)) = truths.split_first() else { return work(machine) };
    machine.maybe(first, node, |machine| {
        where_all_hold(machine, rest, node, work);
        Value::unknown()
    });
}

fn is_about_presence(rule: &str) -> bool {
    rule.starts_with("required") || rule.starts_with("excluded_") || rule == "isdefault"
}

fn declare_rule<'w>(
    machine: &mut Machine<'_, 'w>,
    input: &Value<'w>,
    rule: &str,
    (measure, is_optional): (Measure, bool),
    node: Node<'w>,
) {
    let known = constraints(rule, measure);
    if known.is_none() && !is_unbounded(rule) {
        machine.note_unread(node);
    }
    let mut all = known.unwrap_or_else(|| vec![Constraint::Other]);
    // A nil slice has no elements, and a null in a request leaves the field zero.
    let refuses_zero = |constraint: &Constraint<'w>| match constraint {
        Constraint::MinimumLength(least) | Constraint::AtLeast(least) => least.number() > Some(0.0),
        Constraint::Above(limit) => limit.number() >= Some(0.0),
        _ => false,
    };
    all.extend((!is_optional && all.iter().any(refuses_zero)).then_some(Constraint::Required));
    all.into_iter().for_each(|constraint| machine.constrain(input, constraint, node, Strength::Enforced));
}

/// The rules from `dive` on are about the elements, which are no inputs, so their bounds cannot be judged.
fn declare_elements<'w>(machine: &mut Machine<'_, 'w>, input: &Value<'w>, rules: &[&str], node: Node<'w>) {
    let Some((_, rules)) = rules.split_first() else { return };
    machine.constrain(input, Constraint::Other, node, Strength::Enforced);
    if rules.is_empty() || !rules.iter().all(|rule| *rule == "required" || is_unbounded(rule)) {
        machine.note_unread(node);
    }
}

fn is_unbounded(rule: &str) -> bool {
    rule.split('|').all(|alternative| UNBOUNDED.has(alternative.split('=').next().unwrap_or_default()))
}

/// A bound is on the value of a number, and on the length of a text, slice or map.
fn constraints<'w>(rule: &str, measure: Measure) -> Option<Vec<Constraint<'w>>> {
    let (name, argument) = rule.split_once('=').unwrap_or((rule, ""));
    let number = |text: &str| {
        let plain = text.parse().map(Data::Integer).or_else(|_| text.parse().map(Data::Float));
        plain.ok().or_else(|| nanoseconds(text).map(Data::Integer)).map(Value::from)
    };
    let length = |shift: i128| Some(Value::from(Data::Integer(argument.parse::<i128>().ok()?.checked_add(shift)?)));
    let member = |word: &str| if measure == Measure::Number { number(word) } else { Some(Value::text(word)) };
    Some(vec![match (name, measure) {
        _ if rule.contains('|') => return None,
        ("required", _) => Constraint::Required,
        (_, Measure::Unknown) => return None,
        ("oneof", _) => Constraint::OneOf(words_in(argument).map(member).collect::<Option<_>>()?),
        ("eq", Measure::Number | Measure::Text) | ("len", Measure::Number) => {
            Constraint::OneOf(vec![member(argument)?])
        }
        ("min" | "gte", Measure::Number) => Constraint::AtLeast(number(argument)?),
        ("max" | "lte", Measure::Number) => Constraint::AtMost(number(argument)?),
        ("gt", Measure::Number) => Constraint::Above(number(argument)?),
        ("lt", Measure::Number) => Constraint::Below(number(argument)?),
        ("min" | "gte", _) => Constraint::MinimumLength(length(0)?),
        ("max" | "lte", _) => Constraint::MaximumLength(length(0)?),
        ("gt", _) => Constraint::MinimumLength(length(1)?),
        ("lt", _) => Constraint::MaximumLength(length(-1)?),
        ("len" | "eq", _) => {
            return Some(vec![Constraint::MinimumLength(length(0)?), Constraint::MaximumLength(length(0)?)]);
        }
        (_, Measure::Text) => Constraint::Matches(Value::text(find(PATTERNS, name)?)),
        _ => return None,
    }])
}

/// Spaces part the words, except between single quotes.
fn words_in(list: &str) -> impl Iterator<Item = &str> {
    list.split('\'').enumerate().flat_map(|(position, part)| match position % 2 {
        0 => part.split_whitespace().collect(),
        _ => vec![part],
    })
}

/// The value of a duration that is written in whole units, such as `1m30s`.
fn nanoseconds(text: &str) -> Option<i128> {
    const SECOND: i128 = 1_000_000_000;
    const UNITS: &[(&str, i128)] =
        &[("ns", 1), ("us", 1_000), ("ms", 1_000_000), ("s", SECOND), ("m", 60 * SECOND), ("h", 3_600 * SECOND)];
    let counts = text.split(char::is_alphabetic).filter(|count| !count.is_empty());
    let units = text.split(|character: char| !character.is_alphabetic()).filter(|unit| !unit.is_empty());
    let part = |(count, unit): (&str, &str)| {
        Some(i128::from(count.parse::<u32>().ok()?) * UNITS.iter().find(|(name, _)| *name == unit)?.1)
    };
    counts.zip(units).map(part).reduce(|sum, next| Some(sum? + next?))?
}
