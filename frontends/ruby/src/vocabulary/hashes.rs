//! The methods by which a test makes one hash from another, as when it leaves an attribute out of a valid set.

use testaudit_analysis::evaluate::{Data, LibraryCall, Machine, Value};

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let hash = call.receiver.filter(|_| machine.is_running_test())?;
    let Data::Object(object) = &hash.data else { return None };
    if object.class.is_some() || object.open.get() || call.arguments.open {
        return None;
    }
    let keys: Option<Vec<_>> = call.arguments.positional.iter().map(Value::string).collect();
    let is_listed = |key: &Value<'w>| keys.iter().flatten().any(|listed| key.string() == Some(listed));
    match (call.name, &keys) {
        ("dup" | "clone" | "deep_dup", _) => Some(copy(hash, |_| true)),
        ("except" | "without", Some(_)) => Some(copy(hash, |key| !is_listed(key))),
        ("slice", Some(_)) => Some(copy(hash, is_listed)),
        ("delete" | "except!", Some(keys)) => {
            let removed = keys.first().and_then(|key| hash.field(key)).unwrap_or_default();
            object.fields.borrow_mut().retain(|(key, _)| !is_listed(key));
            Some(if call.name == "delete" { removed } else { hash.clone() })
        }
        _ => None,
    }
}

/// A hash with the entries of this one whose keys are kept.
fn copy<'w>(hash: &Value<'w>, is_kept: impl Fn(&Value<'w>) -> bool) -> Value<'w> {
    let copy = Value::record::<&str>([]).traced_to(hash);
    if let (Data::Object(from), Data::Object(to)) = (&hash.data, &copy.data) {
        to.fields.replace(from.fields.borrow().iter().filter(|(key, _)| is_kept(key)).cloned().collect());
    }
    copy
}
