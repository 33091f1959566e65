//! The decorators of class-validator, and the functions that enforce them.

use testaudit_analysis::evaluate::{Arguments, Constraint, Data, LibraryCall, Machine, Strength, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use crate::nodes::external_path;

/// Decorators that reject nothing by themselves, or only what the field's type already rules out.
const NO_RULES: &[&str] = &[
    "IsOptional",
    "Allow",
    "IsString",
    "IsNumber",
    "IsInt",
    "IsBoolean",
    "IsArray",
    "IsObject",
    "IsDate",
    "ValidateIf",
    "ValidateNested",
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
    field.all(Role::Annotation).filter_map(|annotation| named(annotation.child(Role::Value)?)).collect()
}

pub(super) fn constrain<'w>(machine: &mut Machine<'_, 'w>, field: Node<'w>, input: &Value<'w>) {
    let decorators = decorators(machine.link(), field);
    let has = |name: &str| decorators.iter().any(|(own, _)| own == name);
    if let Some(nested) = machine.class_of(input).filter(|_| has("ValidateNested")) {
        machine.constrain_fields(nested, input);
    }
    // With `each`, a rule is about the elements, which are no inputs.
    let is_rule = |(name, call): &&(String, Node<'w>)| {
        !NO_RULES.contains(&name.as_str()) && !call.positional().any(|options| options.keyword("each").is_some())
    };
    let strength = if has("ValidateIf") { Strength::Documented } else { Strength::Enforced };
    let mut is_required = !has("IsOptional") && !has("ValidateIf") && field.child(Role::Value).is_none();
    for (name, call) in decorators.iter().filter(is_rule) {
        let required = std::mem::take(&mut is_required).then_some(Constraint::Required);
        for constraint in required.into_iter().chain(constraints(machine, name, *call)) {
            machine.constrain(input, constraint, *call, strength);
        }
    }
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
