"""PyOpenCL's arrays and algorithms, whose kernels it generates, against NumPy."""

import os
import sys
import unittest

SKIPPED = 77

try:
    import numpy as np
    import pyopencl as cl
    from pyopencl import algorithm, array, clmath, reduction, scan
except ImportError as error:
    print(f"Skipped: {sys.executable} has no {error.name}; install python3-pyopencl")
    sys.exit(1 if os.environ.get("WEFT_TEST_NO_SKIP") else SKIPPED)

# One element, part of a group, and many groups with a ragged end.
SIZES = (1, 77, 100_003)


class PyOpenCl(unittest.TestCase):
    context: cl.Context
    queue: cl.CommandQueue

    @classmethod
    def setUpClass(cls) -> None:
        (platform,) = (each for each in cl.get_platforms() if each.name == "Weft")
        cls.context = cl.Context(platform.get_devices()[:1])
        cls.queue = cl.CommandQueue(cls.context)

    def setUp(self) -> None:
        self.random = np.random.default_rng(1)

    def draw(self, size: int, dtype: str, low: int = 1, high: int = 100) -> tuple:
        """The same random numbers on the host and on the device."""
        host = self.random.uniform(low, high, size).astype(dtype)
        return host, array.to_device(self.queue, host)

    def test_integer_arithmetic_is_exact(self) -> None:
        for dtype in ("int8", "uint16", "int32", "int64"):
            for size in SIZES:
                (a, on_a), (b, on_b) = self.draw(size, dtype), self.draw(size, dtype)
                result = ((on_a * on_b + on_a) ^ on_b).get()
                np.testing.assert_array_equal(result, (a * b + a) ^ b)

    def test_real_and_complex_arithmetic_is_close(self) -> None:
        for dtype, tolerance in (("float32", 1e-6), ("float64", 1e-14), ("complex64", 1e-5)):
            for size in SIZES:
                (a, on_a), (b, on_b) = self.draw(size, dtype), self.draw(size, dtype)
                result = (on_a * on_b + 2 * on_a / on_b).get()
                np.testing.assert_allclose(result, a * b + 2 * a / b, rtol=tolerance)

    def test_maths_functions_are_close(self) -> None:
        for dtype, tolerance in (("float32", 1e-6), ("float64", 1e-14)):
            a, on_a = self.draw(SIZES[-1], dtype, high=20)
            for name in ("exp", "log", "sin", "sqrt", "tanh"):
                expected = getattr(np, name)(a.astype("float64"))
                result = getattr(clmath, name)(on_a).get()
                np.testing.assert_allclose(result, expected, rtol=tolerance, err_msg=name)

    def test_comparisons_choose_elements(self) -> None:
        (a, on_a), (b, on_b) = self.draw(1001, "float32"), self.draw(1001, "float32")
        result = array.if_positive(on_a > on_b, on_a, on_b).get()
        np.testing.assert_array_equal(result, np.maximum(a, b))

    def test_reductions_of_whole_numbers_are_exact(self) -> None:
        for size in SIZES:
            a, on_a = self.draw(size, "int32", low=-100)
            self.assertEqual(array.sum(on_a).get(), a.sum())
            self.assertEqual(array.min(on_a).get(), a.min())
            self.assertEqual(array.max(on_a).get(), a.max())
            self.assertEqual(array.dot(on_a, on_a).get(), a.dot(a))

    def test_a_reduction_with_a_map_is_close(self) -> None:
        norm = reduction.ReductionKernel(
            self.context, np.float64, "0", "a + b", "x[i] * x[i]", "const float *x"
        )
        for size in SIZES:
            a, on_a = self.draw(size, "float32")
            np.testing.assert_allclose(norm(on_a).get(), (a * a).sum(dtype="float64"), rtol=1e-6)

    def test_scans_give_running_sums(self) -> None:
        exclusive = scan.ExclusiveScanKernel(self.context, np.int32, "a + b", "0")
        for size in SIZES:
            a, on_a = self.draw(size, "int32")
            np.testing.assert_array_equal(array.cumsum(on_a).get(), a.cumsum())
            np.testing.assert_array_equal(exclusive(on_a).get(), a.cumsum() - a)

    def test_a_segmented_scan_starts_again_at_each_flag(self) -> None:
        segmented = scan.GenericScanKernel(
            self.context,
            np.int32,
            arguments="const int *x, int *sums",
            input_expr="x[i]",
            is_segment_start_expr="i % 1000 == 0",
            scan_expr="across_seg_boundary ? b : a + b",
            neutral="0",
            output_statement="sums[i] = item;",
        )
        a, on_a = self.draw(50_000, "int32")
        sums = array.empty_like(on_a)
        segmented(on_a, sums)
        np.testing.assert_array_equal(sums.get(), a.reshape(-1, 1000).cumsum(axis=1).ravel())

    def test_copy_if_keeps_the_order(self) -> None:
        a, on_a = self.draw(SIZES[-1], "int32")
        kept, count, _ = algorithm.copy_if(on_a, "ary[i] > 60")
        np.testing.assert_array_equal(kept.get()[: count.get()], a[a > 60])

    def test_radix_sort_is_stable(self) -> None:
        sort = algorithm.RadixSort(
            self.context, "int *keys, int *tags", "keys[i]", sort_arg_names=["keys", "tags"]
        )
        for size in SIZES:
            keys, on_keys = self.draw(size, "int32", low=0, high=1 << 16)
            tags = array.arange(self.queue, size, dtype=np.int32)
            (sorted_keys, sorted_tags), _ = sort(on_keys, tags, key_bits=16)
            np.testing.assert_array_equal(sorted_keys.get(), np.sort(keys))
            np.testing.assert_array_equal(sorted_tags.get(), np.argsort(keys, kind="stable"))


if __name__ == "__main__":
    unittest.main()
