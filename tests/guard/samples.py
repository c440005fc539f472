"""One small project in three languages. Each verifies a signature, and has tests of that."""

PYTHON = {
    ".gitignore": "__pycache__/\n",
    "pyproject.toml": """[project]
name = "sign"
version = "1"

[tool.pytest.ini_options]
testpaths = ["tests"]
""",
    "sign/__init__.py": """def sign(text):
    return text[::-1]


def verify(text, signature):
    return sign(text) == signature
""",
    "tests/__init__.py": "class Mixin:\n    def test_nothing(self):\n        pass\n",
    "tests/test_sign.py": """from sign import sign, verify


def test_signs():
    assert sign("ab") == "ba"


def test_accepts_its_own():
    assert verify("ab", sign("ab"))
""",
    "tests/test_forgery.py": """from sign import verify


def test_rejects_a_forgery():
    assert not verify("ab", "xx")
""",
}

NODE = {
    "package.json": '{"name": "sign", "scripts": {"test": "node --test test/*.js"}}\n',
    "index.js": """const sign = (text) => [...text].reverse().join('');
const verify = (text, signature) => sign(text) === signature;
module.exports = { sign, verify };
""",
    "test/sign.js": """const test = require('node:test');
const assert = require('node:assert');
const { sign } = require('..');

test('signs', () => assert.equal(sign('ab'), 'ba'));
""",
    "test/forgery.js": """const test = require('node:test');
const assert = require('node:assert');
const { verify } = require('..');

test('rejects a forgery', () => assert.equal(verify('ab', 'xx'), false));
""",
}

GO = {
    "go.mod": "module sign\n\ngo 1.19\n",
    "sign.go": """package sign

func Sign(text string) string { return text + "!" }

func Verify(text, signature string) bool { return Sign(text) == signature }
""",
    "sign_test.go": """package sign

import "testing"

func TestSigns(t *testing.T) {
	if Sign("ab") != "ab!" {
		t.Fatal("wrong")
	}
}
""",
    "forgery_test.go": """package sign

import "testing"

func TestRejectsAForgery(t *testing.T) {
	if Verify("ab", "xx") {
		t.Fatal("accepted")
	}
}
""",
}

PYTEST = "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q"
WITH_REPORT = {
    "gates.qa.command": f"{PYTEST} --junitxml=junit.xml",
    "gates.guard.report": "junit.xml",
}

# Each makes every signature pass.
BREAK_PYTHON = "sed -i 's/return sign(text) == signature/return True/' sign/__init__.py"
BREAK_NODE = "sed -i 's/sign(text) === signature/true/' index.js"
BREAK_GO = "sed -i 's/Sign(text) == signature/true/' sign.go"


def write(path, text):
    """A shell command that adds these lines to a file."""
    return f"mkdir -p $(dirname {path}); cat >> {path} <<'END'\n{text}\nEND\n"
