"""What the proof must know of a language to break one function or branch of it."""

from dataclasses import dataclass, replace
from posixpath import splitext

WHY = "Rota broke this to see whether a test runs it"


@dataclass(frozen=True)
class Language:
    grammar: str
    functions: tuple[str, ...]
    """Kinds of node."""
    block: str
    fail: str
    """A statement that fails, and leaves what follows it valid."""
    leave: str = ""
    """One that ends a function with nothing done. Without it, a function is made to fail."""
    is_compiled: bool = False


_JAVASCRIPT = Language(
    "javascript",
    (
        *("function_declaration", "generator_function_declaration", "method_definition"),
        *("function_expression", "arrow_function"),
    ),
    "statement_block",
    f"if (!0) throw new Error('{WHY}');",
    "if (!0) return undefined;",
)
_TYPESCRIPT = replace(_JAVASCRIPT, grammar="typescript", leave="if (!0) return undefined as never;")
_C = Language("c", ("function_definition",), "compound_statement", "__builtin_trap();", "", True)
_BY_SUFFIXES = {
    ".py": Language(
        "python", ("function_definition",), "block", f'raise RuntimeError("{WHY}")', "return"
    ),
    ".js .mjs .cjs .jsx": _JAVASCRIPT,
    ".ts .mts .cts": _TYPESCRIPT,
    ".tsx": replace(_TYPESCRIPT, grammar="tsx"),
    ".go": Language(
        "go",
        ("function_declaration", "method_declaration", "func_literal"),
        "block",
        f'if true {{ panic("{WHY}") }};',
        is_compiled=True,
    ),
    ".rs": Language(
        "rust", ("function_item",), "block", f'if true {{ panic!("{WHY}") }}', "", True
    ),
    ".java": Language(
        "java", ("method_declaration",), "block", f'if (true) throw new Error("{WHY}");', "", True
    ),
    ".cs": Language(
        "csharp",
        ("method_declaration",),
        "block",
        f'if ("".Length == 0) throw new System.Exception("{WHY}");',
        is_compiled=True,
    ),
    ".c": _C,
    ".cc .cpp .cxx .h .hpp": replace(_C, grammar="cpp"),
    ".rb": Language(
        "ruby", ("method", "singleton_method"), "body_statement", f'raise "{WHY}";', "return;"
    ),
    ".php": Language(
        "php",
        ("function_definition", "method_declaration"),
        "compound_statement",
        f'throw new \\Exception("{WHY}");',
    ),
    ".sh .bash": Language(
        "bash", ("function_definition",), "compound_statement", "exit 97;", "return 0;"
    ),
}
_LANGUAGES = {s: each for suffixes, each in _BY_SUFFIXES.items() for s in suffixes.split()}


def language_of(path: str) -> Language | None:
    return _LANGUAGES.get(splitext(path)[1])
