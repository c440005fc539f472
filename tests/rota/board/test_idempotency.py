from concurrent.futures import ThreadPoolExecutor

from tests.support.board import client_of, serving


def test_a_key_outlasts_its_board_unless_the_request_was_refused(project):
    def add(api, key, **more):
        answer = api.post("/tasks", json={"title": "T", **more}, headers={"Idempotency-Key": key})
        return answer.status_code, answer.json().get("id")

    with serving(project.rota) as board, client_of(board, project) as api:
        assert add(api, "one", depends_on=["nothing"]) == (422, None)
        with ThreadPoolExecutor(3) as threads:
            assert set(threads.map(add, [api] * 3, ["one"] * 3)) == {(201, "t")}
    with serving(project.rota) as board, client_of(board, project) as api:
        assert (add(api, "one"), add(api, "two")) == ((201, "t"), (201, "t-2"))
        for _ in range(2):
            ended = api.post("/tasks/t/cancel", headers={"Idempotency-Key": "one"})
            assert ended.status_code == 204
        # As a board leaves it that died between the change and its answer.
        project.sql("UPDATE rota.requests SET status = NULL WHERE project = :project")
        assert add(api, "two") == (409, None)
    assert list(project.statuses()) == ["t", "t-2"]
