//! Classes written the old way: a constructor function, and methods assigned to its prototype.

use rustc_hash::FxHashMap;
use testaudit_ir::{Draft, Flags, Kind, Role};

use super::unscoped;

/// Makes a class of each function of the module that is given methods by `Name.prototype.method = …`.
pub(super) fn gather(module: &mut Draft<'_>) {
    if !module.children.iter().any(|statement| method_of(statement).is_some()) {
        return;
    }
    let mut definitions = FxHashMap::default();
    for statement in std::mem::take(&mut module.children) {
        if let Some(&position) = method_of(&statement).and_then(|class| definitions.get(class)) {
            add_method(&mut module.children[position], statement);
            continue;
        }
        let name =
            statement.children.first().filter(|name| statement.kind == Kind::Function && name.role == Role::Name);
        definitions.extend(name.map(|name| (name.text.clone(), module.children.len())));
        module.children.push(statement);
    }
}

/// The `Name` of `Name.prototype.method = function () {}`.
fn method_of<'d>(statement: &'d Draft<'_>) -> Option<&'d str> {
    let [target, value] = &statement.children[..] else { return None };
    let assigns_function = statement.kind == Kind::Assign && statement.text.is_empty() && value.kind == Kind::Function;
    let prototype =
        target.children.first().filter(|object| object.kind == Kind::Member && object.text == "prototype")?;
    let class = prototype.children.first().filter(|class| class.kind == Kind::Name)?;
    (assigns_function && target.kind == Kind::Member).then_some(&class.text)
}

fn add_method<'s>(class: &mut Draft<'s>, assignment: Draft<'s>) {
    if class.kind == Kind::Function {
        let mut constructor = std::mem::replace(class, Draft::new(Kind::Class, class.span).role(Role::Statement));
        class.flags = std::mem::replace(&mut constructor.flags, Flags::CONSTRUCTOR);
        let name = unscoped("constructor", constructor.span).role(Role::Name);
        class.children.push(std::mem::replace(&mut constructor.children[0], name));
        class.push(Role::Member, constructor);
    }
    let Ok([target, mut method]) = <[Draft<'s>; 2]>::try_from(assignment.children) else { return };
    method.children.retain(|child| child.role != Role::Name);
    let is_internal = target.text.starts_with('_');
    method.children.insert(0, unscoped("", target.span).text(target.text).role(Role::Name));
    class.push(Role::Member, Draft { span: assignment.span, ..method }.flag_if(is_internal, Flags::INTERNAL));
}
