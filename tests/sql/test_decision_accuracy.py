"""The rates that docs/decisions.md states, on people whom no limit was chosen on. Run with -s."""

import shutil
from contextlib import closing

import pytest
from PIL import Image

from tests.defects import jpeg, spoilt
from tests.photos import LONDON, POINTING, read_rows
from tests.product import connect
from tests.references import MODELS, add_london, add_photos, london_rows, outcomes, store_models

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def database(data, built_once, tmp_path_factory):
    def build(path):
        with closing(connect(path)) as made:
            store_models(made)

    path = shutil.copy(built_once("references.db", build), tmp_path_factory.mktemp("decisions"))
    with closing(connect(path)) as database:
        yield database


def measured(database, name, ids):
    found = {model: outcomes(database, model, ids, ids) for model in MODELS}
    for model, rates in found.items():
        print(name, model, *(f"{key} {value:.2%}" for key, value in rates._asdict().items()))
    return found


def within_45(rows):
    return [row for row in rows if abs(int(row["yaw"])) <= 45]


def test_unseen_people_of_the_same_studio_are_decided(database):
    rows = london_rows(unseen=True)
    found = measured(database, "London", add_london(database, within_45(rows)))
    assert found["default"].usable >= 0.98
    assert max(rates.unscored for rates in found.values()) <= 0.03
    profiles = [row for row in rows if abs(int(row["yaw"])) == 90]
    found = measured(database, "two profiles", add_london(database, profiles))
    assert max(rates.let_in for rates in found.values()) <= 0.03
    assert max(rates.unscored for rates in found.values()) <= 0.03


def test_another_camera(database):
    rows = within_45(read_rows(POINTING / "manifest.csv"))
    ids = add_photos(database, ((r["subject"], (POINTING / r["path"]).read_bytes()) for r in rows))
    found = measured(database, "Pointing'04", ids)
    assert found["default"].usable >= 0.98
    assert found["default"].let_in <= 0.01
    assert max(rates.let_in for rates in found.values()) <= 0.03


def test_two_people_in_glasses(database):
    wearers = {
        ("01", "1"),
        ("04", "2"),
        ("05", "1"),
        ("10", "2"),
        ("12", "1"),
        ("14", "2"),
    }  # model-labelled
    rows = [
        r for r in read_rows(POINTING / "manifest.csv") if (r["subject"], r["session"]) in wearers
    ]
    ids = add_photos(database, ((r["subject"], (POINTING / r["path"]).read_bytes()) for r in rows))
    assert max(rates.let_in for rates in measured(database, "glasses", ids).values()) <= 0.03


def test_what_lies_outside_the_photo_is_no_evidence(database):
    rows = [row for row in london_rows(unseen=True) if row["yaw"] == "0"][:30]
    cut = add_photos(database, [(row["subject"], spoilt(row, "cut below", 40)) for row in rows])
    rates = outcomes(database, "dense", add_london(database, rows), cut)
    print("a cut probe", rates)
    assert rates.missed <= 0.55  # the streaks of a repeated edge would lose 70%
    assert rates.let_in <= 0.03


def test_small_web_photos_are_usable(database):
    rows = within_45(london_rows(unseen=True))[:60]
    photos = [
        (r["subject"], jpeg(Image.open(LONDON / r["path"]).resize((200, 200)), 75)) for r in rows
    ]
    assert measured(database, "web", add_photos(database, photos))["default"].usable == 1


@pytest.mark.parametrize(
    "defect",
    [
        ("blur", 5),
        ("shake across", 17),
        ("shake down", 11),
        ("dark", 0.2),
        ("small", 6),
        ("pixelated", 12),
        ("compressed", 3),
        ("blue mask", 45),
        ("sunglasses", 24),
        ("cut below", 40),
        ("cut aside", 42),
        ("turned", 180),
    ],
    ids=str,
)
def test_strangers_who_share_a_defect_stay_apart(database, defect):
    rows = [row for row in london_rows(unseen=True) if row["yaw"] == "0"][:30]
    ids = add_photos(database, [(row["subject"], spoilt(row, *defect)) for row in rows])
    for model in ("default", "dense"):
        assert outcomes(database, model, ids, ids).let_in <= 0.03


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (("dim", 0.6), "darker or brighter"),
        (("haze", 0.75), "contrast"),
        (("side light", 0.5), "from one side"),
        (("stretched", 1.33), "stretched"),
    ],
    ids=str,
)
def test_strangers_who_share_a_mild_change_stay_apart(database, change, reason):
    rows = [row for row in within_45(london_rows(unseen=True)) if row["expression"] == "neutral"]
    ids = add_photos(database, [(row["subject"], spoilt(row, *change)) for row in rows[:75]])
    assert max(rates.let_in for rates in measured(database, change, ids).values()) <= 0.03
    reasons = [database.value("SELECT reason FROM face_quality(?, 'patch_whole')", i) for i in ids]
    assert any(reason in (found or "") for found in reasons)


@pytest.mark.parametrize("change", [("dim", 0.8), ("overexposed", 1.2)], ids=str)
def test_another_exposure_makes_no_match_between_poses(database, change):
    """Too slight for either photo to be refused. `pca_lda` leans on brightness most."""
    database.rows(
        """INSERT OR IGNORE INTO face_models (name, model)
           SELECT 'pca_lda', face_train('pca_lda', image_id, '{"tune": false}')
           FROM face_trained_on WHERE model = 'dense'"""
    )
    rows = [row for row in london_rows(unseen=True) if row["expression"] == "neutral"]
    front, turned = (
        add_photos(database, [(r["subject"], spoilt(r, *change)) for r in rows if r["yaw"] == yaw])
        for yaw in ("0", "45")
    )
    for model in ("patch_whole", "pca_lda"):
        rates = outcomes(database, model, front, turned)
        print(change, model, rates)
        assert rates.unscored < 0.6
        assert rates.let_in <= 0.05
