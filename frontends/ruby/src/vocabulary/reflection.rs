//! How Ruby code reads the names in a block or an object that it is given. Neither has a name of its own.

use testaudit_analysis::language::{Aspects, FrameReader, Readers, Reflection, WordList};

const NAMES: Aspects = Aspects::PARAMETERS.with(Aspects::VARIABLES).with(Aspects::SOURCE);
const CALLER: WordList = WordList("of_caller");

pub(super) const REFLECTION: Reflection = Reflection {
    of_functions: NAMES.with(Aspects::SCOPE),
    of_classes: NAMES.with(Aspects::MEMBERS),
    functions: Readers(&[
        (WordList("*AbstractSyntaxTree.of *InstructionSequence.of *InstructionSequence.disasm"), Aspects::SOURCE),
        (WordList("JSON.dump JSON.generate Marshal.dump Oj.dump Psych.dump YAML.dump"), Aspects::MEMBERS),
    ]),
    definition_members: Readers(&[
        (WordList("parameters"), Aspects::PARAMETERS),
        (WordList("binding"), Aspects::SCOPE),
        (WordList("source source_location to_source"), Aspects::SOURCE),
    ]),
    members: Readers(&[
        (
            WordList(
                "as_json inspect instance_values instance_variable* pretty_inspect remove_instance_variable to_json \
                 to_yaml",
            ),
            Aspects::MEMBERS,
        ),
        (WordList("instance_method method public_method"), Aspects::PARAMETERS),
    ]),
    class_getters: WordList("class singleton_class"),
    runners: WordList("class_exec instance_eval instance_exec"),
    measures: WordList("all? any? count empty? flat_map include? key? keys length map none? size sum"),
    keepers: WordList("add append concat insert merge! prepend push store unshift"),
    wrappers: WordList("Proc clone curry dup freeze itself lambda proc tap then to_proc"),
    frames: &[FrameReader { sources: CALLER, readers: CALLER, aspects: Aspects::SCOPE }],
    ..Reflection::NONE
};
