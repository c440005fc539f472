"""Adding a test that fails to a file of tests, or a flaw to a file of source."""

import re
from pathlib import PurePosixPath

WHY = "Rota planted this test to see whether QA notices"
_JAVASCRIPT = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")
SUFFIXES = (".py", ".go", ".rs", ".java", *_JAVASCRIPT)
# Never called, so that only a linter or a checker of types can object.
_FLAWS = {
    ".py": 'def _flaw() -> int:\n    import shelve\n\n    unused = undefined_name\n    return ""',
    ".go": "func flaw() {\n\tx := 1\n\tx = x\n\treturn\n\tx++\n}",
    ".rs": "fn flaw() {\n    let unused = 1;\n}",
    **dict.fromkeys(
        _JAVASCRIPT, "function flaw() {\n  var unused = undefinedName;\n  debugger;\n}"
    ),
}


def flawed(path: str, text: str) -> str:
    """Empty for a language in which Rota knows no flaw."""
    suffix = PurePosixPath(path).suffix
    gap = "\n\n\n" if suffix == ".py" else "\n\n"
    return f"{text.rstrip()}{gap}{_FLAWS[suffix]}".lstrip() + "\n" if suffix in _FLAWS else ""


def planted(path: str, text: str, number: int) -> str | None:
    """None if the file holds no test to model one on. `number` keeps their names apart."""
    suffix = PurePosixPath(path).suffix
    if suffix == ".py" and re.search(r"^[ \t]*(async )?def test", text, re.MULTILINE):
        body, *main = re.split(r"^(?=if __name__ == )", text, maxsplit=1, flags=re.MULTILINE)
        test = (
            'class TestPlanted(__import__("unittest").TestCase):\n'
            f'    def test_planted(self):\n        self.fail("{WHY}")\n'
        )
        return "\n\n".join([body, test, *main])
    if suffix in _JAVASCRIPT and (call := re.search(r"^[ \t]*(it|test)\(", text, re.MULTILINE)):
        return f"{text}\n;{call[1]}('planted', () => {{ throw new Error('{WHY}'); }});\n"
    if path.endswith("_test.go") and '"testing"' in text:
        return f'{text}\nfunc TestPlanted{number}(t *testing.T) {{ t.Fatal("{WHY}") }}\n'
    if suffix == ".rs" and "#[test]" in text:
        return f'{text}\n#[test]\nfn planted() {{ panic!("{WHY}"); }}\n'
    if suffix == ".java" and "@Test" in text and "}" in text:
        test = f'@Test public void testPlanted() {{ throw new AssertionError("{WHY}"); }}'
        return f"{text.rpartition('}')[0]}{test}\n}}\n"
    return None
