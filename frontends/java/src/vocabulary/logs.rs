//! Assertions that an error or a warning was logged.

use std::sync::LazyLock;

use regex_lite::Regex;
use testaudit_analysis::evaluate::{Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::meaning::{Assertion, Check, Meaning};
use testaudit_ir::{Kind, Node, Role};

use super::production_files;
use crate::libraries::lists;
use crate::{names, typing};

/// A file that captures a log imports from one of these.
const LIBRARIES: &str = "ch.qos.logback* java.util.logging nl.altindag.log* org.apache.log* org.slf4j* \
    org.springframework.boot.test.rule org.springframework.boot.test.system";

/// Types that hold what was logged.
const CAPTURES: &str =
    "CapturedOutput ILoggingEvent ListAppender LogCaptor LogEvent LogRecord LoggingEvent OutputCapture*";

const LEVELS: &str = "ERROR FATAL SEVERE WARN WARNING";
const ERROR_READERS: &str = "getErrorLogs getThrowableProxy getThrown getWarnLogs hasErrorMessage hasWarnMessage";
const ERROR_WRITERS: &str = "error fatal severe warn warning";

/// Links and methods that turn a claim into its opposite.
const DENIALS: &str = "doesNot* isEmpty isZero none* not";

/// Variables and helpers that lead to the log are followed this far.
const DEPTH: usize = 3;

/// A shorter text may be part of any message.
const SHORTEST_MESSAGE: usize = 10;

/// The claim of an assertion that finds an error in a log. Any other assertion is left to core.
pub(super) fn expected_error<'w>(machine: &mut Machine<'_, 'w>, node: Node<'w>) -> Option<Value<'w>> {
    let link = machine.link();
    names::imports(node.module()).find(|import| lists(LIBRARIES, import.text()))?;
    let meaning = link.meaning(node)?;
    let Meaning::Assertion(assertion) = &*meaning else { return None };
    let subject = assertion.subject.filter(|_| assertion.check != Check::Raises)?;
    let is_an_error = match assertion.check {
        Check::Called => is_a_logger(link, subject) && lists(ERROR_WRITERS, node.name()?),
        _ => {
            let written = || assertion.expected.iter().copied().chain([subject]);
            let parts: Vec<_> = written().flat_map(|code| parts_behind(link, code, DEPTH)).collect();
            parts.iter().any(|part| lists(CAPTURES, part.text()))
                && parts.iter().any(|part| tells_of_an_error(link, *part))
        }
    };
    (is_an_error && !denies(assertion, node)).then_some(())?;
    machine.evaluate(subject);
    // A log is state that the last call wrote, whatever reads it here.
    Some(Value::unknown().as_failure(true))
}

fn is_a_logger<'w>(link: &Link<'w>, mock: Node<'w>) -> bool {
    typing::type_of(link, mock).path().is_some_and(|path| lists("Log Logger", names::split(path).1))
}

/// The nodes of some test code, and of the declarations of the variables and helpers that it uses.
fn parts_behind<'w>(link: &Link<'w>, code: Node<'w>, depth: usize) -> Vec<Node<'w>> {
    let used = code.subtree().filter(|part| depth > 0 && part.is(Kind::Name) && part.role() != Role::Target);
    let definitions = used.filter_map(|name| link.resolve(name).node()).filter(|it| link.is_test_code(*it));
    let declarations = definitions.filter_map(|it| if it.is(Kind::Name) { it.parent() } else { Some(it) });
    let outside = declarations.filter(|declaration| !code.contains(*declaration) && !declaration.is(Kind::Class));
    code.subtree().chain(outside.flat_map(|declaration| parts_behind(link, declaration, depth - 1))).collect()
}

fn tells_of_an_error<'w>(link: &Link<'w>, part: Node<'w>) -> bool {
    match part.kind() {
        Kind::Text => {
            part.text().split(|it: char| !it.is_alphanumeric()).any(|word| lists(LEVELS, word))
                || is_logged_as_an_error(link, part)
        }
        Kind::Member if lists(ERROR_READERS, part.text()) => true,
        Kind::Name | Kind::Member if lists(LEVELS, part.text()) => {
            link.resolve(part).external_path().is_some_and(|path| path.contains(".Level."))
        }
        _ => false,
    }
}

/// Whether the production code of the test's project writes this text at an error's level.
fn is_logged_as_an_error<'w>(link: &Link<'w>, text: Node<'w>) -> bool {
    // It takes the fixed start of each message.
    static CALL: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#"\.(?:error|fatal|severe|warn|warning)\(\s*"([^"{%\\]*)"#).ok());
    let project = link.project_of(text.path());
    let starts = link.shared(("logged errors", &project), |link| {
        let files = production_files(link, &project, &[".error(", ".fatal(", ".severe(", ".warn"]);
        let texts: Vec<_> = files.into_iter().filter_map(|file| link.text(file)).collect();
        let found = texts.iter().flat_map(|text| CALL.iter().flat_map(|call| call.captures_iter(text)));
        found.map(|call| call[1].trim().to_owned()).filter(|start| start.len() >= SHORTEST_MESSAGE).collect::<Vec<_>>()
    });
    let expected = text.text();
    expected.len() >= SHORTEST_MESSAGE
        && starts.iter().any(|start| expected.contains(start) || start.starts_with(expected))
}

/// Whether the assertion claims that there is no such entry.
fn denies<'w>(assertion: &Assertion<'w>, node: Node<'w>) -> bool {
    let is_about_absence = matches!(assertion.check, Check::Empty | Check::False | Check::Null);
    let counts_none = assertion.expected.last().is_some_and(|it| it.is(Kind::Integer) && it.text() == "0")
        && !node.name().is_some_and(|name| name.contains("Greater"));
    // What the check itself stands for is counted once.
    let own = (assertion.check != Check::Other).then_some(node);
    let calls = node.pruned(|part| part.is(Kind::Function)).filter(|part| part.is(Kind::Call) && Some(*part) != own);
    let is_counted = |name: &str| lists(DENIALS, name) && !(name == "not" && assertion.negated);
    let denials = calls.filter(|call| call.name().is_some_and(is_counted)).count();
    (denials + [assertion.negated, is_about_absence, counts_none].into_iter().filter(|it| *it).count()) % 2 == 1
}
