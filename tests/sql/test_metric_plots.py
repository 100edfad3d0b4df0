"""det_svg and roc_svg, read back as XML."""

import math
import re
from statistics import NormalDist
from xml.etree import ElementTree

import pytest

from tests.sql.metric_oracle import score_set

SVG = "{http://www.w3.org/2000/svg}"
NORMAL = [NormalDist().inv_cdf((i + 0.5) / 20_000) for i in range(20_000)]


def plot(db, function, *labels_and_sets):
    rows = ", ".join(["(CAST(? AS TEXT), ?)"] * (len(labels_and_sets) // 2))
    svg = db.value(f"SELECT {function}(column1, column2) FROM (VALUES {rows})", *labels_and_sets)
    return ElementTree.fromstring(svg)


def texts(svg):
    return [text.text for text in svg.iter(f"{SVG}text")]


def first_curve(svg):
    path = next(p for p in svg.iter(f"{SVG}path") if p.get("stroke-linejoin"))
    return [(float(x), float(y)) for x, y in re.findall(r"[ML]([\d.]+) ([\d.]+)", path.get("d"))]


def tick(svg, label):
    """Where the rate with this label lies on the x axis, and on the y axis."""
    across, up = (text for text in svg.iter(f"{SVG}text") if text.text == label)
    return float(across.get("x")), float(up.get("y")) - 4


def test_normal_scores_give_a_straight_det_through_their_eer(db):
    shift = -2 * NormalDist().inv_cdf(0.1)
    svg = plot(db, "det_svg", "normal", score_set(db, [s + shift for s in NORMAL], NORMAL))
    x_at_eer, y_at_eer = tick(svg, "10")
    curve = first_curve(svg)
    assert 200 < len(curve) < 2000
    assert max(abs((x - x_at_eer) - (y - y_at_eer)) for x, y in curve) < 3


def test_chance_scores_give_equal_true_and_false_match_rates(db):
    svg = plot(db, "roc_svg", "chance", score_set(db, NORMAL, NORMAL))
    right, top = tick(svg, "100")
    tenth = min(first_curve(svg), key=lambda point: abs(point[0] - (right - 340 / 5)))
    assert first_curve(svg)[0] == (right, top)
    assert tenth[1] == pytest.approx(top + 0.9 * 340, abs=1)


@pytest.mark.parametrize("function", ["det_svg", "roc_svg"])
def test_labels_stay_text(db, function):
    scores = score_set(db, [2, 4, 5], [1, 3, 3])
    label = """</text><script>alert("&amp;'")</script> é"""
    svg = plot(db, function, label, scores, b"a\x01\xff\xef\xbf\xbf", scores)
    assert texts(svg)[-2:] == [label, "a" + "\ufffd" * 3]


@pytest.mark.parametrize("function", ["det_svg", "roc_svg"])
def test_extreme_sets_are_drawn_and_empty_ones_left_out(db, function):
    for genuine, impostor in [([2], [1]), ([1], [2]), ([1], [1]), ([math.inf], [-math.inf])]:
        svg = plot(db, function, "one", score_set(db, genuine, impostor), "none", None)
        assert texts(svg)[-1].startswith("one")
        assert b"nan" not in ElementTree.tostring(svg)
    assert db.value(f"SELECT {function}('empty', ?)", score_set(db, [], [1])) is None
