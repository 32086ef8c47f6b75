import json

import pytest

import mxtc

torch = pytest.importorskip("torch")

from torch import nn  # noqa: E402

from mxtc.torch import convert  # noqa: E402
from mxtc.torch.tracing import trace  # noqa: E402

DEVICES = pytest.mark.parametrize("device", ["cpu", "meta"])


class Function(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.forward = function


def count_macs(workload):
    return sum(gemm["m"] * gemm["n"] * gemm["k"] * gemm["repeat"] for gemm in workload["layers"])


def list_shapes(workload):
    return [(gemm["m"], gemm["n"], gemm["k"], gemm["repeat"]) for gemm in workload["layers"]]


@DEVICES
def test_a_trace_runs_as_the_layers_written_by_hand(device):
    with torch.device(device):
        model = nn.ModuleDict({"up": nn.Linear(48, 96), "down": nn.Linear(96, 32)})
        model.forward = lambda x: model.down(model.up(x).relu())
        workload = trace(model, torch.ones(4, 10, 48))
    expected = [dict(name="up", m=40, n=96, k=48), dict(name="down", m=40, n=32, k=96)]
    assert mxtc.run(workload=workload) == mxtc.run(workload={"layers": expected})


def test_equal_layers_of_a_stack_are_one_entry():
    model = nn.Sequential(*(nn.Linear(8, 8) for _ in range(12)))
    assert trace(model, torch.ones(3, 8)) == {"layers": [dict(name="*", m=3, n=8, k=8, repeat=12)]}


@DEVICES
def test_transposes_follow_the_operands_strides(device):
    a, b = torch.ones(3, 2, device=device).T, torch.ones(3, 4, device=device)
    assert trace(Function(torch.mm), a, mat2=b)["layers"] == [
        dict(name="model", m=2, n=4, k=3, transpose_a=True, transpose_b=True, repeat=1)
    ]


def attend_in_groups(*tensors):
    return nn.functional.scaled_dot_product_attention(*tensors, enable_gqa=True)


@DEVICES
@pytest.mark.parametrize(
    ("build", "input_shapes", "expected"),
    [
        (lambda: Function(torch.matmul), [(2, 5, 3, 4), (2, 5, 4, 6)], [(3, 6, 4, 10)]),
        (lambda: Function(torch.matmul), [(3, 4), (4,)], [(3, 1, 4, 1)]),
        (lambda: Function(torch.baddbmm), [(1,), (5, 3, 4), (5, 4, 6)], [(3, 6, 4, 5)]),
        (lambda: nn.Conv2d(6, 8, 3, 2, 1, groups=2), [(2, 6, 9, 7)], [(2 * 5 * 4, 4, 27, 2)]),
        (lambda: nn.Conv1d(3, 5, 3, dilation=2), [(3, 10)], [(6, 5, 9, 1)]),
        (lambda: nn.ConvTranspose2d(6, 4, 3, 2), [(2, 6, 5, 5)], [(50, 36, 6, 1)]),
        (lambda: nn.Bilinear(4, 5, 3), [(7, 4), (7, 5)], [(7, 15, 4, 1)]),
        (
            lambda: Function(attend_in_groups),
            [(2, 4, 5, 8), (2, 2, 7, 8), (2, 2, 7, 8)],
            [(5, 7, 8, 8), (5, 8, 7, 8)],
        ),
    ],
)
def test_lists_each_kind_of_product(device, build, input_shapes, expected):
    with torch.device(device):
        assert list_shapes(trace(build(), *map(torch.ones, input_shapes))) == expected


@DEVICES
@pytest.mark.parametrize("inference", [False, True])
def test_sees_inside_fused_modules(device, inference):
    with torch.device(device), torch.inference_mode(inference):
        x = torch.ones(2, 5, 16)
        assert count_macs(trace(nn.LSTM(16, 8), x)) == 10 * 4 * 8 * (16 + 8)
        encoder = nn.TransformerEncoderLayer(16, 2, 32, batch_first=True).eval()
        assert count_macs(trace(encoder, x)) == 10 * 16 * (4 * 16 + 2 * 32 + 2 * 5)


def test_a_converted_model_has_the_same_gemms():
    model, x = nn.TransformerEncoderLayer(32, 2, 64), torch.ones(5, 2, 32)
    expected = trace(model, x)
    convert(model, "mxfp4").eval()
    converted_output = model(x)
    assert trace(model, x) == expected
    assert torch.equal(model(x), converted_output)


def test_leaves_buffers_and_the_generator_unchanged():
    model = nn.Sequential(nn.Linear(4, 4), nn.Dropout(), nn.BatchNorm1d(4))
    state = torch.get_rng_state()
    trace(model, torch.ones(8, 4))
    assert torch.equal(torch.get_rng_state(), state)
    assert model[2].num_batches_tracked == 0
    assert not model[2].running_mean.any()
    assert torch.backends.mha.get_fastpath_enabled() and torch.backends.mkldnn.enabled


@pytest.mark.parametrize(
    ("device", "expected"),
    [("cpu", [(8, 32, 16, 1), (2, 32, 16, 1)]), ("meta", [(4, 32, 16, 1), (3, 32, 16, 2)])],
)
def test_experts_take_their_routed_rows_or_an_even_share(device, expected):
    with torch.device(device):
        offsets = torch.tensor([8, 8, 10], dtype=torch.int32)
        operands = torch.ones(10, 16), torch.ones(3, 16, 32)
        workload = trace(Function(nn.functional.grouped_mm), *operands, offs=offsets)
    assert list_shapes(workload) == expected


@torch.library.custom_op("mxtc_test::opaque", mutates_args=())
def run_opaque_operator(x: torch.Tensor) -> torch.Tensor:
    return x @ x


@pytest.mark.parametrize(
    ("function", "device", "message"),
    [
        (torch.relu, "cpu", "ran no GEMM"),
        (run_opaque_operator, "cpu", "mxtc_test.opaque.default: its GEMMs are unknown"),
        (lambda x: torch.conv_tbc(x[None], x[None], x[0]), "cpu", "conv_tbc"),
        (lambda x: x.to_sparse() @ x, "cpu", "sparse"),
        (lambda x: x[torch.where(x[0] > 0)] @ x, "meta", "trace the model on the CPU"),
        (lambda x: x @ x if x.sum() > 0 else x, "meta", "trace the model on the CPU"),
    ],
)
def test_refuses_what_it_cannot_count(function, device, message):
    with pytest.raises(ValueError, match=message):
        trace(Function(function), torch.ones(4, 4, device=device))


# The config.json reader and the tracer, each against transformers.

MULTIMODAL = ["gemma3", "llama4", "llava", "mistral3", "paligemma"]
SIZES = dict(num_hidden_layers=4, hidden_size=1024, num_attention_heads=8, vocab_size=3000)
GROUPED = dict(num_key_value_heads=2, head_dim=96, intermediate_size=1536)
EXPERTS = dict(GROUPED, num_experts_per_tok=2)
NARROW_EXPERTS = dict(EXPERTS, num_experts_per_tok=3, moe_intermediate_size=192)
DEEPSEEK = dict(moe_intermediate_size=192, num_experts_per_tok=3, num_key_value_heads=8)
DENSE_FAMILIES = """llama mistral ministral ministral3 qwen2 qwen3 gemma gemma2 gemma3_text phi phi3
    olmo olmo2 olmo3 granite cohere cohere2 starcoder2 ernie4_5"""
VARIATIONS = [
    *((family, GROUPED) for family in DENSE_FAMILIES.split()),
    *((family, EXPERTS) for family in ("mixtral", "phimoe", "granitemoe", "gpt_oss")),
    ("olmoe", dict(num_experts=8, num_experts_per_tok=3, num_key_value_heads=2)),
    ("granitemoeshared", dict(EXPERTS, shared_intermediate_size=640)),
    ("llama4_text", dict(EXPERTS, interleave_moe_layer_step=3, intermediate_size_mlp=2560)),
    ("qwen2_moe", dict(NARROW_EXPERTS, decoder_sparse_step=2, mlp_only_layers=[3])),
    ("qwen3_moe", dict(NARROW_EXPERTS, num_local_experts=12, mlp_only_layers=[0])),
    ("qwen3_next", dict(NARROW_EXPERTS, full_attention_interval=3, linear_value_head_dim=64)),
    ("ernie4_5_moe", dict(NARROW_EXPERTS, moe_layer_end_index=2, moe_num_shared_experts=0)),
    ("glm4_moe", dict(NARROW_EXPERTS, n_shared_experts=2, first_k_dense_replace=2)),
    ("deepseek_v2", dict(DEEPSEEK, q_lora_rank=None, first_k_dense_replace=1)),
    ("deepseek_v3", dict(DEEPSEEK, q_lora_rank=256, v_head_dim=64)),
    ("gpt2", dict(n_inner=1536)),
    ("gptj", dict(n_inner=1536)),
    ("gpt_bigcode", dict(multi_query=True)),
    ("gpt_bigcode", dict(multi_query=False)),
    ("gpt_neo", dict(num_layers=4, attention_types=[[["global", "local"], 2]])),
    ("gpt_neox", dict(GROUPED, head_dim=128, hidden_act="silu")),
    ("opt", dict(word_embed_proj_dim=256)),
    ("falcon", dict(multi_query=False, ffn_hidden_size=1536)),
    ("falcon", dict(new_decoder_architecture=True, num_kv_heads=2)),
    ("bloom", {}),
    ("mpt", dict(expansion_ratio=2)),
    ("bert", {}),
]


def build_model(keys):
    transformers = pytest.importorskip("transformers")
    is_multimodal = keys["model_type"] in MULTIMODAL
    factory = "AutoModelForImageTextToText" if is_multimodal else "AutoModelForCausalLM"
    config = transformers.AutoConfig.for_model(**json.loads(json.dumps(keys)))
    with torch.device("meta"):
        return getattr(transformers, factory).from_config(config)


def count_text_parameters(model):
    parameters = model.named_parameters()
    return sum(p.numel() for name, p in parameters if not ("vision" in name or "modal" in name))


@pytest.fixture
def run_config(tmp_path):
    def run(keys):
        (tmp_path / "config.json").write_text(json.dumps(keys))
        workload = dict(model=tmp_path, sequence=64, batch=2, passes=["forward"])
        return mxtc.run(workload=workload, engine="golden")

    return run


@pytest.mark.parametrize("family", sorted({family for family, _ in VARIATIONS}))
def test_a_familys_defaults_are_those_of_transformers(family, run_config):
    # Two defaults are null, and transformers cannot run the model with them.
    required = {"deepseek_v2": dict(num_experts_per_tok=6), "ministral": dict(head_dim=128)}
    keys = dict(model_type=family, **required.get(family, {}))
    model = build_model(keys)
    report = run_config(keys)
    assert report["parameters"]["total"] == pytest.approx(count_text_parameters(model), rel=0.002)
    assert run_config(json.loads(model.config.to_json_string()))["layers"] == report["layers"]


@pytest.mark.filterwarnings("ignore:the model sends each token through all")
@pytest.mark.parametrize(("family", "variation"), VARIATIONS)
def test_a_config_has_the_macs_of_its_traced_model(family, variation, run_config):
    keys = dict(SIZES, **variation, model_type=family, pad_token_id=0)
    model = build_model(keys)
    tokens = torch.zeros(2, 64, dtype=torch.long, device="meta")
    report = run_config(keys)
    assert report["macs"] == pytest.approx(count_macs(trace(model, tokens)), rel=0.002)
    assert report["parameters"]["total"] == pytest.approx(count_text_parameters(model), rel=0.002)


@pytest.mark.filterwarnings("ignore:the model sends each token through all")
@pytest.mark.parametrize("family", ["llama", "mixtral", "llama4_text"])
def test_checks_of_masks_and_positions_do_not_stop_a_meta_trace(family):
    model = build_model(SIZES | EXPERTS | dict(model_type=family))
    tokens = torch.zeros(2, 64, dtype=torch.long, device="meta")
    expected = trace(model, tokens)
    assert trace(model, tokens, use_cache=False) == expected
    assert trace(model, input_ids=tokens, attention_mask=torch.ones_like(tokens)) == expected


@pytest.mark.parametrize("family", MULTIMODAL)
@pytest.mark.parametrize("outer", [{}, {"tie_word_embeddings": False}])
@pytest.mark.parametrize("inner", [{}, {"tie_word_embeddings": True}])
def test_a_multimodal_config_gives_its_language_model(family, outer, inner, run_config):
    vision = {"num_hidden_layers": 1}
    keys = dict(outer, model_type=family, text_config=SIZES | GROUPED | inner, vision_config=vision)
    expected = count_text_parameters(build_model(keys))
    assert run_config(keys)["parameters"]["total"] == pytest.approx(expected, rel=0.002)
