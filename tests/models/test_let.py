from dataclasses import replace

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from letdgl.errors import LetdglError
from letdgl.graph import schema
from letdgl.graph.assembly import Assembler
from letdgl.graph.views import view_pair
from letdgl.models.explanation import without_sense
from letdgl.models.layers.kernels import TorchRelation
from letdgl.models.let.config import LetConfig
from letdgl.models.let.model import Let
from letdgl.models.registry import make_config
from letdgl.runtime import devices as runtime
from letdgl.runtime.devices import Runtime
from letdgl.tables.pairs import Pair
from tests.support import reference
from tests.support.samples import write_encoder

PAIRS = [
    Pair("苹果手机怎么截图", "小米怎么吃最有营养", 0),
    Pair("南京市长江大桥 4G版", "苹果", 1),
    Pair("zzqx", "qqzx", 0),
]
SWITCHES = [
    {},
    {"encoder": "bilstm"},
    {"encoder": "bilstm", "bilstm_apart": True},
    {"neighbours": "adjacent", "rounds": 3},
    {"default_sense": True, "rounds": 1},
    {"senses": False},
    {"gru": False},
    {"residuals": True},
    {"encoder_alone": True},
]
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")


@pytest.fixture
def make_model(tiny_recipe, tiny_encoder):
    def make(**switches):
        torch.manual_seed(0)
        small = {"encoder": str(tiny_encoder), "width": 16, "sememe_width": 8, "bilstm_width": 12}
        model = Let.fresh(LetConfig(**small | switches), tiny_recipe).eval()
        # At their initial size the deep layers move the score so little that a fault could hide in 1e-5.
        for name, parameter in model.named_parameters():
            if not name.startswith("encoder.") and parameter.dim() == 2:
                parameter.data *= 2
        return model

    return make


def logits(model, table):
    return model(model.batch(table))


def gradients(model, table):
    model.zero_grad()
    out = logits(model, table)
    out.sum().backward()
    return {"out": out.detach().cpu()} | {name: p.grad.cpu().clone() for name, p in model.named_parameters()}


@pytest.mark.parametrize("switches", SWITCHES, ids=str)
def test_the_model_follows_its_equations_alone_and_batched(make_model, assembler, switches):
    model, table = make_model(**switches), assembler.table(PAIRS)
    alone = [table.take([row]) for row in range(len(PAIRS))]
    views = [view_pair(each, model.recipe) for each in alone]
    expected = torch.stack([reference.logit(model, view) for view in views])
    torch.testing.assert_close(logits(model, table), expected, atol=1e-5, rtol=0)
    torch.testing.assert_close(
        torch.cat([logits(model, each) for each in alone]), expected, atol=1e-5, rtol=0
    )


@pytest.mark.parametrize("switches", SWITCHES, ids=str)
def test_every_parameter_outside_the_encoder_gets_a_gradient(make_model, assembler, switches):
    model = make_model(**switches)
    found = gradients(model, assembler.table(PAIRS))
    dead = [
        name for name, each in found.items() if not name.startswith("encoder.") and each.abs().max() < 1e-8
    ]
    # One sense a word leaves nothing to attend over.
    expected = ("from_senses.query", "from_senses.key", "from_senses.feature") if "senses" in switches else ()
    assert [name for name in dead if not any(part in name for part in expected)] == []


def test_the_two_kernels_agree_in_outputs_and_gradients(make_model, assembler):
    model, table = make_model(default_sense=True), assembler.table(PAIRS)
    on_dgl = gradients(model, table)
    model.kernel = "torch"
    torch.testing.assert_close(gradients(model, table), on_dgl, atol=1e-5, rtol=1e-5)


def test_scoring_a_few_pairs_spares_the_calls_of_dgl(make_model, assembler, monkeypatch):
    model, table = make_model(), assembler.table(PAIRS)
    on_dgl = logits(model, table).tolist()
    monkeypatch.delattr("letdgl.models.layers.kernels.edge_softmax")
    assert model.logits(table) == pytest.approx(on_dgl, abs=1e-5)


@pytest.mark.parametrize("similarity_start", [True, False])
def test_only_a_similarity_start_makes_tokens_attend_to_their_like(make_model, similarity_start):
    attention = make_model(width=64, similarity_start=similarity_start).matching.attention
    tokens = torch.randn(8, 64)
    senders, receivers = torch.cartesian_prod(torch.arange(8), torch.arange(8)).T
    weights = attention.weights(TorchRelation(senders, receivers, 8), tokens, tokens)
    assert (weights[senders == receivers].mean() > 0.8) == similarity_start


def test_removing_a_sense_changes_the_score(make_model, assembler):
    model, table = make_model(), assembler.table(PAIRS[:1])
    assert (
        abs(logits(model, replace(table, graphs=without_sense(table.graphs, 0))) - logits(model, table))
        > 1e-4
    )


def test_removing_a_lattice_edge_changes_the_score(make_model, assembler):
    model, table = make_model(neighbours="adjacent"), assembler.table(PAIRS[:1])
    graph = model.batch(table)
    apple = graph.edges(etype="sense_of")[1][0]
    graph.remove_edges(graph.out_edges(apple, form="eid", etype="precedes")[:1], etype="precedes")
    assert abs(model(graph) - logits(model, table)) > 1e-5


@pytest.mark.parametrize("kernel", ["dgl", "torch"])
def test_a_batch_without_any_sense_trains(make_model, assembler, kernel):
    model, table = make_model(), assembler.table(PAIRS[2:])
    model.kernel = kernel
    assert table.graphs.size(schema.SENSE) == 0
    before = logits(model, table)
    before.backward()
    torch.optim.SGD(model.parameters(), lr=0.01).step()
    assert logits(model, table) < before


@pytest.mark.parametrize("precision", ["bf16", "int8"])
@pytest.mark.parametrize("switches", SWITCHES[:2], ids=str)
def test_lower_precision_is_close(make_model, assembler, precision, switches):
    model, table = make_model(**switches), assembler.table(PAIRS)
    with torch.no_grad():
        exact = logits(model, table)
        rough = logits(Runtime.choose("cpu", precision).place_for_scoring(model), table)
    torch.testing.assert_close(rough, exact, atol=0.05, rtol=0)
    # The BiLSTM stays exact.
    assert torch.equal(rough, exact) == bool(switches)


@pytest.mark.parametrize("model_type", ["bert", "roberta", "electra", "albert", "deberta-v2", "ernie"])
def test_an_encoder_made_ready_for_scoring_reads_a_pair_as_transformers_does(
    make_model, assembler, tmp_path, model_type
):
    folder = write_encoder(tmp_path / "encoder", model_type=model_type)
    model = Runtime.choose("cpu", "fp32").place_for_scoring(make_model(encoder=str(folder)).train())
    typed = AutoTokenizer.from_pretrained(folder)(*PAIRS[0][:2], return_tensors="pt")
    padded = assembler.table([PAIRS[0], Pair("好" * 40, "你")])
    if model_type == "deberta-v2":
        del typed["token_type_ids"]
    with torch.no_grad():
        expected = AutoModel.from_pretrained(folder)(**typed).last_hidden_state[0]
        tokens = model.text_input(model.batch(padded)).encoded.tokens
    first, second = map(len, PAIRS[0][:2])
    of_texts = torch.cat([expected[1 : first + 1], expected[first + 2 : -1]])
    torch.testing.assert_close(tokens[: first + second], of_texts, atol=1e-5, rtol=0)


@pytest.mark.parametrize(("is_native", "expected"), [(True, "bf16"), (False, "fp32")])
def test_auto_takes_bf16_only_where_it_is_native(monkeypatch, is_native, expected):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": is_native})
    assert Runtime.choose("cpu", "auto").precision == expected


def test_the_torch_kernel_is_chosen_only_where_dgl_cannot_run(monkeypatch):
    assert Runtime.choose("cpu").kernel == "dgl"
    assert not runtime.dgl_runs_on(torch.device("meta"))
    monkeypatch.setattr(runtime, "dgl_runs_on", lambda device: False)
    assert Runtime.choose("cpu").kernel == "torch"


@pytest.mark.parametrize("arguments", [("gpu", "auto"), ("cuda:99", "auto"), ("cpu", "fp8")])
def test_a_bad_device_or_precision_is_named(arguments):
    with pytest.raises(LetdglError, match=r"gpu|cuda:99|fp8"):
        Runtime.choose(*arguments)


@needs_gpu
def test_a_gpu_agrees_with_the_cpu(make_model, assembler):
    model, table = make_model(), assembler.table(PAIRS)
    on_cpu = gradients(model, table)
    on_gpu = gradients(Runtime.choose("cuda", "fp32").place(model), table)
    torch.testing.assert_close(on_gpu, on_cpu, atol=1e-4, rtol=1e-4)
    mixed = gradients(Runtime.choose("cuda", "auto").place(model), table)
    torch.testing.assert_close(mixed["out"], on_cpu["out"], atol=0.05, rtol=0)


def test_sememes_start_from_their_vectors_or_else_from_their_names(make_model, tmp_path, caplog):
    (tmp_path / "vectors.txt").write_text("2 3\n水果 1 2 3\n没有这个 4 5 6\n", encoding="utf-8")
    with caplog.at_level("INFO"):
        model = make_model(sememe_vectors="vectors.txt")
    names, rows = model.recipe.lexicon.sememes, model.sememe_embedding.weight / 2
    assert rows[names.index("水果")].tolist() == [1, 2, 3]
    assert f"1 of {len(names)} from the vector file" in caplog.text

    # The other rows are one linear image of their names' mean token embeddings.
    others = [index for index, name in enumerate(names) if name != "水果"]
    table, tokenize = model.encoder.token_embeddings(), model.recipe.tokenizer.tokenize
    means = torch.stack([table[[token.id for token in tokenize(names[i])]].mean(dim=0) for i in others])
    torch.testing.assert_close(
        means @ torch.linalg.lstsq(means, rows[others]).solution, rows[others], atol=1e-3, rtol=0
    )
    assert rows[others].std() > 0.5


@pytest.mark.parametrize("model_type", ["xlm-roberta", "mpnet"])
def test_encoders_that_count_positions_from_two_have_their_true_limit(tiny_recipe, tmp_path, model_type):
    config = make_config(
        {"model": {"encoder": str(write_encoder(tmp_path / "encoder", model_type=model_type))}}
    ).model
    with pytest.raises(LetdglError, match="at most 128 tokens"):
        Let.fresh(config, replace(tiny_recipe, max_tokens=129))
    model = Let.fresh(config, tiny_recipe)
    assert np.isfinite(model.logits(Assembler(tiny_recipe).table([Pair("好" * 200, "你" * 200)]))).all()


@pytest.mark.parametrize("placing", ["place", "place_for_scoring"])
def test_deberta_v1_scores_where_bf16_is_chosen(make_model, assembler, tmp_path, placing):
    model = make_model(encoder=str(write_encoder(tmp_path / "encoder", model_type="deberta")))
    exact = model.logits(table := assembler.table(PAIRS))
    assert getattr(Runtime.choose("cpu", "bf16"), placing)(model).logits(table) == pytest.approx(
        exact, abs=0.05
    )


def test_without_c_cls_the_classifier_reads_the_graph_alone(make_model, assembler):
    model = make_model(uses_cls=False).eval()
    graph = model.batch(assembler.table(PAIRS))
    states = model.read(texts := model.text_input(graph))
    assert torch.equal(model.compare(states._replace(pairs=-states.pairs), texts.relations), model(graph))
