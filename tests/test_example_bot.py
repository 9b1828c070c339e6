import subprocess
import sys
from datetime import date, timedelta

import pytest
import requests

from tests.restaurants import CONVERSATIONS, LIST, QUERIES
from tests.servers import rasa_server


@pytest.mark.parametrize(("messages", "expected"), CONVERSATIONS)
def test_the_bot_replies(example, messages, expected):
    assert expected in example.last(*messages)


@pytest.mark.parametrize(("messages", "query"), QUERIES)
def test_the_bot_asks_for_what_was_said(example, messages, query):
    example.chat(*messages)
    assert example.tracker().get_slot("kbmem_query") == query


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        (["something under 10"], "I found nothing for “under £10”."),
        (["Chinese in Old Town"], "Nothing on my list matches “Chinese”."),
        (["Chinese in Old Town", "Italian then"], "How about Trattoria Nonna Pia?"),
        (["Thai, oh no, Greek"], "How about The Blue Caique?"),
        (["Thai with parking"], "I can't search by “parking”."),
        (["Thai with parking", "yes"], "How about Baan Mali?"),
        (["Thai", "do they have parking?"], "I don't know about “parking”"),
        (["Thai", "don't book it yet"], "I'll leave it"),
        (["Thai", "what kind of food is that?"], "Baan Mali is Thai."),
        (["Thai in Riverside", "any area is fine actually"], "How about Baan Mali?"),
        (["Thai", "book Pizza Hut"], "matches “Pizza Hut”"),
        (["Thai", "book Pizza Hut", "yes"], "Which cuisine"),
        (["Thai", "the phone number of Pizza Express?"], "matches “Pizza Express”"),
        (["is Tre Limoni in Old Town?"], "No, Tre Limoni is in Riverside."),
        (["Italian", "another one", "go back to the previous one"], "Osteria del Faro is Italian"),
        (["Thai", "the address and phone number?"], "Willow Walk, in Riverside. You can reach Baan Mali"),
        (["which is cheaper, Forno Rosso or Baan Mali?"], "£17 a head at Forno Rosso"),
        ([LIST, "show more"], "I know 6 in all (Italian):\n1. Forno Rosso"),
        (["how many places are Thai or Indian, under £30?"], "I know 6 (Thai or Indian, under £30)."),
        (["my neighbour's parrot keeps swearing"], "I can't search by “parrot”"),
        (["Ich suche ein Restaurant in Old Town"], "Sorry"),
        (["Thai", " "], "Sorry"),
    ],
)
def test_it_answers_or_owns_up(example, messages, expected):
    assert expected in example.last(*messages)


def test_a_booking_takes_its_details_from_the_first_message(example):
    confirmation, done = example.chat("a table for 4 at Baan Mali tomorrow at 7pm", "yes")
    assert confirmation.startswith(f"A table for 4 at Baan Mali, on {date.today() + timedelta(1)} at 19:00.")
    assert done == "Done. You have a table at Baan Mali."


def test_only_a_yes_to_the_confirmation_books(example):
    messages = ["Thai", "book it", "yes please", "4", "tomorrow", "7pm", "don't book it yet", "ok", "no"]
    replies = example.chat(*messages, "go ahead", "yes", "now something French")
    assert [at for at, reply in enumerate(replies) if "Done" in reply] == [len(messages) + 1]
    assert replies[-1].startswith("How about Chez Odile?")


def test_entities_have_roles(example):
    entities = example.entities("Thai under £30, but not in Riverside")
    assert [(e["entity"], e["value"], e.get("role")) for e in entities] == [
        ("cuisine", "Thai", None),
        ("price", "30", "lt"),
        ("area", "Riverside", "ne"),
    ]


def test_the_same_question_gives_the_same_order(example):
    first, second = example.chat(LIST, LIST)
    assert first == second == example.last(LIST)


@pytest.mark.parametrize("command", ["data validate", "test core --fail-on-prediction-errors"])
def test_rasas_own_commands_pass(example, command):
    done = subprocess.run(
        [sys.executable, "-m", "rasa", *command.split()], cwd=example.project, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-3000:]


def test_rasa_run_serves_messages_and_predict_then_execute(example):
    with rasa_server(example.model, example.project) as server:
        server.wait()

        def post(path, **body):
            return requests.post(server.url + path, json=body, timeout=60).json()

        assert "Baan Mali" in post("/webhooks/rest/webhook", sender="rest", message="Thai")[0]["text"]
        said = []
        for text in ("Greek", "something else", "what's their phone number?"):
            post("/conversations/teacher/messages", text=text, sender="user")
            action = None
            while action != "action_listen":
                action = post("/conversations/teacher/predict")["scores"][0]["action"]
                said += [
                    m["text"]
                    for m in post("/conversations/teacher/execute", name=action)["messages"]
                    if m.get("text")
                ]
        assert said[1:] == [
            "How about Yiayia's Kitchen? It's Greek, in Northgate, and rated 4.2.",
            "You can reach Yiayia's Kitchen on 020 7946 0162.",
        ]
