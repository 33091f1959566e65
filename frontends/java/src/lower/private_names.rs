//! Marks the private members of local classes, whose names are as free as those of variables.

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::{Draft, Flags, Kind, Role};

/// The method around a local class may name its private members too, as `other.size`. Without types
/// such a use cannot be tied to its member, so a name that is used that way is left as a key.
pub(super) fn mark(method: &mut Draft<'_>) {
    let mut keys = FxHashSet::default();
    gather_keys(method, &mut keys);
    mark_below(method, &keys, &FxHashMap::default());
}

fn is_own_member(draft: &Draft<'_>) -> bool {
    let is_this = |object: &Draft<'_>| object.kind == Kind::This && object.children.is_empty();
    draft.kind == Kind::Member && draft.children.first().is_some_and(is_this)
}

fn gather_keys(draft: &Draft<'_>, keys: &mut FxHashSet<String>) {
    if draft.kind == Kind::Member && !is_own_member(draft) {
        keys.insert(draft.text.to_string());
    }
    if draft.kind == Kind::Class {
        let open_members = draft.children.iter().filter(|member| !member.flags.contains(Flags::INTERNAL));
        keys.extend(open_members.filter_map(member_name).map(str::to_owned));
    }
    draft.children.iter().for_each(|child| gather_keys(child, keys));
}

fn member_name<'a>(member: &'a Draft<'_>) -> Option<&'a str> {
    let is_member = member.role == Role::Member && matches!(member.kind, Kind::Function | Kind::Assign);
    let name = member.children.iter().find(|child| matches!(child.role, Role::Name | Role::Target))?;
    is_member.then_some(&name.text)
}

/// `private` holds the private members of the classes around `draft`, each with its kind.
fn mark_below(draft: &mut Draft<'_>, keys: &FxHashSet<String>, private: &FxHashMap<String, Kind>) {
    if draft.kind == Kind::Class {
        let mut private = private.clone();
        let named = draft.children.iter().filter_map(|member| Some((member_name(member)?.to_owned(), member.kind)));
        private.extend(named.filter(|(name, _)| !keys.contains(name)));
        return draft.children.iter_mut().for_each(|child| mark_below(child, keys, &private));
    }
    let is_field = draft.kind == Kind::Assign && draft.role == Role::Member;
    let names_method = |child: &Draft<'_>| match child.role {
        Role::Name => draft.kind == Kind::Function,
        role => role == Role::Callee && draft.kind == Kind::Call,
    };
    for child in &mut draft.children {
        let is_private = match private.get(&*child.text) {
            None => false,
            Some(_) if is_own_member(child) => true,
            Some(Kind::Function) => child.kind == Kind::Name && names_method(child),
            Some(_) => is_field && child.role == Role::Target,
        };
        if is_private {
            child.flags = child.flags | Flags::PRIVATE;
        }
        mark_below(child, keys, private);
    }
}
