"""Requests to one repository: conditional, paged, within the rate limits, failures told apart."""

import re
import ssl
import time
from collections import OrderedDict, deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from lifecycle.text import one_line
from workshop.errors import CredentialsRejected, Outage, WorkspaceError
from workshop.forges.kinds import Kind

M = TypeVar("M", bound=BaseModel)

_MOST_REMEMBERED = 4096
_PAGE_SIZE = {"per_page": 100, "limit": 50}  # each server reads one of them
_BROKEN = (httpx.HTTPError, OSError)  # httpx lets some errors of TLS through as they are
_TOO_FAST = re.compile(r"rate limit|submitted too quickly|abuse detection", re.IGNORECASE)


class Refusal(WorkspaceError):
    """The host understood the request, and will not do it."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Unavailable(Refusal, CredentialsRejected):
    """403 or 404. Hosts answer both for what the token may not see."""


@dataclass(frozen=True)
class _Page:
    etag: str
    items: list[Any]
    next_query: str | None
    total: int


class Api:
    def __init__(self, kind: Kind, url: str, repository: str, token: str, timeout: float) -> None:
        self.repository = repository
        self._kind = kind
        self._root = f"{url.rstrip('/')}/repos/{repository}"
        self._graphql = f"{url.rstrip('/').removesuffix('/v3')}/graphql"
        self.scopes: list[str] | None = None
        """The token's, if it is of a kind that has them, once a request has been answered."""
        self.refused_merges: dict[str, str] = {}
        """By head, why this token may not merge it."""
        self._timeout = timeout
        self._http = httpx.Client(
            headers={"Authorization": f"Bearer {token}", "User-Agent": "rota"},
            timeout=timeout,
            verify=_system_roots(),
            mounts={"http://": None},  # never through a proxy, which would read the token
            follow_redirects=True,  # httpx leaves the token out of a request to another host
        )
        self._pages: OrderedDict[str, _Page] = OrderedDict()
        self._silent_until = 0.0
        self._scoldings = 0

    def get(self, model: type[M], path: str) -> M:
        items: list[M] = self._page(model, self._url(path), None).items
        return self._only(items, path)

    def every(self, model: type[M], path: str, key: str | None = None, **query: str) -> Iterator[M]:
        """The items of every page. `key` names the list, where the reply is an object."""
        url, count = self._url(path).copy_merge_params({**query, **_PAGE_SIZE}), 0
        while (page := self._page(model, url, key)).items or page.next_query:
            yield from page.items
            count += len(page.items)
            if page.next_query:  # a link's host is only what the server thinks that it is called
                url = url.copy_with(query=page.next_query.encode())
            elif count < page.total:
                url = url.copy_set_param("page", int(url.params.get("page", 1)) + 1)
            else:
                return

    def send(self, model: type[M], method: str, path: str, **body: object) -> M:
        reply = self._request(method, self._url(path), json=body)
        return self._only(self._parsed(model, reply, None), path)

    def query(self, model: type[M], text: str, **variables: object) -> M:
        """In GraphQL."""
        asked = {"query": text, "variables": variables}
        reply = self._request("POST", httpx.URL(self._graphql), json=asked)
        return self._only(self._parsed(model, reply, None), "")

    def tell(self, method: str, path: str, **body: object) -> None:
        """For a request whose reply says nothing more than its status."""
        self._request(method, self._url(path), json=body)

    def may(self, method: str, path: str, **invalid: object) -> bool:
        """Whether the token gets as far as having its request read, which must change nothing."""
        try:
            self._request(method, self._url(path), json=invalid or None)
        except Refusal as refusal:
            return refusal.status in (400, 409, 422)
        return True

    def last_lines(self, path: str, ending_at: str, most: int) -> list[str]:
        """Of a log of any size, the lines up to the last that holds `ending_at`.

        It is often on another host, which may be out of reach. Nothing waits for it.
        """
        recent: deque[str] = deque(maxlen=most)
        marked: list[str] = []
        deadline = time.monotonic() + 3 * self._timeout
        with suppress(*_BROKEN), self._http.stream("GET", self._url(path)) as reply:
            for line in reply.raise_for_status().iter_lines():
                recent.append(line[:500])
                if ending_at in line:
                    marked = list(recent)
                if time.monotonic() > deadline:
                    break
        return marked or list(recent)

    def _url(self, path: str) -> httpx.URL:
        try:
            return httpx.URL(f"{self._root}/{path}".rstrip("/"))
        except httpx.InvalidURL as error:
            raise CredentialsRejected(f"forge.api_url can't be used: {error}") from None

    def _page(self, model: type[BaseModel], url: httpx.URL, key: str | None) -> _Page:
        name = f"{model.__module__}.{model.__name__} {url}"
        page = self._pages.pop(name, None)
        reply = self._request("GET", url, headers={"If-None-Match": page.etag} if page else {})
        if page is None or reply.status_code != 304:
            following = reply.links.get("next", {}).get("url", "").partition("?")[2]
            total = reply.headers.get("x-total-count", "")
            items, etag = self._parsed(model, reply, key), reply.headers.get("etag", "")
            page = _Page(etag, items, following or None, int(total) if total.isdecimal() else 0)
        if page.etag:
            self._pages[name] = page
        if len(self._pages) > _MOST_REMEMBERED:
            self._pages.popitem(last=False)
        return page

    def _request(self, method: str, url: httpx.URL, **options: Any) -> httpx.Response:
        if (left := self._silent_until - time.monotonic()) > 0:
            raise Outage(f"{self._kind.name}'s rate limit is reached", left)
        try:
            reply = self._http.request(method, url, **options)
        except _BROKEN as error:
            cause = one_line(f"{type(error).__name__}: {error}")
            raise Outage(f"{self._kind.name} did not answer ({cause})") from None
        if reply.is_error:
            raise self._failure(reply)
        if reply.request.method != method:  # a redirect has turned a write into a read
            moved = f"{self.repository} has moved to {reply.url}"
            raise CredentialsRejected(f"{moved}; bring origin and [forge] up to date")
        if scopes := reply.headers.get("x-oauth-scopes"):
            self.scopes = scopes.replace(",", " ").split()
        self._scoldings = 0
        self._keep_silent(_asked_pause(reply))
        return reply

    def _failure(self, reply: httpx.Response) -> Exception:
        status, said, pause = reply.status_code, _message(reply), _asked_pause(reply)
        name, variable = self._kind.name, self._kind.token_variable
        is_too_fast = status in (403, 422) and _TOO_FAST.search(said)
        if status == 429 or is_too_fast or (status == 403 and pause):
            if not pause:  # GitHub asks for a minute, and for more each time
                pause = 60 * 2 ** min(self._scoldings, 5)
                self._scoldings += 1
            self._keep_silent(pause)
            return Outage(f"{name}'s rate limit is reached", pause)
        message = f"{name} answered {status} to {reply.request.method} {reply.url.path}: {said}"
        if status >= 500 or status == 408:
            return Outage(message, pause)
        if status == 401:
            return CredentialsRejected(f"{message}; renew {variable}")
        if status in (403, 404):
            wanted = reply.headers.get("x-accepted-github-permissions") if status == 403 else None
            advice = f"{variable} needs {wanted}" if wanted else f"check what {variable} may do"
            return Unavailable(status, f"{message}; {one_line(advice)}")
        return Refusal(status, message)

    def _keep_silent(self, seconds: float) -> None:
        self._silent_until = time.monotonic() + seconds

    def _parsed(self, model: type[M], reply: httpx.Response, key: str | None) -> list[M]:
        try:
            body = reply.json()[key] if key else reply.json()
            items = body if isinstance(body, list) else [] if body is None else [body]
            return [model.model_validate(item) for item in items]
        except (ValidationError, ValueError, KeyError, TypeError):
            raise self._stranger(reply.url.path) from None

    def _only(self, items: list[M], path: str) -> M:
        if len(items) != 1:
            raise self._stranger(self._url(path).path)
        return items[0]

    def _stranger(self, path: str) -> Outage:
        """Such as a proxy's or a maintenance page."""
        return Outage(f"the reply from {path} is not one of {self._kind.name}'s API")


_system_roots = cache(ssl.create_default_context)  # a company's own are among them


def _asked_pause(reply: httpx.Response) -> float:
    headers = reply.headers
    with suppress(KeyError, ValueError):
        return max(float(headers["retry-after"]), 1)
    with suppress(KeyError, ValueError):
        if headers["x-ratelimit-remaining"] == "0":
            # By the host's clock, which ours need not agree with.
            now = parsedate_to_datetime(headers["date"]).timestamp()
            return max(float(headers["x-ratelimit-reset"]) - now, 1)
    return 0


def _message(reply: httpx.Response) -> str:
    try:
        body = reply.json()
        details = [
            e if isinstance(e, str) else e.get("message") or f"{e.get('field')} {e.get('code')}"
            for e in body.get("errors") or ()
        ]
        said = one_line("; ".join(filter(None, [body["message"], *details])), 400)
    except (ValueError, KeyError, AttributeError, TypeError):
        said = ""
    return said or reply.reason_phrase
