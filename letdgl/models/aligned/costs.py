"""The aligned model's comparison: logit = base − Σ cost(word), over the words of both texts."""

import math
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, softplus

from letdgl.graph import schema
from letdgl.lexicon.replacement import WEIGHTS
from letdgl.models.aligned.alignment import CONFLICT_COST, AlignmentBatch
from letdgl.models.aligned.bi_encoder import ModelOutput
from letdgl.models.aligned.config import AlignedConfig
from letdgl.models.aligned.migrations import StoredRescaling
from letdgl.models.aligned.words.features import WordFeatures
from letdgl.models.aligned.words.replacements import Cues
from letdgl.models.layers.kernels import Kernel, Relation, relations_of, sum_by
from letdgl.models.layers.operators import feed_forward

_MISTAKEN_COST = 3.5  # fixed, as corpora hold too few unknown characters to learn it from

# Set by hand on dev for the default encoder: see `python -m benchmarks.aligned`. `rescale` adapts them.
_BASE = 3.0
_COSINE_SCALE = 24.0
_UNTRAINED_BIAS = -5.0
_UNTRAINED_WEIGHTS = {"is_exchanged": 8.0, "has_other_number": 8.0, "has_lone_negation": 6.0}
_VIEW_SHARPNESS = (6.0, 4.0, 1.0, 1.0)
_SAME_FORM, _BOTH_ABSENT, _DISTANCE = 4.0, 3.0, -2.0
_BLAME_OF_A_PRESENT_WORD = 0.03
# Set by hand, and not fitted: `python -m benchmarks.words` measures them beside a cross-validated fit.
CUE_WEIGHTS = Cues(one=-0.55, log_odds=0.6, distance=0.0, is_marked=1.3, is_added=0.15, is_for_grammar=-0.8)
GAP_WEIGHT, LEAST_GAP = 1.1, 0.3
_GAP_OF_ONE_WORD = 5.0
"""A replaced word's cost takes the place of this much of the gap. The pair still pays any more than that."""

# Over a frozen encoder, the untrained cosine explains all, and the costs sink before they learn anything.
_LEARNING_SCALE, _LEARNING_BIAS, _LEARNING_SHARE_OF_WEIGHTS = 6.0, -2.0, 0.6
_STEPS_TO_LEARN_COSTS = 200
# A tuned encoder judges a replaced word about as well as the cues do. Chosen on LCQMC's and OPPO's dev.
_TUNED_SHARE_OF_CUES = 0.5


class AlignedStates(NamedTuple):
    texts: Tensor  # the encoder's vector for each text, of unit length
    words: Tensor  # h
    views: Tensor
    """(words, 3, encoder width), of unit length: a word in its context, by itself, and as its senses."""
    sense_weights: Tensor


class Costs(nn.Module):
    """A_ij = softmax_j(t · cos(i, j) + u · cues(i, j)),   o_i = Σ_j A_ij h_j

    cost_i = share_i · softplus(FFN([h_i, o_i, h_i ⊙ o_i, |h_i − o_i|, facts_i])) + blame_i · gap

    The gap is a (1 − cos(text a, text b)), and the blames of a pair add up to 1. When the texts agree but for
    one word, that word pays softplus(b + w · [cues, log gap]) in the gap's place. Both directions use the
    same weights, and a word that stands opposite itself between the same neighbours costs nothing.
    """

    def __init__(self, config: AlignedConfig) -> None:
        super().__init__()
        self.base = nn.Parameter(torch.tensor(_BASE))
        self.log_scale = nn.Parameter(torch.tensor(math.log(_COSINE_SCALE)))
        self.cue_weights = nn.Parameter(torch.tensor([*_VIEW_SHARPNESS, _SAME_FORM, _BOTH_ABSENT, _DISTANCE]))
        n_facts = len(WordFeatures._fields) + len(_VIEW_SHARPNESS) + 1
        self.fact_weights = nn.Parameter(
            torch.tensor([_UNTRAINED_WEIGHTS.get(name, 0.0) for name in WordFeatures._fields])
        )
        self.replacement_weights = (
            nn.Parameter(torch.tensor([*CUE_WEIGHTS, GAP_WEIGHT])) if config.word_knowledge else None
        )
        self.rescaling = StoredRescaling()
        self.facts = nn.Linear(n_facts, config.width)
        self.layers = feed_forward(5 * config.width, 2 * config.width, 1, dropout=config.dropout)
        with torch.no_grad():
            self.facts.weight.mul_(4)  # few numbers beside many features
            self._last_layer.weight.mul_(0.01)
            self._last_layer.bias.fill_(_UNTRAINED_BIAS)

    @property
    def _last_layer(self) -> nn.Linear:
        return cast(nn.Linear, self.layers[-1])

    @torch.no_grad()
    def rescale(self, factor: float) -> None:
        """Takes the encoder's distances, between texts and between words, as `factor` times as large."""
        self.log_scale.add_(math.log(factor))
        if self.replacement_weights is not None:
            in_log_odds = CUE_WEIGHTS.log_odds * WEIGHTS.distance
            self.replacement_weights[Cues._fields.index("distance")] += (factor - 1) * in_log_odds

    @torch.no_grad()
    def make_room_to_learn(self, n_steps: int) -> None:
        """Move weight from the cosine to the untrained costs, as far as so many steps can make good."""
        share = min(n_steps / _STEPS_TO_LEARN_COSTS, 1)
        self.rescaling.clear()
        self.log_scale.add_(share * math.log(_LEARNING_SCALE / _COSINE_SCALE))
        self._last_layer.bias.add_(share * (_LEARNING_BIAS - _UNTRAINED_BIAS))
        self.fact_weights.mul_(1 + share * (_LEARNING_SHARE_OF_WEIGHTS - 1))

    @torch.no_grad()
    def trust_the_encoder(self) -> None:
        """Readies the costs for a tuned encoder, whose gap then decides part of a replaced word's cost."""
        self.rescaling.clear()
        self._last_layer.bias.add_(_LEARNING_BIAS - _UNTRAINED_BIAS)
        if self.replacement_weights is not None:
            # The gap is written as its tangent in log gap, at the point where a pair stops matching.
            share, slope = 1 - _TUNED_SHARE_OF_CUES, _BASE + LEAST_GAP
            self.replacement_weights.mul_(_TUNED_SHARE_OF_CUES)
            self.replacement_weights[-1] += share * slope
            self.replacement_weights[Cues._fields.index("one")] -= share * slope * math.log(slope)

    def forward(self, states: AlignedStates, pairs: AlignmentBatch, kernel: Kernel) -> ModelOutput:
        opposite = relations_of(pairs.edges, kernel)[schema.OPPOSITE]
        facts = WordFeatures(*pairs.facts.unbind(dim=1))
        words, views = (each.index_select(0, pairs.words) for each in (states.words, states.views))
        cosine = (states.texts[pairs.members[:, 0]] * states.texts[pairs.members[:, 1]]).sum(dim=-1)

        units = normalize(words, dim=-1)
        dots = [_dots(opposite, each, pairs, kernel) for each in (views, units.unsqueeze(1))]
        cosines = torch.cat(dots, dim=1)
        cues = torch.cat([cosines, _spelling_cues(opposite, pairs.forms, facts)], dim=1)  # (edges, cues)
        alignment = opposite.softmax(cues @ self.cue_weights.unsqueeze(-1))
        partners = opposite.weighted_sum(words, alignment)
        similarity = sum_by(opposite.receivers, alignment * cosines, words.shape[0])

        known = self.facts(torch.cat([pairs.facts, similarity, cosine[pairs.pairs].unsqueeze(-1)], dim=1))
        features = torch.cat([words, partners, words * partners, (words - partners).abs(), known], dim=1)
        shares = pairs.shares * (1 - facts.is_settled)
        learned = shares * softplus(self.layers(features).squeeze(-1) + pairs.facts @ self.fact_weights)

        gap = self.log_scale.exp() * (1 - cosine).clamp_min(0)
        replaced = torch.zeros_like(gap)
        if self.replacement_weights is not None:
            log_gap = (gap + LEAST_GAP).log().unsqueeze(-1)
            replaced = softplus(_BASE + torch.cat([pairs.cues, log_gap], dim=1) @ self.replacement_weights)
            gap = gap - pairs.agreements * gap.clamp_max(_GAP_OF_ONE_WORD)
        blames, unclaimed, mismatch = _blames(shares, similarity[:, 0].detach(), facts, pairs)
        fixed = CONFLICT_COST * pairs.conflicts + _MISTAKEN_COST * shares * facts.is_mistaken
        if self.rescaling.is_used:
            n_words = sum_by(pairs.pairs, pairs.shares, gap.shape[0])
            factor = self.rescaling(n_words, mismatch, cosine.detach(), _is_marked(shares, facts, pairs))
            gap, replaced = factor * gap, factor * replaced

        costs = learned + blames * gap[pairs.pairs] + pairs.blames * replaced[pairs.pairs] + fixed
        bases = self.base - unclaimed * gap
        logits = bases - sum_by(pairs.pairs, costs, bases.shape[0])
        return ModelOutput(logits, bases, costs, alignment.squeeze(-1), states.sense_weights)


def _dots(opposite: Relation, vectors: Tensor, pairs: AlignmentBatch, kernel: Kernel) -> Tensor:
    """For each edge, the products of its two words' `vectors`: (uses, kinds, width) → (edges, kinds)."""
    if kernel == "dgl":
        return opposite.dot(vectors, vectors).squeeze(-1)
    # Plain torch would copy both vectors onto every edge, which is 500 MB for one long pair.
    offsets = torch.arange(pairs.longest, device=vectors.device)
    rows = (pairs.starts.unsqueeze(-1) + offsets).clamp_max(vectors.shape[0] - 1)  # no edge reads the padding
    a, b = vectors[rows[:, 0]], vectors[rows[:, 1]]  # (pairs, longest, kinds, width)
    products = (a.transpose(1, 2) @ b.permute(0, 2, 3, 1)).permute(0, 2, 3, 1)  # (pairs, a, b, kinds)
    pair, ends = pairs.pairs[opposite.receivers], (opposite.receivers, opposite.senders)
    in_a, in_b = torch.minimum(*ends) - pairs.starts[pair, 0], torch.maximum(*ends) - pairs.starts[pair, 1]
    return products[pair, in_a, in_b].to(vectors.dtype)


def _spelling_cues(opposite: Relation, forms: Tensor, facts: WordFeatures) -> Tensor:
    i, j = opposite.receivers, opposite.senders
    absent, position = torch.as_tensor(facts.is_absent), torch.as_tensor(facts.position)
    return torch.stack(
        [(forms[i] == forms[j]).float(), absent[i] * absent[j], (position[i] - position[j]).abs()], dim=1
    )


def _is_marked(shares: Tensor, facts: WordFeatures, pairs: AlignmentBatch) -> Tensor:
    """Gives 1 for a pair with another number, a negation, or a word that likely changes the meaning."""
    marks = facts.is_exchanged + facts.has_other_number + facts.has_lone_negation + facts.is_mistaken
    n_marks, word = (
        sum_by(pairs.pairs, shares * marks, pairs.members.shape[0]),
        Cues(*pairs.cues.unbind(dim=1)),
    )
    return (n_marks + word.is_marked + torch.as_tensor(word.log_odds).relu() > 0).float()


def _blames(
    shares: Tensor, similarity: Tensor, facts: WordFeatures, pairs: AlignmentBatch
) -> tuple[Tensor, Tensor, Tensor]:
    """Shares each pair's gap out by mismatch. Also gives 1 for a pair with none, and each pair's sum."""
    mismatch = (
        shares * (1.01 - similarity) * (_BLAME_OF_A_PRESENT_WORD + facts.is_absent + facts.is_exchanged)
    )
    totals = sum_by(pairs.pairs, mismatch, pairs.members.shape[0])
    unclaimed = (totals == 0).float()
    return mismatch / (totals + unclaimed)[pairs.pairs], unclaimed, totals
