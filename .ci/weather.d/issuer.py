"""An RS256 authorization server that shares no code with the lesson's own stand-in."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa


@contextmanager
def issuer(resource: str) -> Iterator[tuple[dict[str, str], str]]:
    """Yields the settings that make a server trust this issuer, and a good token."""
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    public = jwt.algorithms.RSAAlgorithm.to_jwk(key.public_key(), as_dict=True)
    keys = json.dumps({"keys": [{**public, "kid": "main"}]}).encode()

    class Keys(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response_only(200)
            self.send_header("Content-Length", str(len(keys)))
            self.end_headers()
            self.wfile.write(keys)

    with HTTPServer(("127.0.0.1", 0), Keys) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{site.server_port}"
        claims = {"iss": url, "aud": resource, "sub": "user-1", "scope": "weather:read"}
        token = jwt.encode({**claims, "exp": int(time.time()) + 600}, key, "RS256", {"kid": "main"})
        settings = {"WEATHER_ISSUER": url, "WEATHER_KEYS_URL": url, "WEATHER_RESOURCE": resource}
        try:
            yield settings, token
        finally:
            site.shutdown()
