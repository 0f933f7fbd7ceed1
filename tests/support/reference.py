"""LET written straight from its equations, one node at a time. It shares only weights with the real one."""

import math

import torch

from letdgl.text.normalise import normalise


def ffn(layers, x):
    first, last = layers[0], layers[-1]
    out = last.weight @ torch.relu(first.weight @ x + first.bias)
    return out if last.bias is None else out + last.bias


def md_gat_weights(layer, x, ys):
    scores = []
    for y in ys:
        by_head = ((layer.query.weight @ x) * (layer.key.weight @ y)).view(layer.n_heads, -1)
        a = by_head.sum(dim=1) / math.sqrt(by_head.shape[1])
        f = 15 * torch.tanh(ffn(layer.feature_scorer, y) / 15)
        scores.append(a.repeat_interleave(by_head.shape[1]) + f)
    return torch.stack(scores).softmax(dim=0)


def md_gat(layer, x, ys):
    if not ys:
        return torch.zeros(layer.value.weight.shape[0])
    return sum(
        alpha * (layer.value.weight @ y) for alpha, y in zip(md_gat_weights(layer, x, ys), ys, strict=True)
    )


def pool_weights(layer, ys):
    return torch.stack([ffn(layer.feature_scorer, y) for y in ys]).softmax(dim=0)


def pool(layer, ys):
    return sum(alpha * y for alpha, y in zip(pool_weights(layer, ys), ys, strict=True))


def encode(model, view):
    tokenizer = model.recipe.tokenizer
    a, b = ([token.id for token in tokenizer.tokenize(normalise(text.text))] for text in (view.a, view.b))
    cls, sep = 2, 3
    ids = torch.tensor([[cls, *a, sep, *b, sep]])
    types = torch.tensor([[0] * (len(a) + 2) + [1] * (len(b) + 1)])
    encoder = model.encoder

    def bilstm(embedded):
        leftward = encoder.leftward(embedded.flip(1))[0].flip(1)
        return torch.cat([encoder.rightward(embedded)[0], leftward], dim=-1)[0]

    if model.config.bilstm_apart:
        states_a, states_b = (bilstm(encoder.tokens(torch.tensor([text]))) for text in (a, b))
        return states_a, states_b, torch.cat([states_a, states_b]).mean(dim=0)
    if model.config.encoder == "bilstm":
        states = bilstm(encoder.tokens(ids) + encoder.types(types))
        pair = states.mean(dim=0)
    else:
        output = encoder.transformer(input_ids=ids, token_type_ids=types)
        states, pair = output.last_hidden_state[0], output.pooler_output[0]
    return states[1 : 1 + len(a)], states[2 + len(a) : -1], pair


def first_sense_states(model, word):
    sets, names = model.senses.sets, model.recipe.lexicon.sememes
    states = []
    for sense in word.senses if model.config.senses else []:
        e = [sets.projection(sets.sememes.weight[names.index(name)]) for name in sense]
        o = [torch.relu(md_gat(sets.attention, e_m, e)) for e_m in e]
        if model.config.residuals:
            o = [sets.norm(e_m + o_m) for e_m, o_m in zip(e, o, strict=True)]
        states.append(pool(sets.pool, o))
    if not states and (model.config.default_sense or not model.config.senses):
        return [model.senses.default[0]]
    return states


def neighbours(edges, word, *, along_paths):
    found = {later for earlier, later in edges if earlier == word}
    if along_paths:
        found = found.union(*(neighbours(edges, each, along_paths=True) for each in found))
    return found | {word}


def read_text(model, text, states, notes):
    """Stages 2 to 4, and y_t of stage 5."""
    config = model.config
    c = [model.projection(state) for state in states]
    h = [pool(model.words, [c[t] for t in word.tokens]) for word in text.words]
    g = [first_sense_states(model, word) for word in text.words]
    along_paths = config.neighbours == "reachable"
    reverse = [(later, earlier) for earlier, later in text.edges]

    def update(cell, state, message):
        return cell(message[None], state[None])[0] if config.gru else cell.norm(state + message)

    for layers in model.sagt.rounds:
        for i in range(len(h)):
            fw = [h[j] for j in neighbours(text.edges, i, along_paths=along_paths)]
            bw = [h[j] for j in neighbours(reverse, i, along_paths=along_paths)]
            for k, g_k in enumerate(g[i]):
                m = torch.cat(
                    [md_gat(layers.from_later_words, g_k, fw), md_gat(layers.from_earlier_words, g_k, bw)]
                )
                g[i][k] = update(model.sagt.update_sense, g_k, m)
        notes["senses"] = [
            md_gat_weights(layers.from_senses, h_i, g_i).mean(dim=1).tolist() if g_i else []
            for h_i, g_i in zip(h, g, strict=True)
        ]
        h = [
            update(model.sagt.update_word, h_i, md_gat(layers.from_senses, h_i, g_i))
            for h_i, g_i in zip(h, g, strict=True)
        ]
    containing = [[h[i] for i, word in enumerate(text.words) if t in word.tokens] for t in range(len(c))]
    notes["words"] = [
        pool_weights(model.matching.word_pool, each).mean(dim=1).tolist() for each in containing
    ]
    return [model.matching.norm(c[t] + pool(model.matching.word_pool, containing[t])) for t in range(len(c))]


def match(model, own, other, notes):
    layers, compared = model.matching, []
    for y in own:
        self_t, cross_t = md_gat(layers.attention, y, own), md_gat(layers.attention, y, other)
        d = torch.stack(
            [torch.cosine_similarity(w * self_t, w * cross_t, dim=0) for w in layers.perspectives]
        )
        out = ffn(layers.compare, torch.cat([self_t, d]))
        compared.append(layers.residual_norm(y + out) if model.config.residuals else out)
    notes["cross"] = [md_gat_weights(layers.attention, y, other).mean(dim=1).tolist() for y in own]
    return pool(layers.text_pool, compared)


@torch.no_grad()
def logit(model, view, notes=None):
    """`notes` is two dicts, which receive each text's attention."""
    notes_a, notes_b = notes or ({}, {})
    states_a, states_b, pair = encode(model, view)
    if model.config.encoder_alone:
        return ffn(model.classifier.layers, pair)[0]
    y_a, y_b = read_text(model, view.a, states_a, notes_a), read_text(model, view.b, states_b, notes_b)
    r_a, r_b = match(model, y_a, y_b, notes_a), match(model, y_b, y_a, notes_b)
    return ffn(model.classifier.layers, torch.cat([pair, r_a, r_b, r_a * r_b, (r_a - r_b).abs()]))[0]
