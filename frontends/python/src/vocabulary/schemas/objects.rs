//! The objects of Django's models in a test: those that it builds, and those that it reads from the database.

use testaudit_analysis::evaluate::{Data, LibraryCall, Machine, Value};
use testaudit_analysis::language::WordList;
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::{Family, family};
use crate::names::{library_bases, methods};

/// The methods of a manager that give one object of its model.
const FINDERS: WordList = WordList("create create_user create_superuser get first last latest earliest");

/// Its other methods that read the database.
const QUERIES: WordList = WordList("aggregate all count exclude exists filter order_by values values_list");

/// A model is validated by `full_clean`. One that calls that itself, as in `save`, may do so with any of its values.
pub(super) fn built_model<'w>(machine: &mut Machine<'_, 'w>, class: Node<'w>, instance: Value<'w>) -> Value<'w> {
    let cleans = |method: Node<'w>| method.subtree().any(|it| it.is(Kind::Member) && it.text() == "full_clean");
    if machine.is_running_test() && methods(machine.link(), class).into_iter().any(cleans) {
        let outcome = machine.validate_as(class, &instance);
        return instance.traced_to(&outcome);
    }
    instance
}

/// The model that a factory of factory_boy makes.
pub(super) fn made_by_factory<'w>(link: &Link<'w>, class: Node<'w>) -> Option<Node<'w>> {
    library_bases(link, class).iter().any(|base| base.starts_with("factory.")).then_some(())?;
    link.follow(link.class_member(link.class_member(class, "Meta")?, "model")?.initializer()?).class()
}

/// What a test reads from the database comes from no call, so a check on it counts for the last call that could write there.
pub(in crate::vocabulary) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    match (call.name, call.receiver.map(|it| &it.data), call.argument(0).map(|it| &it.data)) {
        ("create" | "build", Some(Data::Class(factory)), _) => {
            made_by_factory(machine.link(), *factory).map(Value::instance)
        }
        ("make" | "prepare", _, Some(Data::Class(model))) if call.path.starts_with("model_bakery.") => {
            call.arguments.keyword("_quantity").is_none().then(|| Value::instance(*model))
        }
        ("refresh_from_db", ..) => {
            let refreshed = machine.class_of(call.receiver?).map(Value::instance).unwrap_or_default();
            machine
                .assign(call.node.receiver().filter(|it| matches!(it.kind(), Kind::Name | Kind::Member))?, refreshed);
            Some(Value::unknown())
        }
        (name, ..) if FINDERS.has(name) || QUERIES.has(name) => query(machine, call),
        _ => None,
    }
}

fn query<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let link = machine.link();
    let is_manager = |it: &Node<'w>| it.is(Kind::Member) && (it.text() == "objects" || it.text().ends_with("_set"));
    let owner = call.node.chain().find(is_manager)?.child(Role::Object)?;
    let is_model = |class: &Node<'w>| family(link, *class) == Some(Family::Model);
    let Some(model) = link.follow(owner).class().filter(is_model) else {
        // The manager of a relation stands on an object.
        let is_related =
            matches!(call.name, "all" | "exists" | "filter") || call.name == "count" && call.argument(0).is_none();
        return is_related.then(Value::unknown);
    };
    let saved = (call.name == "create").then(|| built_model(machine, model, call.arguments.keyword_record()));
    Some(if FINDERS.has(call.name) {
        Value::instance(model).traced_to(&saved.unwrap_or_default())
    } else {
        Value::unknown()
    })
}
