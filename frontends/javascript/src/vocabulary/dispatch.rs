//! How JavaScript runs functions that the source does not call by name.

use testaudit_analysis::language::Dispatch;

pub(super) const DISPATCH: Dispatch = Dispatch {
    implicit_methods: &["next", "then", "toJSON", "toString", "valueOf"],
    syntax_methods: &["next", "then", "toJSON", "toString", "valueOf"],
    passive_bases: &["Array", "Map", "Set", "*Error", "*EventEmitter", "EventTarget"],
    member_functions: &["Reflect.get"],
    invoking_methods: &["apply", "call"],
    forwarding_methods: &["bind"],
    forwarding_functions: &["Object.freeze", "Object.seal", "Promise.resolve"],
    ..Dispatch::NONE
};
