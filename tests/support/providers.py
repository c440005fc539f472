"""The providers under their real names, behind what looks like the user's own HTTPS proxy.

It ends TLS with a throwaway certificate authority and hands each connection to a scripted server.
It forwards nothing.
"""

import ctypes
import json
import ssl
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from io import BytesIO
from urllib.parse import urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from tests.support.loopback import LoopbackServer, QuietHandler

API_HOSTS = ("api.anthropic.com", "api.openai.com", "chatgpt.com")
TOKEN_HOSTS = ("platform.claude.com", "auth.openai.com")


class Providers(LoopbackServer):
    def __init__(self, folder, model_server, token_server):
        super().__init__(_Handler)
        self.routes = dict.fromkeys(API_HOSTS, model_server) | dict.fromkeys(
            TOKEN_HOSTS, token_server
        )
        self.reached = set()
        self.other_hosts = set()
        """Those that it was asked for, and refused."""
        self.authority, own = _certificates(folder, self.routes)
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(own)

    @property
    def variables(self):
        """What a user behind such a proxy has set."""
        proxies = dict.fromkeys(("http_proxy", "https_proxy", "all_proxy"), self.url)
        proxies["no_proxy"] = "127.0.0.1"
        trust = dict.fromkeys(("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"), str(self.authority))
        return proxies | {name.upper(): value for name, value in proxies.items()} | trust


class _Handler(QuietHandler):
    def handle(self):
        with suppress(OSError):  # agents are killed in mid-request
            super().handle()

    def do_CONNECT(self):
        host = self.path.removesuffix(":443")
        if host not in self.server.routes:
            self._refuse(host)
            return
        self.server.reached.add(host)
        self.send_response(200)
        self.end_headers()
        target = self.server.routes[host]
        with self.server.tls.wrap_socket(self.connection, server_side=True) as inner:
            handler = type("Handler", (_UnderItsRealName, target.RequestHandlerClass), {})
            handler(inner, self.client_address, target)

    def do_GET(self):
        self._refuse(urlsplit(self.path).netloc)

    do_HEAD = do_POST = do_GET

    def _refuse(self, host):
        self.server.other_hosts.add(host)
        self.send_error(403)


class _UnderItsRealName:
    """What agents do and expect only when they talk to OpenAI itself."""

    in_code_mode = False
    """Whether Codex's tools are called from JavaScript, as with its newer models."""

    def do_GET(self):
        if not self.path.endswith("/accounts/check"):
            self.send_error(426 if "Upgrade" in self.headers else 404)  # 426: no WebSocket here
            return
        routing = ("workspace_backend_origin", "account_routing_override")
        account = {"id": "a", **dict.fromkeys(routing, "NO_CONSTRAINT")}
        body = json.dumps({"accounts": [account]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        if self.path.endswith("/responses"):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            asked = json.loads(_unpacked(body) if self.headers["Content-Encoding"] else body)
            self.in_code_mode = any("tools" in item for item in asked["input"])
            if self.in_code_mode:
                asked["tools"] = [{"name": "exec_command"}]
            self.rfile = BytesIO(body := json.dumps(asked).encode())
            self.headers.replace_header("Content-Length", str(len(body)))
        super().do_POST()

    def _send(self, status, parts, *more):
        super()._send(status, [each for part in parts for each in self._in_full(part)], *more)

    def _in_full(self, part):
        """opencode wants each item announced, and its text in pieces."""
        if not str(part).startswith("event: response.output_item.done"):
            return [part]
        item = {"status": "completed", **json.loads(part.partition("data: ")[2])["item"]}
        if self.in_code_mode and item["type"] == "function_call":
            code = f"text(await tools.{item['name']}({item.pop('arguments')}))"
            item |= {"type": "custom_tool_call", "name": "exec", "input": code}
        texts = (each["text"] for each in item.get("content", ()))
        events = [
            ("output_item.added", {"item": item}),
            *(("output_text.delta", {"item_id": item["id"], "delta": text}) for text in texts),
            ("output_item.done", {"item": item}),
        ]
        return [
            f"data: {json.dumps({'type': f'response.{kind}', 'output_index': 0, **fields})}\n\n"
            for kind, fields in events
        ]


def _unpacked(packed):
    """Python has no Zstandard before 3.14, and every Linux has the library."""
    room, size = ctypes.create_string_buffer(1 << 24), ctypes.c_size_t
    decompress = ctypes.CDLL("libzstd.so.1").ZSTD_decompress
    return ctypes.string_at(room, decompress(room, size(len(room)), packed, size(len(packed))))


def _certificates(folder, hosts):
    """The files of the authority's certificate, and of the proxy's own with its key."""
    authority_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    now = datetime.now(UTC)

    def signed(name, public_key, *extensions):
        builder = x509.CertificateBuilder(
            issuer_name=x509.Name.from_rfc4514_string("CN=Throwaway authority"),
            subject_name=x509.Name.from_rfc4514_string(f"CN={name}"),
            public_key=public_key,
            serial_number=x509.random_serial_number(),
            not_valid_before=now - timedelta(days=1),
            not_valid_after=now + timedelta(days=1),
        )
        for extension in extensions:
            builder = builder.add_extension(extension, isinstance(extension, x509.BasicConstraints))
        return builder.sign(authority_key, hashes.SHA256()).public_bytes(Encoding.PEM)

    public = authority_key.public_key()
    signs_certificates = x509.KeyUsage(*[False] * 5, True, *[False] * 3)
    folder.mkdir(parents=True, exist_ok=True)
    authority, own = folder / "authority.pem", folder / "proxy.pem"
    authority.write_bytes(
        signed(
            "Throwaway authority",
            public,
            x509.BasicConstraints(ca=True, path_length=0),
            signs_certificates,
            x509.SubjectKeyIdentifier.from_public_key(public),
        )
    )
    own.write_bytes(
        key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        + signed(
            "Providers",
            key.public_key(),
            x509.SubjectAlternativeName([x509.DNSName(host) for host in hosts]),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(public),
        )
    )
    return authority, own
