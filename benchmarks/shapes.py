"""How each platform joins an FAQ's row into one document for a reranker."""

SHAPES = {
    "FastGPT": "{q}\n{a}",
    "Dify, xlsx": '"问题":"{q}";"答案":"{a}"',
    "Dify, CSV": "question: {q};answer: {a}",
    "MaxKB": "{q}{a}",
    "FastGPT, id first": "{id}\n{q}\n{a}",
    "Dify, xlsx, id first": '"序号":"{id}";"问题":"{q}";"答案":"{a}"',
    "Dify, CSV, id first": "id: {id};question: {q};answer: {a}",
    "MaxKB, id first": "{id}{q}{a}",
}
