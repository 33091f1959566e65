//! Checks that an error was logged.

use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role, path};

use crate::packages;

/// How the common handlers spell the level of an error, in lower case.
const LEVEL_TEXTS: &[&str] = &["level=error", r#""level":"error""#, "[error]"];
const LEVEL_CONSTANTS: &[&str] = &["ErrorLevel", "LevelError"];

/// A test file that reads a log has one of these imports.
const LOGGERS: &[&str] = &[
    "log",
    "log/slog",
    "github.com/rs/zerolog",
    "github.com/sirupsen/logrus",
    "go.uber.org/zap",
    "github.com/go-logr",
];

/// The methods that write a line at any level.
const WRITERS: &[&str] = &["Error", "Log", "Msg", "Print", "Warn"];

/// A shorter text could be a part of any message.
const SHORTEST_MESSAGE: usize = 6;

/// Whether finding `expected` in `subject` shows that an error was logged.
pub(crate) fn shows_an_error<'w>(link: &Link<'w>, subject: Node<'w>, expected: Node<'w>) -> bool {
    if LEVEL_CONSTANTS.contains(&expected.text()) && expected.is(Kind::Member) {
        return subject.is(Kind::Member) && subject.text() == "Level";
    }
    let Some(text) = expected.string().filter(|text| text.len() >= SHORTEST_MESSAGE) else { return false };
    let is_logger = |import: Node<'w>| LOGGERS.iter().any(|logger| path::is_within(logger, import.text()));
    if !packages::imports(expected.module()).any(is_logger) {
        return false;
    }
    let folder = path::folder(expected.path());
    let messages = link.shared(folder, |link| messages_in(link, folder));
    let mut levels = messages.0.iter().filter(|(message, _)| message.contains(text)).map(|(_, is_error)| *is_error);
    LEVEL_TEXTS.iter().any(|level| text.to_lowercase().contains(level))
        || levels.next().is_some_and(|first| first && levels.all(|is_error| is_error))
}

/// The texts that a package gives to calls, each with whether that call logs an error.
struct Messages(Vec<(String, bool)>);

fn messages_in(link: &Link<'_>, folder: &str) -> Messages {
    let modules = packages::modules_of(link, folder);
    let texts = modules.iter().flat_map(|module| module.root().subtree()).filter(|node| node.is(Kind::Text));
    let given = texts.filter(|text| text.role() == Role::Argument && text.text().len() >= SHORTEST_MESSAGE);
    Messages(given.map(|text| (text.text().to_owned(), text.parent().is_some_and(logs_an_error))).collect())
}

/// A line is about an error by its level, or because it shows one.
fn logs_an_error(call: Node<'_>) -> bool {
    let is_a_line = call.role() == Role::Statement
        && call.name().is_some_and(|name| WRITERS.iter().any(|writer| name.starts_with(writer)));
    let has_level = call.chain().filter_map(Node::name).any(|name| name.starts_with("Err"));
    is_a_line && (has_level || call.subtree().any(|part| part.is(Kind::Name) && part.text() == "err"))
}
