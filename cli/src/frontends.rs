//! The registry of built-in frontends.

use testaudit_ir::link::Frontend;

pub(crate) const BUILT_IN: &[&dyn Frontend] = &[
    #[cfg(feature = "javascript")]
    &testaudit_javascript::JavaScript,
    #[cfg(feature = "python")]
    &testaudit_python::Python,
    #[cfg(feature = "go")]
    &testaudit_go::Go,
    #[cfg(feature = "java")]
    &testaudit_java::Java,
    #[cfg(feature = "ruby")]
    &testaudit_ruby::Ruby,
];

pub(crate) fn is_built_in(frontend: &dyn Frontend) -> bool {
    BUILT_IN.iter().any(|known| known.name() == frontend.name())
}
