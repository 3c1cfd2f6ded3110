"""Requests to a Label Studio server. The token goes to that server and nowhere else."""

import json
import os
import re
import ssl
import time
from collections.abc import Sequence
from ipaddress import ip_address
from typing import Any
from urllib.request import getproxies

import httpx

from annolab.core.errors import InputError, UsageError

TOKEN_VARIABLE = "LABEL_STUDIO_API_KEY"
PAUSES = (0.5, 2.0, 5.0)  # seconds before each further attempt
_LONGEST_PAUSE = 30.0
_LARGEST_ANSWER = 1_000_000_000
_TRY_AGAIN = (408, 429, 500, 502, 503, 504)
_GET_TOKEN = f"Set {TOKEN_VARIABLE} to the token from Label Studio's Account & Settings page."
_CERTIFICATES = "Set SSL_CERT_FILE to a PEM file with the authority that signed the server's."


class Refusal(InputError):
    """An answer from the server other than success."""

    def __init__(self, status: int, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.status = status


class Client:
    """A connection to one server, with a personal access token (a JWT) or a legacy one."""

    def __init__(self, url: str, timeout: float) -> None:
        self.address = _address(url)
        self._token = _token()
        self._is_personal = self._token.count(".") == 2
        self._access: str | None = None
        self._timeout = timeout
        # A proxy can read plain HTTP, so only HTTPS may go through one.
        secure = self.address.startswith("https:")
        try:
            trusted = secure or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # else none need be loaded
            self._http = httpx.Client(
                timeout=timeout, follow_redirects=False, trust_env=secure, verify=trusted
            )
        except OSError as error:
            cause = f"The certificates to trust cannot be loaded: {error.strerror}."
            raise InputError(cause, _CERTIFICATES) from None
        except (ValueError, ImportError, httpx.InvalidURL):  # their words may quote a password
            cause = "The proxy settings cannot be used."
            remedy = (
                "HTTPS_PROXY, HTTP_PROXY and ALL_PROXY take addresses like http://proxy:3128, and "
                "NO_PROXY names of hosts. For SOCKS: pip install socksio"
            )
            raise InputError(cause, remedy) from None
        self.clock: str | None = None  # the server's, at its last answer

    def close(self) -> None:
        """Let go of the connection."""
        self._http.close()

    def get(self, path: str, **query: Any) -> bytes:
        """Return the body of an answer."""
        return self._signed("GET", path, params=query)

    def write(self, method: str, path: str, body: object = None) -> bytes:
        """Change something. A POST is tried once, since one that seems to fail may have worked."""
        return self._signed(method, path, () if method == "POST" else None, json=body)

    def _signed(
        self, method: str, path: str, pauses: Sequence[float] | None = None, **details: Any
    ) -> bytes:
        had_access = self._access is not None
        try:
            return self._send(method, path, pauses, headers=self._credentials(), **details)
        except Refusal as refusal:
            if refusal.status != 401 or not had_access:
                raise
        self._access = None  # it lasts five minutes
        return self._send(method, path, pauses, headers=self._credentials(), **details)

    def _credentials(self) -> dict[str, str]:
        if not self._is_personal:
            return {"Authorization": f"Token {self._token}"}
        if self._access is None:
            body = self._send("POST", "/api/token/refresh/", json={"refresh": self._token})
            self._access = _member(body, "access")
            if not re.fullmatch(r"[!-~]+", self._access):
                raise self.not_label_studio()
        return {"Authorization": f"Bearer {self._access}"}

    def not_label_studio(self) -> InputError:
        """Make the error for an answer that Label Studio would not give."""
        cause = f"{self.address} does not answer as Label Studio does."
        return InputError(cause, "Give --url the address at which you open it in a browser.")

    def _send(
        self, method: str, path: str, waits: Sequence[float] | None = None, **details: Any
    ) -> bytes:
        pauses = iter(PAUSES if waits is None else waits)
        while True:
            asked = 0.0
            try:
                response, body = self._once(method, path, details)
            except httpx.HTTPError as error:
                failure = self._unreachable(error)
            else:
                if response.is_success:
                    self.clock = response.headers.get("Date")
                    return body
                failure = self._refusal(response, body)
                if response.status_code not in _TRY_AGAIN:
                    raise failure
                wait = response.headers.get("Retry-After", "")
                asked = float(wait) if wait.isdecimal() else 0.0
            if (pause := next(pauses, None)) is None:
                raise failure
            time.sleep(min(max(pause, asked), _LONGEST_PAUSE))

    def _once(self, method: str, path: str, details: Any) -> tuple[httpx.Response, bytes]:
        deadline, body = time.monotonic() + self._timeout, bytearray()
        with self._http.stream(method, self.address + path, **details) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if time.monotonic() > deadline:  # httpx only limits the wait for each chunk
                    raise httpx.ReadTimeout("too slow")
                if len(body) > _LARGEST_ANSWER:
                    raise self.not_label_studio()
        return response, bytes(body)

    def _unreachable(self, error: httpx.HTTPError) -> InputError:
        if isinstance(error, httpx.TimeoutException):
            cause = f"{self.address} did not answer within {self._timeout:g} seconds."
            return InputError(cause, "Try again, or raise --timeout.")
        cause = f"The connection to {self.address} failed: {self._quote(str(error))}."
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return InputError(cause, _CERTIFICATES)
        if self.address.startswith("https:") and getproxies().keys() & {"https", "all"}:
            return InputError(cause, "Check --url, and HTTPS_PROXY, ALL_PROXY and NO_PROXY.")
        return InputError(cause, "Check --url, and that the server is running.")

    def _refusal(self, response: httpx.Response, body: bytes) -> Refusal:
        status, detail = response.status_code, self._quote(_member(body, "detail"))
        if status == 400:  # the reason is in one of several members
            detail = self._quote(_member(body, "validation_errors") or detail)
        if 300 <= status < 400:
            target = self._quote(response.headers.get("Location", "").partition("?")[0])
            cause = f"{self.address} redirects to {target}, and the token was not sent on."
            return Refusal(status, cause, "If that is your Label Studio, give it as --url.")
        if status == 401 and "legacy" in detail:
            cause = "This Label Studio has legacy tokens switched off."
            return Refusal(status, cause, f"Set {TOKEN_VARIABLE} to a personal access token.")
        cause = f"{self.address} answered {status}" + (f": {detail}." if detail else ".")
        remedies = {
            400: "Mend what it names.",
            401: f"The token is wrong, expired or revoked. {_GET_TOKEN}",
            403: "Use the token of someone who may read the whole project, and to push, change it.",
            404: "Check --url, and that --project is the number in the project's address.",
        }
        return Refusal(status, cause, remedies.get(status, "Try again later."))

    def _quote(self, text: str) -> str:
        """Make the server's words fit to print: they may repeat what it was sent."""
        for secret in filter(None, (self._token, self._access)):
            text = text.replace(secret, "[token]")
        return text[:200].rstrip(".")


def require_encryption(url: str) -> None:
    """Refuse an address at which the token would cross a network in the clear."""
    parts = httpx.URL(address := _address(url))
    try:
        is_local = parts.host == "localhost" or ip_address(parts.host).is_loopback
    except ValueError:
        is_local = False
    if parts.scheme == "http" and not is_local:
        raise UsageError(
            f"Plain HTTP would let anyone on the way to {address} read your token.",
            "Use its https:// address, or give --allow-http if you trust the network.",
        )


def _member(body: bytes, key: str) -> str:
    try:
        found = json.loads(body)[key]
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""
    return found if isinstance(found, str) else json.dumps(found, ensure_ascii=False)


def _address(url: str) -> str:
    """Return the server's address; that of a project's page will do."""
    remedy = "Write it as https://label-studio.example.com or http://localhost:8080."
    try:
        parts = httpx.URL(url.strip())
        parts.host.encode("idna")
    except (httpx.InvalidURL, ValueError):
        raise UsageError("--url is not an address.", remedy) from None
    if parts.scheme not in ("http", "https") or not parts.host or (parts.port or 0) > 65_535:
        raise UsageError("--url is not an http or https address.", remedy)
    if parts.userinfo:
        raise UsageError("--url cannot hold a name or a password.", _GET_TOKEN)
    path = re.sub(r"(/api)?(/projects(/.*)?)?/*$", "", parts.path, count=1)
    return str(parts.copy_with(path=path, query=None, fragment=None)).rstrip("/")


def _token() -> str:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    token = re.sub(r"^(Token|Bearer)\s+", "", token)
    if not token:
        raise InputError("There is no token for Label Studio.", _GET_TOKEN)
    if not re.fullmatch(r"[!-~]+", token):
        raise InputError(f"{TOKEN_VARIABLE} holds characters that no token has.", _GET_TOKEN)
    return token
