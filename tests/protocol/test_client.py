from concurrent.futures import ThreadPoolExecutor

import pytest

from afterword.errors import AfterwordError
from afterword.protocol import Request
from afterword.protocol.forget import Forget
from afterword.protocol.memories import List
from afterword.protocol.notes import Remember


def test_a_forget_is_still_waited_for_when_other_requests_give_up(world, monkeypatch):
    here = str(world.repo)
    ids = (world.call(Remember("Deploys are on Tuesdays.", cwd=here)).note.id,)
    with ThreadPoolExecutor() as threads, world.frozen(), monkeypatch.context() as patch:
        patch.setattr(Request, "patience", 0.1)
        forgetting = threads.submit(world.call, Forget(ids=ids, confirm=True, cwd=here))
        for _ in range(3):
            with pytest.raises(AfterwordError, match="does not answer"):
                world.call(List(cwd=here))
    assert forgetting.result().ids == ids
