//! Bean Validation, with Hibernate Validator's additions and Lombok's `@NonNull`.

use testaudit_analysis::evaluate::{Constraint, Data, LibraryCall, Machine, Strength, Value};
use testaudit_ir::{Flags, Kind, Node, Role};

use super::annotation;
use super::guards::{VISIBLE, whole_match};
use crate::annotations::Annotation;
use crate::libraries::lists;
use crate::types::Type;
use crate::typing;

const PACKAGES: &str =
    "jakarta.validation.constraints javax.validation.constraints org.hibernate.validator.constraints";
const VALIDATED: &str = "org.springframework.validation.annotation.Validated";
const CASCADES: &str =
    "jakarta.validation.Valid javax.validation.Valid org.springframework.validation.annotation.Validated";
const VALIDATORS: &str =
    "jakarta.validation.Validator javax.validation.Validator org.springframework.validation.beanvalidation.*";

/// Set while a validator is known to run. Without one, an annotation only documents.
const ENFORCED: &str = "bean validation runs";

pub(super) fn enforce(machine: &mut Machine<'_, '_>) {
    machine.remember(ENFORCED, Value::unknown());
}

/// `validator.validate(bean)` gives the bean's violations.
pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let validator = call.node.receiver().filter(|_| lists("validate validateProperty", call.name))?;
    if !typing::type_of(machine.link(), validator).path().is_some_and(|path| lists(VALIDATORS, path)) {
        return None;
    }
    let bean = call.argument(0)?;
    if let Some(class) = machine.class_of(bean).filter(|_| call.name == "validate") {
        enforce(machine);
        constrain_bean(machine, class, bean);
    }
    Some(Value::derived([bean]).as_error())
}

pub(super) fn constrain<'w>(machine: &mut Machine<'_, 'w>, declaration: Node<'w>, input: &Value<'w>) {
    let link = machine.link();
    let function = declaration.parent().filter(|parent| parent.is(Kind::Function));
    let is_method = function.is_some_and(|function| !function.has(Flags::CONSTRUCTOR));
    if is_method && declaration.enclosing(Kind::Class).is_some_and(|class| annotation(link, class, VALIDATED).is_some())
    {
        enforce(machine);
    }
    let strength = if machine.recall(ENFORCED).is_some() { Strength::Enforced } else { Strength::Documented };
    let mut annotations = Annotation::all_on(link, declaration);
    if annotations.is_empty() {
        annotations.extend(field_set_by(declaration).map(|field| Annotation::all_on(link, field)).unwrap_or_default());
    }
    for annotation in annotations {
        if annotation.is("lombok.NonNull") {
            machine.constrain(input, Constraint::Required, annotation.node, Strength::Enforced);
        } else if lists(CASCADES, &annotation.path) {
            Type::declared(link, declaration)
                .class()
                .into_iter()
                .for_each(|class| constrain_bean(machine, class, input));
        } else if lists(PACKAGES, annotation.package()) {
            // A constraint for a group applies only where that group is asked for.
            let strength = if annotation.element("groups").is_some() { Strength::Documented } else { strength };
            for constraint in constraints(machine, &annotation) {
                machine.constrain(input, constraint, annotation.node, strength);
            }
        }
    }
}

/// A record's components are all inputs. Of another class's fields, which may be set from anywhere
/// or not at all, only the constrained ones are.
fn constrain_bean<'w>(machine: &mut Machine<'_, 'w>, class: Node<'w>, bean: &Value<'w>) {
    let link = machine.link();
    let is_constraint = |mark: &Annotation<'w>| lists(PACKAGES, mark.package()) || lists(CASCADES, &mark.path);
    let members = link.classes_of(class).into_iter().rev().flat_map(Node::children);
    for field in members.filter(|member| matches!(member.kind(), Kind::Assign | Kind::Parameter)) {
        let is_input = field.is(Kind::Parameter) || Annotation::all_on(link, field).iter().any(is_constraint);
        if let Some(name) = field.name().filter(|_| is_input && matches!(bean.data, Data::Input(_))) {
            let input = machine.input_field(bean, name);
            let input = machine.declare_type(&input, field.child(Role::Type));
            constrain(machine, field, &input);
        }
    }
}

/// For a constructor's parameter, the field of the same name.
fn field_set_by(parameter: Node<'_>) -> Option<Node<'_>> {
    let class = parameter.parent().filter(|function| function.has(Flags::CONSTRUCTOR))?.owner()?;
    let is_field = |member: &Node<'_>| matches!(member.kind(), Kind::Assign | Kind::Parameter);
    class
        .children()
        .filter(|member| member.role() != Role::Extra)
        .filter(is_field)
        .find(|field| field.name() == parameter.name())
}

fn constraints<'w>(machine: &mut Machine<'_, 'w>, annotation: &Annotation<'w>) -> Vec<Constraint<'w>> {
    use Constraint::*;
    let mut element = |name: &str| annotation.element(name).map(|given| machine.evaluate(given));
    let (value, minimum, maximum, pattern) =
        (element("value").map(number), element("min"), element("max"), element("regexp"));
    let is_inclusive = annotation.element("inclusive").is_none_or(|inclusive| inclusive.text() != "false");
    let zero = || Value::from(Data::Integer(0));
    // No length is below zero, so that is no bound.
    let shortest = minimum.clone().filter(|minimum| minimum.integer() != Some(0));
    let found = match annotation.name() {
        "Min" | "DecimalMin" => [value.map(if is_inclusive { AtLeast } else { Above }), None],
        "Max" | "DecimalMax" => [value.map(if is_inclusive { AtMost } else { Below }), None],
        "Range" => [Some(AtLeast(minimum.unwrap_or_else(zero))), maximum.map(AtMost)],
        "Size" | "Length" => [shortest.map(MinimumLength), maximum.map(MaximumLength)],
        "Positive" => [Some(Above(zero())), None],
        "PositiveOrZero" => [Some(AtLeast(zero())), None],
        "Negative" => [Some(Below(zero())), None],
        "NegativeOrZero" => [Some(AtMost(zero())), None],
        "NotNull" => [Some(Required), None],
        "NotEmpty" => [Some(NotBlank), None],
        "NotBlank" => [Some(Required), Some(Matches(Value::text(VISIBLE)))],
        "Pattern" if annotation.element("flags").is_none() => [pattern.as_ref().map(whole_match), None],
        _ => [Some(Other), None],
    };
    found.into_iter().flatten().collect()
}

/// `@DecimalMin` gives its limit as text.
fn number(limit: Value<'_>) -> Value<'_> {
    let Some(text) = limit.string() else { return limit };
    text.parse().map(Data::Float).map_or_else(|_| Value::unknown(), Value::from)
}
