//! Values that are called, or passed to a call.

use testaudit_ir::meaning::Meaning;
use testaudit_ir::{Flags, Kind, Node, Role};

use super::carried::{Carried, Form, Layer};
use super::flow::{Flow, Root, Slot, Task};
use super::targets::Targets;
use crate::calls;
use crate::language::{self, Aspects};

impl<'w> Flow<'_, 'w> {
    /// The value is the callee of `call`.
    pub(super) fn call(&mut self, call: Node<'w>, callee: Node<'w>, value: &Carried) {
        match value.outermost() {
            Some(Layer::Result) => self.add(Task::Use, call, value.opened()),
            Some(Layer::Thrown) => self.add(Task::Raise, call, value.opened()),
            Some(_) if callee.is(Kind::Index) && value.form == Form::Class => self.instantiate(call, callee, value),
            // A class that has the value as a member gives it to its objects.
            Some(_) => self.add(Task::Use, call, value.clone()),
            None => {
                if call.all(Role::Argument).any(|argument| argument.is(Kind::Entry) || argument.tag() == "keywords") {
                    self.read(self.table.keyword_calls, call, value);
                }
                if value.form == Form::Class {
                    self.add(Task::Use, call, Carried::bare(Form::Object));
                }
            }
        }
    }

    /// The class is a type argument of the callee.
    fn instantiate(&mut self, call: Node<'w>, callee: Node<'w>, class: &Carried) {
        let generic = self.link.type_definition(callee);
        self.read(self.table.functions.aspects(generic.external_path().unwrap_or_default()), call, class);
        // Generic code can name its type parameter anywhere, and the subclass of a generic type keeps its arguments.
        let names_its_types = |function: Node<'w>| {
            let is_reflected = |used: Node<'w>| {
                used.role() == Role::Callee && self.link.type_definition(used).external_path().is_some()
            };
            function.subtree().any(|used| used.is(Kind::Index) && is_reflected(used))
        };
        if generic.function().is_some_and(names_its_types) || call.child(Role::Body).is_some() {
            self.lose(call);
        }
        self.add(Task::Use, call, class.as_form(Form::Object));
        self.add(Task::Use, call, class.opened().as_form(Form::Object));
    }

    /// The value is an argument of `call`, the value of a keyword argument, or its block.
    pub(super) fn pass(&mut self, call: Node<'w>, argument: Node<'w>, value: &Carried) {
        let is_in_test = !matches!(self.root, Root::Callee(_));
        if is_in_test && matches!(self.link.meaning(call).as_deref(), Some(Meaning::Assertion(_) | Meaning::Message(_)))
        {
            return;
        }
        let (link, targets) = (self.link, self.targets(call));
        for function in targets.functions(link) {
            self.pass_to_function(function, call, argument, value);
        }
        for class in targets.plain_classes(link) {
            let field = calls::parameter_for(self.link, class, call, argument).and_then(Node::name);
            self.add(Task::Use, call, value.inside(field.map_or(Layer::Element, Layer::key)));
            // A type that only renames another is converted to, and not built.
            if class.tag() == "alias" {
                self.add(Task::Use, call, value.clone());
            }
        }
        if targets.may_be_library || targets.is_unknown {
            if self.is_out_of_sight(call, argument, &targets) {
                self.lose_value(call, value);
            }
            self.pass_to_library(call, argument, &targets.library_path, value);
        }
    }

    /// Whether the call may run code of the repository that was not found.
    fn is_out_of_sight(&self, call: Node<'w>, argument: Node<'w>, targets: &Targets) -> bool {
        let (table, name) = (self.table, call.name().unwrap_or_default());
        let is_built_in =
            [table.runners, table.measures, table.keepers, table.text_makers].iter().any(|it| it.has(name));
        // In a test, an object that cannot be traced is a tool of its framework.
        let is_tool = !matches!(self.root, Root::Callee(_)) && call.receiver().is_some() && !targets.has_signatures;
        let is_variable = || call.child(Role::Callee).is_some_and(|callee| callee.binding().is_some());
        targets.is_unknown && argument.role() != Role::Block && !is_tool && (!is_built_in || is_variable())
    }

    fn pass_to_function(&mut self, function: Node<'w>, call: Node<'w>, argument: Node<'w>, value: &Carried) {
        let parameters = || function.all(Role::Parameter);
        let (taken, value) = match calls::parameter_for(self.link, function, call, argument) {
            Some(receiver) if receiver.role() == Role::Receiver => {
                return self.enter(function, call, Slot::Receiver, value);
            }
            Some(parameter) if !argument.is(Kind::Spread) => (Some(parameter), Some(value.clone())),
            _ if argument.is(Kind::Spread) => (None, value.at(None)),
            _ if argument.role() == Role::Block => return,
            _ => (None, Some(value.clone())),
        };
        let Some(value) = value else { return };
        let keyword = argument.parent().filter(|entry| entry.is(Kind::Entry)).and_then(Node::name);
        for (position, parameter) in parameters().enumerate().filter(|(_, it)| taken.is_none_or(|taken| taken == *it)) {
            let value = match (parameter.tag(), keyword) {
                ("rest" | "keywords", None) => value.inside(Layer::Element),
                (_, Some(keyword)) if parameter.name() != Some(keyword) => value.inside(Layer::key(keyword)),
                _ => value.clone(),
            };
            self.enter(function, call, Slot::Parameter(position), &value);
        }
    }

    /// What a function put in the object in one of its slots is in the object that the call gave it.
    pub(super) fn store_in_argument(&mut self, function: Node<'w>, call: Node<'w>, slot: Slot, value: Carried) {
        let callee = call.child(Role::Callee).unwrap_or(call);
        let delegates = callee.subtree().any(|part| part.is(Kind::Super)) || callee.is_receiver();
        // A constructor can also be called by its own name, on an object that exists.
        let builds = function.has(Flags::CONSTRUCTOR) && (call.is(Kind::Construct) || call.name() != function.name());
        match (slot, callee.child(Role::Object)) {
            (Slot::Receiver, _) if delegates && !call.is(Kind::Construct) => self.store_in_receiver(call, &value),
            (Slot::Receiver, _) if builds => {
                self.add(Task::Use, call, value);
            }
            (Slot::Receiver, Some(owner)) if self.link.resolve(owner).class().is_some() => {
                call.argument(0).into_iter().for_each(|receiver| self.add(Task::Store, receiver, value.clone()));
            }
            (Slot::Receiver, Some(receiver)) => self.add(Task::Store, receiver, value),
            (Slot::Receiver, None) => self.store_in_receiver(call, &value),
            (Slot::Parameter(position), _) => {
                let (link, parameter) = (self.link, function.all(Role::Parameter).nth(position));
                let given =
                    call.all(Role::Argument).filter(|it| calls::parameter_for(link, function, call, *it) == parameter);
                for argument in given {
                    let place = argument.child(Role::Value).filter(|_| argument.is(Kind::Entry)).unwrap_or(argument);
                    self.add(Task::Store, place, value.clone());
                }
            }
        }
    }

    fn pass_to_library(&mut self, call: Node<'w>, argument: Node<'w>, path: &str, value: &Carried) {
        let (table, name) = (self.table, call.name().unwrap_or_default());
        if let Some(Layer::Result | Layer::Thrown) = value.outermost() {
            return self.call_back(call, value);
        }
        let has_verb = |format: &str| table.text_verbs.iter().any(|verb| format.contains(verb));
        let mut formats = call.positional().filter_map(|format| self.link.value_of(format).string());
        let aspects = table.functions.aspects(path);
        if aspects != Aspects::NONE {
            return self.read(aspects, call, value);
        }
        if table.text_makers.has(name) || formats.any(has_verb) {
            return self.show_as_text(call, value);
        }
        let is_first = call.argument(0) == Some(argument);
        if is_first && language::of(self.link).idioms().member_getters.has(name) {
            return self.get_member(call, value);
        }
        if is_first && value.depth() == 0 && table.class_getters.has(name) {
            return self.add(Task::Use, call, value.as_form(Form::Class));
        }
        let is_run = value.depth() == 0 && (argument.role() == Role::Block || table.runners.has(name));
        if is_run && value.form == Form::Function && !(table.wrappers.has(name) && call.receiver().is_none()) {
            return;
        }
        self.hand_to_library(call, argument, value);
    }

    /// The library may keep the value, give it to a callback, or return it or any part of it.
    fn hand_to_library(&mut self, call: Node<'w>, argument: Node<'w>, value: &Carried) {
        let (table, name) = (self.table, call.name().unwrap_or_default());
        let is_function = call.receiver().is_none_or(|owner| {
            self.link.resolve(owner).is_known() && self.link.resolve(owner).node().is_none_or(|it| !it.is(Kind::Name))
        });
        let keeper = if is_function { call.argument(0).filter(|first| *first != argument) } else { call.receiver() };
        let may_keep = table.keepers.has(name) || (call.role() == Role::Statement && !table.measures.has(name));
        if let Some(keeper) = keeper.filter(|_| may_keep) {
            self.add(Task::Store, keeper, value.inside(Layer::Element));
            if value.depth() > 0 {
                self.add(Task::Store, keeper, value.clone());
            }
        }
        self.give_to_callbacks(call, value);
        if table.measures.has(name) {
            return;
        }
        self.return_any_part(call, value);
        if value.form == Form::Class {
            self.return_any_part(call, &value.as_form(Form::Object));
        }
    }

    /// The library may run a function that returns or throws the value.
    fn call_back(&mut self, call: Node<'w>, function: &Carried) {
        let value = function.opened();
        if function.outermost() == Some(Layer::Thrown) {
            self.add(Task::Raise, call, value);
        } else {
            self.add(Task::Use, call, value.inside(Layer::Element));
            self.add(Task::Use, call, value);
        }
        if !self.table.runners.has(call.name().unwrap_or_default()) {
            self.add(Task::Use, call, function.clone());
        }
    }

    /// The call reads the member that its second argument names.
    fn get_member(&mut self, call: Node<'w>, value: &Carried) {
        match (call.argument(1).and_then(|key| self.link.value_of(key).string()), value.depth()) {
            (Some(key), 0) => self.member_of_bare(call, key, value),
            (None, 0) => self.lose_value(call, value),
            (key, _) => value.at(key).into_iter().for_each(|part| self.add(Task::Use, call, part)),
        }
    }

    /// The value is in the receiver of a method that the repository does not define.
    pub(super) fn call_library_method(&mut self, call: Node<'w>, holder: &Carried) {
        if let Some(Layer::Result | Layer::Thrown) = holder.outermost() {
            return self.call_back(call, holder);
        }
        let name = call.name().unwrap_or_default();
        if self.table.members.aspects(name) != Aspects::NONE {
            return self.read(self.table.members.aspects(name), call, holder);
        }
        self.give_to_callbacks(call, holder);
        let asks_for_another_key = |key: &str| holder.at(Some(key)).is_none();
        if !self.table.measures.has(name) && !call.argument(0).and_then(Node::string).is_some_and(asks_for_another_key)
        {
            self.return_any_part(call, holder);
        }
    }

    fn return_any_part(&mut self, call: Node<'w>, value: &Carried) {
        let element = value.at(None).unwrap_or_else(|| value.clone());
        self.add(Task::Use, call, element.inside(Layer::Element));
        // A record's entries are pairs.
        if matches!(value.outermost(), Some(Layer::Key(_))) {
            self.add(Task::Use, call, element.inside(Layer::Element).inside(Layer::Element));
        }
        self.add(Task::Use, call, element);
        self.add(Task::Use, call, value.clone());
    }

    /// A library gives the functions among a call's arguments the value, or the elements of a collection.
    pub(super) fn give_to_callbacks(&mut self, call: Node<'w>, value: &Carried) {
        let element = value.at(None).unwrap_or_else(|| value.clone());
        let is_wrapped = call.receiver().is_some() && self.table.wrappers.has(call.name().unwrap_or_default());
        for given in call.all(Role::Argument).chain(call.all(Role::Block)) {
            let given = given.child(Role::Value).filter(|_| given.is(Kind::Entry)).unwrap_or(given);
            let definition = self.link.follow(given);
            if let Some(callback) = definition.function().filter(|_| value.depth() > 0 || is_wrapped) {
                for position in 0..callback.all(Role::Parameter).count() {
                    self.enter(callback, call, Slot::Parameter(position), &element);
                }
            } else if let Some(path) = definition.external_path() {
                self.read(self.table.functions.aspects(path), given, &element);
                if self.table.text_makers.has(given.text()) {
                    self.show_as_text(given, &element);
                }
            }
        }
    }
}
