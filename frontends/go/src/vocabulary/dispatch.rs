//! How Go runs functions that the source does not call by name.

use testaudit_analysis::language::Dispatch;

pub(super) const DISPATCH: Dispatch = Dispatch {
    decoding_methods: &["AfterApply", "BeforeApply", "GobDecode", "Scan", "Unmarshal*"],
    // The methods of the standard library's interfaces.
    implicit_methods: &[
        "As",
        "Close",
        "Error",
        "Flush",
        "Format",
        "GoString",
        "GobDecode",
        "GobEncode",
        "Is",
        "Len",
        "Less",
        "LogValue",
        "Marshal*",
        "Pop",
        "Push",
        "Read*",
        "RoundTrip",
        "Scan",
        "Seek",
        "ServeHTTP",
        "Set",
        "String",
        "Swap",
        "Unmarshal*",
        "Unwrap",
        "Value",
        "Write*",
    ],
    syntax_methods: &["Error", "Is", "String", "Unwrap"],
    passive_bases: &["sync.*"],
    load_functions: &["init"],
    member_methods: &["MethodByName"],
    forwarding_functions: &["reflect.ValueOf"],
    allocating_functions: &["new"],
    ..Dispatch::NONE
};
