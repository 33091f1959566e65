//! The decorators of class-validator, and the functions that enforce them.

use testaudit_analysis::evaluate::{
    Arguments, Builtin, Constraint, Data, Form, JsonType, LibraryCall, Machine, Strength, Value,
};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::look_up;
use crate::nodes::{self, constant, external_path};

/// Decorators that state no rule of their own.
const NO_RULES: &[&str] = &["IsOptional", "Allow", "IsDate", "ValidateIf", "ValidateNested", "ValidatePromise"];

/// Decorators that only ask for a type.
const TYPES: &[(&[&str], JsonType)] = &[
    (&["IsString"], JsonType::Text),
    (&["IsNumber", "IsInt"], JsonType::Number),
    (&["IsBoolean"], JsonType::Boolean),
    (&["IsArray"], JsonType::List),
    (&["IsObject"], JsonType::Object),
];

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    match call.path {
        "class-validator.validate" | "class-validator.validateSync" | "class-validator.validateOrReject" => {
            validate(machine, call)
        }
        "class-transformer.plainToInstance" | "class-transformer.plainToClass" => {
            Some(as_model(call.argument(1)?, call.node.argument(0)?))
        }
        "Object.assign" => {
            let class = call.node.argument(0).filter(|target| target.is(Kind::Construct))?.child(Role::Callee)?;
            let model = machine.link().follow(class).class()?;
            let [_, fields] = &call.arguments.positional[..] else { return None };
            is_model(machine.link(), model).then(|| as_model(fields, class))
        }
        _ => None,
    }
}

/// A test that makes a model only to fill it passes no values yet. Those that count are the ones that it validates.
pub(super) fn empty_model<'w>(
    machine: &Machine<'_, 'w>,
    instance: &Value<'w>,
    arguments: &Arguments<'w>,
    node: Node<'w>,
) -> Option<Value<'w>> {
    let is_empty = machine.is_running_test() && node.is(Kind::Construct) && arguments.values().next().is_none();
    let is_closed = matches!(&instance.data, Data::Object(object) if !object.open.get());
    (is_empty && is_closed && is_model(machine.link(), machine.class_of(instance)?)).then(|| instance.clone())
}

fn as_model<'w>(fields: &Value<'w>, class: Node<'w>) -> Value<'w> {
    let mut model = fields.clone();
    model.declared = Some(class);
    model
}

/// A test that validates a model acts on its constructor, with the fields that the model then has.
fn validate<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let model = call.argument(0)?;
    let class = machine.class_of(model)?;
    if !machine.is_running_test() {
        machine.constrain_fields(class, model);
        return Some(Value::list(Vec::new())).filter(|_| matches!(model.data, Data::Input(_)));
    }
    let keywords = model.fields().into_iter().map(|(name, value)| (name.into(), value)).collect();
    let arguments = Arguments { keywords, open: !model.is_known(), ..Arguments::default() };
    let constructed = machine.call(&Data::Class(class).into(), arguments, call.node);
    Some(Value::derived([&constructed]).as_error())
}

pub(super) fn is_model<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    let mut members = link.classes_of(class).into_iter().flat_map(|class| class.all(Role::Member));
    members.any(|member| !decorators(link, member).is_empty())
}

/// The calls of class-validator's decorators on a field, by name.
fn decorators<'w>(link: &Link<'w>, field: Node<'w>) -> Vec<(String, Node<'w>)> {
    let named = |call: Node<'w>| {
        let path = external_path(link, call.child(Role::Callee)?)?;
        Some((path.strip_prefix("class-validator.")?.to_owned(), call))
    };
    nodes::decorators(field).filter_map(named).collect()
}

pub(super) fn constrain<'w>(machine: &mut Machine<'_, 'w>, field: Node<'w>, input: &Value<'w>) {
    let mut decorators = decorators(machine.link(), field);
    let has = |name: &str| decorators.iter().any(|(own, _)| own == name);
    if let Some(nested) = machine.class_of(input).filter(|_| has("ValidateNested")) {
        machine.constrain_fields(nested, input);
    }
    let (is_conditional, is_optional) = (has("ValidateIf"), has("IsOptional"));
    // With `each`, a rule is about the elements, which are no inputs.
    decorators.retain(|(name, _)| !NO_RULES.contains(&name.as_str()));
    let is_for_each = |call: Node<'w>| call.positional().any(|options| options.keyword("each").is_some());
    for (name, call) in decorators.extract_if(.., |(_, call)| is_for_each(*call)) {
        if constraints(machine, &name, call).iter().any(|it| !matches!(it, Constraint::Other)) {
            machine.note_unread(call);
        }
    }
    let is_converted = read_other_decorators(machine, field, input);
    if let Some(transform) = text_transform(machine.link(), field).filter(|_| !decorators.is_empty()) {
        return machine.note_unread(transform);
    }
    if let Some(default) = field.child(Role::Value).filter(|_| !decorators.is_empty()).map(|it| machine.evaluate(it)) {
        machine.declare_default(input, &default);
    }
    if !is_conditional && !is_converted {
        let is_needed = !is_optional && !decorators.is_empty();
        let presence = [(Form::NotNull, is_needed), (Form::Present, is_needed && field.child(Role::Value).is_none())];
        presence.into_iter().filter(|(_, holds)| *holds).for_each(|(form, _)| machine.declare_form(input, form));
        for (name, _) in &decorators {
            let forms = look_up(TYPES, name).map(Form::Of).into_iter().chain((name == "IsInt").then_some(Form::Whole));
            forms.for_each(|form| machine.declare_form(input, form));
        }
    }
    let strength = if is_conditional { Strength::Documented } else { Strength::Enforced };
    let mut is_required = !is_optional && !is_conditional && field.child(Role::Value).is_none();
    for (name, call) in decorators.iter().filter(|(name, _)| look_up(TYPES, name).is_none()) {
        let required = std::mem::take(&mut is_required).then_some(Constraint::Required);
        for constraint in required.into_iter().chain(constraints(machine, name, *call)) {
            // `IsOptional` lets null and missing values pass every rule.
            let is_null = machine.builtin(Builtin::IsNull, Some(input), &Arguments::default(), *call);
            let is_skipped = is_optional && matches!(constraint, Constraint::NotBlank);
            let applies = if is_skipped { Machine::negation(&is_null) } else { Data::Boolean(true).into() };
            machine.maybe(&applies, *call, |machine| {
                machine.constrain(input, constraint, *call, strength);
                Value::unknown()
            });
        }
    }
}

/// A `Transform` that respells a text, so that the rules apply to another value than the one that is given.
fn text_transform<'w>(link: &Link<'w>, field: Node<'w>) -> Option<Node<'w>> {
    let respells = |it: Node<'w>| matches!(it.name(), Some("toLowerCase" | "toUpperCase" | "split" | "replace"));
    let transforms = |call: &Node<'w>| {
        call.name() == Some("Transform")
            && call.argument(0).is_some_and(|it| constant(link, it).subtree().any(respells))
    };
    nodes::decorators(field).find(transforms)
}

/// Nest's `PartialType(Model)` and its kin pass on rules that are not read.
pub(super) fn note_mapped_base<'w>(machine: &mut Machine<'_, 'w>, class: Node<'w>) {
    let link = machine.link();
    let is_mapped = |base: &Node<'w>| {
        base.child(Role::Callee)
            .and_then(|callee| external_path(link, callee))
            .is_some_and(|it| it.starts_with("@nestjs/"))
    };
    let mut bases = link.classes_of(class).into_iter().flat_map(|class| class.all(Role::Base));
    bases.find(is_mapped).into_iter().for_each(|base| machine.note_unread(base));
}

/// Reads those of class-transformer and of the repository, and says whether the value is converted before it is checked.
fn read_other_decorators<'w>(machine: &mut Machine<'_, 'w>, field: Node<'w>, input: &Value<'w>) -> bool {
    let (link, mut is_converted) = (machine.link(), false);
    let validates = |it: Node<'w>| {
        it.is(Kind::Name) && external_path(link, it).is_some_and(|path| path.starts_with("class-validator."))
    };
    for call in nodes::decorators(field) {
        let Some(callee) = call.child(Role::Callee) else { continue };
        match external_path(link, callee).as_deref() {
            Some("class-transformer.Type" | "class-transformer.Transform") => is_converted = true,
            Some("class-transformer.Expose") => {
                let key = call.argument(0).and_then(|options| options.keyword("name")?.string());
                key.into_iter().for_each(|key| machine.declare_alias(input, key));
            }
            None if link.follow(callee).function().is_some_and(|own| own.subtree().any(validates)) => {
                machine.note_unread(call)
            }
            _ => {}
        }
    }
    is_converted
}

fn constraints<'w>(machine: &mut Machine<'_, 'w>, name: &str, call: Node<'w>) -> Vec<Constraint<'w>> {
    let mut given = call.positional().map(|argument| machine.evaluate(argument)).collect::<Vec<_>>().into_iter();
    let (first, zero) = (given.next().unwrap_or_default(), Value::from(Data::Integer(0)));
    vec![match name {
        "Min" => Constraint::AtLeast(first),
        "Max" => Constraint::AtMost(first),
        "IsPositive" => Constraint::Above(zero),
        "IsNegative" => Constraint::Below(zero),
        "MinLength" | "ArrayMinSize" => Constraint::MinimumLength(first),
        "MaxLength" | "ArrayMaxSize" => Constraint::MaximumLength(first),
        "Length" => {
            let maximum = given.next().filter(|maximum| maximum.number().is_some()).map(Constraint::MaximumLength);
            return [Constraint::MinimumLength(first)].into_iter().chain(maximum).collect();
        }
        "IsNotEmpty" | "ArrayNotEmpty" => Constraint::NotBlank,
        "IsDefined" => Constraint::Required,
        "Matches" => Constraint::Matches(first),
        "IsEnum" if matches!(first.data, Data::Object(_)) => {
            Constraint::OneOf(first.fields().into_iter().map(|(_, value)| value).collect())
        }
        "IsIn" | "IsEnum" => machine.elements(&first).map_or(Constraint::Other, Constraint::OneOf),
        _ => Constraint::Other,
    }]
}
