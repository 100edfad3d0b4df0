"""How often strangers match at a stated 1%, when both photos share a defect.

The limits were chosen on every second subject of London. This tries the others, with a `dense`
and a `patch_whole` that learnt from the first. Each has a frontal photo and a turned one.
"""

from tests.bench import harness  # isort: skip

from contextlib import closing

from tests.defects import conditions, spoilt
from tests.product import connect
from tests.references import MODELS, add_photos, london_rows, outcomes, store_models


def main() -> None:
    rows = [
        row
        for row in london_rows(unseen=True)
        if (row["yaw"], row["expression"]) in (("0", "neutral"), ("45", "smiling"))
    ][:60]
    print(
        "\n| Both photos | " + " | ".join(f"`{model}`: usable, let in" for model in MODELS) + " |"
    )
    print("|---" * (1 + len(MODELS)) + "|")
    with harness.scratch() as folder, closing(connect(folder / "decisions.db")) as database:
        store_models(database)
        for name, strength in conditions():
            ids = add_photos(
                database, [(row["subject"], spoilt(row, name, strength)) for row in rows]
            )
            found = (outcomes(database, model, ids, ids) for model in MODELS)
            cells = " | ".join(f"{rates.usable:.0%}, {rates.let_in:.1%}" for rates in found)
            print(f"| {name} {strength} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
