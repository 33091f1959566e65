//! Examples and their titles.

use testaudit_ir::suite::{Context, Lifetime, Phase, Status, TestRun};
use testaudit_ir::{Kind, Node, Role};

use super::dsl::{Mode, Word};
use super::groups::{Body, Item, Scope};
use super::metadata::Metadata;
use super::walk::{Place, Walker};
use crate::nodes::{bare_name, block_of};

/// Globals that belong to the process or to the last match, and carry nothing from test to test.
const TRANSIENT_GLOBALS: &[&str] = &["$stdout", "$stderr", "$stdin", "$PROGRAM_NAME", "$CHILD_STATUS", "$ERROR_INFO"];

impl<'w> Walker<'_, 'w> {
    pub fn visit_example(&mut self, scope: &Scope<'w>, item: Item<'w>, mode: Mode) {
        let call = item.call;
        let mut run = match call.kind() {
            Kind::Function => TestRun::new(call, Some(call), call.name().unwrap_or_default()),
            _ => TestRun::new(call, block_of(call), title(call)),
        };
        (run.group, run.class) = (scope.group.clone(), scope.class);
        run.context = item.place.around;
        // An example's first argument is its title whatever its type, but `its` calls what it names.
        let first = call.argument(0);
        let is_first = |context: &Context<'w>| matches!(context, Context::Modifier(node) if Some(*node) == first);
        run.context.extend(self.modifiers(call, mode).into_iter().filter(|context| !is_first(context)));
        run.context.extend(first.filter(|_| matches!(item.word, Word::Its(_))).map(Context::Modifier));
        let own = Metadata::of(call.all(Role::Argument).filter(|argument| Some(*argument) != first));
        if !own.is_empty() {
            let mut body = Body { definitions: item.definitions, ..Body::default() };
            let mut place = Place { expanding: item.place.expanding, ..Place::default() };
            self.apply_configuration(scope, &scope.metadata.with(&own), &mut place, &mut body);
            run.context.extend(body.into_context().into_iter().chain(own.consequences()));
        }
        if scope.is_damaged {
            run.status = Status::Unresolved("its group has a syntax error".to_owned());
        } else if scope.is_skipped
            || mode == Mode::Skipped
            || own.always_skips()
            || run.function.is_some_and(starts_by_skipping)
        {
            run.status = Status::Skipped;
        } else if run.function.is_none() && call.child(Role::Block).is_some() {
            run.status = Status::Unresolved("its body is a block that is defined elsewhere".to_owned());
        }
        let state = lasting_variable(&run).map(|name| Context::SharedState(format!("`{name}`")));
        run.context.extend(state);
        if self.configuration.is_minitest {
            let singling = super::singling::context(self.link, &run);
            run.context.extend(singling);
        }
        self.runs.push(run);
    }
}

/// A global or class variable that the test uses and no hook resets.
fn lasting_variable<'w>(run: &TestRun<'w>) -> Option<&'w str> {
    let lasts = |name: &str| {
        let is_named =
            name.starts_with("@@") || name.strip_prefix('$').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
        is_named && !TRANSIENT_GLOBALS.contains(&name)
    };
    let resets = |context: &Context<'w>, name: &str| match context {
        Context::Hook { code, phase: Phase::Before, lifetime: Lifetime::Test } => code
            .statements()
            .any(|assign| assign.is(Kind::Assign) && assign.text().is_empty() && assign.name() == Some(name)),
        _ => false,
    };
    reached_names(run).into_iter().find(|name| lasts(name) && !run.full_context().any(|context| resets(context, name)))
}

/// The names in a test's body, and in each `let` or helper of its groups that they lead to.
fn reached_names<'w>(run: &TestRun<'w>) -> Vec<&'w str> {
    let provider = |context: &Context<'w>| match context {
        Context::Provider(provider) => Some((provider.name.clone(), provider.code)),
        _ => None,
    };
    let methods = run.class.into_iter().flat_map(|class| class.all(Role::Member));
    let methods = methods.filter(|it| it.is(Kind::Function)).filter_map(|it| Some((it.name()?.into(), it)));
    let mut unreached: Vec<_> = run.full_context().filter_map(provider).chain(methods).collect();
    let (mut pending, mut names) = (Vec::from_iter(run.function), Vec::new());
    while let Some(code) = pending.pop() {
        for name in code.subtree().filter(|node| node.is(Kind::Name)).map(Node::text) {
            pending.extend(unreached.extract_if(.., |(provided, _)| **provided == *name).map(|(_, code)| code));
            names.push(name);
        }
    }
    names
}

pub(super) fn starts_by_skipping(function: Node<'_>) -> bool {
    matches!(function.statements().next().and_then(bare_name), Some("skip" | "pending"))
}

/// The description as RSpec prints it, with interpolations left open.
pub(super) fn title(call: Node<'_>) -> String {
    if call.name() == Some("run_test!") && call.argument(0).is_none() {
        let status = block_of(call).into_iter().flat_map(Node::subtree).find(|node| node.is(Kind::Integer));
        return format!("returns a {} response", status.map_or("documented", Node::text));
    }
    let mut arguments = call.positional();
    let mut title = arguments.next().map(spelling).unwrap_or_default();
    if let Some(rest) =
        arguments.next().filter(|rest| rest.is(Kind::Text) && !call.name().is_some_and(|name| name.contains("behave")))
    {
        title.push_str(if rest.text().starts_with(['#', '.']) { "" } else { " " });
        title.push_str(rest.text());
    }
    let one_liner = || block_of(call).and_then(|block| block.statements().last()).map(spelling);
    if title.is_empty() {
        one_liner().unwrap_or_default().replacen("expect(subject).", "is expected ", 1)
    } else {
        title
    }
}

/// A short rendering of an expression, for people.
fn spelling(node: Node<'_>) -> String {
    const LARGEST: usize = 40;
    let of = |role| node.all(role).map(spelling).collect::<Vec<_>>();
    match node.kind() {
        Kind::Template => {
            let part =
                |part: Node<'_>| if part.is(Kind::Text) { spelling(part) } else { format!("#{{{}}}", spelling(part)) };
            node.children().map(part).collect()
        }
        _ if node.size() > LARGEST => "…".to_owned(),
        Kind::Null => "nil".to_owned(),
        Kind::Text
            if node.parent().is_some_and(|call| {
                call.is(Kind::Template) || block_of(call).is_some() || call.role() == Role::Statement
            }) =>
        {
            node.text().to_owned()
        }
        Kind::Text => format!("{:?}", node.text().lines().next().unwrap_or_default()),
        Kind::Member if node.text().starts_with('@') => node.text().to_owned(),
        Kind::Member => format!("{}.{}", of(Role::Object).concat(), node.text()),
        Kind::Call | Kind::Construct => {
            let callee = of(Role::Callee).concat() + if node.is(Kind::Construct) { ".new" } else { "" };
            match (of(Role::Argument).join(", "), block_of(node)) {
                (_, Some(block)) => {
                    format!("{callee} {{ {} }}", block.statements().last().map(spelling).unwrap_or_default())
                }
                (arguments, _) if arguments.is_empty() => callee,
                (arguments, _) if matches!(node.name(), Some("to" | "not_to")) => format!("{callee} {arguments}"),
                (arguments, _) => format!("{callee}({arguments})"),
            }
        }
        Kind::Entry => format!("{}: {}", node.name().unwrap_or("…"), of(Role::Value).concat()),
        Kind::Collection => format!("[{}]", of(Role::Element).join(", ")),
        Kind::Operator => of(Role::Operand).join(&format!(" {} ", node.text())),
        _ if node.size() == 1 => node.text().to_owned(),
        _ => "…".to_owned(),
    }
}
