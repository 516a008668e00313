"""Arrays of any layout and type reach the program with their values and their last axis."""

import contextlib
import io
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import numpy as np

import actprec

# Under a scale for each row, nothing is lost; read by columns, the small elements would be.
ROWS = np.array([[1000, 500, 250], [2**-12, 2**-13, 0]])


def figures(x, **options):
    rows = actprec.tensor(x, fmt="e4m3", **{"scaling": "none,row", **options}).rows
    return [(row["elements"], row["amax"], row["saturated"], row["lost"]) for row in rows]


class Arrays(unittest.TestCase):
    def test_any_layout_and_type(self):
        layouts = {
            "half": ROWS.astype(np.float16),
            "long double": ROWS.astype(np.longdouble),
            "big-endian": ROWS.astype(">f4"),
            "Fortran": np.asfortranarray(ROWS),
            "backwards": ROWS[::-1, ::-1],
            "strided": np.repeat(ROWS, 2, axis=1)[:, ::2],
            "lists": ROWS.tolist(),
        }
        for name, x in layouts.items():
            with self.subTest(name):
                self.assertEqual(figures(x), [(6, 1000, 2, 2), (6, 1000, 0, 0)])

    def test_a_large_array_goes_in_blocks(self):
        with mock.patch("actprec._arrays.BLOCK_ELEMENTS", 2):
            self.assertEqual(figures(np.asfortranarray([ROWS, ROWS])), [(12, 1000, 4, 4), (12, 1000, 0, 0)])

    def test_integers_are_numbers_unless_a_format_is_named(self):
        self.assertEqual(figures(np.uint16([0x3C00]), scaling="none"), [(1, 0x3C00, 1, 0)])
        self.assertEqual(figures(np.uint16([0x3C00]), scaling="none", stored="fp16"), [(1, 1, 0, 0)])

    def test_a_dict_gives_names_and_its_counters_are_skipped(self):
        with contextlib.redirect_stderr(io.StringIO()) as notes:
            report = actprec.tensor({"a": {1: ROWS}, "é": ROWS / 4, "ids": np.arange(3)}, fmt="e4m3", scaling="none")
        self.assertEqual([(row["tensor"], row["amax"]) for row in report.rows], [("a.1", 1000), ("é", 250)])
        self.assertIn("'ids' is skipped", notes.getvalue())
        self.assertNotIn(tempfile.gettempdir(), str(report))

    def test_a_list_is_a_series_of_steps_and_a_path_is_read(self):
        with tempfile.TemporaryDirectory() as folder:
            np.save(Path(folder, "-x.npy"), ROWS)
            self.assertEqual(figures(Path(folder, "-x.npy")), figures(ROWS))
        self.assertEqual([row[2] for row in figures([ROWS, 2 * ROWS], scaling="delayed")], [2, 1])

    def test_an_option_takes_an_array(self):
        self.assertEqual(figures(ROWS, fn="reglu", up=np.full((2, 3), 4.0), scaling="none")[0][1], 4000)
        (row,) = actprec.sweep("sqrelu", "fp16", data=ROWS, order="value", compute="fp32").rows
        self.assertEqual((row["inputs"], row["classes"]["overflow"]["count"]), (6, 2))

    def test_what_is_no_array_of_reals_is_refused(self):
        for x in None, {}, ROWS * 1j, np.array(["1"]), [[1], [1, 2]], np.ma.masked_equal(ROWS, 0), np.zeros(0):
            with self.subTest(repr(x)):
                self.assertRaises(actprec.InputError, figures, x)
