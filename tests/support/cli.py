"""The `rota` command, run in the test's own process."""

import io
from contextlib import chdir, redirect_stderr, redirect_stdout
from subprocess import CompletedProcess
from unittest.mock import patch

import pytest

from rota.cli.main import main


def in_this_process(words, folder):
    out, errors = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with (
        chdir(folder),
        redirect_stdout(out),
        redirect_stderr(errors),
        patch("sys.argv", words),
        patch("signal.signal"),
        pytest.raises(SystemExit) as end,
    ):
        main()
    printed = (stream.buffer.getvalue().decode() for stream in (out, errors))
    return CompletedProcess(words, end.value.code or 0, *printed)
