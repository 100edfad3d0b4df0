"""Work on several threads gives what one thread gives. CI also runs this under TSan."""

import csv
import shutil

from tests import networks
from tests.product import cli

QUICK = ("--options", '{"tune": false, "rank": 8}')
SEARCH = """INSERT INTO face_enrolments SELECT 'g', id FROM face_images;
            SELECT probe, image_id, score FROM face_search('g')
            WHERE k = 2 AND model = 'net' AND probe IN (SELECT id FROM face_images)"""


def work(folder, data, threads):
    def run(*command):
        return cli(*command, "--threads", threads, "--trust", cwd=folder).stdout

    path = f"{threads}.db"
    run("model", "add", path, "yunet", data / "networks/face_detection_yunet_2023mar.onnx")
    run("model", "add", path, "net", "net.onnx", "--options", '{"input": "arcface"}')
    run("import", "folder", path, "photos")
    run("split", path, "p")
    options = '{"tune": false, "rank": 8, "embedding": {"network": "net"}}'
    return [
        run("evaluate", path, "p", "dense", "embedding", "fusion", "--options", options, "--csv"),
        run("train", path, "pca_lda", *QUICK, "--csv"),
        run("report", path, "--csv"),
        run("sql", path, SEARCH, "--csv"),
        run("search", path, "g", "photos", "--model", "net", "--threshold", -1, "--csv"),
    ]


def test_three_threads_agree_with_one(data, tmp_path):
    (tmp_path / "net.onnx").write_bytes(networks.recogniser())
    for photo in sorted((data / "london/images").glob("*_0[38].jpg"))[:36]:
        (tmp_path / "photos" / photo.name[:3]).mkdir(parents=True, exist_ok=True)
        shutil.copy(photo, tmp_path / "photos" / photo.name[:3])
    printed = work(tmp_path, data, 3)
    assert len(list(csv.DictReader(printed[-2].splitlines()))) == 2 * 36
    assert printed == work(tmp_path, data, 1)
