//! A value apart from the machine that computed it, so that a summary can serve every file and thread.

use std::cell::Cell;
use std::rc::Rc;

use testaudit_ir::limits::MAX_SYMBOLIC_PARTS;
use testaudit_ir::link::Link;
use testaudit_ir::{Literal, NodeId};

use super::value::{Closure, Signal};
use super::{Arguments, Data, Library, Nature, Predicate, Reason, Term, Value, collections};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Symbolic {
    form: Form,
    declared: Option<NodeId>,
    signal: Signal,
}

/// Each is the [`Data`] of the same name.
#[derive(Clone, Debug, PartialEq)]
enum Form {
    Unknown(Reason),
    Either(Vec<Symbolic>),
    Interval(f64, f64),
    Missing,
    Literal(Literal),
    Sketch(String),
    Pattern(NodeId),
    List { items: Vec<Symbolic>, open: bool },
    Object { nature: Nature, class: Option<NodeId>, fields: Vec<(Symbolic, Symbolic)>, open: bool },
    Enumerator(NodeId, Box<Symbolic>),
    Function(NodeId),
    Class(NodeId),
    Namespace(String),
    Library { path: String, parent: Option<Box<Symbolic>>, arguments: Option<Box<SymbolicArguments>>, node: NodeId },
    Input(Term),
    Derived(Vec<Term>),
    Condition(Predicate),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct SymbolicArguments {
    positional: Vec<Symbolic>,
    keywords: Vec<(String, Symbolic)>,
    block: Option<Symbolic>,
    open: bool,
}

/// Detaches values until they are too many. Nothing is lost by that: the caller then works on the values themselves.
pub(super) struct Detacher {
    parts_left: Cell<usize>,
}

impl Detacher {
    pub fn new() -> Detacher {
        Detacher { parts_left: Cell::new(MAX_SYMBOLIC_PARTS) }
    }

    /// For a value that is known to have no cycle.
    pub fn unbounded() -> Detacher {
        Detacher { parts_left: Cell::new(usize::MAX) }
    }

    /// `None` for a value that is tied to the machine, as a closure is to its variables.
    pub fn value(&self, value: &Value<'_>) -> Option<Symbolic> {
        self.parts_left.set(self.parts_left.get().checked_sub(1)?);
        Some(Symbolic {
            form: self.form(&value.data)?,
            declared: value.declared.map(|node| node.id()),
            signal: value.signal,
        })
    }

    pub fn arguments(&self, arguments: &Arguments<'_>) -> Option<SymbolicArguments> {
        let keyword = |(name, value): &(Rc<str>, Value<'_>)| Some((name.to_string(), self.value(value)?));
        Some(SymbolicArguments {
            positional: self.all(&arguments.positional)?,
            keywords: arguments.keywords.iter().map(keyword).collect::<Option<_>>()?,
            block: try_map(arguments.block.as_ref(), |block| self.value(block))?,
            open: arguments.open,
        })
    }

    pub fn all(&self, values: &[Value<'_>]) -> Option<Vec<Symbolic>> {
        values.iter().map(|value| self.value(value)).collect()
    }

    fn form(&self, data: &Data<'_>) -> Option<Form> {
        Some(match data {
            Data::Unknown(reason) => Form::Unknown(*reason),
            Data::Either(all) => {
                Form::Either(all.iter().map(|one| self.value(&one.clone().into())).collect::<Option<_>>()?)
            }
            Data::Interval(low, high) => Form::Interval(*low, *high),
            Data::Missing => Form::Missing,
            Data::Null => Form::Literal(Literal::Null),
            Data::Boolean(value) => Form::Literal(Literal::Boolean(*value)),
            Data::Integer(value) => Form::Literal(Literal::Integer(*value)),
            Data::Float(value) => Form::Literal(Literal::Float(*value)),
            Data::Text(text) => Form::Literal(Literal::Text(text.to_string())),
            Data::Symbol(name) => Form::Literal(Literal::Symbol(name.to_string())),
            Data::Sketch(text) => Form::Sketch(text.to_string()),
            Data::Pattern(node) => Form::Pattern(node.id()),
            Data::List(list) => Form::List { items: self.all(&list.items.borrow())?, open: list.open.get() },
            Data::Object(object) => {
                let field = |(key, value): &(Value<'_>, Value<'_>)| self.value(key).zip(self.value(value));
                let fields = object.fields.borrow().iter().map(field).collect::<Option<_>>()?;
                let class = object.class.map(|class| class.id());
                Form::Object { nature: object.nature, class, fields, open: object.open.get() }
            }
            Data::Enumerator(member) => Form::Enumerator(member.0.id(), self.value(&member.1)?.into()),
            Data::Function(closure) => {
                let is_free =
                    closure.frame.is_none() && closure.this.is_none() && closure.bound.values().next().is_none();
                is_free.then(|| Form::Function(closure.function.id()))?
            }
            Data::Class(class) => Form::Class(class.id()),
            Data::Namespace(key) => Form::Namespace(key.to_string()),
            Data::Library(library) => Form::Library {
                path: library.path.to_string(),
                parent: try_map(library.parent.as_ref(), |parent| self.value(parent))?.map(Box::new),
                arguments: try_map(library.arguments.as_ref(), |given| self.arguments(given))?.map(Box::new),
                node: library.node.id(),
            },
            Data::Input(term) => Form::Input(Term::clone(term)),
            Data::Derived(terms) => Form::Derived(terms.to_vec()),
            Data::Condition(predicate) => Form::Condition(Predicate::clone(predicate)),
            _ => return None,
        })
    }
}

/// Maps a part that may be absent. It fails only where the part is there and cannot be mapped.
pub(super) fn try_map<A, B>(part: Option<A>, map: impl FnOnce(A) -> Option<B>) -> Option<Option<B>> {
    part.map_or(Some(None), |part| map(part).map(Some))
}

impl Symbolic {
    pub fn attach<'w>(&self, link: &Link<'w>) -> Value<'w> {
        let declared = self.declared.and_then(|declared| link.node(declared));
        Value { declared, signal: self.signal, ..self.form.attach(link).unwrap_or_default().into() }
    }
}

impl SymbolicArguments {
    pub fn attach<'w>(&self, link: &Link<'w>) -> Arguments<'w> {
        Arguments {
            positional: self.positional.iter().map(|value| value.attach(link)).collect(),
            keywords: self.keywords.iter().map(|(name, value)| (name.as_str().into(), value.attach(link))).collect(),
            block: self.block.as_ref().map(|block| block.attach(link)),
            open: self.open,
        }
    }
}

impl Form {
    fn attach<'w>(&self, link: &Link<'w>) -> Option<Data<'w>> {
        Some(match self {
            Form::Unknown(reason) => Data::Unknown(*reason),
            Form::Either(all) => Data::Either(all.iter().map(|one| one.attach(link).data).collect()),
            Form::Interval(low, high) => Data::Interval(*low, *high),
            Form::Missing => Data::Missing,
            Form::Literal(literal) => Value::from(literal).data,
            Form::Sketch(text) => Data::Sketch(text.as_str().into()),
            Form::Pattern(node) => Data::Pattern(link.node(*node)?),
            Form::List { items, open } => {
                collections::list_of(items.iter().map(|item| item.attach(link)).collect(), *open).data
            }
            Form::Object { nature, class, fields, open } => {
                let fields = fields.iter().map(|(key, value)| (key.attach(link), value.attach(link))).collect();
                Value::object(*nature, class.and_then(|class| link.node(class)), fields, *open).data
            }
            Form::Enumerator(name, value) => Data::Enumerator(Rc::new((link.node(*name)?, value.attach(link)))),
            Form::Function(function) => Data::Function(Rc::new(Closure::unbound(link.node(*function)?, None))),
            Form::Class(class) => Data::Class(link.node(*class)?),
            Form::Namespace(key) => Data::Namespace(key.as_str().into()),
            Form::Library { path, parent, arguments, node } => Data::Library(Rc::new(Library {
                path: path.as_str().into(),
                parent: parent.as_ref().map(|parent| parent.attach(link)),
                arguments: arguments.as_ref().map(|arguments| arguments.attach(link)),
                node: link.node(*node)?,
            })),
            Form::Input(term) => Data::Input(Rc::new(term.clone())),
            Form::Derived(terms) => Data::Derived(terms.as_slice().into()),
            Form::Condition(predicate) => Data::Condition(Rc::new(predicate.clone())),
        })
    }
}
