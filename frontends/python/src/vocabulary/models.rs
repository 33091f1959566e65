//! Contracts in annotations: pydantic, annotated-types, msgspec, and `Literal`.

use testaudit_analysis::evaluate::{Arguments, Builtin, Constraint, Data, LibraryCall, Machine, Strength, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, Role};

use crate::names::{argument, decorators, external_path, last_name};

const MODELS: &[&str] = &["BaseModel", "BaseSettings", "RootModel", "GenericModel", "SQLModel"];

/// Calls that describe a field or parameter, with its default as their first argument.
const FIELDS: &[&str] = &["Field", "field", "Query", "Path", "Body", "Form", "Header", "Cookie", "Option", "Argument"];

/// Markers with limits by position, and the keywords that these stand for.
const POSITIONAL_LIMITS: &[(&str, &[&str])] = &[
    ("Ge", &["ge"]),
    ("Gt", &["gt"]),
    ("Le", &["le"]),
    ("Lt", &["lt"]),
    ("MinLen", &["min_length"]),
    ("MaxLen", &["max_length"]),
    ("Len", &["min_length", "max_length"]),
    ("MultipleOf", &["multiple_of"]),
];

/// Types that compare with zero, by the start of their name.
const SIGNED_TYPES: &[(&str, &str)] =
    &[("Positive", "gt"), ("NonNegative", "ge"), ("Negative", "lt"), ("NonPositive", "le")];

/// Types that reject by a rule that is not modelled, by the end of their name.
const CHECKED_TYPES: &[&str] =
    &["EmailStr", "Url", "Dsn", "UUID4", "PastDate", "FutureDate", "FilePath", "DirectoryPath"];

/// Aliases and wrappers around one type.
const DEEPEST_TYPE: usize = 8;

pub(super) fn is_model<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    let is_dataclass = |decorator| external_path(link, decorator).as_deref() == Some("pydantic.dataclasses.dataclass");
    link.lineage(class).iter().filter_map(|base| base.external_path()).any(|base| MODELS.contains(&last_name(base)))
        || decorators(class).into_iter().any(is_dataclass)
}

/// An annotation is only documentation unless its model or function has it checked.
pub(super) fn strength_of<'w>(link: &Link<'w>, declaration: Node<'w>) -> Strength {
    let is_checked = declaration.parent().is_some_and(|owner| match owner.kind() {
        Kind::Class => is_model(link, owner),
        _ => decorators(owner).iter().any(|it| matches!(it.name(), Some("validate_call" | "validate_arguments"))),
    });
    if is_checked { Strength::Enforced } else { Strength::Documented }
}

/// A written type with its aliases, `Optional` and `Annotated` taken off.
pub(super) struct Unwrapped<'w> {
    pub core: Option<Node<'w>>,
    /// The metadata of `Annotated`, and a default that describes the field.
    pub markers: Vec<Node<'w>>,
}

impl<'w> Unwrapped<'w> {
    pub fn of(link: &Link<'w>, declaration: Node<'w>) -> Self {
        let is_marker = |default: &Node<'w>| default.is(Kind::Call) && external_path(link, *default).is_some();
        let mut markers: Vec<_> = declaration.child(Role::Value).filter(is_marker).into_iter().collect();
        let mut core = declaration.child(Role::Type);
        for _ in 0..DEEPEST_TYPE {
            let Some(written) = core.map(|written| link.value_of(written)) else { break };
            if wrapper_name(written) == Some("Annotated") {
                markers.extend(written.all(Role::Argument).skip(1).map(|marker| link.value_of(marker)));
            }
            core = wrapped(written).or(Some(written));
            if core == Some(written) {
                break;
            }
        }
        Unwrapped { core, markers }
    }

    pub fn marker(&self, names: &[&str]) -> Option<Node<'w>> {
        self.markers.iter().copied().find(|marker| marker.name().is_some_and(|name| names.contains(&name)))
    }

    pub fn model(&self, link: &Link<'w>) -> Option<Node<'w>> {
        link.type_definition(self.core?).class().filter(|class| is_model(link, *class))
    }
}

fn wrapper_name(written: Node<'_>) -> Option<&str> {
    written.child(Role::Object).filter(|_| written.is(Kind::Index))?.name()
}

/// The one type, `None` aside, inside `Optional`, `Annotated` or a union.
fn wrapped(written: Node<'_>) -> Option<Node<'_>> {
    let role = match wrapper_name(written) {
        Some("Annotated" | "Optional" | "Final") => return written.child(Role::Argument),
        Some("Union") => Role::Argument,
        None if written.is(Kind::Operator) && written.text() == "|" => Role::Operand,
        _ => return None,
    };
    let mut alternatives = written.all(role).filter(|alternative| !alternative.is(Kind::Null));
    alternatives.next().filter(|_| alternatives.next().is_none())
}

pub(super) fn enumeration<'w>(machine: &mut Machine<'_, 'w>, written: Node<'w>) -> Option<Vec<Value<'w>>> {
    if wrapper_name(written)? != "Literal" {
        return machine.members_of_type(wrapped(written).filter(|inner| !inner.is(Kind::Text))?);
    }
    let members = written.all(Role::Argument).filter(|member| !member.is(Kind::Null));
    let listed = |member| {
        machine.members_of_type(member).or_else(|| Some(vec![machine.evaluate(member)]).filter(|it| it[0].is_known()))
    };
    Some(members.map(listed).collect::<Option<Vec<_>>>()?.concat())
}

/// Declares what the type and default of a parameter or field demand of `input`.
pub(super) fn constrain<'w>(
    machine: &mut Machine<'_, 'w>,
    declaration: Node<'w>,
    input: &Value<'w>,
    strength: Strength,
) {
    let link = machine.link();
    let unwrapped = Unwrapped::of(link, declaration);
    // `conint(ge=1)` is a type and a marker at once.
    for &marker in unwrapped.markers.iter().chain(&unwrapped.core).filter(|marker| marker.is(Kind::Call)) {
        constrain_by_marker(machine, marker, input, strength);
    }
    let Some(core) = unwrapped.core else { return };
    if let Some(path) = external_path(link, core).filter(|path| path.starts_with("pydantic.")) {
        let sign = SIGNED_TYPES.iter().find(|(start, _)| last_name(&path).starts_with(start));
        let checked = CHECKED_TYPES.iter().any(|end| path.ends_with(end)).then_some(Constraint::Other);
        if let Some(constraint) = sign.and_then(|(_, keyword)| limit(keyword, Data::Integer(0).into())).or(checked) {
            machine.constrain(input, constraint, declaration, strength);
        }
    }
    if strength != Strength::Enforced {
        return;
    }
    if let Some(model) = unwrapped.model(link) {
        machine.constrain_fields(model, input);
    } else if let Some(members) = machine.members_of_type(core).filter(|_| !core.is(Kind::Text)) {
        machine.constrain(input, Constraint::OneOf(members), declaration, strength);
    }
}

fn constrain_by_marker<'w>(machine: &mut Machine<'_, 'w>, marker: Node<'w>, input: &Value<'w>, strength: Strength) {
    let Some(path) = external_path(machine.link(), marker) else { return };
    if let ("AfterValidator" | "BeforeValidator" | "PlainValidator", Some(function)) =
        (last_name(&path), marker.argument(0))
    {
        let function = machine.evaluate(function);
        machine.call(&function, Arguments::of([input.clone()]), marker);
        return;
    }
    let by_position =
        POSITIONAL_LIMITS.iter().find(|(name, _)| *name == last_name(&path)).map_or(&[][..], |found| found.1);
    let by_keyword = marker.all(Role::Argument).filter_map(|entry| Some((entry.name()?, entry.child(Role::Value)?)));
    for (keyword, written) in by_position.iter().copied().zip(marker.positional()).chain(by_keyword) {
        let value = machine.evaluate(written);
        if let Some(constraint) = limit(keyword, value.clone()).filter(|_| !value.is_null()) {
            let stated = written.parent().filter(|entry| entry.is(Kind::Entry)).unwrap_or(marker);
            machine.constrain(input, constraint, stated, strength);
        }
    }
}

fn limit<'w>(keyword: &str, value: Value<'w>) -> Option<Constraint<'w>> {
    Some(match keyword {
        "ge" | "min" => Constraint::AtLeast(value),
        "gt" => Constraint::Above(value),
        "le" | "max" => Constraint::AtMost(value),
        "lt" => Constraint::Below(value),
        "min_length" | "min_items" if value.integer() != Some(0) => Constraint::MinimumLength(value),
        "max_length" | "max_items" => Constraint::MaximumLength(value),
        "pattern" | "regex" => Constraint::Matches(value),
        "multiple_of" | "max_digits" | "decimal_places" => Constraint::Other,
        _ => return None,
    })
}

/// Runs the methods by which a class checks its fields.
pub(super) fn run_validators<'w>(machine: &mut Machine<'_, 'w>, class: Node<'w>, input: &Value<'w>) {
    let link = machine.link();
    let methods = link.classes_of(class).into_iter().flat_map(|class| class.all(Role::Member));
    for method in
        methods.filter(|method| method.name().and_then(|name| link.class_member(class, name)) == Some(*method))
    {
        let decorator =
            decorators(method).into_iter().find(|it| it.name().is_some_and(|name| name.ends_with("validator")));
        let is_hook = matches!(method.name(), Some("__post_init__" | "model_post_init"));
        let calls: Vec<(Value<'w>, Option<Value<'w>>)> = match decorator {
            Some(decorator) if matches!(decorator.name(), Some("field_validator" | "validator")) => {
                let fields = decorator.positional().filter_map(Node::string).filter(|field| *field != "*");
                fields.map(|field| (Value::instance(class), Some(machine.input_field(input, field)))).collect()
            }
            Some(decorator) if method.has(Flags::STATIC) || decorator.name() == Some("root_validator") => {
                vec![(Value::instance(class), Some(input.clone()))]
            }
            _ if is_hook || decorator.is_some() => vec![(input.clone(), None)],
            _ => continue,
        };
        for (this, value) in calls {
            super::validate(machine, method, this, Arguments { open: true, ..Arguments::of(value) });
        }
    }
}

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let is_from = |libraries: &[&str]| libraries.iter().any(|library| call.path.starts_with(library));
    if FIELDS.contains(&call.name) && is_from(&["pydantic.", "dataclasses.", "sqlmodel.", "fastapi.", "typer."]) {
        let is_made = call.arguments.keyword("default_factory").is_some();
        let default = argument(call.node, 0, "default").filter(|default| !default.is(Kind::Token));
        return Some(
            default.map_or_else(
                || if is_made { Value::unknown() } else { Data::Missing.into() },
                |it| machine.evaluate(it),
            ),
        );
    }
    let (Data::Class(class), "model_validate" | "model_validate_json" | "parse_obj" | "parse_raw") =
        (&call.receiver?.data, call.name)
    else {
        return None;
    };
    let mut data = call.argument(0)?.clone();
    if data.string().is_some() {
        data = machine.builtin(Builtin::ParseJson, Some(&data), &Arguments::default(), call.node);
    }
    if data.depends_on_input() {
        machine.constrain_fields(*class, &data);
        return Some(data);
    }
    let keywords = data.fields().into_iter().map(|(name, value)| (name.into(), value)).collect();
    let open = !matches!(&data.data, Data::Object(object) if !object.open.get());
    Some(machine.call(call.receiver?, Arguments { keywords, open, ..Arguments::default() }, call.node))
}
