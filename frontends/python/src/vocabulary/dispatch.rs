//! How Python runs functions that the source does not call by name.

use testaudit_analysis::language::Dispatch;

pub(super) const DISPATCH: Dispatch = Dispatch {
    class_methods: &["__new__", "__init_subclass__", "__class_getitem__"],
    implicit_methods: &["__*__", "_missing_", "model_post_init"],
    syntax_methods: &["__*__"],
    fallback_methods: &["__getattr__"],
    passive_bases: &[
        "abc.ABC",
        "enum.*",
        "pydantic.BaseModel",
        "pydantic_settings.BaseSettings",
        "typing.*",
        "typing_extensions.*",
        "dict",
        "int",
        "list",
        "str",
        "tuple",
        "*Error",
        "*Exception",
        "*Warning",
    ],
    passive_annotations: &[
        "abc.*",
        "classmethod",
        "contextlib.*",
        "functools.*",
        "property",
        "staticmethod",
        "typing.*",
        "typing_extensions.*",
    ],
    member_functions: &["getattr"],
    forwarding_functions: &["copy.copy", "copy.deepcopy", "dataclasses.replace", "functools.partial"],
    has_internal_overrides: true,
    ..Dispatch::NONE
};
