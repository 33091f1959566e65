//! Bean Validation, with Hibernate Validator's additions and Lombok's `@NonNull`.

use testaudit_analysis::evaluate::{Arguments, Builtin, Constraint, Data, Machine, Strength, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, Role};

use super::annotation;
use super::groups;
use super::guards::{VISIBLE, whole_match};
use super::models::{COLLECTIONS, declarations_of, field_behind, fields_of, model_class};
use crate::annotations::Annotation;
use crate::libraries::lists;
use crate::types::Type;

const PACKAGES: &str =
    "jakarta.validation.constraints.* javax.validation.constraints.* org.hibernate.validator.constraints.*";
pub(super) const NON_NULL: &str = "lombok.NonNull";
const VALIDATED: &str = "org.springframework.validation.annotation.Validated";
const CASCADES: &str =
    "jakarta.validation.Valid javax.validation.Valid org.springframework.validation.annotation.Validated";

/// Annotations that change which groups are checked, in ways that are not followed.
const GROUP_CHANGES: &str = "ConvertGroup GroupSequence GroupSequenceProvider";

/// Constraints that reject by a rule which is not modelled, and that state no bound.
const WITHOUT_BOUNDS: &str =
    "CreditCardNumber EAN Email Future* ISBN LuhnCheck Null Past* Pattern URL UUID UniqueElements";

pub(super) fn constrain<'w>(machine: &mut Machine<'_, 'w>, declaration: Node<'w>, input: &Value<'w>) {
    let link = machine.link();
    let function = declaration.parent().filter(|parent| parent.is(Kind::Function));
    let is_method = function.is_some_and(|function| !function.has(Flags::CONSTRUCTOR));
    let validated = || annotation(link, declaration.enclosing(Kind::Class)?, VALIDATED);
    if let Some(of_class) = (is_method && !groups::are_asked_for(machine)).then(validated).flatten() {
        let nearest = function.and_then(|method| annotation(link, method, VALIDATED)).unwrap_or(of_class);
        groups::ask_for(machine, &nearest.values("value"));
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
    for (position, annotation) in annotations.iter().enumerate() {
        if annotation.is(NON_NULL) {
            machine.constrain(input, Constraint::Required, annotation.node, Strength::Enforced);
        } else if lists(CASCADES, &annotation.path) {
            cascade(machine, declaration, annotation, input);
        } else if lists(PACKAGES, &annotation.path) {
            let Some(strength) = groups::strength_of(machine, annotation) else { continue };
            for constraint in constraints(machine, annotation) {
                machine.constrain(input, constraint, annotation.node, strength);
            }
        } else if runs_own_validator(annotation) {
            let own = as_written(annotations, position);
            let Some(strength) = groups::strength_of(machine, own) else { continue };
            machine.constrain(input, Constraint::Other, own.node, strength);
            machine.note_unread(own.node);
        } else if lists(GROUP_CHANGES, annotation.name()) {
            machine.note_unread(annotation.node);
        }
    }
    constrain_elements(machine, declaration, input);
}

/// What `List<@Email String>` demands. The values of elements are out of sight, so one input stands for them all.
fn constrain_elements<'w>(machine: &mut Machine<'_, 'w>, declaration: Node<'w>, input: &Value<'w>) {
    let marks = marks_in_type(machine.link(), declaration);
    let Some(first) = marks.iter().find(|mark| is_a_constraint(mark)) else { return };
    let is_flat = |written: &Node<'w>| {
        written
            .subtree()
            .all(|part| part.child(Role::Argument).is_none() || marks.iter().any(|mark| mark.node.contains(part)))
    };
    if element_type(machine.link(), declaration).filter(is_flat).is_none() || marks.iter().any(runs_own_validator) {
        return machine.note_unread(first.node);
    }
    for mark in &marks {
        if lists(CASCADES, &mark.path) {
            cascade(machine, declaration, mark, input);
        } else if let Some(strength) = groups::strength_of(machine, mark).filter(|_| lists(PACKAGES, &mark.path)) {
            let element = machine.input_field(input, "element");
            for constraint in constraints(machine, mark) {
                machine.constrain(&element, constraint, mark.node, strength);
            }
        }
    }
}

fn marks_in_type<'w>(link: &Link<'w>, declaration: Node<'w>) -> Vec<Annotation<'w>> {
    declaration.all(Role::Type).flat_map(Node::subtree).flat_map(|part| Annotation::all_on(link, part)).collect()
}

/// The type of the elements of a model's field. Whether those of a method's parameter are checked depends on Spring's
/// version.
fn element_type<'w>(link: &Link<'w>, field: Node<'w>) -> Option<Node<'w>> {
    let is_of_a_method = field.parent().is_some_and(|it| it.is(Kind::Function) && !it.has(Flags::CONSTRUCTOR));
    Type::declared(link, field).path().filter(|path| lists(COLLECTIONS, path) && !is_of_a_method)?;
    field.child(Role::Type)?.argument(0)
}

/// `@Valid` or `@Validated`: the fields of the value, or of its elements, are checked too.
fn cascade<'w>(machine: &mut Machine<'_, 'w>, declaration: Node<'w>, mark: &Annotation<'w>, input: &Value<'w>) {
    let link = machine.link();
    let Some(class) = model_class(link, declaration) else {
        let parts = declaration.all(Role::Type).flat_map(Node::subtree).filter(|part| part.is(Kind::Name));
        let is_constrained = |class: &Node<'w>| fields_of(link, *class).into_iter().any(|it| is_constrained(link, it));
        match parts.filter_map(|part| link.type_definition(part).class()).find(is_constrained) {
            Some(class) if element_type(link, declaration).is_some() => constrain_if_given(machine, class, input),
            Some(_) => machine.note_unread(declaration),
            None => {}
        }
        return;
    };
    let asked = mark.values("value");
    if groups::are_asked_for(machine) && !asked.is_empty() {
        groups::within(machine, &asked, |machine| constrain_if_given(machine, class, input));
    } else {
        constrain_if_given(machine, class, input);
    }
}

/// A field that holds no bean is valid, whatever the bean's own fields must hold.
fn constrain_if_given<'w>(machine: &mut Machine<'_, 'w>, class: Node<'w>, bean: &Value<'w>) {
    if !matches!(&bean.data, Data::Input(term) if !term.fields.is_empty()) {
        return constrain_bean(machine, class, bean);
    }
    let is_given = machine.builtin(Builtin::IsNotNull, Some(bean), &Arguments::default(), class);
    machine.maybe(&is_given, class, |machine| {
        constrain_bean(machine, class, bean);
        Value::unknown()
    });
}

fn is_constrained<'w>(link: &Link<'w>, field: Node<'w>) -> bool {
    !marks_of(link, field).is_empty() || marks_in_type(link, field).iter().any(is_a_constraint)
}

/// A record's components are all inputs. Of another class's fields, which may be set from anywhere
/// or not at all, only the constrained ones are.
pub(super) fn constrain_bean<'w>(machine: &mut Machine<'_, 'w>, class: Node<'w>, bean: &Value<'w>) {
    let link = machine.link();
    if !matches!(bean.data, Data::Input(_)) {
        return;
    }
    for field in fields_of(link, class) {
        if let Some(name) = field.name().filter(|_| field.is(Kind::Parameter) || is_constrained(link, field)) {
            let input = machine.input_field(bean, name);
            let input = machine.declare_type(&input, field.child(Role::Type));
            apply(machine, field, &marks_of(link, field), &input);
        }
    }
    // A rule on the class, or on a method with no field behind it, may concern any of the fields.
    let is_a_rule = |member: &Node<'w>| member.is(Kind::Function) && field_behind(*member).is_none();
    let classes = link.classes_of(class).into_iter();
    let rules = classes.flat_map(|class| class.all(Role::Member).filter(is_a_rule).chain([class]));
    let marks: Vec<_> = rules.flat_map(|rule| Annotation::all_on(link, rule)).collect();
    let is_unread =
        |it: &Annotation<'w>| is_a_constraint(it) && !lists(CASCADES, &it.path) || lists(GROUP_CHANGES, it.name());
    if let Some(position) = marks.iter().position(is_unread) {
        machine.note_unread(as_written(&marks, position).node);
    }
}

/// The annotation that stands in the code for one that the repository's own annotation may carry.
fn as_written<'a, 'w>(annotations: &'a [Annotation<'w>], position: usize) -> &'a Annotation<'w> {
    let own = annotations[..position].iter().rfind(|used| used.path.is_empty());
    own.filter(|_| runs_own_validator(&annotations[position])).unwrap_or(&annotations[position])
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
                machine.note_unread(annotation.node);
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
