import csv

import pytest

import labsreport as lr
from labsreport.search import count_classes


def test_the_table_equals_the_reference(shared_data):
    with (shared_data / "known_psl.csv").open() as file:
        for row in csv.DictReader(file):
            known = lr.best_known(int(row["length"]))
            assert (known.psl, known.psl_proved) == (int(row["psl"]), row["status"] == "optimal")
            assert str(known.classes or "") == row["classes"]
    with (shared_data / "known_energy_more.csv").open() as file:
        later = {row["length"]: row for row in csv.DictReader(file)}
    for length, row in later.items():
        known = lr.best_known(int(length))
        assert (known.energy, known.energy_proved) == (int(row["energy"]), False)
        assert known.energy_checked == (row["sequence_checked"] == "yes")
    with (shared_data / "known_energy.csv").open() as file:
        for row in csv.DictReader(file):
            known = lr.best_known(int(row["length"]))
            assert known.energy == int(row["energy"]) or row["length"] in later
            assert known.energy <= int(row["energy"])
            assert known.energy_proved == (row["status"] == "optimal")
            assert str(known.skew_energy or "") == row["skew_energy"]
            assert known.skew_energy_proved == (row["skew_status"] == "optimal")


def test_each_energy_has_its_standing():
    standings = {length: lr.best_known(length).energy_standing for length in (66, 67, 108, 172, 451, 777)}
    assert standings == {
        66: "proved",
        67: "published",
        108: "unrefereed",
        172: "derived",
        451: "published",
        777: None,
    }


def test_a_length_without_published_values_has_none():
    known = lr.best_known(777)
    assert (known.psl, known.energy, known.psl_proved) == (None, None, False)


@pytest.mark.parametrize("length", range(2, 33))
def test_exact_confirms_the_optimal_psl_and_its_classes(length):
    known = lr.best_known(length)
    assert count_classes(length, "psl", known.psl) == known.classes
    assert count_classes(length, "psl", known.psl - 1) == 0


@pytest.mark.parametrize(
    ("length", "skew"), [*((n, False) for n in range(2, 27)), *((n, True) for n in range(3, 46, 2))]
)
def test_exact_confirms_the_optimal_energy(length, skew):
    result = lr.solve(length, "energy", solver="exact", skew=skew, max_evaluations=10**12)
    assert result.success
    assert result.value == lr.best_known(length).value("energy", skew)
