import pytest

from lifecycle.settings.hosts import Address, in_urls, valid_pattern


@pytest.mark.parametrize(
    ("pattern", "allowed", "refused"),
    [
        ("Docs.Example.", "docs.example:443 DOCS.example.:80", "docs.example:22 a.docs.example:80"),
        (
            "*.corp.example",
            "a.corp.example:443 a.b.corp.example:80",
            "corp.example:80 acorp.example:80",
        ),
        ("127.0.0.1:8080", "localhost:8080 [::1]:8080 0.0.0.0:8080", "localhost:80 127.0.0.2:8080"),
        ("[2001:DB8::1]:53", "[2001:db8:0::1]:53", "[2001:db8::2]:53"),
        ("*", "a.example:22 localhost:1", ""),
    ],
)
def test_a_pattern_allows_what_it_names(pattern, allowed, refused):
    addresses = [Address.in_url(f"//{each}") for each in f"{allowed} {refused}".split()]
    found = [address.matches(valid_pattern(pattern)) for address in addresses]
    assert found == [True] * len(allowed.split()) + [False] * len(refused.split())
    assert all(address.matches(valid_pattern(str(address))) for address in addresses)


@pytest.mark.parametrize(
    "pattern", ["https://a.example", "a.example/b", "a.*.example", "localhost", "a:0", "", "a b"]
)
def test_what_is_no_pattern_is_refused(pattern):
    with pytest.raises(ValueError, match=r"such as|from 1 to"):
        valid_pattern(pattern)


def test_an_address_gives_the_narrowest_pattern():
    urls = [
        "https://me:pw@a.example/x",
        "http://127.0.0.1/",
        "file:///a",
        "http://b:8443",
        "http://${X}",
    ]
    assert in_urls(urls) == ("a.example", "localhost:80", "b:8443")
