//! How Java code reads the names in the class of what it is given. A lambda keeps no names.

use testaudit_analysis::language::{Aspects, FrameReader, Readers, Reflection, WordList};

const NAMES: Aspects = Aspects::NAME.with(Aspects::MEMBERS).with(Aspects::PARAMETERS);

pub(super) const REFLECTION: Reflection = Reflection {
    of_classes: NAMES,
    functions: Readers(&[(
        WordList(
            "java.beans.* java.lang.invoke.* java.lang.reflect.* java.io.ObjectOutputStream.* com.fasterxml.jackson.* \
             tools.jackson.* com.google.gson.* com.thoughtworks.xstream.* org.yaml.snakeyaml.* \
             org.apache.commons.lang3.builder.* org.apache.commons.lang3.reflect.* org.springframework.beans.* \
             org.springframework.util.ClassUtils.* org.springframework.util.ReflectionUtils.* picocli.*",
        ),
        NAMES,
    )]),
    definition_members: Readers(&[
        (
            WordList("descriptorString getCanonicalName getName getSimpleName getTypeName toGenericString"),
            Aspects::NAME,
        ),
        (WordList("getConstructor* getDeclared* getField* getGeneric* getMethod* getRecordComponents"), NAMES),
    ]),
    members: Readers(&[(WordList("toString"), Aspects::NAME)]),
    class_getters: WordList("getClass"),
    text_makers: WordList("append deepToString format formatted print printf println toString valueOf"),
    definition_text: Aspects::NAME,
    object_text: Aspects::NAME,
    runners: WordList("anyMatch computeIfAbsent filter flatMap forEach ifPresent map orElseGet sort"),
    measures: WordList(
        "add allMatch anyMatch contains containsKey count equals flatMap forEach hashCode indexOf isEmpty isInstance \
         isPresent length map mapTo* noneMatch size",
    ),
    keepers: WordList("add addAll addFirst addLast offer push put putAll putIfAbsent set"),
    wrappers: WordList("asSubclass clone getSuperclass"),
    frames: &[FrameReader {
        sources: WordList("StackWalker getStackTrace"),
        readers: WordList("getMethodName"),
        aspects: Aspects::CALLERS,
    }],
    ..Reflection::NONE
};
