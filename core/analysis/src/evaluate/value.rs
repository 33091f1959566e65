//! What the evaluator computes with.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use testaudit_ir::limits::MAX_ORIGINS;
use testaudit_ir::meaning::Check;
use testaudit_ir::{Literal, Node};

use super::predicate::{Predicate, Term};

/// Stands for an unknown part of a [`Data::Sketch`].
pub const HOLE: char = '\u{ffff}';

#[derive(Clone, Default)]
pub struct Value<'w> {
    pub data: Data<'w>,
    /// The type that a declaration, cast or signature gave it, as written.
    pub declared: Option<Node<'w>>,
    pub(super) origins: Origins,
    pub(super) signal: Signal,
}

#[derive(Clone)]
pub enum Data<'w> {
    /// It may be any value.
    Unknown(Reason),
    /// One of these, which [`Data::join`] keeps few.
    Either(Rc<[Data<'w>]>),
    /// A number from the first to the second, both included.
    Interval(f64, f64),
    Missing,
    Null,
    Boolean(bool),
    Integer(i128),
    Float(f64),
    Text(Rc<str>),
    /// Text with a [`HOLE`] for each unknown part.
    Sketch(Rc<str>),
    Symbol(Rc<str>),
    Pattern(Node<'w>),
    /// From the first to the second, which it holds if the third says so.
    Range(Rc<(Value<'w>, Value<'w>, bool)>),
    List(Rc<List<'w>>),
    Object(Rc<Object<'w>>),
    /// A member of an enumeration: its declaring name, and its value if it has one.
    Enumerator(Rc<(Node<'w>, Value<'w>)>),
    Function(Rc<Closure<'w>>),
    Class(Node<'w>),
    Namespace(Rc<str>),
    Library(Rc<Library<'w>>),
    /// A member of this value whose name is not known.
    AnyMember(Rc<Value<'w>>),
    /// An assertion that waits for its block, like `pytest.raises(…)` in a table's row.
    Expectation(Check),
    /// While a contract is read: an input, unchanged.
    Input(Rc<Term>),
    /// While a contract is read: computed from these inputs.
    Derived(Rc<[Term]>),
    /// While a contract is read: true when the predicate holds.
    Condition(Rc<Predicate>),
}

/// Why a value is not known. The later reason is the graver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    /// It is computed, random or read from outside.
    Computed,
    /// It is one of more objects than are kept apart.
    TooMany,
    /// It lies past a limit of the analysis.
    Limit,
}

impl Default for Data<'_> {
    fn default() -> Self {
        Data::Unknown(Reason::Computed)
    }
}

#[derive(Default)]
pub struct List<'w> {
    pub items: RefCell<Vec<Value<'w>>>,
    /// It may hold further items.
    pub open: Cell<bool>,
}

/// A record, map or instance.
pub struct Object<'w> {
    pub nature: Nature,
    pub class: Option<Node<'w>>,
    pub fields: RefCell<Vec<(Value<'w>, Value<'w>)>>,
    /// It may hold further fields.
    pub open: Cell<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    /// Plain data, every field in sight.
    Record,
    Instance,
    /// What production code returned, of a type that is not known.
    Result,
    /// A mock or other stand-in: calls on it reach no production code.
    Opaque,
    /// In a probe, a mock that answers as it was told.
    Mock,
}

pub struct Closure<'w> {
    pub function: Node<'w>,
    pub(super) frame: Option<usize>,
    pub(super) this: Option<Value<'w>>,
    /// Arguments bound ahead of the call.
    pub(super) bound: Arguments<'w>,
}

impl<'w> Closure<'w> {
    /// A function that captures no variable.
    pub(super) fn unbound(function: Node<'w>, this: Option<Value<'w>>) -> Self {
        Closure { function, frame: None, this, bound: Arguments::default() }
    }
}

/// Something from outside the repository, with the steps that led to it.
pub struct Library<'w> {
    /// The external name, then `.name` for each member and `()` for each call:
    /// `zod.z.string().min()`.
    pub path: Rc<str>,
    /// What this is a member of, or the callee that returned it.
    pub parent: Option<Value<'w>>,
    /// Those of the call that returned it.
    pub arguments: Option<Arguments<'w>>,
    /// Where this step is written.
    pub node: Node<'w>,
}

impl<'w> Library<'w> {
    /// The last name of the path.
    pub fn name(&self) -> &str {
        self.path.trim_end_matches("()").rsplit(['.', '/']).next().unwrap_or_default()
    }

    /// The calls of the chain, first to last: `string()`, then `min(2)`.
    pub fn calls(self: &Rc<Self>) -> Vec<Rc<Library<'w>>> {
        let steps = std::iter::successors(Some(Rc::clone(self)), |step| step.parent.as_ref()?.library().cloned());
        let mut calls: Vec<_> = steps.filter(|step| step.arguments.is_some()).collect();
        calls.reverse();
        calls
    }

    pub fn argument(&self, position: usize) -> Option<&Value<'w>> {
        self.arguments.as_ref()?.positional.get(position)
    }

    pub fn keyword(&self, name: &str) -> Option<&Value<'w>> {
        self.arguments.as_ref()?.keyword(name)
    }
}

#[derive(Clone, Default)]
pub struct Arguments<'w> {
    pub positional: Vec<Value<'w>>,
    pub keywords: Vec<(Rc<str>, Value<'w>)>,
    pub block: Option<Value<'w>>,
    /// A spread of unknown size may add further arguments.
    pub open: bool,
}

impl<'w> Arguments<'w> {
    pub fn of(positional: impl IntoIterator<Item = Value<'w>>) -> Self {
        Arguments { positional: positional.into_iter().collect(), ..Arguments::default() }
    }

    pub fn keyword(&self, name: &str) -> Option<&Value<'w>> {
        self.keywords.iter().rfind(|(key, _)| **key == *name).map(|(_, value)| value)
    }

    pub fn values(&self) -> impl Iterator<Item = &Value<'w>> {
        self.positional.iter().chain(self.keywords.iter().map(|(_, value)| value)).chain(&self.block)
    }

    /// The keyword arguments as one record.
    pub fn keyword_record(&self) -> Value<'w> {
        let fields = self.keywords.iter().map(|(key, value)| (Data::Symbol(Rc::clone(key)).into(), value.clone()));
        Value::object(Nature::Record, None, fields.collect(), self.open)
    }
}

/// In a test, the calls that a value comes from. In a contract, the errors that helpers returned in it.
#[derive(Clone, Default)]
pub(super) struct Origins(Option<Rc<[u32]>>);

impl Origins {
    pub fn one(origin: usize) -> Origins {
        Origins(Some(Rc::new([origin as u32])))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().flat_map(|origins| origins.iter().map(|&origin| origin as usize))
    }

    pub fn add(&mut self, other: &Origins) {
        match (&self.0, &other.0) {
            (_, None) => {}
            (None, _) => self.clone_from(other),
            (Some(own), Some(others)) if others.iter().all(|origin| own.contains(origin)) => {}
            (Some(own), Some(others)) => {
                let mut all = [&own[..], &others[..]].concat();
                all.sort_unstable();
                all.dedup();
                self.0 = Some(all[all.len().saturating_sub(MAX_ORIGINS)..].into());
            }
        }
    }
}

/// What a value says about whether a call failed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Signal {
    #[default]
    None,
    /// An error, or a part of one; empty or null if there was none.
    Error,
    /// An HTTP status.
    Status,
    /// An exit code.
    Exit,
    /// A truth value that equals this when the call failed.
    Failed(bool),
    /// A truth value about failure whose direction could not be evaluated.
    Unclear,
}

impl<'w> From<Data<'w>> for Value<'w> {
    fn from(data: Data<'w>) -> Self {
        Value { data, ..Value::default() }
    }
}

impl From<&Literal> for Value<'_> {
    fn from(literal: &Literal) -> Self {
        Value::from(match literal {
            Literal::Null => Data::Null,
            Literal::Boolean(value) => Data::Boolean(*value),
            Literal::Integer(value) => Data::Integer(*value),
            Literal::Float(value) => Data::Float(*value),
            Literal::Text(value) => Data::Text(value.as_str().into()),
            Literal::Symbol(value) => Data::Symbol(value.as_str().into()),
        })
    }
}

impl<'w> Value<'w> {
    pub fn unknown() -> Self {
        Value::default()
    }

    pub fn text(text: &str) -> Self {
        Value::from(if text.contains(HOLE) { Data::Sketch(text.into()) } else { Data::Text(text.into()) })
    }

    pub fn list(items: Vec<Value<'w>>) -> Self {
        Data::List(Rc::new(List { items: RefCell::new(items), open: Cell::new(false) })).into()
    }

    pub fn record<K: AsRef<str>>(fields: impl IntoIterator<Item = (K, Value<'w>)>) -> Self {
        let fields = fields.into_iter().map(|(key, value)| (Value::text(key.as_ref()), value));
        Value::object(Nature::Record, None, fields.collect(), false)
    }

    /// An object that is left out of partitioning: a mock, a context, a writer.
    pub fn opaque() -> Self {
        Value::object(Nature::Opaque, None, Vec::new(), true)
    }

    /// An instance of `class` whose state is not known.
    pub fn instance(class: Node<'w>) -> Self {
        Value::object(Nature::Instance, Some(class), Vec::new(), true)
    }

    pub(super) fn object(nature: Nature, class: Option<Node<'w>>, fields: Vec<(Self, Self)>, open: bool) -> Self {
        Data::Object(Rc::new(Object { nature, class, fields: RefCell::new(fields), open: Cell::new(open) })).into()
    }

    /// An unknown value computed from `sources`. Assertions on it count for the calls behind them.
    pub fn derived<'a>(sources: impl IntoIterator<Item = &'a Value<'w>>) -> Self
    where
        'w: 'a,
    {
        let (mut result, mut terms) = (Value::unknown(), Vec::new());
        for source in sources {
            result.origins.add(&source.origins);
            source.gather_terms(&mut terms);
            if matches!(source.data, Data::Unknown(Reason::Limit)) {
                result.data = source.data.clone();
            }
            if source.signal == Signal::Error {
                result.signal = Signal::Error;
            }
        }
        if !terms.is_empty() {
            result.data = Data::Derived(terms.into());
        }
        result
    }

    /// An unknown value computed from these inputs.
    pub(super) fn computed_from(inputs: &[Term]) -> Self {
        let mut terms = Vec::new();
        inputs.iter().for_each(|input| input.add_to(&mut terms));
        if terms.is_empty() { Value::unknown() } else { Data::Derived(terms.into()).into() }
    }

    pub(super) fn gather_terms(&self, terms: &mut Vec<Term>) {
        match &self.data {
            Data::Input(term) => term.add_to(terms),
            Data::Derived(more) => more.iter().for_each(|term| term.add_to(terms)),
            Data::Condition(predicate) => predicate.gather_terms(terms),
            _ => {}
        }
    }

    /// This value, counting also for the calls behind `source`.
    pub fn traced_to(mut self, source: &Value<'w>) -> Self {
        self.origins.add(&source.origins);
        self
    }

    /// Marks it as an error or its absence: asserting that it is there is a negative assertion.
    pub fn as_error(self) -> Self {
        Value { signal: Signal::Error, ..self }
    }

    pub(super) fn without_signal(self) -> Self {
        Value { signal: Signal::None, ..self }
    }

    pub fn as_status(self) -> Self {
        Value { signal: Signal::Status, ..self }
    }

    pub fn as_exit_code(self) -> Self {
        Value { signal: Signal::Exit, ..self }
    }

    /// Marks it as a truth value that equals `when` if the call failed.
    pub fn as_failure(self, when: bool) -> Self {
        Value { signal: Signal::Failed(when), ..self }
    }

    /// The value of an enumeration's member, else itself.
    pub fn plain(&self) -> &Value<'w> {
        match &self.data {
            Data::Enumerator(member) if member.1.is_known() => &member.1,
            _ => self,
        }
    }

    /// The text of a string or symbol.
    pub fn string(&self) -> Option<&str> {
        if let Data::Text(text) | Data::Symbol(text) = &self.plain().data { Some(text) } else { None }
    }

    /// The value as it would be interpolated, with a [`HOLE`] for what is not known.
    pub fn sketch(&self) -> String {
        match &self.plain().data {
            Data::Text(text) | Data::Symbol(text) | Data::Sketch(text) => text.to_string(),
            Data::Integer(value) => value.to_string(),
            Data::Float(value) => value.to_string(),
            Data::Boolean(value) => value.to_string(),
            _ => HOLE.to_string(),
        }
    }

    pub fn integer(&self) -> Option<i128> {
        if let Data::Integer(value) = self.plain().data { Some(value) } else { None }
    }

    pub fn number(&self) -> Option<f64> {
        match self.plain().data {
            Data::Integer(value) => Some(value as f64),
            Data::Float(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null | Data::Missing)
    }

    /// Whether it is a literal value, or a collection, function or class that the code spells out.
    pub fn is_known(&self) -> bool {
        match &self.data {
            Data::Unknown(_)
            | Data::Either(_)
            | Data::Interval(..)
            | Data::Sketch(_)
            | Data::Library(_)
            | Data::AnyMember(_) => false,
            Data::Object(object) => matches!(object.nature, Nature::Record | Nature::Instance),
            _ => !self.depends_on_input(),
        }
    }

    /// Whether, while a contract is read, it is or comes from an input.
    pub fn depends_on_input(&self) -> bool {
        matches!(self.data, Data::Input(_) | Data::Derived(_) | Data::Condition(_))
    }

    pub fn library(&self) -> Option<&Rc<Library<'w>>> {
        if let Data::Library(library) = &self.data { Some(library) } else { None }
    }

    /// The field of a record or instance, if it is in sight.
    pub fn field(&self, name: &str) -> Option<Value<'w>> {
        let Data::Object(object) = &self.data else { return None };
        object.fields.borrow().iter().rfind(|(key, _)| key.string() == Some(name)).map(|(_, value)| value.clone())
    }

    /// A copy of an input with some of its fields replaced. The input lies under a key that no code can spell.
    pub(super) fn overlay(input: Value<'w>, mut fields: Vec<(Value<'w>, Value<'w>)>) -> Value<'w> {
        fields.insert(0, (Data::Missing.into(), input));
        Value::object(Nature::Record, None, fields, true)
    }

    /// The input that gives an [`Self::overlay`] its other fields.
    pub(super) fn underlying_input(&self) -> Option<Value<'w>> {
        let Data::Object(object) = &self.data else { return None };
        let (key, input) = object.fields.borrow().first().cloned()?;
        matches!((key.data, &input.data), (Data::Missing, Data::Input(_))).then_some(input)
    }

    /// The fields in sight whose keys are strings or symbols.
    pub fn fields(&self) -> Vec<(String, Value<'w>)> {
        let Data::Object(object) = &self.data else { return Vec::new() };
        object
            .fields
            .borrow()
            .iter()
            .filter_map(|(key, value)| Some((key.string()?.to_owned(), value.clone())))
            .collect()
    }

    /// Tells mutable values apart.
    pub(super) fn address(&self) -> Option<usize> {
        match &self.data {
            Data::List(list) => Some(Rc::as_ptr(list).addr()),
            Data::Object(object) => Some(Rc::as_ptr(object).addr()),
            Data::Library(library) if library.arguments.is_some() => Some(Rc::as_ptr(library).addr()),
            _ => None,
        }
    }
}
