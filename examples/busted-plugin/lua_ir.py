"""Lowers Lua to testaudit's IR (schemas/ir.schema.json). Syntax with no kind of its own is kept whole."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import tree_sitter_lua
from tree_sitter import Language, Node, Parser

OPERATORS = {"and": "&&", "or": "||", "not": "!", "~=": "!=", "^": "**", "..": "concatenate", "~": "exclusive or"}
PUNCTUATION = {",", ";", "(", ")", "comment"}


@dataclass(eq=False)
class Draft:
    kind: str
    syntax: Node
    text: str = ""
    tag: str = ""
    role: str = "extra"
    declares: str = "nothing"
    flags: list[str] = field(default_factory=list)
    children: list[Draft] = field(default_factory=list)

    def add(self, role: str, children: Iterable[Draft]) -> Draft:
        for child in children:
            child.role = role
            self.children.append(child)
        return self

    def all(self, role: str) -> list[Draft]:
        return [child for child in self.children if child.role == role]

    def walk(self) -> Iterator[Draft]:
        yield self
        for child in self.children:
            yield from child.walk()

    def dotted_name(self) -> str:
        """`assert.are.equal` for that chain of members; empty for anything else."""
        owner = self.children[0].dotted_name() if self.kind == "member" else ""
        return self.text if self.kind == "name" else owner and f"{owner}.{self.text}"


def text(node: Node) -> str:
    return (node.text or b"").decode()


def parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def parse(source: str) -> Node:
    return Parser(Language(tree_sitter_lua.language())).parse(source.encode()).root_node


class Lowering:
    def __init__(self, root: Node) -> None:
        # A module is the table that the file returns. Its fields become variables, which can be exported.
        last = parts(root)[-1:]
        returned = parts(parts(last[0])[0]) if last and last[0].type == "return_statement" and parts(last[0]) else []
        self.module_table = text(returned[0]) if returned and returned[0].type == "identifier" else None
        self.exports: dict[str, Draft] = {}

    def lower(self, node: Node) -> Draft:
        if node.is_error or node.is_missing:
            return Draft("error", node, "syntax error")
        is_sound = not any(child.is_error or child.is_missing for child in node.children)
        method = getattr(self, f"lower_{node.type}", None) if node.is_named and is_sound else None
        lowered: Draft | None = method(node) if method else None
        return lowered or self.keep(node)

    def keep(self, node: Node) -> Draft:
        if not node.children:
            return Draft("token", node, text(node))
        kept = [child for child in node.children if child.type not in PUNCTUATION or child.is_missing]
        return Draft("other", node, tag=node.type).add("extra", map(self.lower, kept))

    def fields(self, node: Node, name: str) -> list[Draft]:
        return [self.lower(child) for child in node.children_by_field_name(name) if child.is_named]

    def one_or_many(self, node: Node, drafts: list[Draft]) -> list[Draft]:
        return drafts if len(drafts) < 2 else [Draft("collection", node, tag="tuple").add("element", drafts)]

    def lower_chunk(self, node: Node) -> Draft:
        return Draft("module", node).add("statement", map(self.lower, parts(node)))

    def lower_block(self, node: Node) -> Draft:
        return Draft("block", node, flags=["scope"]).add("statement", map(self.lower, parts(node)))

    def lower_identifier(self, node: Node) -> Draft:
        return Draft("name", node, text(node))

    def lower_nil(self, node: Node) -> Draft:
        return Draft("null", node)

    def lower_true(self, node: Node) -> Draft:
        return Draft("boolean", node, text(node))

    lower_false = lower_true

    def lower_number(self, node: Node) -> Draft | None:
        if text(node).isdigit():
            return Draft("integer", node, str(int(text(node))))
        return Draft("float", node, repr(float(text(node)))) if text(node).replace(".", "", 1).isdigit() else None

    def lower_string(self, node: Node) -> Draft | None:
        content = "".join(map(text, node.children_by_field_name("content")))
        is_plain = "\\" not in content and "\n" not in content
        return Draft("text", node, content) if is_plain else Draft("token", node, text(node))

    def lower_parenthesized_expression(self, node: Node) -> Draft | None:
        # Parentheses cut a call's results down to one, so there they count.
        return None if parts(node)[0].type in ("function_call", "vararg_expression") else self.lower(parts(node)[0])

    def lower_dot_index_expression(self, node: Node) -> Draft:
        table, name = parts(node)
        if text(table) == self.module_table:
            return Draft("name", node, f"{text(table)}.{text(name)}")
        return Draft("member", node, text(name), tag=node.type).add("object", [self.lower(table)])

    def lower_method_index_expression(self, node: Node) -> Draft:
        table, name = parts(node)
        return Draft("member", node, text(name), tag=node.type).add("object", [self.lower(table)])

    def lower_bracket_index_expression(self, node: Node) -> Draft:
        return (
            Draft("index", node).add("object", self.fields(node, "table")).add("argument", self.fields(node, "field"))
        )

    def lower_binary_expression(self, node: Node) -> Draft:
        operator = next(text(child) for child in node.children if not child.is_named)
        operands = [self.lower(part) for part in parts(node)]
        if operator == "#":
            return Draft("call", node).add("callee", [Draft("name", node, "#")]).add("argument", operands)
        if operator == "-" and len(operands) == 1 and operands[0].kind in ("integer", "float"):
            return Draft(operands[0].kind, node, f"-{operands[0].text}")
        return Draft("operator", node, OPERATORS.get(operator, operator)).add("operand", operands)

    lower_unary_expression = lower_binary_expression

    def lower_function_call(self, node: Node) -> Draft:
        callee = self.fields(node, "name")
        arguments = [self.lower(part) for part in parts(node.child_by_field_name("arguments"))]
        if callee[0].dotted_name() == "require" and [argument.kind for argument in arguments] == ["text"]:
            return Draft("import", node, arguments[0].text)
        if callee[0].dotted_name() == "error" and len(arguments) == 1:
            return Draft("throw", node).add("value", arguments)
        return Draft("call", node).add("callee", callee).add("argument", arguments)

    def lower_table_constructor(self, node: Node) -> Draft | None:
        entries = parts(node)
        keys = [entry.child_by_field_name("name") for entry in entries]
        if any(entry.has_error or entry.children[0].type == "[" for entry in entries) or any(keys) != all(keys):
            return Draft("collection", node) if not entries else None
        if not any(keys):
            return Draft("collection", node).add("element", [self.fields(entry, "value")[0] for entry in entries])
        record = Draft("record", node)
        for entry, key in zip(entries, filter(None, keys), strict=True):
            pair = Draft("entry", entry).add("key", [Draft("text", key, text(key))])
            record.add("element", [pair.add("value", self.fields(entry, "value"))])
        return record

    def lower_assignment_statement(self, node: Node, declares: str = "nothing") -> Draft | None:
        names, values = parts(node) if node.type == "assignment_statement" else (node, None)
        if node.has_error or any(part.type == "attribute" for part in parts(names)):
            return None
        targets, given = [self.lower(part) for part in parts(names)], [self.lower(part) for part in parts(values)]
        for target in targets:
            self.declare(target, declares)
        if declares != "nothing" and len(targets) == 1 and [value.kind for value in given] == ["import"]:
            return Draft("import", node, given[0].text).add("element", [Draft("imported", node).add("target", targets)])
        assign = Draft("assign", node).add("target", self.one_or_many(node, targets))
        return assign.add("value", self.one_or_many(node, given))

    def declare(self, name: Draft, declares: str) -> None:
        is_export = name.kind == "name" and "." in name.text
        name.declares = "in_function" if is_export else declares
        if is_export:
            self.exports[name.text.split(".")[1]] = name

    def lower_variable_declaration(self, node: Node) -> Draft | None:
        return self.lower_assignment_statement(parts(node)[0], "from_here")

    def lower_function_definition(self, node: Node) -> Draft | None:
        if node.has_error and not node.child_by_field_name("body"):
            return None
        function = Draft("function", node)
        for parameter in parts(node.child_by_field_name("parameters")):
            name = Draft("name", parameter, text(parameter), declares="in_block")
            function.add("parameter", [Draft("parameter", parameter).add("target", [name])])
        return function.add("body", self.fields(node, "body") or [Draft("block", node)])

    def lower_function_declaration(self, node: Node) -> Draft | None:
        function, (name,) = self.lower_function_definition(node), self.fields(node, "name")
        if function is None or name.kind != "name":
            return None
        if node.children[0].type == "local":
            name.declares, function.flags = "from_here", ["internal"]
            name.role = "name"
            function.children.insert(0, name)
            return function
        self.declare(name, "nothing")
        function.add("name", [Draft("name", name.syntax, name.text.split(".")[-1], declares="unscoped")])
        return Draft("assign", node).add("target", [name]).add("value", [function])

    def lower_return_statement(self, node: Node) -> Draft:
        values = [self.lower(value) for listed in parts(node) for value in parts(listed)]
        return Draft("return", node).add("value", self.one_or_many(node, values))

    def lower_if_statement(self, node: Node) -> Draft | None:
        clauses = [node, *node.children_by_field_name("alternative")]
        if any(child.is_error or child.is_missing for clause in clauses for child in clause.children):
            return None
        otherwise: list[Draft] = []
        for clause in reversed(clauses):
            if clause.type == "else_statement":
                otherwise = self.fields(clause, "body")
            else:
                branch = Draft("branch", clause).add("condition", self.fields(clause, "condition"))
                otherwise = [branch.add("then", self.fields(clause, "consequence")).add("else", otherwise)]
        return otherwise[0]

    def lower_for_statement(self, node: Node) -> Draft | None:
        clause = node.child_by_field_name("clause")
        if clause is None or clause.type != "for_generic_clause" or clause.has_error:
            return None
        names, sources = ([self.lower(part) for part in parts(listed)] for listed in parts(clause))
        iterator = sources[0].children[0].dotted_name() if sources[0].kind == "call" else ""
        if len(names) != 2 or len(sources) != 1 or iterator not in ("pairs", "ipairs"):
            return None
        for name in names:
            name.declares = "from_here"
        loop = Draft("loop", node, tag="pairs", flags=["scope"]).add("target", self.one_or_many(clause, names))
        return loop.add("value", sources).add("body", self.fields(node, "body"))
