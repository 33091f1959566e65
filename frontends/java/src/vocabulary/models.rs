//! The fields of a class that holds data, as the libraries that fill or check it see them.

use testaudit_analysis::evaluate::{Data, Nature, Value, mark_open};
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, Role};

use crate::libraries::lists;
use crate::types::Type;

/// Types whose one type argument is that of their elements.
pub(super) const COLLECTIONS: &str = "java.util.ArrayList java.util.Collection java.util.HashSet \
    java.util.LinkedHashSet java.util.LinkedList java.util.List java.util.Set java.util.SortedSet java.util.TreeSet";

/// The components and instance fields of a class and its bases, bases first.
pub(super) fn fields_of<'w>(link: &Link<'w>, class: Node<'w>) -> Vec<Node<'w>> {
    let members = link.classes_of(class).into_iter().rev().flat_map(Node::children);
    members
        .filter(|member| matches!(member.kind(), Kind::Assign | Kind::Parameter) && !member.has(Flags::STATIC))
        .collect()
}

/// The class of a field or parameter, if its values have fields.
pub(super) fn model_class<'w>(link: &Link<'w>, declaration: Node<'w>) -> Option<Node<'w>> {
    Type::declared(link, declaration).class().filter(|class| class.tag() != "enum")
}

/// Whether a field or parameter is an array or a collection.
pub(super) fn holds_many<'w>(link: &Link<'w>, declaration: Node<'w>) -> bool {
    let declared = Type::declared(link, declaration);
    matches!(declared, Type::Array(_)) || declared.path().is_some_and(|path| lists(COLLECTIONS, path))
}

/// The field whose value a method gives or sets, by the method's name.
pub(super) fn field_behind(accessor: Node<'_>) -> Option<Node<'_>> {
    let name = accessor.name()?;
    let bare = ["get", "set", "is"].into_iter().find_map(|verb| name.strip_prefix(verb));
    let is_meant = |field: &str| field == name || bare.is_some_and(|bare| bare.eq_ignore_ascii_case(field));
    let mut fields =
        accessor.owner()?.children().filter(|member| matches!(member.kind(), Kind::Assign | Kind::Parameter));
    fields.find(|field| field.name().is_some_and(is_meant))
}

/// All that may bear the annotations of a field: itself, its accessors, and the constructors' parameters of its name.
pub(super) fn declarations_of(field: Node<'_>) -> Vec<Node<'_>> {
    let methods =
        field.parent().into_iter().flat_map(|class| class.all(Role::Member)).filter(|it| it.is(Kind::Function));
    let (constructors, others): (Vec<_>, Vec<_>) = methods.partition(|method| method.has(Flags::CONSTRUCTOR));
    let parameters =
        constructors.into_iter().flat_map(|it| it.all(Role::Parameter)).filter(|it| it.name() == field.name());
    let annotated = others.into_iter().filter(|method| method.child(Role::Annotation).is_some());
    [field]
        .into_iter()
        .chain(annotated.filter(|method| field_behind(*method) == Some(field)))
        .chain(parameters)
        .collect()
}

/// Whether a constructor that Lombok generates made this object, of a class whose other code leaves its fields alone.
pub(super) fn is_plain_data(value: &Value<'_>) -> bool {
    let is_no_record = |class: Node<'_>| class.tag().is_empty();
    matches!(&value.data, Data::Object(it) if it.nature == Nature::Record && it.class.is_some_and(is_no_record))
}

/// A record that may hold further fields.
pub(super) fn open_record<'w>(fields: impl IntoIterator<Item = (String, Value<'w>)>) -> Value<'w> {
    let record = Value::record(fields);
    mark_open(&record);
    record
}
