"""What the cells of a sheet's rows say."""

from lifecycle.errors import BadInput
from lifecycle.text import one_line
from rota.backlogs import statuses
from rota.backlogs.columns import Columns
from rota.backlogs.entries import Entry, criteria_of, split_ids
from rota.backlogs.links import Kind
from rota.backlogs.meanings import Meanings, as_options
from rota.backlogs.priorities import Priorities
from rota.backlogs.sheet_links import LinkedRow

_TICKED = ("yes", "y", "true", "1", "x", "done", "100%", "✓", "✔", "☑", "✅")
_UNTICKED = ("no", "n", "false", "0", "-", "n/a", "open", "☐")


class RowReader:
    def __init__(self, columns: Columns, meanings: Meanings) -> None:
        self._columns = columns
        self._meanings = meanings
        self._priorities = Priorities(meanings)
        self._unknown: dict[str, str] = {}
        self._can_tell_finished = bool(columns.of["done"] or columns.of["cancelled"])

    def read(self, place: str, cells: list[str]) -> LinkedRow:
        def under(field: str) -> list[str]:
            indexes = self._columns.of[field]
            return [cells[i] for i in indexes if i < len(cells) and cells[i]] if indexes else []

        single = ("id", "title", "description", "check", "command", "module", "story")
        values: dict[str, object] = {field: "".join(under(field)) for field in single}
        depends_on = [name for cell in under("depends_on") for name in split_ids(cell)]
        values |= {field: under(field) for field in ("touches", "may_change")}
        values["depends_on"] = depends_on
        values["acceptance"] = criteria_of("\n".join(under("acceptance")))
        is_epic = any((self._meanings.of_value(k) or k.lower()) == "epic" for k in under("type"))
        states = {state: statuses.is_finished(state, self._meanings) for state in under("status")}
        kind = Kind.GROUP if is_epic else Kind.TASK
        hold = statuses.PARENT if is_epic else ""
        said = [*states, *under("section")]
        if any(statuses.is_cancelled(word, self._meanings) for word in said):
            kind, hold = Kind.FINISHED, statuses.CANCELLED
        elif any(statuses.is_finished(word, self._meanings) for word in said) or any(
            self._is_ticked(mark, place) for mark in under("done")
        ):
            kind, hold = Kind.FINISHED, ""
        elif any(self._is_ticked(mark, place) for mark in under("cancelled")):
            kind, hold = Kind.FINISHED, statuses.CANCELLED
        is_known = any(finished is not None for finished in states.values())
        self._can_tell_finished |= is_known or kind is Kind.FINISHED
        if kind is Kind.TASK:
            if not values["title"]:
                row = one_line(", ".join(filter(None, cells)), 60)
                cause = "the task has no title; if this row is no task, remove it"
                raise BadInput(f"{place}: {cause}: {row}")
            values["priority"] = self._priorities.read("".join(under("priority")))
            for state in () if is_known else states:  # Jira's status category settles its status
                self._unknown.setdefault(state, place)
                hold = f"unknown status {state}"
        groups = [group for cell in under("labels") for group in split_ids(cell)]
        entry = Entry(place, values, kind is not Kind.TASK, groups, hold)
        number, links = "".join(under("issue_id")), map(under, ("blocked_by", "blocks", "parent"))
        return LinkedRow(entry, kind, number, depends_on, *links)

    def conclude(self) -> list[str]:
        """Notes. One odd status among known ones is a team's own; all odd is another language."""
        is_foreign = self._meanings.names_columns
        if self._unknown and (is_foreign or not self._can_tell_finished):
            raise statuses.refusal(self._unknown)
        notes = [statuses.about_unknown(self._unknown)] if self._unknown else []
        if is_foreign and not any(self._columns.of[key] for key in ("status", "done", "cancelled")):
            option = as_options(["COLUMN"], "status")
            notes.append(f"Every row was taken as open. If a column says otherwise, add {option}")
        return [*notes, *self._priorities.notes()]

    def _is_ticked(self, mark: str, place: str) -> bool:
        """A cell under Done, Completed or the like: a tick, or the date on which it happened."""
        word = self._meanings.of_value(mark) or mark.lower()
        if word in _TICKED or sum(map(str.isdigit, word)) >= 4:
            return True
        if word in _UNTICKED or word.endswith("%"):
            return False
        raise BadInput(
            f"{place}: is it done? Write yes, no or a date, not {one_line(mark, 40)}, "
            f"or give `rota import` {as_options([mark], 'done')} (or =open)"
        )
