"""Checking the coders and the prompt that rota.toml asks for."""

from lifecycle.errors import BadInput
from lifecycle.settings.schema import CoderSettings, Settings
from rota.files import read_text
from rota.project.project_file import ProjectFile
from workshop import prompts
from workshop.coders import prices


def by_key(settings: Settings) -> dict[str, CoderSettings]:
    """Every coder, reviewer and examiner in use, by its table in rota.toml."""
    own = {f"modules.{name}.coder": m.coder for name, m in settings.modules.items() if m.coder}
    reviews = settings.gates.review.items()
    shared = {"coder": settings.coder} if len(own) < len(settings.modules) else {}
    reviewers = {f"gates.review.{name}.coder": r.coder for name, r in reviews if r.coder}
    if settings.gates.examiner.enabled and settings.gates.examiner.coder:
        reviewers["gates.examiner.coder"] = settings.gates.examiner.coder
    return {
        f"{key}.fallback.{place - 1}" if place else key: coder
        for key, table in (shared | own | reviewers).items()
        for place, coder in enumerate(table.chain)
    }


def require_prices(file: ProjectFile) -> None:
    for key, coder in by_key(file.settings).items():
        by_tokens = coder.kind in ("model", "codex") and coder.model
        if by_tokens and not prices.is_priced(coder.model, coder.price):
            raise file.blame(f"{key}.model", prices.unpriced(coder.model))


def with_template(file: ProjectFile, settings: Settings) -> Settings:
    """The template goes into the settings, because other nodes can't read the file."""
    prompt = settings.prompt
    try:
        if prompt.file:
            text = read_text(file.path.parent / prompt.file, max_mib=1)
            if not text.strip() or "\0" in text:
                raise BadInput(f"{prompt.file} is empty, or is not text")
            prompt = prompt.model_copy(update={"template": text})
            settings = settings.model_copy(update={"prompt": prompt})
        prompts.try_template(settings)
    except BadInput as error:
        raise file.blame("prompt.file", str(error)) from None
    except prompts.BadTemplate as error:
        key = "prompt.file" if prompt.file else "prompt.template"
        raise file.blame(key, f"{prompt.file or 'it'} can't be used: {error}") from None
    return settings
