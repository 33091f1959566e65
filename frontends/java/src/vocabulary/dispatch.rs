//! How Java runs methods that the source does not call by name.

use testaudit_analysis::language::Dispatch;

pub(super) const DISPATCH: Dispatch = Dispatch {
    nominal_types: true,
    implicit_methods: &[
        "clone",
        "close",
        "compareTo",
        "equals",
        "getCause",
        "getMessage",
        "hashCode",
        "iterator",
        "readObject",
        "readResolve",
        "toString",
        "writeObject",
        "writeReplace",
    ],
    passive_bases: &[
        "java.io.Closeable",
        "java.io.Serializable",
        "java.lang.AutoCloseable",
        "java.lang.Cloneable",
        "java.lang.Comparable",
        "java.lang.Iterable",
        "java.*Error",
        "java.*Exception",
    ],
    passive_annotations: &["java.lang.*", "*.Nullable", "*.NonNull", "*.Nonnull", "com.google.errorprone.*"],
    member_methods: &["getDeclaredMethod", "getMethod"],
    forwarding_methods: &["getClass"],
    forwarding_functions: &["java.util.Objects.requireNonNull", "org.mockito.Mockito.spy"],
    ..Dispatch::NONE
};
