"""Reaching a model through pydantic-ai."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

from pydantic_ai import exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.providers import infer_provider_class
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from lifecycle.settings.schema import CoderSettings
from workshop.coders import Ending, Job, Report, Unusable, failures

_KEY = "_API_KEY"
# Rota does the retrying, so that it can show the wait.
_DEFAULTS = {"max_retries": 0, "request_timeout": 600, "cache": True}
_OUTAGES = (
    exceptions.ModelRateLimitError,
    exceptions.ModelUnavailableError,
    exceptions.ModelServerError,
    exceptions.ModelConnectionError,
    exceptions.ModelRequestTimeout,
)


def connect(settings: CoderSettings, variables: Mapping[str, str]) -> Model:
    keys = [value for name, value in variables.items() if name.endswith(_KEY)]
    given: dict[str, Any] = {"api_key": keys[0]} if keys else {}
    if settings.base_url:
        given["base_url"] = settings.base_url
    try:
        if not given:
            return infer_model(settings.model)
        return infer_model(settings.model, lambda name: infer_provider_class(name)(**given))
    except (exceptions.UserError, ImportError, ValueError, TypeError) as error:
        raise Unusable(f"{settings.model}: {error}") from None


def without_key(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in variables.items() if not name.endswith(_KEY)}


async def ask(
    model: Model,
    settings: CoderSettings,
    messages: Sequence[ModelMessage],
    tools: list[ToolDefinition],
) -> ModelResponse:
    return await model_request(
        model,
        messages,
        model_settings=cast(ModelSettings, {**_DEFAULTS, **settings.options}),
        model_request_parameters=ModelRequestParameters(function_tools=tools),
    )


def is_too_large(error: Exception) -> bool:
    named = isinstance(error, exceptions.ModelContextWindowExceededError)
    return named or bool(re.search(failures.TOO_LARGE, str(error), re.IGNORECASE))


def report_of(job: Job, name: str, error: Exception) -> Report:
    report = failures.failed(job, name, str(error), getattr(error, "status_code", None))
    if (
        isinstance(error, _OUTAGES)
        and report.ending is not Ending.NO_CREDIT
        and not is_too_large(error)
    ):
        return replace(report, ending=Ending.OUTAGE, retry_after=error.retry_after or 0)
    return report
