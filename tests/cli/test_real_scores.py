"""Score files as other tools write them. The scores are synthetic."""

import bz2
import gzip
import io
import lzma
import struct
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pytest

from tests.cli.trees import rows, save
from tests.product import cli

SIDE = 8
SCORES = (np.random.default_rng(1).normal(0.4, 0.15, (SIDE, SIDE)) + 0.2 * np.eye(SIDE)).round(4)
TRIALS = [(SCORES[p, g], int(p == g), f"s{g}", f"s{p}") for p in range(SIDE) for g in range(SIDE)]
EXPECTED = sorted((score, kind) for score, kind, *_ in TRIALS)


def table(header, row):
    lines = (row.format(s=s, k=k, g=g, p=p, d=s > 0.5) + "\n" for s, k, g, p in TRIALS)
    return header + "\n" + "".join(lines)


CLEAN = table("genuine,score", "{k},{s}")


def load(path, content, *options, name="scores.csv", status=0):
    file = save(path.with_name(name), content)
    return cli("import", "scores", path, file, *options, status=status).stderr


def stored(path):
    return rows(path, "SELECT score, genuine FROM face_scores ORDER BY 1, 2")


def tar(**files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(f"folder/{name}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


def zipped(text):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("scores.csv", text)
        archive.writestr("__MACOSX/._scores.csv", "resource fork")
    return packed.getvalue()


def matrix(probe, gallery):
    labels = [[form.format(i) for i in range(SIDE)] for form in (probe, gallery)]
    return pd.DataFrame(SCORES, *labels)


FORMS = {
    "label and decision": table("label,similarity,is_match", "{k},{s},{d}"),
    "truth and decision": table("match,similarity,Ground Truth", "{d},{s},{k}"),
    "subjects and decision": table("subject_1,subject_2,score,is_match", "{g},{p},{s},{d}"),
    "a label that is a name": table("label,score,is_match", "{p},{s},{k}"),
    "header of numbers": table("0,1", "{k},{s}"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode("utf-16")),
    "xz": lzma.compress(CLEAN.encode()),
    "tar.gz": tar(scores=CLEAN),
    "zip": zipped(CLEAN),
    "matrix of subjects": matrix("s{}", "s{}").to_csv(),
    "matrix of paths": matrix("p/s{}/2.jpg", "g/s{}/1.jpg").to_csv(index_label="probe"),
    "matrix of names": matrix("A_{}_02.png", "A_{}_01.png").to_csv(sep=";", decimal=","),
    "matrix without a corner": matrix("s{}", "s{}").to_csv(sep=" ", index_label=False),
    "matrix with padding": matrix("s{}/2", "s{}/1").to_csv(index_label="p", lineterminator=",\n"),
    "matrix by number": pd.DataFrame(SCORES).to_csv(),
    "matrix under numbers": pd.DataFrame(SCORES).to_csv(index=False),
    "bare matrix": pd.DataFrame(SCORES).to_csv(sep=" ", index=False, header=False),
    "spellings": table("gallery_subject,probe_subject,score", "\u00e9 {g},e\u0301\u00a0{p},{s}"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_trials(path, form):
    load(path, FORMS[form])
    assert stored(path) == EXPECTED


def test_a_run_is_not_named_after_its_packing(path):
    load(path, FORMS["tar.gz"], name="mine.csv.tar.gz")
    assert rows(path, "SELECT name FROM face_runs") == [("mine",)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (table("label,is_same,score", "{k},{d},{s}"), "both label and is_same"),
        (CLEAN + "1,", ":66: the file ends before this row's score"),
        (CLEAN + "1\n", ":66: the file ends before this row's score"),
        (CLEAN + "0,-", ":66: the file ends before this row's score"),
        (FORMS["gzip"][:-30], "cannot be unpacked"),
        (tar(dev=CLEAN, eval=CLEAN), "several files ('dev', 'eval')"),
        (FORMS["matrix of subjects"][:-20], "the matrix has 8 columns"),
        (FORMS["matrix of subjects"].replace("s0,0", "s0,O"), ":2: cell 2 is 'O."),
        (matrix("a{}", "b{}").to_csv(), "no subject in both a row and a column"),
        (pd.DataFrame(SCORES + SCORES.T).to_csv(), "compares samples with themselves"),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)
def test_a_doubt_is_named(path, content, cause):
    assert cause in load(path, content, status=2)


def test_a_decision_alone_is_reported(path):
    assert "system's own decision" in load(path, table("score,is_match", "{s},{d}"))
    assert "decision" not in load(path, table("score,is_match", "{s},{k}"), "--replace")


def test_subjects_that_differ_in_case_are_reported(path):
    text = table("gallery_subject,probe_subject,score", "{g},{p},{s}") + "s1,S1,0.9\n"
    assert "different people (1): 'S1' and 's1'" in load(path, text)


def test_a_matrix_of_samples_against_themselves_has_each_pair_once(path):
    labels = ["ada/1", "ada/2", "bob/1"]
    load(path, pd.DataFrame([[9, 5, 1], [5, 9, 2], [1, 2, 9]], labels, labels).to_csv())
    assert stored(path) == [(1, 0), (2, 0), (5, 1)]


@pytest.mark.parametrize("header", ["0", "56"])
def test_a_number_above_a_list_is_its_header(path, header):
    for kind, name in enumerate(["false", "true"]):
        scores = "".join(f"{score}\n" for score, k in EXPECTED if k == kind)
        save(path.with_name(name), f"{header}\n{scores}")
    files = [path.with_name("true"), path.with_name("false")]
    assert "taken for a header" in cli("import", "scores", path, *files).stderr
    assert stored(path) == EXPECTED


def test_the_greatest_float_is_no_score(path):
    load(path, CLEAN + "1,-3.40282e+38\n0,1.7976931348623157e308\n0,\n")
    assert stored(path) == [(None, 0), (None, 0), (None, 1), *EXPECTED]

    def openbr(kind, cells):
        return f"S2\nt\nq\nM{kind} 1 3 ".encode() + b"\x78\x56\x34\x12\n" + cells

    other = path.with_name("other.db")
    save(path.with_name("s.mask"), openbr("B", b"\xff\x7f\xff"))
    load(other, openbr("F", struct.pack("<2fI", 2, 1, 0xFF7FFFFF)), name="s.mtx")
    assert stored(other) == [(None, 1), (1, 0), (2, 1)]
