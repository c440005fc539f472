"""How tests are written in the usual languages, as far as a pattern can tell."""

import re

_DEFINITION = re.compile(
    r"""^[ \t]*(?:
        (?:async[ ]+)?def[ ]+(test\w*)
      | func[ ]+((?:Test|Example|Fuzz)\w*)\(
      | \#\[(?:\w+::)?test\b[^\]]*\]\s*(?:\#\[[^\]]*\]\s*)*(?:pub[ ]+)?(?:async[ ]+)?fn[ ]+(\w+)
      | @(?:Parameterized)?Test\b[^{;]{0,400}?(?:void|fun)[ ]+(\w+)
      | @?(?:it|test|specify)(?:\.\w+)*[( ]\s*(?:'([^'\n]+)'|"([^"\n]+)"|`([^`\n]+)`)
    )""",
    re.MULTILINE | re.VERBOSE,
)
_MARKER = re.compile(
    r"""(?:\b(?:pytest|mark|unittest)\.|@)(?:skip\w*|xfail|importorskip|expectedFailure)\b
      | \b(?:skipTest|SkipTest|collect_ignore\w*|pytest_ignore_collect|__test__)\b
      | \b(?:it|test|describe|suite|context|this|t)(?:\.\w+)?\.(?:skip\w*|only|todo|failing)\b
      | \b(?:xit|xtest|xdescribe|fit|fdescribe)[ ]?\(['"`]
      | \b(?:skip|only|todo):[ ]*(?:true|['"])
      | \b\w+\.Skip(?:f|Now)?\(
      | ^//go:build\b
      | \#\[ignore\b
      | @(?:Disabled|Ignore)\b""",
    re.MULTILINE | re.VERBOSE,
)
# One that is never closed ends at the next, or a list of globs such as /*.log would take minutes.
_COMMENT = re.compile(r"^[ \t]*/\*(?:(?!^[ \t]*/\*).)*?\*/", re.MULTILINE | re.DOTALL)


def defined_tests(text: str) -> list[str]:
    return ["".join(found) for found in _DEFINITION.findall(_COMMENT.sub("", text))]


def markers(text: str) -> list[str]:
    """The lines that skip a test, or that run some tests only."""
    return [line.strip() for line in text.splitlines() if _MARKER.search(line)]


def runs_alone(marker: str) -> bool:
    """Whether it keeps other tests from running."""
    return bool(re.search(r"\b(only|fit|fdescribe)\b", marker))
