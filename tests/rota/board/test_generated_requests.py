"""Schemathesis sends requests that it derives from the OpenAPI document, good and bad."""

import json
import subprocess
import sys
from pathlib import Path

CHECKS = (
    "not_a_server_error,status_code_conformance,"
    "content_type_conformance,response_schema_conformance"
)


def test_no_request_gets_a_server_error_or_an_answer_that_the_document_lacks(
    board, project, tmp_path
):
    project.add("merged")
    project.add("blocked", command="exit 1")
    project.crew().settle()
    # Following never ends, so the one stream is left out and `follow` meets only finished tasks.
    (tmp_path / "schemathesis.toml").write_text(
        f"[parameters]\nproject = {json.dumps(project.name)}\n"
        '[[operations]]\ninclude-operation-id = "logs"\nparameters = { task = "merged" }\n'
    )
    run = subprocess.run(
        [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{board.url}/openapi.json"),
            f"--header=Authorization: Bearer {board.token}",
            f"--checks={CHECKS}",
            "--exclude-operation-id=follow_events",
            "--phases=coverage,fuzzing",
            "--max-examples=3",
            "--generation-deterministic",
            "--suppress-health-check=all",
            "--request-timeout=120",
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert project.events("limits.changed"), "the requests never got past validation"
