"""Printing which landed tasks to read, and why."""

from lifecycle.text import one_line
from rota import ReadingList
from rota.cli.output import say, say_indented

_MOST_LISTED = 20


def say_reading_list(reading: ReadingList) -> None:
    listed = reading.items[:_MOST_LISTED]
    say(reading.headline + (":" if listed else "."))
    for each in listed:
        say(f"  {each.task}{each.mark}: {one_line(each.title, 80)}")
        say_indented("\n".join(each.reasons), 6)
        if each.coder_says:
            say_indented(f'The coder says: "{each.coder_says}"', 6)
    if more := reading.total - len(listed):
        say(f"  … and {more} more; `rota report` lists them.")
