"""What the fields around the messages show: cache markers, and whom a request is for."""

import pytest

import onehead
from wire_conversations import HEAD, Ask, conversation, kinds, records, user

MARKER = {"type": "ephemeral"}


@pytest.mark.parametrize(("on_tools", "found"), [(1, set()), (2, {"too-many-markers"})])
def test_markers_count_wherever_they_are(on_tools, found):
    lines = records(conversation(), "anthropic")
    for body in (line["body"] for line in lines):
        for holder in (body, body["system"][0], *body["tools"][:on_tools]):
            holder["cache_control"] = MARKER
    assert kinds(onehead.audit(lines)) == found


def sent_for(users, asks):
    bodies = (line["body"] for line in records(asks))
    return [{**body, "user": name} for body, name in zip(bodies, users, strict=True)]


@pytest.mark.parametrize(
    ("users", "found"),
    [("aaa", set()), ("abb", {"user-changed"}), ("aab", {"user-changed"}), (["", *"aa"], set())],
)
def test_a_conversation_belongs_to_one_user(users, found):
    assert kinds(onehead.audit(sent_for(users, conversation((0, 0, 0))))) == found


@pytest.mark.parametrize("users", ["abababab", "abbaabba", "aaaabbbb"])
def test_two_users_may_have_the_very_same_conversation(users):
    rests = {name: iter(conversation((1, 1))) for name in "ab"}
    report = onehead.audit(sent_for(users, [next(rests[name]) for name in users]))
    assert (kinds(report), report["no-append"].checked) == (set(), 6)


def test_a_greeting_alone_does_not_make_a_conversation_another_users():
    asks = [Ask((user("hi"),)), conversation(opening="hi")[1]]
    assert kinds(onehead.audit(sent_for("ab", asks))) == set()


@pytest.mark.parametrize(("head", "found"), [(HEAD, {"user-changed"}), ("Write titles.", set())])
def test_a_branch_for_another_user_is_a_leak_unless_it_is_another_agents(head, found):
    first, second, third = conversation((0, 0, 0))
    branch = second.but(head=(head,), history=(*second.history[:-1], user("I am new here.")))
    assert kinds(onehead.audit(sent_for("abaa", [first, branch, second, third]))) == found
