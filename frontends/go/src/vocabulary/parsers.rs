//! The parsers of command lines that have no model: `flag`, pflag without cobra, urfave/cli and kong.

use testaudit_analysis::evaluate::{LibraryCall, Machine, Value};
use testaudit_ir::Role;

use super::makers::maker_of;
use crate::typing;

const URFAVE: &str = "github.com/urfave/cli.";
const PARSERS: &[&str] = &["flag.", "github.com/spf13/pflag.", URFAVE, "github.com/alecthomas/kong."];

/// In a contract, what a function demands of the options in a command line is not known once a parser gets that line.
pub(super) fn note_use<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) {
    let takes_an_input = call.arguments.values().chain(call.receiver).any(Value::depends_on_input);
    let takes_the_line = matches!(call.name, "Parse" | "Run" | "RunContext");
    let reads_an_option = call.receiver.is_some_and(Value::depends_on_input);
    if takes_an_input && (takes_the_line || reads_an_option) && is_from(machine, call, PARSERS) {
        machine.note_unread(call.node);
    }
}

/// In a test, the outcome of a run is that of a command which is not listed, and not of the function that built the program.
pub(super) fn run<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    (matches!(call.name, "Run" | "RunContext") && is_from(machine, call, &[URFAVE])).then_some(())?;
    Some(Value::derived([&machine.command(&Value::unknown(), None)]).as_error())
}

fn is_from<'w>(machine: &Machine<'_, 'w>, call: &LibraryCall<'_, 'w>, libraries: &[&str]) -> bool {
    let link = machine.link();
    let declared = call.receiver.and_then(|receiver| receiver.declared).map(|written| link.type_definition(written));
    let written = call.node.receiver().map(|it| typing::type_of(link, it));
    let maker = call.node.receiver().and_then(|it| maker_of(link, it).child(Role::Callee)).map(|it| link.follow(it));
    let types = declared.iter().chain(&written).chain(&maker).filter_map(|definition| definition.external_path());
    types.chain([call.path]).any(|path| libraries.iter().any(|library| path.starts_with(library)))
}
