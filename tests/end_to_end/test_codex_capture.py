"""What the real Codex client sends that is not a person's own words."""

import json
import subprocess

from tests.support.codex import PATIENCE_SECONDS, Codex, answer, command


def test_reviews_are_never_captured_and_scripted_runs_can_be_left_out(world):
    with Codex(world.env, world.repo) as codex:
        world.run("install", "codex")
        codex.trust_hooks()
        (world.repo / "ledger.py").write_text("ROWS = 3\n")
        verdict = {"findings": [], "overall_explanation": "Fine."}
        codex.model.steps.extend([command("false"), answer(json.dumps(verdict))])
        codex.model.sub_agent_steps.extend(codex.model.steps)
        subprocess.run(
            [codex.program, "exec", "review", "--uncommitted"],
            cwd=world.repo,
            env=codex.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PATIENCE_SECONDS,
            check=True,
        )
        assert "Review the current code changes" in codex.model.requests[0].text("user")
        assert world.texts() == []

        codex.run("Scripted and kept.")
        world.configure(capture_scripted=False)
        codex.run("Scripted and left out.", command("false"))
        with codex.session() as session:
            session.say("Typed.")
    assert world.texts() == ["Scripted and kept.\n\nok", "Typed.\n\nok"]
