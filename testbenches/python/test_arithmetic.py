import copy
import json
import pickle
import subprocess
import sys
import threading
import tracemalloc

import numpy as np
import pytest
from safetensors.numpy import load_file

import mxtc

DITHERED = {"format": "mxfp4", "rounding": "stochastic"}
NUMERICS = {"a": DITHERED, "b": DITHERED, "hadamard": "signed", "seed": 2**64 - 1}


def assert_same_bits(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes()


def test_fp4_ties_go_to_even_and_large_values_saturate():
    result = mxtc.quantize([0.25, 0.75, 2.5, -5.0, 7.5], "mxfp4")
    assert result.values.tolist() == [0, 1, 2, -4, 6]
    assert result.codes.tolist() == [0, 2, 4, 14, 7]
    assert result.scales.tolist() == [127]


def test_a_double_is_rounded_once():
    assert mxtc.quantize(np.array([6, 2.5 + 1e-12]), "mxfp4").values.tolist() == [6, 3]


@pytest.mark.parametrize("format", mxtc.FORMATS)
def test_quantize_gives_the_commands_bits(format, normal, command, tmp_path):
    x = normal(2, 17, 75)
    np.save(tmp_path / "x.npy", x)
    options = ["--format", format, "--rounding=stochastic", "--seed=5"]
    command("quantize", "x.npy", *options, "--out=q.safetensors")
    result = mxtc.quantize(x, format, rounding="stochastic", seed=5)
    saved = load_file(tmp_path / "q.safetensors")
    assert result.tensor_scale == saved.pop("tensor_scale", [1])[0]
    assert (result.scales is not None) == ("scales" in saved)
    for name, expected in saved.items():
        assert_same_bits(getattr(result, name), expected)


@pytest.mark.parametrize(
    "numerics",
    [
        {},
        NUMERICS,
        {"a": "nvfp4", "b": "nvfp4", "output": "mxfp8_e4m3"},
        {"a": "bf16", "b": "nf4", "output": "fp16"},
        {"a": {"format": "fp8_e4m3", "tensor_scale": np.float32(0.3).item()}, "b": "fp8_e5m2"},
    ],
)
def test_gemm_gives_the_commands_bits(numerics, normal, command, tmp_path):
    operands = {"a": normal(37, 70), "b": normal(45, 70), "c": normal(37, 45)}
    for name, array in operands.items():
        np.save(tmp_path / f"{name}.npy", array)
    config = {"numerics": numerics, "workload": {name: f"{name}.npy" for name in operands}}
    (tmp_path / "run.yaml").write_text(json.dumps(config))
    command("run", "run.yaml", "--out=d.npy")
    assert_same_bits(mxtc.gemm(**operands, numerics=numerics), np.load(tmp_path / "d.npy"))


def unaligned(x):
    records = np.zeros(x.shape, dtype=[("pad", "u1"), ("x", x.dtype)])
    records["x"] = x
    return records["x"]


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize(
    "view",
    [
        np.asfortranarray,
        lambda x: x[::2, 3:],
        lambda x: x[:, ::2],
        lambda x: x[::-1, ::-1],
        lambda x: x[:, :1],
        lambda x: np.broadcast_to(x[0], x.shape),
        lambda x: np.broadcast_to(x[:, :1], x.shape),
        lambda x: x.astype(x.dtype.newbyteorder()),
        unaligned,
    ],
)
def test_layout_does_not_change_a_result(view, dtype, normal):
    a = view(normal(70, 70).astype(dtype))
    dense = np.array(a, dtype=dtype, order="C")
    c = view(normal(70, 70).astype(dtype))
    c = c if c.shape == (len(a), len(a)) else None
    expected = mxtc.gemm(dense, dense, None if c is None else np.array(c, order="C"), NUMERICS)
    assert_same_bits(mxtc.gemm(a, a, c, NUMERICS), expected)


def test_leading_dimensions_are_rows(normal):
    a, b = normal(3, 5, 40), normal(7, 40)
    assert_same_bits(mxtc.gemm(a, b), mxtc.gemm(a.reshape(15, 40), b).reshape(3, 5, 7))
    assert_same_bits(mxtc.gemm(a[0, 0], b), mxtc.gemm(a, b)[0, 0])


def test_a_quantized_operand_is_used_as_it_is(normal):
    a, b = normal(33, 64), normal(20, 64)
    packed = mxtc.gemm(mxtc.quantize(a, "nvfp4"), mxtc.quantize(b, "nvfp4"))
    assert_same_bits(packed, mxtc.gemm(a, b, numerics={"a": "nvfp4", "b": "nvfp4"}))


@pytest.mark.parametrize("hadamard", ["plain", "signed"])
@pytest.mark.parametrize("format", mxtc.FORMATS)
def test_rotated_operands_give_the_bits_of_a_rotating_gemm(format, hadamard, normal):
    a, b, c = normal(33, 70), normal(20, 70), normal(33, 20)
    formats = {"a": format, "b": format}
    numerics = formats | {"hadamard": hadamard, "seed": 3}
    expected = mxtc.gemm(a, b, c, numerics)
    rotated_a, rotated_b = (mxtc.quantize(x, format, hadamard=hadamard, seed=3) for x in (a, b))
    for operands in [(rotated_a, rotated_b), (a, rotated_b), (rotated_a, b)]:
        assert_same_bits(mxtc.gemm(*operands, c, formats), expected)
        assert_same_bits(mxtc.gemm(*operands, c, numerics), expected)


def test_requantizing_keeps_the_rotation(normal):
    a, b = normal(8, 64), normal(8, 64)
    rotated = [mxtc.quantize(mxtc.quantize(x, "fp16", hadamard="plain"), "mxint8") for x in (a, b)]
    assert np.linalg.norm(mxtc.gemm(*rotated) - a @ b.T) < 0.02 * np.linalg.norm(a @ b.T)


def test_inconsistent_rotations_are_refused(normal, tmp_path):
    x = normal(64, 64)
    rotated = mxtc.quantize(x, "mxfp4", hadamard="signed", seed=1)
    for message, call in [
        (
            "b: got.*seed=2",
            lambda: mxtc.gemm(rotated, mxtc.quantize(x, "mxfp4", hadamard="signed", seed=2)),
        ),
        ("b: got.*column_count=60", lambda: mxtc.gemm(rotated, x[:, :60])),
        (
            "numerics: got hadamard 'none'",
            lambda: mxtc.gemm(rotated, x, None, {"hadamard": "none"}),
        ),
        ("numerics: got.*seed 2", lambda: mxtc.gemm(rotated, x, None, {"seed": 2})),
        ("only a and b", lambda: mxtc.gemm(x, x, rotated)),
        ("x already has", lambda: mxtc.quantize(rotated, "mxfp4", hadamard="plain")),
        ("cannot record", lambda: rotated.save(tmp_path / "q.safetensors")),
        ("cannot record", lambda: mxtc.run(workload={"a": rotated, "b": rotated})),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


@pytest.mark.parametrize("hadamard", [None, "signed"])
@pytest.mark.parametrize("format", mxtc.FORMATS)
def test_quantized_can_be_pickled_and_copied(format, hadamard, normal):
    original, b = mxtc.quantize(normal(2, 3, 75), format, hadamard=hadamard, seed=4), normal(5, 75)
    protocols = range(pickle.HIGHEST_PROTOCOL + 1)
    copies = [pickle.loads(pickle.dumps(original, protocol)) for protocol in protocols]
    numerics = {"a": format, "b": format}
    for duplicate in [*copies, copy.copy(original), copy.deepcopy(original)]:
        assert_same_bits(duplicate.codes, original.codes)
        assert_same_bits(duplicate.values, original.values)
        assert_same_bits(
            mxtc.gemm(duplicate, b, None, numerics), mxtc.gemm(original, b, None, numerics)
        )


@pytest.mark.parametrize("shape", [(75,), (2, 3, 75)])
@pytest.mark.parametrize("format", ["mxfp4", "nvfp4", "fp8_e4m3", "nf4"])
def test_save_writes_the_commands_file(format, shape, normal, command, tmp_path):
    x = normal(*shape)
    np.save(tmp_path / "x.npy", x)
    command("quantize", "x.npy", "--format", format, "--packed", "--out=expected.safetensors")
    actual, expected = tmp_path / "actual.safetensors", tmp_path / "expected.safetensors"
    mxtc.quantize(x, format).save(actual)
    assert actual.read_bytes() == expected.read_bytes()


def test_a_result_can_stay_quantized(normal):
    a, b = normal(33, 64), normal(40, 64)
    d = mxtc.quantized_gemm(a, b, numerics={"output": "mxfp4"})
    assert_same_bits(d.codes, mxtc.quantize(mxtc.gemm(a, b), "mxfp4").codes)


def test_views_and_results_are_not_copied(normal):
    a = normal(512, 512)
    tracemalloc.start()
    mxtc.gemm(a.T, a[::2])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < a.nbytes / 16


def test_other_threads_run_during_a_gemm(normal):
    a = normal(512, 512)
    worker = threading.Thread(target=mxtc.gemm, args=(a, a, None, {"a": "bf16", "b": "bf16"}, 1))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(60)  # So this thread runs only if the GEMM lets go of the GIL.
    try:
        worker.start()
        overlapped = worker.is_alive()
    finally:
        sys.setswitchinterval(interval)
    worker.join()
    assert overlapped


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"numerics": {"hadamrd": "signed"}}, "did you mean hadamard"),
        ({"numerics": {"a": "mxfp5"}}, "numerics.a.*mxfp5"),
        ({"numerics": {"a": "bf16"}}, "bf16"),
        ({"numerics": {"seed": -1}}, "numerics.seed"),
        ({"b": np.ones((4, 9))}, "K differs"),
        ({"b": np.ones((2, 2, 8))}, "expected N x K"),
        ({"c": np.ones((4, 3))}, "must be 3 x 4"),
        ({"a": np.ones((3, 8), dtype=int)}, "a: got the type int64"),
        ({"a": np.ones((0, 8))}, "empty"),
        ({"a": np.ones((2, 3, 8)), "c": np.ones((3, 2, 4))}, "leading dimensions"),
        ({"a": None}, "a: got"),
        ({"threads": 0}, "threads"),
    ],
)
def test_bad_input_names_its_cause(change, message):
    with pytest.raises(ValueError, match=message):
        mxtc.gemm(**{"a": np.ones((3, 8)), "b": np.ones((4, 8))} | change)


def test_a_config_that_holds_itself_is_refused():
    numerics = {}
    numerics["a"] = numerics
    with pytest.raises(ValueError, match="nested"):
        mxtc.gemm([[1]], [[1]], numerics=numerics)


def test_pytorch_is_not_imported():
    check = "import sys, mxtc; mxtc.gemm([[1]], [[1]]); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)
