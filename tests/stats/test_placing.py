import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.power import TTestPower

from helpers.stats import placing
from helpers.stats.intervals import detectable


def test_the_smallest_effect_has_the_stated_power():
    assert TTestPower().power(detectable(6) / np.sqrt(7), 7, 0.05) == pytest.approx(0.8, abs=1e-3)


def test_a_twin_that_is_better_at_everything_does_not_take_every_book():
    windows = ["1884-1896", "1901-1913", "1918-1930"]
    rows = [
        (twin, twin, book, book, "a", 1, book, 1 - 0.01 * (twin == book) - 0.1 * (twin == windows[0]))
        for twin in windows
        for book in windows
    ]
    table = pd.DataFrame(rows, columns=["model", "window", "id", "title", "author", "year", "written", "bits_per_byte"])
    assert placing.place(table).placed.tolist() == list(windows)
    assert placing.place(table, ends_only=True).right.tolist() == [True, True]


def test_a_window_with_more_books_does_not_move_the_line():
    leans = {"1884-1896": [-1], "1918-1930": [0.5, *[2] * 8]}
    rows = [
        {"id": f"{written}-{number}", "written": written, "model": window, "window": window, "bits_per_byte": bits}
        for written, values in leans.items()
        for number, lean in enumerate(values)
        for window, bits in zip(leans, [5 + lean, 3], strict=True)
    ]
    placed = placing.place(pd.DataFrame(rows).assign(title="", author="", year=0, origin="computed"))
    assert placed.right.all() and placed.lean.iloc[0] == pytest.approx(-(1 + 16.5 / 9) / 2)
