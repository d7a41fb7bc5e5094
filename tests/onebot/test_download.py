"""Fetching by HTTPS, from a server of ours with a certificate of ours."""

import shutil
import socket
import ssl
import subprocess

import pytest

from fatfish.core import download, routing
from tests.support.bridge import FakeBridge

NAME = "pictures.test"
pytestmark = pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    cert, key = (tmp_path_factory.mktemp("tls") / name for name in ("cert.pem", "key.pem"))
    command = f"openssl req -x509 -nodes -newkey rsa:2048 -subj /CN={NAME}".split()
    command += ["-addext", f"subjectAltName=DNS:{NAME}", "-out", cert, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    return cert, key


@pytest.fixture
def site(certificate, monkeypatch):
    """Every name leads here. `site.look_ups` lists the names that were resolved."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*certificate)
    resolve = socket.getaddrinfo

    def to_us(host, *rest, **options):
        if host != "127.0.0.1":
            server.look_ups.append(host)
        return resolve("127.0.0.1", *rest, **options)

    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate[0]))
    routing.tls.cache_clear()
    monkeypatch.setattr(socket, "getaddrinfo", to_us)
    with FakeBridge() as server:
        server._server.socket = context.wrap_socket(server._server.socket, server_side=True)
        server.look_ups, server.files["/a.jpg"] = [], b"picture"
        server.tls = context
        yield server


@pytest.fixture
def as_if_public(monkeypatch):
    monkeypatch.setattr(download, "is_public", lambda address: address == "127.0.0.1")


def test_it_connects_to_the_address_that_it_checked(site, as_if_public):
    assert download.image(f"https://{NAME}:{site.port}/a.jpg") == b"picture"
    assert site.look_ups == [NAME]


def test_the_certificate_must_be_for_the_links_name(site, as_if_public):
    site.files["/b.jpg"] = f"https://other.test:{site.port}/a.jpg"
    with pytest.raises(download.Unavailable):
        download.image(f"https://{NAME}:{site.port}/b.jpg")

    assert site.fetched == ["/b.jpg"]


def test_a_name_for_an_inner_address_is_not_called_whatever_its_certificate(site):
    with pytest.raises(download.Unavailable, match="not public"):
        download.image(f"https://{NAME}:{site.port}/a.jpg")

    assert site.fetched == []


def test_a_host_with_only_an_old_cipher_serves_its_image(site, as_if_public):
    site.tls.maximum_version = ssl.TLSVersion.TLSv1_2
    site.tls.set_ciphers("AES128-GCM-SHA256")

    assert download.image(f"https://{NAME}:{site.port}/a.jpg") == b"picture"
