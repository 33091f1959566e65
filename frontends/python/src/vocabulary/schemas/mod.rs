//! Classes that list their fields as objects: Django's forms and models, the serializers of Django REST framework, and
//! marshmallow's schemas.
//!
//! Building one checks nothing. So its entry point, `Name.new`, stands for the step that validates, and its parameters
//! are the fields of the data.

mod declarations;
mod fields;
pub(super) mod objects;
mod usage;

use testaudit_analysis::evaluate::{Arguments, Builtin, Data, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

pub(super) use self::usage::{call, construct};
use crate::names::{decorators, last_name, library_base, library_bases, methods};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Family {
    Form,
    Model,
    Serializer,
    Schema,
}

/// The bases of each family, by how their paths start and end.
const BASES: &[(&str, &str, Family)] = &[
    ("django.", "Form", Family::Form),
    ("django.", "models.Model", Family::Model),
    ("django.contrib.auth.", "User", Family::Model),
    ("rest_framework.", "Serializer", Family::Serializer),
    ("marshmallow.", "Schema", Family::Schema),
];

/// Bases of those that declare no fields and no checks of their own.
const PLAIN_BASES: &[&str] =
    &["Form", "ModelForm", "Model", "Serializer", "ModelSerializer", "HyperlinkedModelSerializer", "Schema", "Generic"];

/// Methods and decorators that change the fields, or the data before the fields see it.
const UNREAD_HOOKS: &[&str] =
    &["get_fields", "get_extra_kwargs", "to_internal_value", "run_validation", "pre_load", "on_bind_field"];

/// Whether every required field must be there, or only some are sent, as in a PATCH.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    Whole,
    Partial,
}

pub(super) fn family<'w>(link: &Link<'w>, class: Node<'w>) -> Option<Family> {
    let of_base = |base: &str| BASES.iter().find(|(start, end, _)| base.starts_with(start) && base.ends_with(end));
    library_bases(link, class).iter().find_map(|base| of_base(base)).map(|row| row.2)
}

/// Whether a class is given the data that it checks, where a Django model checks its own fields.
pub(super) fn takes_data<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    family(link, class).is_some_and(|family| family != Family::Model)
}

/// Declares what the class demands of `data`, and gives the object that its own checks run on.
pub(super) fn constrain<'w>(
    machine: &mut Machine<'_, 'w>,
    class: Node<'w>,
    data: &Value<'w>,
    extent: Extent,
) -> Value<'w> {
    let (link, this) = (machine.link(), holding(machine, class, data));
    let Some(family) = family(link, class) else {
        machine.note_unread(class);
        return this;
    };
    // A schema that holds itself ends where its fields stop being inputs.
    if !matches!(data.data, Data::Input(_) | Data::Object(_)) {
        return this;
    }
    if let Some(part) = unread_part(link, class) {
        machine.note_unread(part);
    }
    let meta = link.class_member(class, "Meta");
    meta.into_iter().for_each(|meta| declarations::note_unread_checks(machine, meta));
    let methods = methods(link, class);
    for field in declarations::of_class(machine, class, family, meta) {
        let input = field.constrain(machine, data, extent);
        run_field_checks(machine, &methods, family, &this, field.name, &input);
    }
    run_whole_checks(machine, &methods, family, &this, data);
    this
}

/// Declares what the form that Django derives from a view's `model` and `fields` demands.
pub(super) fn constrain_by_model<'w>(machine: &mut Machine<'_, 'w>, view: Node<'w>, data: &Value<'w>) {
    for field in declarations::of_model(machine, view, Family::Form) {
        field.constrain(machine, data, Extent::Whole);
    }
}

/// An object of the class that has been given this data.
fn holding<'w>(machine: &mut Machine<'_, 'w>, class: Node<'w>, data: &Value<'w>) -> Value<'w> {
    let this = Value::instance(class);
    for name in [usage::DATA, "cleaned_data", "validated_data"] {
        machine.set_field(&this, name, data.clone());
    }
    this
}

/// A base that may bring fields or checks of its own, or a method that changes the fields.
fn unread_part<'w>(link: &Link<'w>, class: Node<'w>) -> Option<Node<'w>> {
    let changes_fields = |method: Node<'w>| {
        let mut names = decorators(method).into_iter().chain([method]).filter_map(Node::name);
        names.any(|name| UNREAD_HOOKS.contains(&name))
            || method.name() == Some("__init__")
                && method.subtree().any(|it| it.is(Kind::Member) && it.text() == "fields")
    };
    library_base(link, class, |path| !PLAIN_BASES.contains(&last_name(path)))
        .or_else(|| methods(link, class).into_iter().find(|method| changes_fields(*method))?.child(Role::Name))
}

/// `clean_size`, `validate_size` and `@validates("size")`.
fn run_field_checks<'w>(
    machine: &mut Machine<'_, 'w>,
    methods: &[Node<'w>],
    family: Family,
    this: &Value<'w>,
    name: &str,
    input: &Value<'w>,
) {
    let names_it = |it: Node<'w>| it.name() == Some("validates") && it.positional().any(|it| it.string() == Some(name));
    for &method in methods {
        let is_named = |prefix| method.name().and_then(|own| own.strip_prefix(prefix)) == Some(name);
        match family {
            Family::Form if is_named("clean_") => super::validate(machine, method, this.clone(), Arguments::default()),
            Family::Serializer if is_named("validate_") => check_given(machine, method, this, input),
            Family::Schema if decorators(method).into_iter().any(names_it) => check_given(machine, method, this, input),
            _ => {}
        }
    }
}

fn check_given<'w>(machine: &mut Machine<'_, 'w>, method: Node<'w>, this: &Value<'w>, input: &Value<'w>) {
    when(machine, Builtin::IsNotNull, input, method, |machine| {
        super::validate(machine, method, this.clone(), Arguments::of([input.clone()]));
    });
}

/// Does `work` for those values of `input` that pass a test.
fn when<'w>(
    machine: &mut Machine<'_, 'w>,
    test: Builtin,
    input: &Value<'w>,
    node: Node<'w>,
    work: impl FnOnce(&mut Machine<'_, 'w>),
) {
    let holds = machine.builtin(test, Some(input), &Arguments::default(), node);
    machine.maybe(&holds, node, |machine| {
        work(machine);
        Value::unknown()
    });
}

/// `clean`, `validate`, `@validates_schema` and `@post_load`.
fn run_whole_checks<'w>(
    machine: &mut Machine<'_, 'w>,
    methods: &[Node<'w>],
    family: Family,
    this: &Value<'w>,
    data: &Value<'w>,
) {
    for &method in methods {
        let is_marked =
            decorators(method).into_iter().any(|it| matches!(it.name(), Some("validates_schema" | "post_load")));
        let (this, given) = match (family, method.name()) {
            (Family::Form, Some("clean")) => (this, None),
            (Family::Model, Some("clean")) => (data, None),
            (Family::Serializer, Some("validate")) => (this, Some(data.clone())),
            (Family::Schema, _) if is_marked => (this, Some(data.clone())),
            _ => continue,
        };
        super::validate(machine, method, this.clone(), Arguments::of(given));
    }
}
