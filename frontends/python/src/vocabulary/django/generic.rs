//! What the generic views of Django and Django REST framework do for a class that inherits from them.

use testaudit_analysis::evaluate::{Arguments, Constraint, Data, Machine, Strength, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use crate::names::{attribute, decorators, last_name, library_base, library_bases};
use crate::vocabulary::schemas::{self, Extent};
use crate::vocabulary::{patterns, rechecks};

pub(super) struct Action {
    pub name: &'static str,
    pub verb: &'static str,
    /// It is about one object, which the path names.
    pub is_detail: bool,
    /// The word in the names of the bases that supply it.
    word: &'static str,
}

pub(super) const ACTIONS: &[Action] = &[
    Action { name: "list", verb: "get", is_detail: false, word: "List" },
    Action { name: "create", verb: "post", is_detail: false, word: "Create" },
    Action { name: "retrieve", verb: "get", is_detail: true, word: "Retrieve" },
    Action { name: "update", verb: "put", is_detail: true, word: "Update" },
    Action { name: "partial_update", verb: "patch", is_detail: true, word: "Update" },
    Action { name: "destroy", verb: "delete", is_detail: true, word: "Destroy" },
];

/// Django's own views that answer more than GET.
const VERBS_OF_VIEWS: &[(&str, &[&str])] = &[
    ("View", &[]),
    ("FormView", &["get", "post"]),
    ("CreateView", &["get", "post"]),
    ("UpdateView", &["get", "post"]),
    ("DeleteView", &["get", "post", "delete"]),
];

/// The methods that a generic view calls on its way, for each HTTP method.
const HOOKS: &[(&str, &[&str])] = &[
    ("GET", &["get_queryset", "filter_queryset", "get_object", "get_context_data", "get_redirect_url"]),
    ("POST", &["get_object", "perform_create", "form_valid"]),
    ("PUT", &["get_object", "perform_update"]),
    ("PATCH", &["get_object", "perform_update"]),
    ("DELETE", &["get_object", "perform_destroy"]),
];

/// Those that it calls to make its form or serializer, whatever the HTTP method.
const FORM_HOOKS: &[&str] = &["get_initial", "get_form_kwargs", "get_serializer_context"];

/// The attributes by which a list takes values from the query.
const FILTERS: &[&str] =
    &["filterset_class", "filterset_fields", "search_fields", "ordering_fields", "filter_backends"];

/// The bases whose code is modelled, or does not look at a request's values.
const KNOWN_BASES: &[&str] =
    &["django.views.", "django.contrib.auth.mixins.", "django.contrib.messages.", "rest_framework.", "typing."];

/// The field in which a view knows its action.
pub(super) const ACTION: &str = "action";

/// Whether a view has an action, of its own or from a base.
pub(super) fn offers<'w>(link: &Link<'w>, class: Node<'w>, action: &Action) -> bool {
    let supplies = |base: &str| match last_name(base) {
        "ModelViewSet" => true,
        "ReadOnlyModelViewSet" => action.verb == "get",
        name => base.starts_with("rest_framework.") && name.contains(action.word),
    };
    link.class_member(class, action.name).is_some() || library_bases(link, class).iter().any(|base| supplies(base))
}

/// Whether a view that is no viewset inherits an answer to this HTTP method, and if so, the action that gives it.
pub(super) fn inherited<'w>(link: &Link<'w>, class: Node<'w>, verb: &str) -> Option<&'static str> {
    let of_base = |base: &str| match last_name(base) {
        name if base.starts_with("rest_framework.") => {
            let is_supplied = |it: &&Action| it.verb == verb && name.ends_with("APIView") && name.contains(it.word);
            ACTIONS.iter().find(is_supplied).map(|action| action.name)
        }
        name if base.starts_with("django.views.") => {
            let usual: &[&str] = if name.ends_with("View") { &["get"] } else { &[] };
            VERBS_OF_VIEWS.iter().find(|row| row.0 == name).map_or(usual, |row| row.1).contains(&verb).then_some("")
        }
        "Feed" => (verb == "get").then_some(""),
        name => (name.ends_with("View") && matches!(verb, "get" | "post")).then_some(""),
    };
    library_bases(link, class).iter().find_map(|base| of_base(base))
}

/// Reads what the library's own handler does with a request: it validates, looks up an object, and calls the hooks.
pub(super) fn run<'w>(machine: &mut Machine<'_, 'w>, this: &Value<'w>, class: Node<'w>, method: &str, path: &str) {
    let link = machine.link();
    let filter = filter_of(link, class).filter(|_| method == "GET");
    let is_unknown = |base: &str| !KNOWN_BASES.iter().any(|it| base.starts_with(it));
    if let Some(unread) = filter.or_else(|| library_base(link, class, is_unknown)) {
        machine.note_unread(unread);
    }
    let finder = || library_base(link, class, |base| base.ends_with("View") || base.ends_with("ViewSet"));
    if let Some(base) = looks_up(link, this, class).then(finder).flatten() {
        look_up(machine, path, base);
    }
    let checked = matches!(method, "POST" | "PUT" | "PATCH").then(|| validate(machine, this, class, method)).flatten();
    for hook in FORM_HOOKS.iter().chain(HOOKS.iter().filter(|row| row.0 == method).flat_map(|row| row.1)) {
        if let Some(function) = link.class_member(class, hook).filter(|it| it.is(Kind::Function)) {
            let hook = machine.function_value(function, Some(this.clone()));
            let given = function.all(Role::Parameter).map(|_| checked.clone().unwrap_or_default()).collect();
            machine.run_handler(&hook, given);
        }
    }
}

/// An attribute by which a view takes values from the query.
pub(super) fn filter_of<'w>(link: &Link<'w>, class: Node<'w>) -> Option<Node<'w>> {
    FILTERS.iter().find_map(|name| link.class_member(class, name))
}

/// The library answers 404 where it finds no object for the last variable of the path.
pub(super) fn look_up<'w>(machine: &mut Machine<'_, 'w>, path: &str, node: Node<'w>) {
    if let Some(key) = patterns::variables(path).last().map(|name| machine.input(name)) {
        machine.constrain(&key, Constraint::Other, node, Strength::PassedUp);
    }
}

fn looks_up<'w>(link: &Link<'w>, this: &Value<'w>, class: Node<'w>) -> bool {
    let action = this.field(ACTION).unwrap_or_default();
    let is_of_one_object = |base: &str| matches!(last_name(base), "DetailView" | "UpdateView" | "DeleteView");
    ACTIONS.iter().any(|known| known.is_detail && Some(known.name) == action.string())
        || library_bases(link, class).iter().any(|base| is_of_one_object(base))
}

fn validate<'w>(machine: &mut Machine<'_, 'w>, this: &Value<'w>, class: Node<'w>, method: &str) -> Option<Value<'w>> {
    let (inputs, extent) = (machine.inputs(), if method == "PATCH" { Extent::Partial } else { Extent::Whole });
    if let Some(validator) = validating_class(machine, this, class) {
        machine.validate_as(validator, &inputs);
        return Some(schemas::constrain(machine, validator, &inputs, extent));
    }
    if machine.link().class_member(class, "fields").is_some() {
        schemas::constrain_by_model(machine, class, &inputs);
    }
    None
}

/// The view's serializer or form. One that is chosen in a way that is not understood leaves the contract partly read.
pub(super) fn validating_class<'w>(
    machine: &mut Machine<'_, 'w>,
    this: &Value<'w>,
    class: Node<'w>,
) -> Option<Node<'w>> {
    let link = machine.link();
    let chooser = ["get_serializer_class", "get_form_class"].iter().find_map(|name| link.class_member(class, name));
    let named = named_class(link, this, class);
    let chosen = match chooser {
        Some(method) => {
            let chooser = machine.function_value(method, Some(this.clone()));
            let chosen = machine.call(&chooser, Arguments::default(), method);
            if let Data::Class(chosen) = chosen.data { Some(chosen) } else { None }
        }
        None => Some(named?).filter(|it| it.is(Kind::Class)),
    };
    if chosen.is_none() {
        rechecks::note_unread_holder(machine, chooser.or(named)?);
    }
    chosen
}

/// The serializer that `@action` gives to the running action alone.
fn named_by_action<'w>(link: &Link<'w>, this: &Value<'w>, class: Node<'w>) -> Option<Node<'w>> {
    let action = link.class_member(class, this.field(ACTION)?.string()?)?;
    Some(link.value_of(decorators(action).into_iter().find_map(|it| it.keyword("serializer_class"))?))
}

/// What the view's `serializer_class` or `form_class` names.
pub(super) fn named_class<'w>(link: &Link<'w>, this: &Value<'w>, class: Node<'w>) -> Option<Node<'w>> {
    let of_class = || ["serializer_class", "form_class"].iter().find_map(|name| attribute(link, class, name));
    named_by_action(link, this, class).or_else(of_class)
}
