import csv

import numpy as np
import pytest

import labsreport as lr
from labsreport.search import count_classes
from labsreport.search.catalogue_search import LENGTHS, Improver
from labsreport.sequences import catalogue


def test_the_table_equals_the_reference(shared_data):
    with (shared_data / "known_psl.csv").open() as file:
        for row in csv.DictReader(file):
            known = lr.best_known(int(row["length"]))
            assert (known.psl, known.psl_proved) == (int(row["psl"]), row["status"] == "optimal")
            assert str(known.classes or "") == row["classes"]
    with (shared_data / "known_energy.csv").open() as file:
        for row in csv.DictReader(file):
            known = lr.best_known(int(row["length"]))
            assert (known.energy, known.energy_proved) == (int(row["energy"]), row["status"] == "optimal")
            assert str(known.skew_energy or "") == row["skew_energy"]
            assert known.skew_energy_proved == (row["skew_status"] == "optimal")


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


def test_every_code_in_the_catalogue_has_its_psl():
    codes = catalogue.read_codes(catalogue.PATH)
    assert list(codes) == LENGTHS
    for length, (claimed, _) in codes.items():
        code = lr.best_code(length)
        assert code.dtype == np.int8
        assert len(code) == length
        spectrum = np.fft.rfft(code.astype(float), 2 * length)
        assert np.abs(np.rint(np.fft.irfft(np.abs(spectrum) ** 2)[1:length])).max() == claimed


def test_the_catalogue_is_near_the_published_values():
    behind = {n: lr.psl(lr.best_code(n)) - lr.best_known(n).psl for n in LENGTHS if lr.best_known(n).psl}
    assert max(behind.values()) <= 1
    assert np.mean([behind[length] <= 0 for length in range(2, 301)]) >= 0.8


def test_a_length_outside_the_catalogue_names_the_nearest():
    with pytest.raises(lr.InputError, match="nearest is 1024"):
        lr.best_code(1030)


def test_improving_replaces_only_worse_codes(tmp_path):
    path = tmp_path / "catalogue.csv"
    path.write_text("length,psl,hex-left\n5,1,1D\n13,12,1FFF\n")
    Improver(path).run([5, 11, 13], seconds=60, workers=2)
    codes = catalogue.read_codes(path)
    assert codes[5] == (1, "1D")
    assert [
        (length, lr.psl(lr.parse_sequence(text, "hex-left", length))) for length, (_, text) in codes.items()
    ] == [
        (5, 1),
        (11, 1),
        (13, 1),
    ]
