"""Views as JSON, the same in every command."""

import json
from dataclasses import is_dataclass
from datetime import datetime

from pydantic import BaseModel


def to_json(value: object, indent: int | None = 2) -> str:
    return json.dumps(value, default=_plainer, indent=indent)


def _plainer(value: object) -> object:
    if isinstance(value, BaseModel):
        return value.model_dump()
    if isinstance(value, datetime):
        return value.isoformat()
    if is_dataclass(value):
        return vars(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")
