"""One version of a source file: its functions, branches and statements, and what does not run."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from workshop.gates.proof.languages import Language

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_MOST_PARSED = 500_000
_ANONYMOUS = ("function_expression", "arrow_function", "func_literal")
_IMPORT = re.compile(
    r"^(future_)?import_(from_)?(statement|declaration)|"
    r"^package_|^use_decl|^using_|^preproc_include|^interface_decl|^type_alias|^php_tag"
)
_ONLY_NAMES = re.compile(r"__all__\b|export\s*(type\s*)?[{*]|['\"]use strict|if TYPE_CHECKING:")
_STUB = re.compile(r"pass|\.\.\.|raise NotImplementedError\b.*", re.DOTALL)
_PASSES_ON_AN_ERROR = re.compile(r"(raise|throw|panic)\b.*|return\b.*\berr\b.*", re.DOTALL)
_DIRECTIVE = re.compile(r"//go:|// \+build|#!")
_HOLDS_MEMBERS = ("class_body", "declaration_list", "object")


@dataclass(frozen=True)
class Span:
    """Of lines, counted from 0."""

    rows: range
    node: "SgNode"

    def overlaps(self, rows: range) -> bool:
        return self.rows.start < max(rows.stop, rows.start + 1) and rows.start < self.rows.stop

    def lies_in(self, rows: range) -> bool:
        return rows.start <= self.rows.start and self.rows.stop <= rows.stop


class Outline:
    """In a language that Rota does not know, a file is only its lines."""

    def __init__(self, text: str, language: Language | None) -> None:
        from ast_grep_py import SgRoot  # slow to import

        self.text, self.lines = text, re.findall(r"[^\n]*\n|[^\n]+", text)
        is_parsed = len(text) < _MOST_PARSED and not re.search("[\ud800-\udfff]", text)
        self.language = language if is_parsed else None
        self._root = SgRoot(text, language.grammar).root() if language and is_parsed else None

    @cached_property
    def _nodes(self) -> list["SgNode"]:
        return self._root.find_all(pattern="$NODE") if self._root else []

    @cached_property
    def code(self) -> list[str]:
        """Each line, without comments and without tests that are written among the source."""
        if not self._root:
            return [line.rstrip() for line in self.lines]
        letters = list(self.text)
        for node in filter(_is_inert, self._nodes):
            start, end = node.range().start.index, node.range().end.index
            letters[start:end] = re.sub(r"[^\n]", " ", self.text[start:end])
        return [line.rstrip() for line in "".join(letters).split("\n")]

    @cached_property
    def shape(self) -> list[tuple[str, int | str]]:
        """The same for two texts that differ only in their layout and comments."""
        found: list[tuple[str, int | str]] = []
        left = [self._root] if self._root else []
        while left:
            node = left.pop()
            inner = [n for n in node.children() if not _is_inert(n) and n.kind() not in ",;"]
            is_text = node.is_leaf() or "string" in node.kind()
            found.append((node.kind(), node.text() if is_text else len(inner)))
            left += [] if is_text else inner
        return found

    @cached_property
    def imports(self) -> set[int]:
        """Lines that only bring in, pass on or declare names."""
        spans = (_span(node) for node in self._nodes if _IMPORT.search(node.kind()))
        named = (each for each in self.statements if _ONLY_NAMES.match(each.node.text()))
        return {row for each in (*spans, *named) for row in each.rows}

    @cached_property
    def statements(self) -> list[Span]:
        """Those at the top."""
        nodes = self._root.named_children() if self._root else []
        return [_span(node) for node in nodes if not _is_inert(node)]

    @cached_property
    def members(self) -> list[Span]:
        """What classes and objects hold, where each has its lines to itself."""
        holders = (node for node in self._nodes if _holds_members(node))
        spans = (_span(n) for node in holders for n in _statements_in(node))
        return [
            span
            for span in spans
            if "".join(self.code[span.rows.start : span.rows.stop]).strip(" \t,;")
            == span.node.text().replace("\n", "").strip(",;")
        ]

    @cached_property
    def functions(self) -> dict[str, Span]:
        """By their names with those of what holds them. A callback is part of its function."""
        kinds, found = self.language.functions if self.language else (), dict[str, Span]()
        for node in self._nodes:
            if node.kind() in kinds and node.field("body"):
                around = node.ancestors()
                is_callback = node.kind() in _ANONYMOUS and any(n.kind() in kinds for n in around)
                if not (is_callback or any(map(_is_inert, around))):
                    name = ".".join(filter(None, map(_name, [node, *around])))
                    found[f"{name}#{sum(key.startswith(f'{name}#') for key in found)}"] = _span(
                        node
                    )
        return found

    @cached_property
    def blocks(self) -> list[Span]:
        """Those within functions, outer ones first."""
        if not self.language:
            return []
        blocks = (_span(node) for node in self._nodes if node.kind() == self.language.block)
        functions = self.functions.values()
        return [
            block
            for block in blocks
            if any(block.lies_in(each.rows) for each in functions)
            and not _holds_members(block.node)
        ]

    def with_first(self, body: "SgNode", statement: str) -> str | None:
        """The text with a statement at the start of a block. None if that has nothing to run."""
        assert self.language
        if body.kind() != self.language.block:  # an arrow function's lone expression
            return self._spliced(body, body.range().end.index, f"{{ {statement} }}")
        inner = list(_statements_in(body))
        is_branch = not ((parent := body.parent()) and parent.kind() in self.language.functions)
        trifles = [_STUB, *[_PASSES_ON_AN_ERROR] * is_branch]
        if not inner or (not inner[1:] and any(t.fullmatch(inner[0].text()) for t in trifles)):
            return None
        start = inner[0].range().start.index
        indent = self.text[self.text.rfind("\n", 0, start) + 1 : start]
        gap = "; " if self.language.grammar == "python" else " "
        return self._spliced(
            inner[0], start, statement + (gap if indent.strip() else f"\n{indent}")
        )

    def with_lines(self, replacements: Sequence[tuple[range, Sequence[str]]]) -> str:
        lines = list(self.lines)
        for rows, others in sorted(replacements, key=lambda each: -each[0].start):
            lines[rows.start : rows.stop] = others
        return "".join(lines)

    def _spliced(self, start: "SgNode", end: int, text: str) -> str:
        return self.text[: start.range().start.index] + text + self.text[end:]


def _span(node: "SgNode") -> Span:
    start, end = node.range().start, node.range().end
    return Span(range(start.line, end.line + bool(end.column)), node)


def _holds_members(node: "SgNode") -> bool:
    parent = node.parent() if node.kind() == "block" else None
    return node.kind() in _HOLDS_MEMBERS or bool(parent and "class" in parent.kind())


def _name(node: "SgNode") -> str:
    parts = (node.field(key) for key in ("receiver", "name", "key", "left"))
    named = node.field("declarator") if node.kind() == "function_definition" else None
    return " ".join(
        part.text().partition("(")[0] or part.text() for part in (*parts, named) if part
    )


def _statements_in(block: "SgNode") -> Iterator["SgNode"]:
    for node in block.named_children():
        if node.kind() == "statement_list":
            yield from _statements_in(node)
        elif not _is_inert(node):
            yield node


def _is_inert(node: "SgNode") -> bool:
    """A comment, a docstring, an overload's signature, or Rust's tests."""
    kind = node.kind()
    if kind == "decorated_definition":
        return bool(re.match(r"@(\w+\.)?overload\b", node.text()))
    if kind == "expression_statement":
        return [each.kind() for each in node.children()] == ["string"]
    if kind in ("mod_item", "function_item", "attribute_item"):
        marked = node if kind == "attribute_item" else node.prev()
        return bool(marked and re.match(r"#\[(cfg\(test\)|(\w+::)?test\b)", marked.text()))
    return kind.endswith("comment") and not _DIRECTIVE.match(node.text())
