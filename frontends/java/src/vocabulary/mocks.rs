//! Mockito, for a probe.

use testaudit_analysis::evaluate::{Answer, Arguments, Data, LibraryCall, Machine, Unstubbed, Value};
use testaudit_ir::{Kind, Node, Role};

use crate::libraries::lists;

/// Annotations that fill a field with a mock.
pub(super) const MOCKS: &str = "Mock MockBean MockitoBean Mocked Injectable";
/// The starts of a stubbing.
const STARTS: &str = "when given";
const ANSWERS: &str = "thenReturn thenThrow thenAnswer then thenCallRealMethod willReturn willThrow willAnswer will \
    willDoNothing willCallRealMethod doReturn doThrow doAnswer doNothing doCallRealMethod";

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, node: Node<'w>) -> Option<Value<'w>> {
    let name = node.name().filter(|_| node.is(Kind::Call))?;
    let chain: Vec<_> =
        std::iter::successors(Some(node), |call| call.receiver().filter(|it| it.is(Kind::Call))).collect();
    let start = chain.iter().position(|call| call.name().is_some_and(|name| lists(STARTS, name)));
    let answers = || chain.iter().copied().filter(|call| call.name().is_some_and(|name| lists(ANSWERS, name)));
    match start.filter(|_| answers().next().is_some()) {
        // `doReturn(x).when(mock).find(id)`
        Some(1) if !lists(ANSWERS, name) => stub(machine, chain[1].argument(0)?, node, answers().collect()),
        Some(start) => {
            let stubbed = chain[start].argument(0)?;
            // A static method is stubbed through a lambda.
            let stubbed = stubbed.child(Role::Body).filter(|_| stubbed.is(Kind::Function)).unwrap_or(stubbed);
            stub(machine, stubbed.receiver()?, stubbed, answers().collect())
        }
        None => made(machine, name, node),
    }
}

fn made<'w>(machine: &mut Machine<'_, 'w>, name: &str, call: Node<'w>) -> Option<Value<'w>> {
    let link = machine.link();
    let path = lists("mock setField", name)
        .then(|| link.resolve(call.child(Role::Callee)?).external_path().map(str::to_owned))??;
    if path.ends_with("ReflectionTestUtils.setField") {
        let Arguments { positional, .. } = machine.arguments(call);
        machine.set_field(positional.first()?, positional.get(1)?.string()?, positional.get(2)?.clone());
        return Some(Value::unknown());
    }
    let class = call.argument(0).and_then(|class| link.resolve(class.child(Role::Object)?).class());
    // Further arguments choose other answers.
    path.starts_with("org.mockito.")
        .then(|| machine.new_mock(Unstubbed::Empty(class.filter(|_| call.argument(1).is_none()))))
}

/// Keeps the fields of a test's object true where the test sets one by reflection.
pub(super) fn set_field<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let [object, name, value] = &call.arguments.positional[..] else { return None };
    let is_set = call.path.ends_with("ReflectionTestUtils.setField") && object.field(name.string()?).is_some();
    is_set.then(|| machine.set_field(object, name.string().unwrap_or_default(), value.clone()))?;
    Some(Value::unknown())
}

fn stub<'w>(
    machine: &mut Machine<'_, 'w>,
    mock: Node<'w>,
    stubbed: Node<'w>,
    answers: Vec<Node<'w>>,
) -> Option<Value<'w>> {
    let mock = machine.evaluate(mock);
    let method = machine.mocked_method(&mock, stubbed.name()?, stubbed);
    let wanted = |argument: Node<'w>| match argument.name().filter(|_| argument.is(Kind::Call)) {
        Some(matcher) if lists("any* nullable", matcher) => None,
        Some("eq" | "same") => Some(machine.evaluate_child(argument, Role::Argument)),
        _ => Some(machine.evaluate(argument)),
    };
    let arguments = stubbed.positional().map(wanted).collect();
    let answer = match answers[..] {
        [only] if only.argument(1).is_none() => answer_of(machine, only),
        _ => Answer::Unknown,
    };
    machine.stub(&method, Some(arguments), answer);
    Some(Value::unknown())
}

fn answer_of<'w>(machine: &mut Machine<'_, 'w>, call: Node<'w>) -> Answer<'w> {
    match call.name().unwrap_or_default() {
        name if name.ends_with("Return") => Answer::Returns(machine.evaluate_child(call, Role::Argument)),
        name if name.ends_with("Throw") => Answer::Throws(machine.evaluate_child(call, Role::Argument)),
        name if name.ends_with("Nothing") => Answer::Returns(Data::Null.into()),
        _ => Answer::Unknown,
    }
}

/// The value of a field that Mockito fills.
pub(super) fn injected<'w>(machine: &mut Machine<'_, 'w>, field: Node<'w>) -> Option<Value<'w>> {
    let link = machine.link();
    let class = field.child(Role::Type).and_then(|written| link.type_definition(written).class());
    if let Some(marker) = marker(field, MOCKS) {
        return Some(
            machine.new_mock(Unstubbed::Empty(class.filter(|_| !marker.subtree().any(|it| it.is(Kind::Entry))))),
        );
    }
    let class = marker(field, "InjectMocks").and(class)?;
    let mocks: Vec<_> = field.owner()?.all(Role::Member).filter(|other| marker(*other, "Mock Spy").is_some()).collect();
    let mock_for = |machine: &mut Machine<'_, 'w>, wanted: Node<'w>| {
        let type_name = |declaration: Node<'w>| {
            declaration.child(Role::Type)?.subtree().find(|it| it.is(Kind::Name)).map(Node::text)
        };
        let found = mocks.iter().find(|mock| type_name(**mock) == type_name(wanted)).and_then(|mock| mock.name());
        found.map(|name| machine.member(&machine.this(), name, field))
    };
    let constructors = class.all(Role::Member).filter(|member| member.has(testaudit_ir::Flags::CONSTRUCTOR));
    if let Some(widest) = constructors.max_by_key(|constructor| constructor.all(Role::Parameter).count()) {
        let given: Vec<_> = widest.all(Role::Parameter).map(|it| mock_for(machine, it).unwrap_or_default()).collect();
        return Some(machine.call(&Data::Class(class).into(), Arguments::of(given), field));
    }
    let instance = Value::instance(class);
    for own in class.all(Role::Member).filter(|member| member.is(Kind::Assign)) {
        let mock = own.name().zip(mock_for(machine, own));
        mock.into_iter().for_each(|(name, mock)| machine.set_field(&instance, name, mock));
    }
    Some(instance)
}

pub(super) fn marker<'w>(field: Node<'w>, names: &str) -> Option<Node<'w>> {
    field.all(Role::Annotation).find(|annotation| annotation.name().is_some_and(|name| lists(names, name)))
}

/// What a mock gives for a method that is not stubbed.
pub(super) fn empty_result<'w>(machine: &mut Machine<'_, 'w>, method: Node<'w>) -> Option<Value<'w>> {
    let written = method.child(Role::Type)?;
    Some(match written.child(Role::Object).unwrap_or(written).text() {
        name if lists("Optional* List Set Collection Stream Iterable", name) => Value::list(Vec::new()),
        "Map" => Value::record::<&str>([]),
        name if lists("boolean byte short int long float double Boolean Integer Long Double", name) => {
            machine.zero_value(Some(written))
        }
        "Duration" => Value::unknown(),
        _ => Data::Null.into(),
    })
}
