"""The plugin file under Node, with recorded calls. tests/end_to_end has it in the real client."""

import pytest

from afterword.hosts import Delivery
from afterword.hosts.opencode import events
from tests.support.recordings import plugin_call, plugin_event, recording, replay_plugin

SESSION = recording("opencode", "chat.message")["input"]["sessionID"]
IDLE = plugin_event("session.idle", SESSION)
ANSWERS = """echo '{"context": "for the model", "message": "for the person"}'"""


def message(id, role, text):
    info = {"id": id, "role": role, "sessionID": SESSION}
    return {"info": info, "parts": [{"type": "text", "id": f"prt_{id}", "text": text}]}


def prompting(said):
    output = {"message": said["info"], "parts": said["parts"]}
    return ["chat.message", {"sessionID": said["info"]["sessionID"]}, output]


def at_idle(replay):
    [payload] = [each for each in replay.forwarded if each["event"] == "idle"]
    return list(events.parse(payload, Delivery("opencode", 1.0, "/")))


def test_context_is_hidden_and_the_count_is_only_shown(tmp_path):
    calls = [plugin_call("chat.message"), plugin_call("tool.execute.after.bash-exit-2")]
    replay = replay_plugin(tmp_path, calls, then=ANSWERS)
    typed, context, count = parts = replay.outputs[0]["parts"]
    assert (context["synthetic"], count["ignored"]) == (True, True)
    assert "for the model" in context["text"]
    assert "for the person" in count["text"]
    assert typed["id"] < context["id"] < count["id"]
    assert len({(part["sessionID"], part["messageID"]) for part in parts}) == 1
    assert replay.outputs[1]["output"].endswith("directory\n\n\nfor the model")
    assert replay.toasts == ["for the person"]


@pytest.mark.parametrize("fault", ["exit 2", "echo '{'", "echo null", 'rm "$0"', "exec sleep 600"])
def test_whatever_the_hook_does_the_prompt_goes_on_unchanged(tmp_path, fault):
    """P8."""
    call = plugin_call("chat.message")
    calls = [call, ["chat.message", None, None], ["event", {}, None]]
    assert replay_plugin(tmp_path, calls, then=fault).outputs[0] == call[2]


def test_a_patch_names_every_file_that_it_changed(tmp_path):
    changed = [{"filePath": "/a/old.py", "movePath": "/a/new.py"}, {"filePath": "/a/b.py"}]
    call = {"tool": "apply_patch", "sessionID": SESSION, "callID": "1", "args": {"patchText": ""}}
    result = {"output": "Success.", "metadata": {"files": changed}}
    [payload] = replay_plugin(tmp_path, [["tool.execute.after", call, result]]).forwarded
    [event] = events.parse(payload, Delivery("opencode", 1.0, "/"))
    assert event.files == ("/a/old.py", "/a/new.py", "/a/b.py")


def test_hooks_can_be_silenced(tmp_path):
    calls = [plugin_call("chat.message"), IDLE]
    assert replay_plugin(tmp_path, calls, env={"AFTERWORD_HOOKS": "off"}).forwarded == []


def test_only_the_turn_that_ended_is_read_and_sent(tmp_path):
    """P72."""
    earlier = [message(f"{r}{n}", r, "Old.") for n in range(2_000) for r in ("user", "assistant")]
    turn = [message("new", "user", "New?"), *(message(f"a{n}", "assistant", "") for n in range(30))]
    turn.append(message("last", "assistant", "New."))
    replay = replay_plugin(tmp_path, [prompting(turn[0]), IDLE], earlier + turn)
    assert [(e.turn, e.text) for e in at_idle(replay)] == [("new", "New?"), ("new", "New.")]
    assert replay.fetched < 200


def test_a_prompt_typed_during_a_turn_does_not_cost_the_first_its_answer(tmp_path):
    said = [message("1", "user", "A?"), message("2", "assistant", "A.")]
    said += [message("3", "user", "B?"), message("4", "assistant", "B.")]
    replay = replay_plugin(tmp_path, [prompting(said[0]), prompting(said[2]), IDLE], said)
    assert [event.text for event in at_idle(replay)] == ["A?", "A.", "B?", "B."]


def test_a_turn_from_before_the_plugin_ran_is_not_sent(tmp_path):
    said = [message("1", "user", "Said in silence."), message("2", "assistant", "Yes.")]
    assert replay_plugin(tmp_path, [IDLE], said).forwarded == []


def test_an_answer_after_compaction_belongs_to_the_prompt_before_it(tmp_path):
    said = recording("opencode", "messages.auto-compaction")
    calls = [prompting(said[0]), plugin_event("session.idle", said[0]["info"]["sessionID"])]
    found = at_idle(replay_plugin(tmp_path, calls, said))
    assert [event.kind for event in found] == ["prompt", "command", "answer"]
    assert {event.turn for event in found} == {said[0]["info"]["id"]}


def test_a_session_that_was_left_just_after_compaction_gets_its_memories_back(tmp_path):
    said = recording("opencode", "messages.auto-compaction")
    replay = replay_plugin(tmp_path, [prompting(said[0])], said)
    assert {payload["event"] for payload in replay.forwarded} == {"compact", "prompt", "end"}
