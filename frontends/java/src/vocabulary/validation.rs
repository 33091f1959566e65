//! Bean Validation, with Hibernate Validator's additions and Lombok's `@NonNull`.

use testaudit_analysis::evaluate::{Constraint, Data, Machine, Strength, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, Role};

use super::annotation;
use super::guards::{VISIBLE, whole_match};
use super::models::{declarations_of, field_behind, fields_of, model_class};
use crate::annotations::{Annotation, class_literal};
use crate::libraries::lists;
use crate::names;

const PACKAGES: &str =
    "jakarta.validation.constraints.* javax.validation.constraints.* org.hibernate.validator.constraints.*";
pub(super) const NON_NULL: &str = "lombok.NonNull";
const VALIDATED: &str = "org.springframework.validation.annotation.Validated";
const CASCADES: &str =
    "jakarta.validation.Valid javax.validation.Valid org.springframework.validation.annotation.Validated";

/// Holds the groups that are asked for while a validator is known to run. Without one, an annotation only documents.
const ENFORCED: &str = "bean validation runs";
const DEFAULT_GROUP: &str = "Default";

/// Constraints that reject by a rule which is not modelled, and that state no bound.
const WITHOUT_BOUNDS: &str =
    "CreditCardNumber EAN Email Future* ISBN LuhnCheck Null Past* Pattern URL UUID UniqueElements";

pub(super) fn enforce(machine: &mut Machine<'_, '_>) {
    machine.remember(ENFORCED, Value::text(DEFAULT_GROUP));
}

pub(super) fn constrain<'w>(machine: &mut Machine<'_, 'w>, declaration: Node<'w>, input: &Value<'w>) {
    let link = machine.link();
    let function = declaration.parent().filter(|parent| parent.is(Kind::Function));
    let is_method = function.is_some_and(|function| !function.has(Flags::CONSTRUCTOR));
    let of_class = || annotation(link, declaration.enclosing(Kind::Class)?, VALIDATED);
    if is_method && machine.recall(ENFORCED).is_none() && of_class().is_some() {
        enforce(machine);
    }
    let mut annotations = Annotation::all_on(link, declaration);
    if let Some(field) = field_set_by(declaration).filter(|_| annotations.is_empty()) {
        // Lombok checks a field only in a constructor that it writes, or that stores the field for a record.
        let is_checked = field.is(Kind::Parameter) || function.is_some_and(|function| !function.tag().is_empty());
        annotations.extend(Annotation::all_on(link, field).into_iter().filter(|mark| is_checked || !mark.is(NON_NULL)));
    }
    apply(machine, declaration, &annotations, input);
}

fn apply<'w>(machine: &mut Machine<'_, 'w>, declaration: Node<'w>, annotations: &[Annotation<'w>], input: &Value<'w>) {
    let link = machine.link();
    for (position, annotation) in annotations.iter().enumerate() {
        if annotation.is(NON_NULL) {
            machine.constrain(input, Constraint::Required, annotation.node, Strength::Enforced);
        } else if lists(CASCADES, &annotation.path) {
            cascade(machine, declaration, annotation, input);
        } else if lists(PACKAGES, &annotation.path) {
            let strength = strength_of(machine, annotation);
            for constraint in constraints(machine, annotation) {
                machine.constrain(input, constraint, annotation.node, strength);
            }
        } else if runs_own_validator(annotation) {
            // It stands on the repository's own annotation, which is the last of those before it.
            let own = annotations[..position].iter().rfind(|used| used.path.is_empty()).unwrap_or(annotation);
            let strength = strength_of(machine, own);
            machine.constrain(input, Constraint::Other, own.node, strength);
            machine.note_unread_constraint();
        }
    }
    if constrains_elements(link, declaration) {
        machine.note_unread_constraint();
    }
}

/// The elements of a collection are not inputs, so what `List<@Email String>` demands is not read.
fn constrains_elements<'w>(link: &Link<'w>, declaration: Node<'w>) -> bool {
    let parts = declaration.all(Role::Type).flat_map(Node::subtree);
    parts.flat_map(|part| Annotation::all_on(link, part)).any(|mark| is_a_constraint(&mark))
}

/// A constraint applies only where a validator runs and asks for one of its groups.
fn strength_of<'w>(machine: &Machine<'_, 'w>, constraint: &Annotation<'w>) -> Strength {
    let own = group_names(constraint.values("groups"));
    let asked = machine.recall(ENFORCED).map(|groups| groups.sketch());
    let is_asked = asked.is_some_and(|asked| own.iter().any(|group| lists(&asked, group)));
    if is_asked { Strength::Enforced } else { Strength::Documented }
}

fn group_names(written: Vec<Node<'_>>) -> Vec<&str> {
    let names = written.into_iter().filter_map(class_literal).map(names::simple_name);
    Some(names.collect::<Vec<_>>()).filter(|names| !names.is_empty()).unwrap_or_else(|| vec![DEFAULT_GROUP])
}

/// `@Valid` or `@Validated`: the fields of the value are checked too.
fn cascade<'w>(machine: &mut Machine<'_, 'w>, declaration: Node<'w>, mark: &Annotation<'w>, input: &Value<'w>) {
    let link = machine.link();
    let Some(class) = model_class(link, declaration) else {
        let parts = declaration.all(Role::Type).flat_map(Node::subtree).filter(|part| part.is(Kind::Name));
        let mut elements = parts.filter_map(|part| link.type_definition(part).class());
        if elements.any(|class| fields_of(link, class).into_iter().any(|field| !marks_of(link, field).is_empty())) {
            machine.note_unread_constraint();
        }
        return;
    };
    let (outer, groups) = (machine.recall(ENFORCED), mark.values("value"));
    if outer.is_some() && !groups.is_empty() {
        // Asking for a group asks for those that it extends.
        let classes = groups.iter().filter_map(|group| link.type_definition(*group).class());
        let bases =
            classes.flat_map(|it| link.classes_of(it)).flat_map(|it| it.all(Role::Base)).map(names::simple_name);
        let asked: Vec<_> = bases.chain(group_names(groups.clone())).collect();
        machine.remember(ENFORCED, Value::text(&asked.join(" ")));
    }
    constrain_bean(machine, class, input);
    outer.into_iter().for_each(|groups| machine.remember(ENFORCED, groups));
}

/// A record's components are all inputs. Of another class's fields, which may be set from anywhere
/// or not at all, only the constrained ones are.
pub(super) fn constrain_bean<'w>(machine: &mut Machine<'_, 'w>, class: Node<'w>, bean: &Value<'w>) {
    let link = machine.link();
    if !matches!(bean.data, Data::Input(_)) {
        return;
    }
    for field in fields_of(link, class) {
        let marks = marks_of(link, field);
        let is_constrained = !marks.is_empty() || constrains_elements(link, field);
        if let Some(name) = field.name().filter(|_| field.is(Kind::Parameter) || is_constrained) {
            let input = machine.input_field(bean, name);
            let input = machine.declare_type(&input, field.child(Role::Type));
            apply(machine, field, &marks, &input);
        }
    }
    // A rule on the class, or on a method with no field behind it, may concern any of the fields.
    let is_a_rule = |member: &Node<'w>| member.is(Kind::Function) && field_behind(*member).is_none();
    let classes = link.classes_of(class).into_iter();
    let rules = classes.flat_map(|class| class.all(Role::Member).filter(is_a_rule).chain([class]));
    if rules
        .flat_map(|rule| Annotation::all_on(link, rule))
        .any(|it| is_a_constraint(&it) && !lists(CASCADES, &it.path))
    {
        machine.note_unread_constraint();
    }
}

/// The annotations of a field and its getter, if any of them is a constraint.
fn marks_of<'w>(link: &Link<'w>, field: Node<'w>) -> Vec<Annotation<'w>> {
    let is_checked =
        |bearer: &Node<'w>| *bearer == field || bearer.is(Kind::Function) && bearer.child(Role::Parameter).is_none();
    let bearers = declarations_of(field).into_iter().filter(is_checked);
    let marks: Vec<_> = bearers.flat_map(|bearer| Annotation::all_on(link, bearer)).collect();
    if marks.iter().any(is_a_constraint) { marks } else { Vec::new() }
}

/// Whether a class that is no record has constraints on its fields.
pub(super) fn is_bean<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    class.tag().is_empty() && fields_of(link, class).into_iter().any(|field| !marks_of(link, field).is_empty())
}

fn is_a_constraint(mark: &Annotation<'_>) -> bool {
    lists(PACKAGES, &mark.path) || lists(CASCADES, &mark.path) || runs_own_validator(mark)
}

fn runs_own_validator(mark: &Annotation<'_>) -> bool {
    mark.name() == "Constraint" && mark.package().ends_with(".validation") && !mark.values("validatedBy").is_empty()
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
        name @ ("AssertTrue" | "AssertFalse") => [Some(OneOf(vec![Data::Boolean(name == "AssertTrue").into()])), None],
        name => {
            if !lists(WITHOUT_BOUNDS, name) {
                machine.note_unread_constraint();
            }
            [Some(Other), None]
        }
    };
    found.into_iter().flatten().collect()
}

/// `@DecimalMin` gives its limit as text.
fn number(limit: Value<'_>) -> Value<'_> {
    let Some(text) = limit.string() else { return limit };
    text.parse().map(Data::Float).map_or_else(|_| Value::unknown(), Value::from)
}
