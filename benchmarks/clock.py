"""Runs a script by a clock that a benchmark sets: `python clock.py FILE SCRIPT [ARGUMENTS]`.

FILE holds the seconds to add to the true time, as eight bytes, and may change meanwhile.
"""

import os
import sys
import time

if __name__ == "__main__":
    shift, true_time = os.open(sys.argv[1], os.O_RDONLY), time.time
    time.time = lambda: true_time() + int.from_bytes(os.pread(shift, 8, 0), signed=True)
    del sys.argv[:2]
    with open(sys.argv[0], "rb") as script:
        code = compile(script.read(), sys.argv[0], "exec")
    exec(code, {"__name__": "__main__", "__file__": sys.argv[0]})
