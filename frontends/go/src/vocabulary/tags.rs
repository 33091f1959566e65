//! The tags of struct fields, and the names that they give to fields in a request.

use testaudit_ir::{Node, Role};

use crate::lower::is_exported;

/// The value of one key in a field's tag.
pub(super) fn value<'w>(field: Node<'w>, key: &str) -> Option<&'w str> {
    let mut parts = field.child(Role::Annotation)?.child(Role::Value)?.text().split('"');
    let mut pairs = std::iter::from_fn(|| parts.next().zip(parts.next()));
    pairs.find(|(written, _)| written.trim().strip_suffix(':') == Some(key)).map(|(_, value)| value)
}

/// The name of a field that reflection can set. The fields of an embedded struct count in its place.
pub(super) fn visible_name(field: Node<'_>) -> Option<&str> {
    field.name().filter(|name| is_exported(name) && field.tag() != "embedded")
}

/// What the tags with these keys call a field. It is empty if they all hide the field.
pub(super) fn names<'w>(field: Node<'w>, keys: &[&str]) -> Vec<&'w str> {
    let Some(own) = visible_name(field) else { return Vec::new() };
    let tagged: Vec<_> = keys.iter().filter_map(|key| value(field, key)?.split(',').next()).collect();
    if tagged.is_empty() {
        return vec![own];
    }
    tagged.into_iter().filter(|name| *name != "-").map(|name| if name.is_empty() { own } else { name }).collect()
}

fn options<'w>(field: Node<'w>, key: &str) -> impl Iterator<Item = &'w str> + use<'w> {
    value(field, key).unwrap_or_default().split(',').skip(1)
}

pub(super) fn has_option(field: Node<'_>, key: &str, option: &str) -> bool {
    options(field, key).any(|own| own == option)
}

/// The text that stands for a missing value: gin writes `default=5`, and fiber and gorilla/schema `default:5`.
pub(super) fn default<'w>(field: Node<'w>, keys: &[&str]) -> Option<&'w str> {
    let mut options = keys.iter().filter(|key| **key != "json").flat_map(|key| options(field, key));
    options.find_map(|option| option.strip_prefix("default")?.strip_prefix(['=', ':']))
}
