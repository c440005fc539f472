import pytest

from rota import BadInput
from rota.project import written_secrets
from rota.project.project_file import checked_limits, find_project_file

LEAST = '[coder]\nkind = "command"\n\n[gates.qa]\ncommand = "pytest"\n\n'


def load(folder, text, **how):
    (folder / "rota.toml").write_text(text, **how)
    return find_project_file(folder).settings


def test_it_is_found_from_below_and_the_rest_has_defaults(tmp_path):
    (below := tmp_path / "My Shop" / "src").mkdir(parents=True)
    load(below.parent, LEAST)
    settings = find_project_file(below).settings
    assert (settings.project.name, list(settings.modules)) == ("my-shop", ["main"])
    assert settings.limits.attempt_timeout == 1800


def test_without_one_the_message_says_how_to_get_it(tmp_path):
    with pytest.raises(BadInput, match=r"no rota.toml in .* `rota init`"):
        find_project_file(tmp_path)


def test_a_bom_and_crlf_change_nothing(tmp_path):
    text = LEAST + '[modules.web]\ninstructions = """\nCafé\nprices"""\n'
    assert load(tmp_path, text, encoding="utf-8-sig", newline="\r\n") == load(tmp_path, text)


def test_utf_16_is_refused_with_the_remedy(tmp_path):
    with pytest.raises(BadInput, match=r"rota.toml:1: .*save the file as UTF-8"):
        load(tmp_path, LEAST, encoding="utf-16")


REFUSED = {
    ":8: limits.max_agent: unknown key; did you mean max_agents?": "[limits]\nmax_agent = 3",
    ":7: Limits: unknown key; did you mean limits?": "[Limits]\nmax_agents = 3",
    ":8: modules.a.agnets: unknown key; did you mean agents?": "[modules.a]\nagnets = 3",
    ":8: limits.max_agents: should be a valid integer, not '3'": '[limits]\nmax_agents = "3"',
    ":8: limits.task_budget_usd: should be a finite number": "[limits]\ntask_budget_usd = inf",
    ":8: limits.task_budget_usd: should be greater": "[limits]\ntask_budget_usd = 0",
    ":8: limits.attempt_timeout: write a duration": '[limits]\nattempt_timeout = "soon"',
    ":8: limits.on_interrupt: should be 'block' or 'resume'": '[limits]\non_interrupt = "Stop"',
    ":8: workspace.keep.0: name a path inside": '[workspace]\nkeep = ["../x"]',
    ":7: modules.a b: use up to 63 letters": '[modules."a b"]',
    "would share the agent dev-a-2": "[modules.a]\n[modules.a-2]",
    ":7: limits: this must be a table": "[[limits]]",
    "not valid TOML: Cannot declare ('coder',) twice (at line 7": "[coder]",
    "(at line 8, column 8); the line holds curly quotes": "[merge]\ninto = \u201ca\u201d",
    "the line holds a no-break space": '[merge]\ninto =\xa0"a"',
    "it is nested too deeply": "a = " + "[" * 5000,
    "the file is larger than 1 MiB": "#" * (1 << 20),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_fault_is_named_with_its_line_key_and_cause(tmp_path, message):
    with pytest.raises(BadInput) as caught:
        load(tmp_path, LEAST + REFUSED[message])
    assert str(caught.value).startswith(str(tmp_path / "rota.toml"))
    assert message in str(caught.value)


def test_an_empty_file_is_told_each_key_that_it_needs(tmp_path):
    with pytest.raises(BadInput, match=r"coder.kind: this key is required\n.*gates.qa.command"):
        load(tmp_path, "")


def test_limits_typed_on_a_command_line_are_checked_like_those_in_the_file():
    typed = {"limits.max_agents": "4", "task_budget_usd": ".5", "attempt_timeout": "1h30m"}
    assert list(checked_limits(typed).values()) == [4, 0.5, 5400]
    for key, value in [("max_agents", "1.5"), ("task_budget_usd", "1,5"), ("coder.kind", "x")]:
        with pytest.raises(BadInput, match=f"limits.{key}: "):
            checked_limits({key: value})


KEY = "q7Zx4Lp9" + "Vb2Nw8Kd5Rt3"
FALLBACK = [{"kind": "claude", "env": {"ANTHROPIC_AUTH_TOKEN": KEY}}]
WRITTEN_OUT = [
    ("coder.env.SHOP_KEY", "a-key-made-of-plain-words", 'SHOP_KEY = "$SHOP_KEY"'),
    ("coder.env.TILL_KEY", f"sk-test-{KEY}", '"$TILL_KEY"'),
    ("coder.env.WORK", f"sk-ant-api03-{KEY}", 'WORK = "$WORK"'),
    ("coder.env.MY_HEADERS", f"Authorization: Bearer {KEY}", '"$MY_HEADERS"'),
    ("coder.env.HTTPS_PROXY", f"http://me:{KEY}@proxy.shop.io", '"$HTTPS_PROXY"'),
    ("coder.fallback", FALLBACK, "coder.fallback.0.env.ANTHROPIC_AUTH_TOKEN: "),
    ("modules.web.coder", FALLBACK[0], '"$ANTHROPIC_AUTH_TOKEN"'),
    ("gates.review.style.coder", FALLBACK[0], '"$ANTHROPIC_AUTH_TOKEN"'),
    ("coder.args", ["--api-key", KEY], '"$NAME"'),
    ("workspace.setup", f"NPM_TOKEN={KEY} npm ci", "sandbox.pass_env"),
    ("notify.team", f"json://me:{KEY[:6]}@127.0.0.1", '"${ROTA_NAME}"'),
]


def test_a_secret_that_is_written_out_is_refused_and_neither_stored_nor_quoted(project):
    for key, value, remedy in WRITTEN_OUT:
        project.configure({key: value})
        said = project.cli("status", code=2)
        assert key in said and remedy in said
        assert KEY[:6] not in said and "plain-words" not in said
        project.configure({key: None})
    assert not project.sql("SELECT 1 FROM projects WHERE settings::text LIKE :k", k=f"%{KEY}%")

    project.configure({"coder.env.SHOP_KEY": KEY})
    project.cli("status")  # what is stored can still be read
    with pytest.raises(BadInput, match=r"rota.toml:\d+: coder.env.SHOP_KEY: this holds a secret"):
        project.crew()


def test_ordinary_values_are_not_taken_for_secrets(tmp_path):
    text = """
        workspace.setup = "SECRET_KEY=only-for-tests-1 make --token-file /run/a1/b2/c3/d4/e5"
        notify = {me = "ntfys://ntfy.example.org/rota", team = "json://me:${ROTA_HOOK}@shop.io"}
        gates.qa.command = "pytest"
        coder.kind = "claude"
        [coder.env]
        MAX_THINKING_TOKENS = "10000000"
        OPENAI_API_KEY = "ollama"
        ANTHROPIC_AUTH_TOKEN = "lm-studio"
        ANTHROPIC_API_KEY = "$KEY_OF_THE_2ND_ACCOUNT"
        ANTHROPIC_MODEL = "us.anthropic.claude-sonnet-4-5-20250929-v1:0"
        GOOGLE_APPLICATION_CREDENTIALS = "~/keys/shop-4f9a1c07b2e3.json"
        SHOP_CREDENTIALS = "secrets/gcp-sa.json"
        BANK_CREDENTIALS = "$HOME/gcp/service-account"
        LLAMA_API_KEY = "sk-no-key-required"
        PROXY_API_KEY = "sk-not-needed-for-a-local-server"
        PYTHON_KEYRING_BACKEND = "keyring.backends.null.Keyring"
        DATABASE_URL = "postgres://shop:shop@localhost/shop"
    """
    assert len(load(tmp_path, text).coder.env) == 12
    written_secrets.refuse(find_project_file(tmp_path))
