"""The manual is true: its examples run, its links lead somewhere, and it leaves nothing out."""

import json
import os
import re
import shutil
import subprocess

import pytest

from tests.product import BUILD, ROOT, cli, connect

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "".join(page.read_text() for page in PAGES)


RELEASES = ["95764a0"]


def blocks_in(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def blocks(page, language):
    return blocks_in(page.read_text(), language)


def shell(script, folder):
    environment = os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def git(*arguments):
    done = subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, text=True)
    if done.returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no history: {done.stderr}")
    return done.stdout


def outdated_examples(release, language):
    """A release's pages whose examples are not today's, which are run anyway."""
    today = [blocks(page, language) for page in PAGES]
    names = git("ls-tree", "-r", "--name-only", release, "README.md", "docs").split()
    pages = {name: git("show", f"{release}:{name}") for name in names if name.endswith(".md")}
    examples = {name: blocks_in(text, language) for name, text in pages.items()}
    assert any(examples.values())
    return {name: found for name, found in examples.items() if found not in today}


@pytest.mark.parametrize("release", RELEASES)
def test_a_releases_sql_examples_still_run(demo_original, tmp_path, release):
    for examples in outdated_examples(release, "sql").values():
        cli("sql", shutil.copy(demo_original, tmp_path), input="".join(examples), cwd=tmp_path)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "sql")], ids=lambda p: p.name)
def test_sql_examples_run_on_the_demo(demo_path, tmp_path, page):
    cli("sql", demo_path, input="".join(blocks(page, "sql")), cwd=tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("release", [None, *RELEASES])
def test_the_tutorial_runs(data, tmp_path, release):
    people = sorted({photo.name[:3] for photo in (data / "london/images").iterdir()})
    for n in people[1:21]:
        folder = tmp_path / "photos" / ("ada" if n == people[1] else f"person {n}")
        folder.mkdir(parents=True)
        for name, shot in enumerate(["03", "02", "04", "08", "07", "09"], start=1):
            shutil.copy(data / f"london/images/{n}_{shot}.jpg", folder / f"{name}.jpg")
    (tmp_path / "photos/ada/4.jpg").rename(tmp_path / "door.jpg")
    cli(
        "model",
        "add",
        tmp_path / "faces.db",
        "yunet",
        data / "networks/face_detection_yunet_2023mar.onnx",
    )

    page = "docs/tutorial.md"
    text = git("show", f"{release}:{page}") if release else (ROOT / page).read_text()
    printed = shell("".join(blocks_in(text, "sh")), tmp_path)
    assert re.search(r"door\.jpg +1 +ada .* match", printed)
    assert (tmp_path / "report.html").exists()


@pytest.fixture
def newcomers_folder(data, tmp_path):
    """The files that the examples name: two people's photos, and LFW's vectors and pairs."""
    photos = {"photos/ada/1": "001_03", "photos/bob/1": "002_03", "ada": "001_08", "door": "001_02"}
    for name, photo in photos.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(data / f"london/images/{photo}.jpg", tmp_path / f"{name}.jpg")
    for name in ("lfw/vectors.npy", "lfw/names.txt", "protocols/lfw/pairs.txt"):
        shutil.copy(data / name, tmp_path)
    return tmp_path


def test_the_readmes_commands_run(newcomers_folder):
    printed = shell("".join(blocks(ROOT / "README.md", "sh")), newcomers_folder)
    assert re.search(r"^match ", printed, re.MULTILINE)
    assert re.search(r"door\.jpg +1 +ada .* match", printed)
    assert "2 people" in (newcomers_folder / "people.html").read_text()
    assert re.search(r"lfw/embedding +99\.33 ", printed)


FIGURES = re.findall(
    r"`sqlite-face evaluate (\S+) (.*)` \| (.*) \| (.*) \|", (ROOT / "README.md").read_text()
)


@pytest.mark.slow
@pytest.mark.parametrize("row", range(5))
def test_the_readmes_figures_are_printed(request, row):
    """To within what another processor's rounding does to training."""
    name, words, eer, rank1 = FIGURES[row]
    path = request.getfixturevalue(name.replace(".db", "_path"))
    if name == "london.db":
        cli("init", path)
    printed = json.loads(cli("evaluate", path, *words.split(), "--json").stdout)[-1]
    assert printed["pose"] == "all"
    assert printed["eer_percent"] == pytest.approx(float(eer), abs=0.2)
    assert printed["rank1_percent"] == pytest.approx(float(rank1), abs=1)


@pytest.mark.slow
def test_the_examples_in_help_run(newcomers_folder, small_path):
    shutil.copy(small_path, newcomers_folder / "demo.db")
    in_order = """init, enrol, verify, search, forget, import folder, import photos, cluster, show,
                  import vectors, import protocol, split, sql, train, evaluate, report"""
    helps = [cli(*command.split(), "--help").stdout for command in in_order.split(",")]
    examples = [text.partition("Examples:")[2] for text in helps]
    assert all(examples)
    shell("sqlite-face init album.db" + "".join(examples), newcomers_folder)


@pytest.mark.parametrize("command", [[], ["train"], ["evaluate"]])
def test_help_lists_the_methods(db, command):
    methods = "SELECT substr(name, 8) FROM pragma_function_list WHERE name GLOB 'verify_*'"
    listed = cli(*command, "--help").stdout.partition("Methods:")[2].split()
    assert len(set(db.column(methods)) & set(listed)) == len(set(db.column(methods))) > 10


def test_every_function_and_table_is_documented(db):
    listing = "SELECT name FROM pragma_function_list UNION SELECT name FROM pragma_module_list"
    names = set(db.column(listing)) - set(connect(load=False).column(listing))
    names |= set(db.column("SELECT name FROM sqlite_schema WHERE type = 'table'"))
    names.discard("sqlite_sequence")
    assert len(names) > 60
    assert [name for name in names if not re.search(rf"`{name}[`(]", MANUAL)] == []


def commands(*path):
    listed = cli(*path, "--help").stdout.partition("Subcommands:")[2]
    names = re.findall(r"^  (\w+)", listed, re.MULTILINE)
    return [command for name in names for command in commands(*path, name)] or [" ".join(path)]


def test_every_command_is_documented():
    reference = (ROOT / "docs/cli.md").read_text()
    found = commands()
    assert "import feret" in found
    assert [command for command in found if not re.search(rf"`{command}[` ]", reference)] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor
