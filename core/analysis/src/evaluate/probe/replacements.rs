//! The members, variables and modules that a test has replaced.

use std::ops::Range;
use std::rc::Rc;

use testaudit_ir::link::Definition;
use testaudit_ir::{Kind, Node, Role};

use super::{Answer, Unstubbed};
use crate::evaluate::machine::{Flow, Slot};
use crate::evaluate::value::Closure;
use crate::evaluate::{Arguments, Data, Machine, Nature, Value};

/// What has had a member replaced. The empty name stands for the whole of a module or variable.
#[derive(Clone, PartialEq)]
pub enum Owner<'w> {
    Object(usize),
    Class(Node<'w>),
    /// Every object of this class.
    Instances(Node<'w>),
    /// A namespace by its key, or a library's value by its path.
    Path(Rc<str>),
    /// The name that declares or imports it.
    Variable(Node<'w>),
}

struct Replacement<'w> {
    owner: Owner<'w>,
    name: Rc<str>,
    value: Value<'w>,
    outlives_the_row: bool,
    /// The owner is kept, so that no other object takes its address.
    _kept: Option<Value<'w>>,
}

/// Later ones win.
#[derive(Default)]
pub(super) struct Replacements<'w>(Vec<Replacement<'w>>);

impl<'w> Replacements<'w> {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn remove(&mut self, range: Range<usize>) {
        self.0.drain(range.start.min(self.0.len())..range.end.min(self.0.len()));
    }

    pub fn end_row(&mut self) {
        self.0.retain(|replacement| replacement.outlives_the_row);
    }

    fn find(&self, name: &str, is_owner: impl Fn(&Owner<'w>) -> bool) -> Option<Value<'w>> {
        self.0.iter().rfind(|known| *known.name == *name && is_owner(&known.owner)).map(|known| known.value.clone())
    }
}

impl<'w> Machine<'_, 'w> {
    pub fn replace_in(&mut self, owner: Owner<'w>, name: &str, value: Value<'w>) {
        // Nothing takes a replacement back where paths meet.
        let value = if self.uncertain == 0 { value } else { self.blurred(&value) };
        let outlives_the_row = self.probe.row.is_none();
        self.probe.replacements.0.push(Replacement { owner, name: name.into(), value, outlives_the_row, _kept: None });
    }

    /// Replaces a member of an object, class, module or library.
    pub fn replace_member(&mut self, owner: &Value<'w>, name: &str, value: Value<'w>) {
        if let Data::Namespace(key) = &owner.data {
            let modules = self.link.frontend().namespace_modules(self.link, key);
            for binding in modules.into_iter().filter_map(|module| module.top_level(name)) {
                self.replace_in(Owner::Variable(binding), "", value.clone());
            }
        }
        let Some(kind) = owner_of(owner) else { return self.release([&value]) };
        self.replace_in(kind, name, value);
        self.probe.replacements.0.last_mut().into_iter().for_each(|last| last._kept = Some(owner.clone()));
    }

    /// The mock that stands for a method. On anything but a mock, the method is replaced by one that calls it.
    pub fn mocked_method(&mut self, owner: &Value<'w>, name: &str, node: Node<'w>) -> Value<'w> {
        let original = match (&owner.data, self.words.constructing_method) {
            (Data::Class(_), Some(constructing))
                if name == constructing && self.replaced_member(owner, name).is_none() =>
            {
                owner.clone()
            }
            _ => self.member(owner, name, node),
        };
        if self.is_mock(&original) {
            return original;
        }
        let mock = self.new_mock(Unstubbed::Answer(Answer::Calls(original)));
        self.replace_member(owner, name, mock.clone());
        mock
    }

    /// Makes a module stand for `value` in every file that imports it.
    pub fn replace_module(&mut self, key: &str, value: Value<'w>) {
        self.replace_in(Owner::Path(key.into()), "", value);
    }

    pub(super) fn replaced_name(&mut self, name: Node<'w>) -> Option<Value<'w>> {
        if self.probe.replacements.0.is_empty() {
            return None;
        }
        if name.is(Kind::Import) {
            return self.replaced_module(&self.link.resolve(name));
        }
        let binding = name.binding().or_else(|| self.link.resolve(name).node())?;
        let imported = binding.writer().filter(|writer| writer.is(Kind::Imported));
        let own = self.probe.replacements.find("", |owner| *owner == Owner::Variable(binding));
        own.or_else(|| self.replaced_import(imported?, name))
    }

    fn replaced_import(&mut self, imported: Node<'w>, name: Node<'w>) -> Option<Value<'w>> {
        let module = self.link.resolve(imported.parent()?);
        // An import inside a function, or of a live binding, reads the member as it is now.
        let is_late = imported.enclosing(Kind::Function).is_some() || self.semantics.keys_are_members;
        let member = key_of(&module).filter(|_| is_late).and_then(|key| {
            self.probe.replacements.find(imported.text(), |owner| matches!(owner, Owner::Path(path) if *path == key))
        });
        if member.is_some() {
            return member;
        }
        let defining = || Some(Definition::namespace(self.link.resolve(name).node()?.path()));
        let module = self.replaced_module(&module).or_else(|| self.replaced_module(&defining()?))?;
        match module.field(imported.text()) {
            _ if imported.text().is_empty() || imported.text() == "*" => Some(module),
            Some(member) => Some(member),
            None if self.is_mock(&module) => Some(self.member_of_mock(&module, imported.text())),
            // A partial mock keeps the other members of the real module.
            None if matches!(&module.data, Data::Object(object) if object.open.get()) => None,
            None => Some(Value::unknown()),
        }
    }

    fn replaced_module(&self, module: &Definition<'w>) -> Option<Value<'w>> {
        let key = key_of(module)?;
        self.probe.replacements.find("", |owner| matches!(owner, Owner::Path(path) if *path == key))
    }

    pub(super) fn replaced_member(&self, object: &Value<'w>, name: &str) -> Option<Value<'w>> {
        let constant = if let Data::Class(class) = object.data { self.link.class_member(class, name) } else { None };
        if let Some(found) =
            constant.and_then(|it| self.probe.replacements.find("", |owner| *owner == Owner::Variable(it)))
        {
            return Some(found);
        }
        if !self.probe.replacements.0.iter().any(|known| *known.name == *name) {
            return None;
        }
        let class = if let Data::Class(class) = object.data { Some(class) } else { self.class_of(object) };
        let (own, classes) = (owner_of(object), class.map(|class| self.link.classes_of(class)).unwrap_or_default());
        self.probe.replacements.find(name, |owner| match owner {
            Owner::Instances(class) => classes.contains(class) && !matches!(object.data, Data::Class(_)),
            // Where a class has methods of its own, its objects do not share them.
            Owner::Class(class) if !self.semantics.calls_bare_names => classes.contains(class),
            _ => Some(owner) == own.as_ref(),
        })
    }

    /// The replacement of a method that is called by its bare name. A mock that calls the original gives none.
    pub(super) fn replaced_method(&self, closure: &Closure<'w>) -> Option<Value<'w>> {
        let site = self.site.filter(|site| site.receiver().is_none() && site.name() == closure.function.name())?;
        let replacement = self.replaced_member(closure.this.as_ref()?, site.name()?)?;
        (!self.probe.mocks.is_answering(&replacement)).then_some(replacement)
    }

    /// A member that a probe reads in its own way.
    pub(in crate::evaluate) fn probe_member(
        &mut self,
        object: &Value<'w>,
        name: &str,
        node: Node<'w>,
    ) -> Option<Value<'w>> {
        if let Some(replacement) = self.replaced_member(object, name) {
            return Some(replacement);
        }
        match &object.data {
            _ if self.is_mock(object) => Some(self.member_of_mock(object, name)),
            Data::Object(inner) if inner.nature == Nature::Opaque => Some(object.field(name).unwrap_or_default()),
            Data::Function(_) if self.words.wrapped_members.contains(&name) => Some(object.clone()),
            Data::Either(alternatives) if !alternatives.is_empty() && !object.data.may_be_unknown() => {
                let members: Vec<_> =
                    alternatives.iter().map(|one| self.member(&one.clone().into(), name, node)).collect();
                members.into_iter().reduce(|one, other| self.join(&one, &other))
            }
            Data::Unknown(_) | Data::Either(_) => {
                // It may be a getter.
                if node.is(Kind::Member) && node.role() != Role::Callee && self.class_of(object).is_none() {
                    self.note_unknown_call(node);
                }
                self.release([object]);
                None
            }
            _ => None,
        }
    }

    /// A call of a method that a probe makes in its own way.
    pub(in crate::evaluate) fn probe_method(
        &mut self,
        receiver: &Value<'w>,
        name: &str,
        arguments: &Arguments<'w>,
        node: Node<'w>,
    ) -> Option<Value<'w>> {
        let is_optional = || node.child(Role::Callee).is_some_and(|callee| !callee.tag().is_empty());
        let method = match &receiver.data {
            _ if self.flow == Flow::Throw => return Some(Value::unknown()),
            _ if let Some(replacement) = self.replaced_member(receiver, name) => replacement,
            Data::Null | Data::Missing if is_optional() => {
                return Some(if self.semantics.coerces { Data::Missing } else { Data::Null }.into());
            }
            _ if self.is_mock(receiver) && (receiver.field(name).is_some() || !self.is_of_every_object(name)) => {
                self.member_of_mock(receiver, name)
            }
            Data::Function(_) if self.words.wrapped_members.contains(&name) => receiver.clone(),
            // The object may be of a subclass.
            Data::Unknown(_) | Data::Either(_) if !self.is_of_every_object(name) => {
                return Some(self.call_unknown(receiver, arguments.clone(), node));
            }
            _ => return None,
        };
        Some(match method.data {
            Data::Unknown(_) if self.is_mock(receiver) => method,
            _ => self.call(&method, arguments.clone(), node),
        })
    }

    fn is_of_every_object(&self, method: &str) -> bool {
        self.vocabulary.method(method).is_some_and(crate::evaluate::replay::is_of_every_object)
    }

    /// Writes a member of a class, a module or a library's value. Says whether `object` is one of those.
    pub(in crate::evaluate) fn write_shared_member(
        &mut self,
        object: &Value<'w>,
        key: &Value<'w>,
        value: &Value<'w>,
    ) -> bool {
        let Some(name) = key.string() else { return false };
        match &object.data {
            Data::Class(class)
                if let Some(field) = self.link.class_member(*class, name).filter(|it| it.is(Kind::Name)) =>
            {
                self.write(Slot::Variable(None, field.id()), Some(value.clone()));
            }
            Data::Class(_) | Data::Namespace(_) => self.replace_member(object, name, value.clone()),
            Data::Library(library) if library.arguments.is_none() && self.is_mock(value) => {
                self.replace_member(object, name, value.clone());
            }
            _ => return false,
        }
        true
    }
}

fn owner_of<'w>(value: &Value<'w>) -> Option<Owner<'w>> {
    Some(match &value.data {
        Data::Class(class) => Owner::Class(*class),
        Data::Namespace(key) => Owner::Path(Rc::clone(key)),
        Data::Library(library) if library.arguments.is_none() => Owner::Path(Rc::clone(&library.path)),
        _ => Owner::Object(value.address()?),
    })
}

fn key_of(module: &Definition<'_>) -> Option<Rc<str>> {
    if let Definition::Namespace(key) | Definition::External(key) = module { Some(Rc::clone(key)) } else { None }
}
