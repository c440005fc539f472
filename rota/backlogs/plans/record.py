"""One JSON or YAML object of a plan, with errors that name its place."""

from lifecycle.errors import BadInput


class Record:
    """Keys match in any letter case, with or without `_`."""

    def __init__(self, value: object, place: str) -> None:
        if not isinstance(value, dict):
            raise BadInput(f"{place}: expected an object with an id and a title")
        self.place = place
        self._values = {_plain(key): value for key, value in value.items()}

    def __contains__(self, key: str) -> bool:
        return _plain(key) in self._values

    def get(self, key: str) -> object:
        return self._values.get(_plain(key))

    def text(self, key: str) -> str:
        """A list gives a line for each of its items."""
        return "\n".join(self.texts(key))

    def texts(self, key: str) -> list[str]:
        values = self._list(key)
        if any(isinstance(value, dict | list) for value in values):
            raise BadInput(f"{self.place}: {key}: expected text, or a list of texts")
        return [text for value in values if (text := str(value).strip())]

    def records(self, key: str, noun: str) -> list["Record"]:
        values = enumerate(self._list(key), 1)
        return [Record(value, f"{self.place}: {noun} {number}") for number, value in values]

    def is_true(self, key: str) -> bool:
        text = self.text(key).lower()
        if text not in ("true", "yes", "1", "false", "no", "0", ""):
            raise BadInput(f"{self.place}: {key}: expected true or false")
        return text in ("true", "yes", "1")

    def _list(self, key: str) -> list[object]:
        value = self.get(key)
        return [v for v in (value if isinstance(value, list) else [value]) if v is not None]


def _plain(key: str) -> str:
    return key.strip().lower().replace("_", "").replace("-", "").replace(" ", "")
