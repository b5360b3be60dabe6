import shutil

from afterword.settings import DEFAULT_MODEL
from harness.world import CACHE, eventually

DECISION = "Invoice identifiers stay strings, to keep their leading zeroes."


def test_offline_recall_runs_on_words_alone_says_so_once_and_catches_up(world):
    cache = world.root / "models"
    script = world.paths.launcher.read_text()
    world.paths.launcher.write_text(script.replace(str(CACHE / "models"), str(cache)))
    world.env |= {"HF_HUB_CACHE": str(cache), "HF_HUB_OFFLINE": "1"}
    eventually(lambda: "could not be downloaded" in world.status().words_only)
    world.session(warm=False).turn("Should invoice identifiers be numbers?", DECISION)
    eventually(lambda: world.json("search", "invoice"))

    session = world.session(warm=False)
    answer = session.turn("Do invoice identifiers stay strings, to keep leading zeroes?")
    assert DECISION in answer.context
    assert "words alone" in answer.message
    assert "words alone" not in session.turn("Why does the login test time out?").message
    assert "words alone" in world.run("status").stdout
    doctor = world.run("doctor", check=False)
    assert (doctor.returncode, "words alone" in doctor.stdout) == (1, True)

    pid, folder = world.status().pid, f"models--{DEFAULT_MODEL.replace('/', '--')}"
    cache.mkdir(exist_ok=True)
    (cache / folder).symlink_to(CACHE / "models" / folder)
    eventually(lambda: not (status := world.status()).words_only and not status.pending)
    assert world.status().pid == pid
    assert "leading zeroes" in world.json("search", "bill numbers as text")[0]["text"]


def test_a_model_in_a_folder_is_one_setting_away_and_search_goes_on_meanwhile(world, model_files):
    world.session().turn("what about refunds?", "Money goes back to the card first.")
    world.settle()
    assert len(world.json("search", "reimbursement")) == 1

    folder = world.root / "model"
    world.run("config", "model", folder)
    assert world.json("status")["pending"] == 1
    assert len(world.json("search", "refunds")) == 1
    assert world.json("search", "reimbursement") == []

    draft = world.root / "draft"
    draft.mkdir()
    shutil.copy(model_files.graph, draft / "model.onnx")
    shutil.copy(model_files.tokenizer, draft)
    draft.rename(folder)
    world.settle()
    assert len(world.json("search", "reimbursement")) == 1
