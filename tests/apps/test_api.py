import gradio_client
import httpx2
import pytest

from analysis.speed.clients import call_for
from app.web.site import MAX_TYPED_CHARACTERS, MAX_UPLOAD_BYTES
from tests import toys


def post(address, name, *data):
    return httpx2.post(f"{address}gradio_api/run/{name}", json={"data": data})


def test_one_post_gets_the_document(address, tagger):
    reply = post(address, "tag", "Mark likes Oslo.", "names", None)
    assert reply.json()["data"] == [tagger.tag("Mark likes Oslo.", "names").to_dict()]


def test_tasks_are_listed(address):
    (tasks,) = post(address, "tasks").json()["data"]
    assert {"name": "paired", "type": "pair", "labels": ["bad", "good"]} in tasks


def test_gradio_client(address):
    client = gradio_client.Client(address, verbose=False, analytics_enabled=False)
    assert client.predict("Mark left.", "names", api_name="/tag")["spans"][0]["text"] == "Mark"
    assert client.predict("Mark", "paired", "bad bad bad", api_name="/tag")["label"] == "bad"
    client.close()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (("a", "../names", None), "no task"),
        (("a", "paired", None), "second text"),
        ((["a"], "names", None), "Send strings"),
        (("a" * (MAX_TYPED_CHARACTERS + 1), "names", None), "200,000"),
        (("a" * MAX_UPLOAD_BYTES, "names", None), "20 MB"),
    ],
)
def test_a_mistake_gets_its_message(address, data, message):
    assert message in post(address, "tag", *data).json()["error"]


def test_half_an_emoji_keeps_its_place(address):
    body = '{"data": ["\\ud83d Mark", "names", null]}'
    reply = httpx2.post(
        f"{address}gradio_api/run/tag", content=body, headers={"content-type": "application/json"}
    )
    assert [token["start"] for token in reply.json()["data"][0]["tokens"]] == [0, 2]


def test_sixteen_clients_each_get_their_own_reply(address, tagger):
    texts = [" ".join(sentence.words) for sentence in toys.sentences(40)]
    expected = tagger.tag_many(texts, ["names", "shapes"] * 20)
    outcomes, _ = call_for(address, expected, clients=16, seconds=1)
    assert list(outcomes) == ["right"]
    assert outcomes["right"] >= 16
