import os
import time

from afterword import limits
from afterword.daemon.requests.call import Call, handler
from afterword.daemon.requests.memories import summary
from afterword.memory import Note
from afterword.notes import saving
from afterword.protocol.notes import Remember, Saved


@handler
def remember(call: Call, request: Remember) -> Saved:
    limits.require("note", request.text, limits.NOTE_CHARS)
    note = Note(
        id=os.urandom(16).hex(),
        time=time.time(),
        place=call.place,
        text=call.core.gate.admit("note", request.text).strip(),
        note_kind=request.kind,
        personal=request.personal,
        by="agent" if request.agent else "person",
        host=request.host,
        session=request.session,
        replaces=call.memory(request.replaces).id if request.replaces else "",
    )
    saving.save(call.vault, note)
    call.core.indexer.urgent(filter(None, [note.id]))
    call.core.catch_up(2.0, everything=True)
    return Saved(summary(call, note))
