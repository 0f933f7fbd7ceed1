"""The chat route and Dify's external knowledge."""

from pathlib import Path

import pytest

from letdgl import Faq
from letdgl_faq.index.open_index import Index
from tests.support.serving import CARD, HOURS, NO_TEXT, TWO_QUESTIONS, bearer


def user(content):
    return {"role": "user", "content": content}


def test_openais_client_gets_the_three_verdicts_whole_and_streamed(start):
    import openai

    running = start(key="secret", keeper_key="keeper")
    client = openai.OpenAI(api_key="secret", base_url=f"{running.url}/v1")

    def reply(*messages):
        whole = client.chat.completions.create(model="any", messages=messages)
        assert whole.usage.total_tokens > 0 and whole.choices[0].finish_reason == "stop"
        return whole.choices[0].message.content

    assert [model.id for model in client.models.list()] == ["letdgl"]
    parts = [{"type": "image_url", "image_url": {"url": "data:,"}}, {"type": "text", "text": CARD}]
    assert reply({"role": "system", "content": HOURS}, user(parts)) == "请到一楼服务台补办。"
    assert "不会回答" in reply(user(NO_TEXT))
    asked_back = reply(user(TWO_QUESTIONS))
    assert f"1. {CARD}\n2. {HOURS}" in asked_back
    for choice in ("2", "第二个", HOURS):
        assert (
            reply(user(TWO_QUESTIONS), {"role": "assistant", "content": asked_back}, user(choice))
            == "每天八点开馆。"
        )
    assert reply(user(TWO_QUESTIONS), {"role": "assistant", "content": asked_back}, user("3")) == asked_back
    logged = running.client.get("/keeper/progress", headers=bearer("keeper")).json()["messages"]
    assert [(each["verdict"], each["picked"]) for each in logged[::-1]][:3] == [
        ("answer", None),
        ("none", None),
        ("suggest", HOURS),
    ]

    options = {"stream_options": {"include_usage": True}}
    with client.chat.completions.stream(model="any", messages=[user(CARD)], **options) as stream:
        streamed = stream.get_final_completion()
    assert streamed.choices[0].message.content == "请到一楼服务台补办。" and streamed.usage.total_tokens > 0
    with pytest.raises(openai.AuthenticationError) as refused:
        client.with_options(api_key="wrong").models.list()
    assert refused.value.code == "wrong_key"
    with pytest.raises(openai.UnprocessableEntityError, match="role is user"):
        reply({"role": "system", "content": HOURS})


def test_the_keeper_words_the_replies_and_they_reach_an_export(start, cli):
    running = start()
    defaults = running.get("/keeper/faq")["replies"]

    def change(verdict, after):
        return running.post("/keeper/replies", verdict=verdict, before=defaults[verdict], after=after)

    def reply(*messages):
        return running.post("/v1/chat/completions", messages=messages).json()["choices"][0]["message"][
            "content"
        ]

    assert change("answer", "Hello").json()["code"] == "no_slot"
    change("answer", "{question}: {answer} {0.__class__}").raise_for_status()
    change("suggest", "Is it {suggestions} or not?").raise_for_status()
    change("none", "Call us.").raise_for_status()
    assert change("none", "Write to us.").json()["current"] == "Call us."
    assert reply(user(NO_TEXT)) == "Call us."
    asked_back = {"role": "assistant", "content": reply(user(TWO_QUESTIONS))}
    assert reply(user(TWO_QUESTIONS), asked_back, user("2")) == HOURS + ": 每天八点开馆。 {0.__class__}"
    cli("export", "index", "--out", "export").ok()
    assert Index.load(Path("export")).contents.replies["none"] == "Call us."


def test_difys_external_knowledge(start):
    faq = Faq.load("index")
    faq.update(CARD, extra={"馆区": "东馆", "楼层": "1", "更新": "2024-05-01"})
    faq.save()
    client = start(key="secret").client

    def titles(query, top_k=5, score_threshold=0.0, **more):
        setting = {"top_k": top_k, "score_threshold": score_threshold}
        body = {"knowledge_id": "any", "query": query, "retrieval_setting": setting, **more}
        records = client.post("/retrieval", json=body, headers=bearer("secret")).json()["records"]
        assert all(each["metadata"]["document_id"] and each["title"] in each["content"] for each in records)
        assert all(
            ("未必" in each["content"]) == (each["metadata"]["verdict"] == "suggest") for each in records
        )
        return [each["title"] for each in records]

    def where(name, comparison, value):
        condition = {"name": [name], "comparison_operator": comparison, "value": value}
        return titles(
            TWO_QUESTIONS, metadata_condition={"logical_operator": "and", "conditions": [condition]}
        )

    assert client.post("/retrieval", headers=bearer("secret")).json() == {"records": []}
    wrong = client.post("/retrieval", headers=bearer("wrong"))
    assert (wrong.status_code, wrong.json()["error_code"]) == (403, 1002)
    assert titles(CARD) == [CARD] and titles(NO_TEXT) == []
    assert set(titles(TWO_QUESTIONS)) == {CARD, HOURS} and len(titles(TWO_QUESTIONS, top_k=1)) == 1
    assert titles(TWO_QUESTIONS, score_threshold=faq.threshold) == []
    assert (
        where("馆区", "is", "东馆")
        == where("楼层", "≤", 1)
        == where("更新", "after", 1_700_000_000)
        == [CARD]
    )
    others = where("馆区", "empty", None)
    assert HOURS in others and CARD not in others and where("馆区", "not in", "东馆, 西馆") == others
