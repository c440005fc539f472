import re

import pytest

from lifecycle.errors import BadInput
from tests.support.repo import Repo
from tests.support.sandboxes import settings_of
from workshop.errors import WorkspaceError
from workshop.git.clone import Clone
from workshop.git.command import Git


@pytest.mark.parametrize("omitted", ["blob:none", "tree:0"])
def test_a_partial_clone_is_refused_by_name_and_the_remedy_works(
    project, repo, desk, tmp_path, omitted
):
    repo.commit({"README": "A second version.\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    partial = Repo(tmp_path / "partial")
    repo.git("clone", f"--filter={omitted}", f"file://{repo.path}", str(partial.path))
    project.configure({"project.repo": str(partial.path)})

    with pytest.raises(BadInput, match="partial clone") as refusal:
        project.crew()
    clone = Clone.at(tmp_path / "clone.git", "dev", Git(tmp_path), settings_of(partial.path))
    # As on a node that `rota up` could not look at: a failure, and no outage.
    with pytest.raises(WorkspaceError, match="partial clone"):
        clone.ensure("main")

    desk.run(re.search("`(.*)`", str(refusal.value))[1], partial.path)
    project.add("a")
    project.crew().settle()
    assert partial.landed() == ["a"]
