import numpy as np
import pytest
from world import PAPER_COSTS

CLEAN = """actual,insignificant,small,medium,large
insignificant,0,12500,45000,85000
small,1250000,0,32500,72500
medium,8500000,4200000,0,40000
large,42500000,21000000,9500000,0
"""
NAMES = ["Insignificant", "Small", "Medium", "Large"]


def square(corner, spell, matrix=PAPER_COSTS, separator=";", order=range(4)):
    rows = [[NAMES[row], *(spell(matrix[row, column]) for column in order)] for row in order]
    return "\r\n".join(map(separator.join, [[corner, *(NAMES[column] for column in order)], *rows]))


def stored(db, path):
    db.ok("load", path)
    return db.ok("severity", "costs", path.stem)


def test_the_default_is_the_papers_and_prints_as_a_file_that_loads(db):
    assert db.ok("severity", "costs") == CLEAN == stored(db, db.text(CLEAN))
    assert stored(db, db.text(db.ok("sql", "SELECT * FROM active_costs"))) == CLEAN


def test_a_matrix_as_people_save_it(db):
    for text in (
        square("True \\ Predicted", "${:,.0f}".format, separator="\t"),
        "\ufeffOur costs\n\n" + square("", lambda cost: f"{cost:,.0f}".replace(",", ".")) + "\n;;;;\n",
        CLEAN + "Total,1,2,3,4",
        square("Predicted \\ True", "{:.0f}".format, PAPER_COSTS.T),
        square("CLASS", lambda cost: f" $ {cost:,.2f} " if cost else " $ - ", order=[3, 1, 0, 2]).upper(),
    ):
        assert stored(db, db.text(text)) == CLEAN, text


def test_a_bad_matrix_is_named_and_refused(db):
    for text, cause in (
        (CLEAN.replace("32500", "-32500"), "line 3: a cost is -32500. A cost cannot be negative"),
        (CLEAN.replace("32500", "(32500)"), "cannot be negative"),
        (CLEAN.replace("32500", ""), "Every mistake needs a cost"),
        (CLEAN.replace("32500", "inf"), "not a number"),
        (CLEAN.rsplit("large", 1)[0], "there are 12 costs"),
        (CLEAN.replace("\nsmall", "\nmedium"), "some twice"),
        (CLEAN + "huge,1,2,3,4", "the class is huge"),
        ("\n".join(line.rsplit(",", 1)[0] for line in CLEAN.splitlines()), "a class is missing"),
        (CLEAN.replace("\n", ",1\n").replace("large,1\n", "large,huge\n"), "huge"),
        (square("", lambda _: "0"), "every cost is zero"),
    ):
        assert cause in (error := db.error("load", path := db.text(text)))
        assert path.name in error
    (db.folder / "paper.csv").write_text(CLEAN.replace("12500,", "1,", 1))
    assert "'paper' is taken" in db.error("load", db.folder / "paper.csv")
    assert db.rows("SELECT matrix, sum(dollars) FROM costs GROUP BY 1") == [("paper", PAPER_COSTS.sum())]
    assert "choose from: paper" in db.error("severity", "costs", "o'clock", "--use")


def test_an_agencys_matrix_prices_past_runs_and_once_chosen_the_queue(season):
    expected = "SELECT sum(expected_cost) FROM active_clusters"
    before = season.value(expected)
    season.ok("load", path := season.text(square("", str, 2 * PAPER_COSTS)))
    assert season.value(expected) == before > 0
    prices = season.frame("SELECT * FROM severity_costs").groupby("matrix").simulated_cost.apply(np.array)
    assert prices[path.stem] == pytest.approx(2 * prices["paper"])
    season.ok("severity", "costs", path.stem, "--use")
    assert season.value(expected) == pytest.approx(2 * before, rel=1e-3)
