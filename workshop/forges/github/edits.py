"""When an issue was labelled and edited. Only the GraphQL API tells of an edit to its body."""

from collections.abc import Collection
from datetime import datetime

from pydantic import AliasPath, BaseModel, Field

from workshop.forges.api import Api

_QUERY = """
query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    issue(number: $number) {
      lastEditedAt
      timelineItems(last: 100, itemTypes: [LABELED_EVENT, RENAMED_TITLE_EVENT]) {
        nodes {
          ... on LabeledEvent { createdAt label { name } }
          ... on RenamedTitleEvent { createdAt }
        }
      }
    }
  }
}
"""
_ISSUE = ("data", "repository", "issue")


class _Event(BaseModel):
    at: datetime = Field(alias="createdAt")
    label: str | None = Field(default=None, validation_alias=AliasPath("label", "name"))


class _History(BaseModel):
    """Empty if the query was refused, which GitHub does with a 200."""

    edited: datetime | None = Field(None, validation_alias=AliasPath(*_ISSUE, "lastEditedAt"))
    events: list[_Event] = Field([], validation_alias=AliasPath(*_ISSUE, "timelineItems", "nodes"))


def may_be_edited(api: Api, number: int, labels: Collection[str]) -> bool:
    owner, _, name = api.repository.partition("/")
    history = api.query(_History, _QUERY, owner=owner, name=name, number=number)
    labelled = [each.at for each in history.events if (each.label or "").casefold() in labels]
    edits = [history.edited, *(each.at for each in history.events if each.label is None)]
    return not labelled or any(at and at >= max(labelled) for at in edits)
