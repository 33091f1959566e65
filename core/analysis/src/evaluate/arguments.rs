//! From a call's arguments to a function's parameters.

use testaudit_ir::{Flags, Kind, Node, Role};

use super::{Arguments, Data, Machine, Value};

impl<'w> Arguments<'w> {
    /// Gives a keyword a value, in the place of any that it had.
    pub fn set_keyword(&mut self, name: &str, value: Value<'w>) {
        self.keywords.retain(|(known, _)| **known != *name);
        self.keywords.push((name.into(), value));
    }
}

impl<'w> Machine<'_, 'w> {
    /// Evaluates the arguments of a call, construct or annotation.
    pub fn arguments(&mut self, call: Node<'w>) -> Arguments<'w> {
        let arguments = self.listed_arguments(call.all(Role::Argument));
        Arguments { block: call.child(Role::Block).map(|block| self.evaluate(block)), ..arguments }
    }

    pub fn listed_arguments(&mut self, written: impl Iterator<Item = Node<'w>>) -> Arguments<'w> {
        let mut arguments = Arguments::default();
        for argument in written {
            let value = self.evaluate(argument);
            match (argument.kind(), argument.name()) {
                (Kind::Entry, Some(name)) => arguments.set_keyword(name, value),
                (Kind::Spread, _) if argument.tag() == "keywords" => {
                    let is_open = !matches!(&value.data, Data::Object(object) if !object.open.get());
                    // Where keywords form a record, a key may come twice, and the later value holds.
                    if is_open && self.semantics.keywords_form_a_record && self.is_running_test() {
                        arguments
                            .keywords
                            .iter_mut()
                            .for_each(|(_, earlier)| *earlier = Value::unknown().traced_to(earlier));
                    }
                    arguments.open |= is_open;
                    value.fields().into_iter().for_each(|(name, value)| arguments.set_keyword(&name, value));
                }
                (Kind::Spread, _) => match self.elements(&value) {
                    Some(elements) => arguments.positional.extend(elements),
                    None => {
                        arguments.open = true;
                        arguments.positional.push(Value::derived([&value]));
                    }
                },
                _ => arguments.positional.push(value),
            }
        }
        arguments
    }

    /// One value for each of the function's parameters; an omitted one is missing.
    pub(super) fn bind(&mut self, function: Node<'w>, arguments: &Arguments<'w>) -> Vec<Value<'w>> {
        let parameters = || function.all(Role::Parameter);
        let semantics = self.semantics;
        let is_named = |name: &str| {
            parameters().any(|parameter| {
                parameter.name() == Some(name) && (!semantics.keywords_form_a_record || parameter.tag() == "keyword")
            })
        };
        let unnamed: Vec<_> = arguments.keywords.iter().filter(|(name, _)| !is_named(name)).cloned().collect();
        let unnamed = Arguments { keywords: unnamed, open: arguments.open, ..Arguments::default() };
        let mut positional = arguments.positional.clone();
        if self.semantics.spreads_results
            && positional.len() == 1
            && parameters().filter(|parameter| parameter.tag() != "rest").count() > 1
        {
            positional = self
                .elements(&positional[0])
                .unwrap_or_else(|| parameters().map(|_| Value::derived(&positional)).collect());
        }
        if semantics.keywords_form_a_record
            && !unnamed.keywords.is_empty()
            && !parameters().any(|parameter| parameter.tag() == "keywords")
        {
            positional.push(unnamed.keyword_record());
        }
        if semantics.blocks_take_lists_apart
            && function.tag() == "block"
            && positional.len() == 1
            && parameters().count() > 1
        {
            let unknown = || parameters().map(|_| Value::derived(&positional)).collect();
            positional = self
                .elements(&positional[0])
                .unwrap_or_else(|| if positional[0].is_known() { positional.clone() } else { unknown() });
        }
        let mut positional = positional.into_iter();
        let absent = || if arguments.open { Value::unknown() } else { Data::Missing.into() };
        let by_name = |parameter: Node<'w>| {
            parameter.name().filter(|name| is_named(name)).and_then(|name| arguments.keyword(name)).cloned()
        };
        let value = |parameter: Node<'w>| match parameter.tag() {
            "rest" => match positional.by_ref().collect::<Vec<_>>() {
                // An array may be given in place of the variable arguments.
                mut only
                    if self.semantics.spreads_last_array
                        && only.len() == 1
                        && !super::comparisons::is_constant(&only[0]) | only[0].is_null() =>
                {
                    only.remove(0)
                }
                rest => super::collections::list_of(rest, arguments.open),
            },
            "keywords" => unnamed.keyword_record(),
            "block" => arguments.block.clone().unwrap_or(Data::Null.into()),
            "keyword" => by_name(parameter).unwrap_or_else(absent),
            _ => by_name(parameter).or_else(|| positional.next()).unwrap_or_else(absent),
        };
        parameters().map(value).collect()
    }

    /// Among functions of one name, the one that fits. In a test, the others that may fit are
    /// recorded as doubts.
    pub(super) fn overload(
        &mut self,
        function: Node<'w>,
        this: Option<&Value<'w>>,
        arguments: &Arguments<'w>,
        call: Node<'w>,
    ) -> Node<'w> {
        let (Some(owner), Some(name), true) = (function.owner(), function.name(), self.semantics.overloads) else {
            return function;
        };
        let class =
            this.and_then(|this| self.class_of(this)).filter(|class| self.link.classes_of(*class).contains(&owner));
        let candidates = match function.has(Flags::CONSTRUCTOR) {
            true => self.own_constructors(owner),
            false => self
                .link
                .classes_of(class.unwrap_or(owner))
                .into_iter()
                .flat_map(|class| self.link.own_members(class, name))
                .collect(),
        };
        let count = arguments.positional.len();
        let fits = |candidate: &Node<'w>| {
            let parameters = candidate.all(Role::Parameter).count();
            let is_variadic = candidate.all(Role::Parameter).any(|parameter| parameter.tag() == "rest");
            candidate.is(Kind::Function)
                && (parameters == count || is_variadic && count + 1 >= parameters || arguments.open)
        };
        let mut fitting: Vec<_> = candidates.into_iter().filter(fits).collect();
        if fitting.len() > 1 {
            fitting = self.vocabulary.choose_overloads(self.link, call, fitting);
        }
        let Some(&chosen) = fitting.first() else { return function };
        for other in fitting.into_iter().skip(1).filter(|other| other.owner() == chosen.owner()) {
            self.record_possible_call(other);
        }
        chosen
    }
}
