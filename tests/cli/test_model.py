"""sqlite-face model. Downloads come from a server that the test starts on the loopback address."""

import json
import os
import threading
import time
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.networks import recogniser
from tests.photos import NETWORKS, YUNET
from tests.product import cli, connect

YUNET_PAGE = "/opencv/face_detection_yunet/resolve/main/face_detection_yunet_2023mar.onnx"
SFACE_PAGE = "/opencv/face_recognition_sface/resolve/main/face_recognition_sface_2021dec.onnx"

TRUSTED = ["--trust", "--options", '{"input": "arcface"}']

needs_data = pytest.mark.usefixtures("data")


class Answer(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.path, self.headers["Authorization"]))
        page = self.server.pages.get(self.path, (404, {}, []))
        status, headers, pieces = page.pop(0) if isinstance(page, list) else page
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            for piece in pieces:
                self.wfile.write(piece)

    def log_message(self, *_):
        pass


class Mirror(HTTPServer):
    """A page is a status, headers and pieces; or a list of those, one for each request."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Answer)
        self.pages, self.asked, self.folder = {}, [], folder
        self.address = f"http://127.0.0.1:{self.server_port}/"

    def run(self, *arguments, status=0, **variables):
        settings = {"HF_ENDPOINT": self.address, "no_proxy": "*", "HF_HUB_OFFLINE": "0"}
        settings |= {"SQLITE_FACE_MODELS": str(self.folder), "HF_TOKEN": "", **variables}
        return cli(*arguments, status=status, env=os.environ | settings)

    def fetch(self, *arguments, **options):
        return self.run("model", "fetch", *arguments, **options)


@pytest.fixture
def mirror(tmp_path):
    with Mirror(tmp_path / "models") as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "faces.db"


@pytest.fixture
def network(tmp_path):
    file = tmp_path / "network.onnx"
    file.write_bytes(recogniser())
    return file


def listed(path, *columns):
    models = json.loads(cli("model", "list", path, "--json").stdout)
    return [tuple(model[column] for column in ("name", *columns)) for model in models]


@needs_data
def test_add_list_and_remove(path):
    cli("model", "add", path, "yunet", YUNET)
    cli("model", "add", path, "yunet", YUNET)
    assert listed(path, "method") == [("yunet", "yunet")]
    cli("model", "remove", path, "yunet")
    assert listed(path) == []
    assert "no model is named 'yunet'" in cli("model", "remove", path, "yunet", status=2).stderr


def test_an_unknown_network_needs_trust(path, network):
    assert "--trust" in cli("model", "add", path, "mine", network, status=2).stderr
    cli("model", "add", path, "mine", network, *TRUSTED)
    assert listed(path, "method") == [("mine", "embedding")]


@needs_data
def test_a_name_is_overwritten_only_on_request(path, network):
    cli("model", "add", path, "net", YUNET)
    assert "--replace" in cli("model", "add", path, "net", network, *TRUSTED, status=2).stderr
    assert listed(path, "method") == [("net", "yunet")]
    cli("model", "add", path, "net", network, *TRUSTED, "--replace")
    assert listed(path, "method") == [("net", "embedding")]


@needs_data
def test_detectors_and_verifiers_each_have_a_default(path, network):
    for name in "ab":
        cli("model", "add", path, name, network, *TRUSTED, "--default")
    cli("model", "add", path, "yunet", YUNET, "--default")
    assert listed(path, "is_default") == [("a", 0), ("b", 1), ("yunet", 1)]


def test_a_trained_model_moves_between_databases(path, demo_path, tmp_path):
    with closing(connect(demo_path)) as demo:
        model = demo.value("SELECT model FROM face_models WHERE is_default")
    (tmp_path / "model").write_bytes(model)
    cli("model", "add", path, "moved", tmp_path / "model")
    [(_, method, subjects)] = listed(path, "method", "subjects")
    assert method == "patch_whole"
    assert subjects > 1


def test_another_kind_of_file_is_refused_by_name(path, tmp_path):
    (tmp_path / "page.onnx").write_text("<html>Not found</html>")
    refusal = cli("model", "add", path, "net", tmp_path / "page.onnx", "--trust", status=2).stderr
    assert "page.onnx" in refusal
    assert "ONNX" in refusal
    assert refusal.count("\n") == 1


@needs_data
def test_fetch_follows_a_redirect(path, mirror):
    mirror.pages[YUNET_PAGE] = (302, {"Location": "/storage"}, [])
    mirror.pages["/storage"] = (200, {}, [YUNET.read_bytes()])
    mirror.fetch(path, "yunet")
    assert listed(path, "method") == [("yunet", "yunet")]


@needs_data
def test_fetch_insists_on_the_checksum_even_with_trust(path, mirror):
    mirror.pages[SFACE_PAGE] = (200, {}, [YUNET.read_bytes()])
    assert "not the published one" in mirror.fetch(path, "sface", "--trust", status=2).stderr
    assert not path.exists()


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ((403, {}, []), "403"),
        ((200, {"Content-Length": "1000"}, [b"cut"]), "cannot download"),
        ((200, {"Content-Length": "2000000000"}, [b"large"]), "larger than 100 MB"),
        ((200, {}, [bytes(1_000_000)] * 101), "larger than 100 MB"),
    ],
)
def test_a_failed_fetch_says_why(path, mirror, page, cause):
    mirror.pages[YUNET_PAGE] = page
    assert cause in mirror.fetch(path, "yunet", status=2).stderr
    assert not path.exists()


def test_fetch_lists_the_names_it_knows(path, mirror):
    assert "yunet,reidentification,sface" in mirror.fetch(path, "other", status=2).stderr


@needs_data
def test_fetch_asks_for_a_pinned_revision_with_the_token_and_then_for_the_newest(path, mirror):
    mirror.pages[YUNET_PAGE] = (200, {}, [YUNET.read_bytes()])
    mirror.fetch(path, "yunet", HF_TOKEN="secret")
    pinned = YUNET_PAGE.replace("main", "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310")
    assert mirror.asked == [(pinned, "Bearer secret"), (YUNET_PAGE, "Bearer secret")]


@needs_data
def test_fetch_tries_again_and_waits_as_it_is_asked_to(path, mirror):
    faults = [
        (429, {"Retry-After": "3"}, []),
        (503, {}, []),
        (200, {"Content-Length": "9"}, [b"x"]),
    ]
    mirror.pages[YUNET_PAGE] = [*faults, (200, {}, [YUNET.read_bytes()])]
    start = time.monotonic()
    mirror.fetch(path, "yunet")
    assert time.monotonic() - start >= 3
    assert listed(path) == [("yunet",)]


def test_offline_it_says_how_to_fill_the_folder(mirror):
    refusal = mirror.run("init", status=2, HF_HUB_OFFLINE="True").stderr
    assert all(part in refusal for part in ("HF_HUB_OFFLINE", YUNET.name, str(mirror.folder)))
    assert mirror.asked == []


@needs_data
def test_init_fetches_only_what_is_missing_or_damaged(mirror):
    mirror.pages = {f"/{file.name}": (200, {}, [file.read_bytes()]) for file in NETWORKS.iterdir()}
    for asked in (3, 4):
        mirror.run("init", SQLITE_FACE_MIRROR=mirror.address, HF_TOKEN="secret")
        assert [token for _, token in mirror.asked] == [None] * asked
        assert (mirror.folder / YUNET.name).read_bytes() == YUNET.read_bytes()
        (mirror.folder / YUNET.name).write_bytes(b"cut short")
