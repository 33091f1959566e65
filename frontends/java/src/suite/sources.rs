//! Argument sources as tables.

use testaudit_ir::link::Link;
use testaudit_ir::suite::{Cell, Context, Row, Rows};
use testaudit_ir::{Flags, Kind, Literal, Node, Role};

use super::class::Method;
use super::markers::Marker;
use super::{csv, factories};
use crate::annotations::Annotation;
use crate::libraries::lists;
use crate::names;

/// What takes the rows: a test, or a whole class through its constructor or fields.
pub(super) struct Consumer<'w> {
    pub class: Node<'w>,
    /// The declaration whose name a source defaults to.
    pub method: Node<'w>,
    /// `Parameter`s, or the names of fields.
    pub targets: Vec<Node<'w>>,
}

pub(super) fn tables<'w>(link: &Link<'w>, annotations: &[Annotation<'w>], consumer: &Consumer<'w>) -> Vec<Context<'w>> {
    let sources: Vec<_> = annotations.iter().filter(|annotation| Marker::of(annotation) == Marker::Source).collect();
    let Some(first) = sources.first() else {
        return consumer.targets.iter().filter_map(|target| own_table(link, *target)).collect();
    };
    let is_direct = !consumer.targets.iter().any(|target| is_converted(*target));
    let listed: Option<Vec<Vec<Row<'w>>>> = sources.iter().map(|source| rows(link, source, consumer)).collect();
    if let Some(listed) = listed.filter(|_| is_direct) {
        return vec![listed_table(&consumer.targets, listed.concat())];
    }
    let (mut context, mut found) = (Vec::new(), Vec::new());
    for source in &sources {
        match factories::named_by(link, source, consumer) {
            Some(factories) if !factories.is_empty() => found.extend(factories),
            Some(_) => context.push(Context::Modifier(source.node)),
            None if source.element("value").is_some() => {
                context.extend([
                    Context::Modifier(source.node),
                    Context::Token(format!("a factory seen from {}", consumer.class.path())),
                ]);
            }
            None => context.push(Context::TitleIsInput("its rows come from a factory of the same name".to_owned())),
        }
    }
    let rows = match found[..] {
        [only] if sources.len() == 1 && is_direct => factories::computed(only, &consumer.targets),
        _ => {
            context.extend(found.into_iter().map(Context::Modifier));
            Rows::Unknown(first.node)
        }
    };
    context.push(Context::table(consumer.targets.clone(), rows));
    context
}

/// The rows of JUnit 4's `Parameterized` runner, or of a `@ParameterizedClass`.
pub(super) fn class_tables<'w>(
    link: &Link<'w>,
    class: Node<'w>,
    annotations: &[Annotation<'w>],
    methods: &[Method<'w>],
) -> Vec<Context<'w>> {
    let is_factory = |annotation: &Annotation<'w>| annotation.is("org.junit.runners.Parameterized.Parameters");
    let factory = methods.iter().rfind(|(_, annotations)| annotations.iter().any(is_factory));
    let members = link.classes_of(class).into_iter().flat_map(|class| class.all(Role::Member));
    let fields = members.filter(|member| member.is(Kind::Assign)).filter_map(|field| field.child(Role::Target));
    if factory.is_none() && !annotations.iter().any(|annotation| annotation.name() == "ParameterizedClass") {
        return fields.filter_map(|field| own_table(link, field)).collect();
    }
    let position = |field: Node<'w>| {
        let mark = Annotation::all_on(link, field.parent()?)
            .into_iter()
            .find(|annotation| annotation.name() == "Parameter")?;
        Some((mark.element("value").map_or(Some(0), |index| link.value_of(index).text().parse::<usize>().ok())?, field))
    };
    let mut positions: Vec<_> = fields.filter_map(position).collect();
    positions.sort_by_key(|(index, _)| *index);
    let constructor = class.all(Role::Member).find(|member| member.has(Flags::CONSTRUCTOR)).unwrap_or(class);
    let targets: Vec<_> =
        constructor.all(Role::Parameter).chain(positions.into_iter().map(|(_, field)| field)).collect();
    let Some(&(factory, _)) = factory else {
        return tables(link, annotations, &Consumer { class, method: class, targets });
    };
    vec![match factories::listed(link, factory, &targets) {
        Some(rows) => listed_table(&targets, rows),
        None => Context::table(targets.clone(), factories::computed(factory, &targets)),
    }]
}

/// Parameters beyond the rows' width are the runner's to fill.
pub(super) fn listed_table<'w>(targets: &[Node<'w>], rows: Vec<Row<'w>>) -> Context<'w> {
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(targets.len());
    Context::table(targets.iter().copied().take(width), Rows::Listed(rows))
}

pub(super) fn row<'w>(node: Node<'w>, cells: Vec<Cell<'w>>) -> Row<'w> {
    Row { node, cells, modifiers: Vec::new(), skipped: false }
}

fn declaration_of(target: Node<'_>) -> Node<'_> {
    if target.is(Kind::Name) { target.parent().unwrap_or(target) } else { target }
}

pub(super) fn type_of(target: Node<'_>) -> Option<Node<'_>> {
    declaration_of(target).child(Role::Type)
}

/// Whether code stands between the cells and this parameter.
fn is_converted(target: Node<'_>) -> bool {
    let is_passive = |mark: Node<'_>| {
        lists("TempDir Mock Nullable NonNull Parameter SuppressWarnings", mark.name().unwrap_or_default())
    };
    !declaration_of(target).all(Role::Annotation).all(is_passive)
        || type_of(target).map(names::simple_name) == Some("ArgumentsAccessor")
}

/// A parameter or field that names its own values, as with TestParameterInjector or jqwik.
fn own_table<'w>(link: &Link<'w>, target: Node<'w>) -> Option<Context<'w>> {
    let annotations = Annotation::all_on(link, declaration_of(target));
    let source = annotations.iter().find(|mark| lists("TestParameter ForAll Values Enum", mark.name()))?;
    let values = || match (source.name(), source.elements().next().map(|(name, _)| name)) {
        ("ForAll", _) => None,
        ("Values", _) | ("TestParameter", Some("value")) => Some(value_rows(link, source, Some(target))),
        (_, Some(_)) => None,
        _ if lists("boolean Boolean", names::simple_name(type_of(target)?)) => {
            Some([false, true].map(|value| row(source.node, vec![Cell::Literal(Literal::Boolean(value))])).into())
        }
        _ => enum_rows(link, source, type_of(target)?),
    };
    Some(Context::table(vec![target], values().map_or(Rows::Unknown(source.node), Rows::Listed)))
}

/// The rows of one source, if they can be listed.
fn rows<'w>(link: &Link<'w>, source: &Annotation<'w>, consumer: &Consumer<'w>) -> Option<Vec<Row<'w>>> {
    let first = consumer.targets.first().copied();
    let null = || row(source.node, vec![Cell::Literal(Literal::Null)]);
    let empty = || match first.and_then(type_of).map(names::simple_name) {
        Some("String") => row(source.node, vec![Cell::Literal(Literal::Text(String::new()))]),
        _ => row(source.node, vec![Cell::Record(Vec::new())]),
    };
    match source.name() {
        "NullSource" => Some(vec![null()]),
        "EmptySource" => Some(vec![empty()]),
        "NullAndEmptySource" => Some(vec![null(), empty()]),
        "ValueSource" => Some(value_rows(link, source, first)),
        "CsvSource" => {
            let cell = |(column, field): (usize, Option<String>)| {
                field.map_or(Cell::Literal(Literal::Null), |text| {
                    converted(link, text, consumer.targets.get(column).copied())
                })
            };
            let records = csv::records(link, source)?.into_iter();
            Some(records.map(|(node, fields)| row(node, fields.into_iter().enumerate().map(cell).collect())).collect())
        }
        "EnumSource" => enum_rows(link, source, source.element("value").or_else(|| type_of(first?))?),
        "MethodSource" | "FieldSource" => {
            let found = factories::named_by(link, source, consumer)?.into_iter();
            let listed: Option<Vec<_>> =
                found.map(|factory| factories::listed(link, factory, &consumer.targets)).collect();
            Some(listed?.concat())
        }
        _ => None,
    }
}

fn value_rows<'w>(link: &Link<'w>, source: &Annotation<'w>, target: Option<Node<'w>>) -> Vec<Row<'w>> {
    let values = source.elements().flat_map(|(name, _)| source.values(name));
    values.map(|value| row(value, vec![value_cell(link, value, target)])).collect()
}

/// A string is converted to the type of its parameter, as a CSV field is.
pub(super) fn value_cell<'w>(link: &Link<'w>, value: Node<'w>, target: Option<Node<'w>>) -> Cell<'w> {
    match value.kind() {
        Kind::Text if value.tag().is_empty() => converted(link, value.text().to_owned(), target),
        Kind::Null => Cell::Literal(Literal::Null),
        _ => Cell::Node(value),
    }
}

/// JUnit's implicit conversion. Another spelling of a number, such as `010`, stays text.
fn converted<'w>(link: &Link<'w>, text: String, target: Option<Node<'w>>) -> Cell<'w> {
    let Some(declared) = target.and_then(type_of) else { return Cell::Literal(Literal::Text(text)) };
    let digits = text.replace('_', "");
    let literal = match names::simple_name(declared) {
        "int" | "long" | "short" | "byte" | "Integer" | "Long" | "Short" | "Byte" | "BigInteger" => {
            digits.parse::<i128>().ok().filter(|value| value.to_string() == digits).map(Literal::Integer)
        }
        "double" | "float" | "Double" | "Float" => digits.parse().ok().map(Literal::Float),
        "boolean" | "Boolean" => text.to_lowercase().parse().ok().map(Literal::Boolean),
        _ => None,
    };
    let enumerator = || enumerators(link.type_definition(declared).class()?).find(|constant| constant.text() == text);
    let cell = literal.map(Cell::Literal).or_else(|| enumerator().map(Cell::Node));
    cell.unwrap_or(Cell::Literal(Literal::Text(text)))
}

fn enumerators(class: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    class
        .all(Role::Member)
        .filter(|member| member.has(Flags::ENUMERATOR))
        .filter_map(|constant| constant.child(Role::Target))
}

fn enum_rows<'w>(link: &Link<'w>, source: &Annotation<'w>, written: Node<'w>) -> Option<Vec<Row<'w>>> {
    let class = link.type_definition(written).class().filter(|class| class.tag() == "enum")?;
    let named = source.texts(link, "names")?;
    let includes = match source.element("mode").map(Node::name) {
        None | Some(Some("INCLUDE")) => true,
        Some(Some("EXCLUDE")) => false,
        _ => return None,
    };
    let all: Vec<_> = enumerators(class).collect();
    let position =
        |end: &str| source.text(link, end).and_then(|name| all.iter().position(|constant| constant.text() == name));
    let range = all.get(position("from").unwrap_or(0)..position("to").map_or(all.len(), |last| last + 1))?;
    let chosen = range
        .iter()
        .filter(|constant| named.is_empty() || named.iter().any(|name| name == constant.text()) == includes);
    Some(chosen.map(|constant| row(source.node, vec![Cell::Node(*constant)])).collect())
}
