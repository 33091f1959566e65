//! pydantic's models, and the parameters that it checks for FastAPI, MCP servers and `validate_call`.

use testaudit_analysis::evaluate::{Arguments, Builtin, Constraint, Data, Form, LibraryCall, Machine, Strength, Value};
use testaudit_analysis::language::TypeKind;
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, Role};

use super::annotations::{DEEPEST_TYPE, Unwrapped};
use super::{markers, rechecks};
use crate::names::{argument, decorators, external_path, is_boolean, last_name, library_bases, methods};

const MODELS: &[&str] = &["BaseModel", "BaseSettings", "RootModel", "GenericModel", "SQLModel"];

/// The models that other libraries build on pydantic's.
const DERIVED_MODELS: &[&str] = &["ninja.Schema", "beanie.Document", "odmantic.Model", "fastapi_camelcase.CamelModel"];

/// Calls that describe a field or parameter, with its default as their first argument.
const FIELDS: &[&str] = &["Field", "field", "Query", "Path", "Body", "Form", "Header", "Cookie", "Option", "Argument"];

/// The generators of aliases that only change a name's case and separators, across which keys match anyway.
const RESPELLINGS: &[&str] = &["to_camel", "to_lower_camel", "to_pascal", "to_snake", "camelize"];

/// Types that admit `None` without saying so.
const OPEN_TYPES: &[&str] = &["", "Any", "object", "Json", "JsonValue"];

pub(super) fn is_model<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    let is_dataclass = |decorator| external_path(link, decorator).as_deref() == Some("pydantic.dataclasses.dataclass");
    library_bases(link, class).iter().any(|base| MODELS.contains(&last_name(base)) || DERIVED_MODELS.contains(&&**base))
        || decorators(class).into_iter().any(is_dataclass)
}

/// SQLModel validates the row of a table in `model_validate`, and not when it builds one.
fn is_table(class: Node<'_>) -> bool {
    class.keyword("table").is_some_and(|table| is_boolean(table, true))
}

fn reads_environment<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    library_bases(link, class).iter().any(|base| base.ends_with("BaseSettings"))
}

pub(super) fn checks_assignments<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    is_model(link, class) && setting(link, class, "validate_assignment").is_some_and(|it| !is_boolean(it, false))
}

/// Builds the models whose validation does not get just the arguments of the call.
pub(super) fn construct<'w>(
    machine: &mut Machine<'_, 'w>,
    instance: &Value<'w>,
    arguments: &Arguments<'w>,
) -> Option<Value<'w>> {
    let (link, class) = (machine.link(), machine.class_of(instance)?);
    (!link.is_test_code(class) && link.class_member(class, "__init__").is_none()).then_some(())?;
    if reads_environment(link, class) {
        let outcome = machine.validate_as(class, &rechecks::opened(&arguments.keyword_record()));
        return Some(Value::instance(class).traced_to(&outcome));
    }
    (is_table(class) && is_model(link, class)).then(|| instance.clone())
}

/// An option of a field that seems to state a constraint for a base that is not modelled.
pub(super) fn unread_constraint<'w>(link: &Link<'w>, class: Node<'w>) -> Option<Node<'w>> {
    let states_one = |keyword: &str| {
        matches!(keyword, "validate" | "validators") || markers::limit(keyword, Value::unknown()).is_some()
    };
    let values = link
        .classes_of(class)
        .into_iter()
        .flat_map(|class| class.all(Role::Member))
        .filter_map(|it| it.child(Role::Value));
    let mut keywords =
        values.filter(|it| it.is(Kind::Call)).flat_map(|call| call.all(Role::Argument)).filter(|it| it.is(Kind::Entry));
    (!is_model(link, class) && link.lineage(class).iter().any(|base| base.class().is_none())).then_some(())?;
    keywords.find(|entry| entry.name().is_some_and(states_one))
}

pub(super) fn model_of<'w>(link: &Link<'w>, unwrapped: &Unwrapped<'w>) -> Option<Node<'w>> {
    link.type_definition(unwrapped.core?).class().filter(|class| is_model(link, *class))
}

/// An annotation is only documentation unless its model or function has it checked.
pub(super) fn strength_of<'w>(link: &Link<'w>, declaration: Node<'w>) -> Strength {
    let is_checked = declaration.parent().is_some_and(|owner| match owner.kind() {
        Kind::Class => is_model(link, owner),
        _ => decorators(owner).iter().any(|it| matches!(it.name(), Some("validate_call" | "validate_arguments"))),
    });
    if is_checked { Strength::Enforced } else { Strength::Documented }
}

/// Declares what the type and default of a parameter or field demand of `input`.
pub(super) fn constrain<'w>(
    machine: &mut Machine<'_, 'w>,
    declaration: Node<'w>,
    input: &Value<'w>,
    strength: Strength,
) {
    let (link, unwrapped) = (machine.link(), Unwrapped::of(machine.link(), declaration));
    markers::constrain(machine, &unwrapped, declaration, input, strength);
    let is_private = declaration.owner().and(declaration.name()).is_some_and(|name| name.starts_with('_'));
    let is_filled = !is_private && unwrapped.name() != "ClassVar";
    let Some(core) = unwrapped.core.filter(|_| strength == Strength::Enforced && is_filled) else {
        return;
    };
    declare_filling(machine, declaration, &unwrapped, input);
    if let Some(model) = model_of(link, &unwrapped) {
        if !is_table(model) {
            machine.constrain_fields(model, input);
        }
    } else if let Some(members) = machine.members_of_type(core).filter(|_| !core.is(Kind::Text)) {
        machine.constrain(input, Constraint::OneOf(members), declaration, strength);
    } else if unwrapped.parts().any(|part| is_constrained(link, &Unwrapped::of_type(link, Some(part)), 0)) {
        // The elements of a collection are no inputs, and neither are the alternatives of a union.
        rechecks::note_unread_holder(machine, core);
    }
}

/// How a value gets to a field or parameter: under which keys, with which default, and in which form.
fn declare_filling<'w>(
    machine: &mut Machine<'_, 'w>,
    declaration: Node<'w>,
    unwrapped: &Unwrapped<'w>,
    input: &Value<'w>,
) {
    let written = declaration.child(Role::Value).map(|default| machine.evaluate(default));
    let in_marker = || unwrapped.option("default").filter(|default| !default.is(Kind::Token));
    let default = (written.filter(|default| !matches!(default.data, Data::Missing)))
        .or_else(|| in_marker().map(|default| machine.evaluate(default)))
        .or_else(|| unwrapped.option("default_factory").map(|_| Value::unknown()));
    let owner = declaration.owner();
    default.iter().filter(|_| owner.is_some()).for_each(|default| machine.declare_default(input, default));
    markers::declare_aliases(machine, unwrapped, input);
    if owner.is_some_and(|class| methods(machine.link(), class).into_iter().any(is_early_validator)) {
        return;
    }
    markers::declare_type_forms(machine, unwrapped, input, owner.is_none());
    let is_variable = unwrapped.core.is_some_and(|core| core.name() == Some("TypeVar"));
    // pydantic 1 gives an optional field the default `None`.
    if unwrapped.is_optional || is_variable || OPEN_TYPES.contains(&unwrapped.name()) {
        return;
    }
    if default.is_none() && matches!(declaration.tag(), "" | "keyword") {
        machine.declare_form(input, Form::Present);
    }
    if !default.is_some_and(|default| default.is_null()) && unwrapped.marker(&["BeforeValidator"]).is_none() {
        machine.declare_form(input, Form::NotNull);
    }
}

fn is_early_validator(method: Node<'_>) -> bool {
    let is_early = |decorator: Node<'_>| {
        decorator.keyword("pre").is_some() || decorator.keyword("mode").is_some_and(|mode| mode.text() != "after")
    };
    validator_decorator(method).is_some_and(is_early)
}

fn validator_decorator(method: Node<'_>) -> Option<Node<'_>> {
    decorators(method).into_iter().find(|it| it.name().is_some_and(|name| name.ends_with("validator")))
}

/// Whether a type, or anything in it, has a constraint or a validator.
fn is_constrained<'w>(link: &Link<'w>, unwrapped: &Unwrapped<'w>, depth: usize) -> bool {
    let inner = |inner: Unwrapped<'w>| depth < DEEPEST_TYPE / 2 && is_constrained(link, &inner, depth + 1);
    let members = model_of(link, unwrapped).map(|model| link.classes_of(model)).unwrap_or_default();
    markers::state_any(link, unwrapped)
        || unwrapped.parts().any(|part| inner(Unwrapped::of_type(link, Some(part))))
        || members.into_iter().flat_map(|class| class.all(Role::Member)).any(|member| {
            validator_decorator(member).is_some() || member.is(Kind::Assign) && inner(Unwrapped::of(link, member))
        })
}

/// Declares what a model's settings demand of all its fields, and where else these may come from.
pub(super) fn apply_settings<'w>(machine: &mut Machine<'_, 'w>, class: Node<'w>, input: &Value<'w>) {
    let link = machine.link();
    let generator = setting(link, class, "alias_generator");
    let renames = generator.is_some_and(|it| !it.name().is_some_and(|name| RESPELLINGS.contains(&name)));
    for field in machine.data_fields(class) {
        let value = machine.input_field(input, field.name().unwrap_or_default());
        if generator.is_some() && !renames {
            machine.declare_alias(&value, &field.name().unwrap_or_default().replace('_', ""));
        }
        if reads_environment(link, class) || renames {
            machine.declare_unknown_default(&value);
        }
        let is_text = field.child(Role::Type).and_then(|it| machine.type_kind(it)) == Some(TypeKind::Text);
        for (name, keyword) in [("str_min_length", "min_length"), ("str_max_length", "max_length")] {
            if let Some(written) = setting(link, class, name).filter(|_| is_text)
                && Unwrapped::of(link, field).option(keyword).is_none()
                && let Some(constraint) = markers::limit(keyword, machine.evaluate(written))
            {
                machine.constrain(&value, constraint, written.parent().unwrap_or(written), Strength::Enforced);
            }
        }
    }
}

/// A setting in `model_config`, in an inner `Config` or among the keywords of the class.
fn setting<'w>(link: &Link<'w>, class: Node<'w>, name: &str) -> Option<Node<'w>> {
    link.classes_of(class).into_iter().find_map(|class| {
        let in_record = || link.value_of(link.own_members(class, "model_config").pop()?.initializer()?).keyword(name);
        let in_class = || link.class_member(link.own_members(class, "Config").pop()?, name)?.initializer();
        class.keyword(name).or_else(in_record).or_else(in_class)
    })
}

/// Runs the methods by which a class checks its fields.
pub(super) fn run_validators<'w>(machine: &mut Machine<'_, 'w>, class: Node<'w>, input: &Value<'w>) {
    for method in methods(machine.link(), class) {
        let decorator = validator_decorator(method);
        let is_hook = matches!(method.name(), Some("__post_init__" | "__attrs_post_init__" | "model_post_init"));
        let calls: Vec<(Value<'w>, Option<Value<'w>>)> = match decorator {
            // This is `@field.validator` of attrs.
            Some(decorator) if decorator.is(Kind::Member) => continue,
            Some(decorator) if matches!(decorator.name(), Some("field_validator" | "validator")) => {
                let mut fields: Vec<_> = decorator.positional().filter_map(Node::string).collect();
                if fields.contains(&"*") {
                    fields = machine.data_fields(class).into_iter().filter_map(Node::name).collect();
                }
                fields.into_iter().map(|it| (Value::instance(class), Some(machine.input_field(input, it)))).collect()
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
    let is_field =
        FIELDS.contains(&call.name) && is_from(&["pydantic.", "dataclasses.", "sqlmodel.", "fastapi.", "typer."]);
    if is_field || super::attrs::describes_a_field(call.path) {
        return Some(default_in(machine, call.node));
    }
    let (Data::Class(class), "model_validate" | "model_validate_json" | "parse_obj" | "parse_raw") =
        (&call.receiver?.data, call.name)
    else {
        return None;
    };
    Some(validate(machine, *class, call.argument(0)?, call.node))
}

/// Has a model check a record, or the JSON text of one.
pub(super) fn validate<'w>(
    machine: &mut Machine<'_, 'w>,
    class: Node<'w>,
    data: &Value<'w>,
    call: Node<'w>,
) -> Value<'w> {
    let mut data = data.clone();
    if data.string().is_some() {
        data = machine.builtin(Builtin::ParseJson, Some(&data), &Arguments::default(), call);
    }
    if data.depends_on_input() {
        machine.constrain_fields(class, &data);
        return data;
    }
    if is_table(class) {
        return Value::instance(class).traced_to(&machine.validate_as(class, &data));
    }
    let keywords = data.fields().into_iter().map(|(name, value)| (name.into(), value)).collect();
    let open = !matches!(&data.data, Data::Object(object) if !object.open.get());
    machine.call(&Data::Class(class).into(), Arguments { keywords, open, ..Arguments::default() }, call)
}

fn default_in<'w>(machine: &mut Machine<'_, 'w>, marker: Node<'w>) -> Value<'w> {
    let is_made = marker.keyword("default_factory").or(marker.keyword("factory")).is_some();
    // `...` says that there is none.
    match argument(marker, 0, "default").filter(|default| !default.is(Kind::Token)) {
        Some(default) => machine.evaluate(default),
        None if is_made => Value::unknown(),
        None => Data::Missing.into(),
    }
}
