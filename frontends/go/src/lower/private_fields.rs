//! Finds the fields of a function's own structs that are as local as its variables.
//!
//! A test inside a package can name the unexported fields of the code under test too, so a lower-case
//! name proves nothing: `got.min == row.min` and `got.max == row.max` are different checks. A field
//! is private only where every use of its name in the function is shown to be on a local struct.

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_core::ir::{Declares, Draft, Flags, Kind, Role};

use super::is_exported;

pub(super) fn mark(function: &mut Draft<'_>) {
    let mut survey = Survey::default();
    survey.declarations(function);
    if survey.has_embedding {
        return;
    }
    survey.strike_foreign_uses(function);
    let private: FxHashSet<String> = survey.fields.into_iter().map(str::to_owned).collect();
    flag(function, &private);
}

#[derive(Default)]
struct Survey<'d> {
    /// Whether every declaration of a type or variable name is of a local struct or a container of them.
    is_local: FxHashMap<&'d str, bool>,
    fields: FxHashSet<&'d str>,
    /// An embedded type lends its own fields to a local struct.
    has_embedding: bool,
}

impl<'d> Survey<'d> {
    fn declarations(&mut self, draft: &'d Draft<'_>) {
        if is_struct(draft) {
            self.has_embedding |= child(draft, Role::Base).is_some();
            let fields = draft.children.iter().filter_map(|member| child(member, Role::Target));
            self.fields.extend(fields.map(|field| &*field.text).filter(|field| !is_exported(field)));
        }
        // A table's rows refer to the class that is declared inside its type.
        draft.children.iter().filter(|child| child.role != Role::Body).for_each(|child| self.declarations(child));
        match (child(draft, Role::Name), child(draft, Role::Target)) {
            (Some(name), _) => self.declare(name, is_struct(draft)),
            (_, Some(target)) => {
                let source = child(draft, Role::Type).or_else(|| child(draft, Role::Value));
                let is_local = source.is_some_and(|source| self.holds_local_structs(source));
                match target.children.as_slice() {
                    [] => self.declare(target, is_local && draft.tag != "keys"),
                    [key, value] if draft.tag == "pairs" => {
                        self.declare(key, false);
                        self.declare(value, is_local);
                    }
                    several => several.iter().for_each(|target| self.declare(target, false)),
                }
            }
            _ => {}
        }
        child(draft, Role::Body).into_iter().for_each(|body| self.declarations(body));
    }

    fn declare(&mut self, name: &'d Draft<'_>, is_local: bool) {
        if matches!(name.declares, Declares::FromHere | Declares::InBlock) {
            *self.is_local.entry(&name.text).or_insert(true) &= is_local;
        }
    }

    /// Whether a type or value is a local struct, or points to or contains only such.
    fn holds_local_structs(&self, draft: &Draft<'_>) -> bool {
        let inner = match draft.kind {
            Kind::Name => return self.is_local.get(&*draft.text) == Some(&true),
            Kind::Class => return is_struct(draft),
            Kind::Construct => child(draft, Role::Callee),
            Kind::Collection | Kind::Record => child(draft, Role::Type),
            Kind::Operator if matches!(&*draft.text, "&" | "*") && draft.children.len() == 1 => draft.children.first(),
            Kind::Index => child(draft, Role::Object).and_then(|object| match &*object.text {
                super::constructor::SLICE | super::constructor::ARRAY | super::constructor::MAP => {
                    draft.children.last()
                }
                _ => Some(object),
            }),
            _ => None,
        };
        inner.is_some_and(|inner| self.holds_local_structs(inner))
    }

    fn strike_foreign_uses(&mut self, draft: &Draft<'_>) {
        let is_on_local = |role| child(draft, role).is_some_and(|owner| self.holds_local_structs(owner));
        match draft.kind {
            Kind::Member if !is_on_local(Role::Object) => drop(self.fields.remove(&*draft.text)),
            Kind::Construct if !is_on_local(Role::Callee) => {
                for key in draft.children.iter().filter_map(|entry| child(entry, Role::Key)) {
                    self.fields.remove(&*key.text);
                }
            }
            _ => {}
        }
        draft.children.iter().for_each(|child| self.strike_foreign_uses(child));
    }
}

fn flag(draft: &mut Draft<'_>, private: &FxHashSet<String>) {
    let names_a_field = match draft.kind {
        Kind::Member => true,
        Kind::Text => draft.tag == "field",
        Kind::Name => draft.declares == Declares::Unscoped && draft.role == Role::Target,
        _ => false,
    };
    if names_a_field && private.contains(&*draft.text) {
        draft.flags = draft.flags | Flags::PRIVATE;
    }
    draft.children.iter_mut().for_each(|child| flag(child, private));
}

fn is_struct(draft: &Draft<'_>) -> bool {
    draft.kind == Kind::Class && draft.tag == "struct"
}

fn child<'d, 's>(draft: &'d Draft<'s>, role: Role) -> Option<&'d Draft<'s>> {
    draft.children.iter().find(|child| child.role == role)
}
