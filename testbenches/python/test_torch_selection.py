import pytest

import mxtc

torch = pytest.importorskip("torch")
nn = torch.nn


def list_converted(model, **options):
    return list(mxtc.torch.core_layers(mxtc.torch.convert(model, "nvfp4", **options)))


def make_transformers_model(family, **keys):
    transformers = pytest.importorskip("transformers")
    sizes = dict(vocab_size=96, hidden_size=32, num_hidden_layers=1, num_attention_heads=2)
    config = transformers.AutoConfig.for_model(family, **sizes, **keys)
    return transformers.AutoModelForCausalLM.from_config(config)


@pytest.mark.parametrize(
    ("head_name", "vocabulary_size", "tied"),
    [("lm_head", 128, False), ("head", 32, False), ("logits", 96, False), ("logits", 32, True)],
)
def test_a_head_is_converted_only_on_request(head_name, vocabulary_size, tied):
    def make_model():
        embedding = nn.Embedding(min(vocabulary_size, 96), 32)
        head = nn.Linear(32, vocabulary_size)
        if tied:
            head.weight = embedding.weight
        return nn.ModuleDict({"tokens": embedding, "up": nn.Linear(32, 96), head_name: head})

    assert list_converted(make_model()) == ["up"]
    assert list_converted(make_model(), skip=head_name) == ["up"]
    assert list_converted(make_model(), only=head_name) == [head_name]
    assert list_converted(make_model(), only="*") == ["up", head_name]
    with pytest.raises(ValueError, match="all output heads or LoRA adapters"):
        list_converted(make_model(), skip="up")


def test_a_last_layer_that_is_no_head_is_converted():
    model = nn.Sequential(nn.Embedding(32, 32), nn.Linear(32, 128), nn.Linear(128, 32))
    assert list_converted(model) == ["1", "2"]


@pytest.mark.parametrize(
    ("family", "keys"),
    [
        ("gpt2", {}),
        ("llama", {"intermediate_size": 96}),
        ("gpt_neox", {"intermediate_size": 64}),
    ],
)
def test_the_head_of_a_transformers_model_is_not_converted(family, keys):
    model = make_transformers_model(family, **keys)
    (head_name,) = (n for n, m in model.named_modules() if m is model.get_output_embeddings())
    body = list_converted(model)
    assert list_converted(model, only="*") == [*body, head_name]


def test_lora_adapters_are_converted_only_on_request():
    peft = pytest.importorskip("peft")
    model = make_transformers_model("llama", intermediate_size=64)
    model = peft.get_peft_model(model, peft.LoraConfig(r=4, target_modules=["q_proj"]))
    prefix = "base_model.model.model.layers.0.self_attn.q_proj"
    assert list_converted(model, only="*.q_proj") == [f"{prefix}.base_layer"]
    body = list_converted(model, only="*.layers.*")
    assert len(body) == 7
    assert list_converted(model) == body
    added = set(list_converted(model, only="*.lora_A")) - set(body)
    assert added == {f"{prefix}.lora_A.default"}
