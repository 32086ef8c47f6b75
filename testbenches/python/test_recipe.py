import pytest

import mxtc

BF16 = mxtc.Recipe("bf16")


@pytest.mark.parametrize("name", list(BF16))
def test_passes_that_are_not_set_are_bf16(name):
    keys = {"a": "nvfp4", "b": "nvfp4"}
    expected = {**BF16, name: mxtc.Recipe("nvfp4")["forward"]}
    assert dict(mxtc.Recipe(**{name: keys})) == expected
    assert dict(mxtc.Recipe({name: keys})) == expected


def test_an_empty_recipe_is_bf16():
    assert mxtc.Recipe() == mxtc.Recipe({}) == mxtc.Recipe(forward={}) == BF16


@pytest.mark.parametrize(
    ("numerics", "expected"),
    [({}, "bf16"), ({"seed": 1}, "bf16"), ({"a": "mxint8", "b": "mxint8"}, "mxint8")],
)
def test_a_format_in_numerics_sets_every_pass_of_a_config(numerics, expected, normal):
    a, b = normal(8, 64), normal(8, 64)
    report = mxtc.run(
        recipe={"forward": {"hadamard": "signed"}},
        numerics=numerics,
        workload={"a": a, "b": b, "pass": "input_gradient"},
        engine="golden",
    )
    assert (report["d"] == mxtc.gemm(a, b, numerics={"a": expected, "b": expected})).all()
