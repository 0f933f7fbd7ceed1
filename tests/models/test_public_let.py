import pickle
import re
from pathlib import Path

import pytest
import torch
from sklearn.model_selection import StratifiedKFold
from torch.utils.data import Subset
from transformers import Trainer, TrainingArguments

import letdgl
from letdgl import GraphDataset, Let, LetdglError, Matcher, collate, stages
from letdgl.graph.backend import dgl
from tests.support.pretended_gpu import pretended_gpu
from tests.support.samples import DEMO, ROOT, write_encoder


def matchers_logits(run, dataset):
    pairs = [dataset.texts(at) for at in range(len(dataset))]
    return Matcher.load(run, precision="fp32").predict(pairs, activation_fn=torch.nn.Identity())


@torch.no_grad()
def test_a_batched_graph_gives_the_logits_that_matcher_gives(tiny_run, tiny_cache):
    dataset = GraphDataset(tiny_cache)
    graph, _ = collate(dataset[:])
    model = letdgl.load_model(tiny_run)
    assert isinstance(model, Let) and isinstance(model.sagt, stages.SaGT)
    assert model(graph).numpy() == pytest.approx(matchers_logits(tiny_run, dataset), abs=1e-5)

    own = Let.for_dataset(dataset, width=16, default_sense=True).eval()
    letdgl.save_model(own, "run")
    expected = matchers_logits("run", dataset)
    assert own(dataset[7][0]).item() == pytest.approx(expected[7], abs=1e-5)
    with pretended_gpu():
        assert own.to("cuda")(graph).cpu().numpy() == pytest.approx(expected, abs=1e-5)


@torch.no_grad()
def test_a_transform_changes_what_the_model_reads(tiny_run, tiny_cache):
    plain, model = GraphDataset(tiny_cache), letdgl.load_model(tiny_run)
    dropping = pickle.loads(pickle.dumps(GraphDataset(tiny_cache, transform=dgl.DropEdge(0.5))))
    torch.manual_seed(0)
    (whole, _), (thinned, _) = collate(plain[:20]), collate(dropping[:20])
    assert thinned.num_edges() < 0.7 * whole.num_edges()
    assert model(thinned).isfinite().all() and not torch.allclose(model(thinned), model(whole))


def test_a_model_is_saved_only_if_it_could_be_loaded(tiny_cache, tiny_run):
    model = Let.for_dataset(GraphDataset(tiny_cache))
    with pytest.raises(LetdglError, match="holds a run"):
        letdgl.save_model(model, tiny_run)
    model.annotations = torch.nn.Identity()
    with pytest.raises(LetdglError, match=r"@letdgl\.model"):
        letdgl.save_model(model, "run")


def test_an_encoder_of_other_tokens_is_refused(tiny_cache, tmp_path):
    other = write_encoder(tmp_path / "other", source=DEMO / "test.tsv")
    with pytest.raises(LetdglError, match="other tokens"):
        Let.for_dataset(GraphDataset(tiny_cache), encoder=str(other))


OWN_FORWARD = """
import letdgl

@letdgl.model("shifted", version="1")
class Shifted(letdgl.Let):
    def forward(self, graph):
        return super().forward(graph) + 0.1 * graph.batch_num_nodes("sense")
"""


def test_every_command_goes_through_a_subclasss_forward(cli, tiny_cache, forget_plugins):
    Path("mine.py").write_text(OWN_FORWARD)
    data = ["--train", tiny_cache, "--dev", tiny_cache, "--epochs", 1, "--learning-rate", 1e-9]
    cli("train", "--code", "mine.py", "--model", "shifted", *data, "--out", "run").ok()
    dataset = GraphDataset(tiny_cache)
    graph, labels = collate(dataset[:])
    scores = letdgl.load_model("run")(graph).detach().sigmoid()
    found = cli("eval", "run", tiny_cache, "--json", "--precision", "fp32").json()
    assert found["accuracy"] == pytest.approx(((scores >= 0.5) == labels).float().mean().item())
    explained = Matcher.load("run", precision="fp32").explain(*dataset.texts(0))
    assert explained.score == pytest.approx(scores[0].item(), abs=1e-5)
    changes = [change for word in explained.a.words for change in word.score_changes]
    assert changes and max(changes) < -0.001
    assert "`forward` of its own" in cli("export", "run", "--out", "export").refusal()


@pytest.mark.parametrize("settings", [{}, {"default_sense": True}, {"senses": False}], ids=str)
def test_a_stage_gets_every_relation_that_the_manual_lists(tiny_cache, settings):
    dataset, seen = GraphDataset(tiny_cache), {}
    model = Let.for_dataset(dataset, **settings)
    model.sagt.register_forward_pre_hook(lambda _, given: seen.update(given[0], senses=given[2]))
    graph, _ = collate(dataset[:4])
    model(graph)
    n_senses = len(seen.pop("senses"))
    listed = re.findall(r"^\| `([A-Z_]+)` \|", (ROOT / "docs" / "extending.md").read_text(), flags=re.M)
    assert {getattr(stages, name) for name in listed} == set(seen) >= set(graph.canonical_etypes)
    assert all(relation.graph.canonical_etypes == [kind] for kind, relation in seen.items())
    assert seen[stages.SEMEME_IN_SENSE].graph.num_dst_nodes() == n_senses
    lattice = seen[stages.WORD_PRECEDES_WORD].graph
    assert torch.equal(torch.stack(lattice.edges()), torch.stack(graph.edges(etype="precedes")))
    lattice.ndata["mine"] = lattice.ndata["start"]
    assert "mine" not in graph.nodes["word"].data


@pytest.mark.parametrize("transform", [dgl.AddSelfLoop(), dgl.ToSimple(), dgl.AddReverse()], ids=type)
@torch.no_grad()
def test_a_batch_that_lost_its_sizes_gives_each_pairs_logit(tiny_run, tiny_cache, transform):
    model, items = letdgl.load_model(tiny_run), GraphDataset(tiny_cache)[:8]
    expected = torch.cat([model(transform(graph)) for graph, _ in items])
    torch.testing.assert_close(model(transform(collate(items)[0])), expected)


def test_a_pair_that_lost_a_text_is_refused(tiny_run, tiny_cache):
    graph, _ = GraphDataset(tiny_cache)[0]
    graph.remove_nodes(graph.nodes["token"].data["side"].nonzero()[:, 0].int(), ntype="token")
    with pytest.raises(LetdglError, match="tokens of both texts"):
        letdgl.load_model(tiny_run)(graph)


@torch.no_grad()
def test_a_model_with_marks_takes_a_collated_batch(tiny_cache):
    dataset = GraphDataset(tiny_cache, transform=dgl.AddSelfLoop())
    model = Let.for_dataset(dataset, marks=True).eval()
    letdgl.save_model(model, "run")
    graph, _ = collate(dataset[:])
    assert model(graph).numpy() == pytest.approx(matchers_logits("run", dataset), abs=1e-5)
    with pytest.raises(LetdglError, match=r"letdgl\.collate"):
        model(dgl.batch([each for each, _ in dataset[:2]]))


def test_folds_and_subsets_make_models_and_are_scored(tiny_cache, tiny_run):
    dataset, matcher = GraphDataset(tiny_cache), Matcher.load(tiny_run)
    whole = matcher.predict(tiny_cache)
    assert whole == pytest.approx(matcher.predict(DEMO / "dev.tsv"), abs=1e-5)
    _, fold = next(StratifiedKFold(3).split(dataset.labels, dataset.labels))
    first, _ = dgl.data.utils.split_dataset(dataset, [0.5, 0.5], shuffle=True, random_state=0)
    for part, rows in ((dataset[fold], fold), (first, first.indices), (Subset(dataset, [5, 2]), [5, 2])):
        assert Let.for_dataset(part).recipe is dataset.recipe
        assert matcher.predict(part) == pytest.approx(whole[rows], abs=1e-3)


def test_trainer_takes_the_model_as_it_is(tiny_cache):
    dataset = GraphDataset(tiny_cache)
    trainer = Trainer(
        Let.for_dataset(dataset),
        TrainingArguments("scratch", max_steps=2, remove_unused_columns=False, save_strategy="no"),
        data_collator=lambda items: dict(zip(("graph", "labels"), collate(items), strict=True)),
        train_dataset=dataset,
        compute_loss_func=lambda logits, labels, **_: (logits - labels).square().mean(),
    )
    assert 0 < trainer.train().training_loss < 2
