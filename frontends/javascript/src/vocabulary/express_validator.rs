//! The chains of express-validator.

use std::rc::Rc;

use testaudit_analysis::evaluate::{Constraint, Form, Library, Machine, Strength};

/// Declares what a chain asks, such as `body('age').isInt({ min: 18 })`.
pub(super) fn constrain<'w>(machine: &mut Machine<'_, 'w>, calls: &[Rc<Library<'w>>]) {
    let name = calls.first().and_then(|start| start.argument(0)?.string()).filter(|name| !name.contains(['.', '*']));
    // A negation or a condition changes what the other steps mean.
    let Some(name) = name.filter(|_| !calls.iter().any(|call| matches!(call.name(), "not" | "if"))) else {
        return calls.last().into_iter().for_each(|chain| machine.note_unread(chain.node));
    };
    let (input, is_optional) = (machine.input(name), calls.iter().any(|call| call.name() == "optional"));
    for call in &calls[1..] {
        let option = |key| call.argument(0).and_then(|options| options.field(key));
        let constraints = match call.name() {
            "isInt" | "isFloat" => [
                option("min").map(Constraint::AtLeast).or(option("gt").map(Constraint::Above)),
                option("max").map(Constraint::AtMost).or(option("lt").map(Constraint::Below)),
            ],
            "isLength" | "isArray" => {
                [option("min").map(Constraint::MinimumLength), option("max").map(Constraint::MaximumLength)]
            }
            "isIn" => [call.argument(0).and_then(|members| machine.elements(members)).map(Constraint::OneOf), None],
            "matches" => [call.argument(0).cloned().map(Constraint::Matches), None],
            "notEmpty" if !is_optional => [Some(Constraint::NotBlank), None],
            "notEmpty" | "custom" | "equals" | "contains" => [Some(Constraint::Other), None],
            name => [name.starts_with("is").then_some(Constraint::Other), None],
        };
        for constraint in constraints.into_iter().flatten() {
            machine.constrain(&input, constraint, call.node, Strength::Enforced);
        }
        if !is_optional && matches!(call.name(), "exists" | "isInt" | "isFloat" | "isIn" | "isArray") {
            machine.declare_form(&input, Form::Present);
        }
    }
}
