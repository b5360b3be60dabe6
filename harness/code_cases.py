"""Model-written, model-labelled cases for benchmarks/code.py.

A story is played in a real repository. A line is a shell command, or `turn NAME`, in which the
agent does what TURNS says. Its label is a piece of the mark that the turn should get, or nothing.
"""

FILES = {
    "billing/ids.py": (
        "WIDTH = 8\n\n\ndef parse_invoice_id(text):\n    return text.strip().zfill(WIDTH)\n\n\n"
        "def format_invoice_id(number):\n    return f'INV-{number}'\n\n\n"
        "def is_draft(text):\n    return text.startswith('D')\n"
    ),
    "billing/tax.py": "RATE = 21\n\n\ndef add_tax(cents):\n    return cents * (100 + RATE) / 100\n",
    "web/cart.ts": (
        "export function cartTotal(items) {\n  return items.reduce(sum, 0)\n}\n\n"
        "export function isEmpty(items) {\n  return !items.length\n}\n"
    ),
    "README.md": "# Shop\n\nIt sells things.\n",
}

# What the agent runs, the files that its edit tool reports, and its answer.
TURNS = {
    "edit": ("sed -i 's/= 8/= 10/' billing/ids.py", ["billing/ids.py"], "Ids have ten digits."),
    "create": ("seq 40 > billing/codes.txt", ["billing/codes.txt"], "I listed the codes."),
    "delete": ("rm billing/tax.py", ["billing/tax.py"], "I removed billing/tax.py."),
    "move": ("git mv billing/tax.py billing/vat.py", [], "billing/tax.py is billing/vat.py now."),
    "shell": ("sed -i s/21/19/ billing/tax.py", [], "The rate in `billing/tax.py` is 19."),
    "name": ("true", [], "Padding is done in billing/ids.py, so ids must stay strings."),
    "bare": ("true", [], "The rate is a constant in tax.py."),
    "symbol": ("true", [], "`parse_invoice_id` pads with zeroes, so ids must stay strings."),
    "script": ("true", [], "cartTotal() ignores discounts, on purpose."),
    "talk": ("true", [], "We agreed to send invoices on Mondays, e.g. with Node.js."),
}

CHANGED, GONE, MOVED = "has changed since", "no longer exists", "is now"
APART, TRIED = "not merged here", "tried"
_COMMIT = "git add -A && git commit -qm work"
_TOUCH = "echo '# checked' >> billing/ids.py"
_OTHER = f"echo more >> README.md && {_COMMIT}"
_BRANCH, _MAIN = "git checkout -qb wide-ids", "git checkout -q main"
_WORK = [_BRANCH, "turn edit", _COMMIT, _MAIN]
_TALK = [_BRANCH, "turn talk", f"{_TOUCH} && {_COMMIT}", _MAIN]
_SQUASH = "git merge -q --squash wide-ids && git commit -qm squashed"
_DROP = "git branch -qD wide-ids"
_RENAME = "git mv billing/ids.py billing/identifiers.py"

STORIES = {
    "edited later": (["turn edit", _TOUCH], CHANGED),
    "edited later and committed": (["turn edit", _COMMIT, _TOUCH, _COMMIT], CHANGED),
    "edit of the same size": (["turn edit", "sed -i s/10/12/ billing/ids.py"], CHANGED),
    "edit thrown away": (["turn edit", "git checkout -q billing/ids.py"], CHANGED),
    "commit reverted": (["turn edit", _COMMIT, "git revert --no-edit HEAD"], CHANGED),
    "named file edited": (["turn name", _TOUCH], CHANGED),
    "bare name edited": (["turn bare", "sed -i s/21/9/ billing/tax.py"], CHANGED),
    "shell edit edited again": (["turn shell", "sed -i s/19/9/ billing/tax.py"], CHANGED),
    "function rewritten": (["turn symbol", "sed -i s/zfill/rjust/ billing/ids.py"], CHANGED),
    "function renamed": (["turn symbol", "sed -i s/parse_inv/read_inv/ billing/ids.py"], GONE),
    "script function rewritten": (["turn script", "sed -i 's/sum, 0/net, 0/' web/*.ts"], CHANGED),
    "deleted": (["turn edit", _COMMIT, "git rm -q billing/ids.py", _COMMIT], GONE),
    "deleted, not committed": (["turn name", "rm billing/ids.py"], GONE),
    "folder deleted": (["turn name", "git rm -qr billing", _COMMIT, _OTHER], GONE),
    "new file deleted": (["turn create", "rm billing/codes.txt"], GONE),
    "deleted beside a new file": (["turn name", "rm billing/ids.py; seq 9 > n.py", _COMMIT], GONE),
    "renamed": (["turn edit", _COMMIT, _RENAME, _COMMIT], MOVED),
    "renamed, staged": (["turn name", _RENAME], MOVED),
    "renamed without git": (["turn name", "mv billing/ids.py billing/keys.py"], MOVED),
    "renamed and edited": (["turn name", _TOUCH, _RENAME, _COMMIT], MOVED),
    "renamed twice": (["turn name", _RENAME, _COMMIT, "git mv billing pay", _COMMIT], MOVED),
    "new file renamed": (["turn create", "mv billing/codes.txt codes.txt", _COMMIT], MOVED),
    "unmerged edit": (_WORK, APART),
    "unmerged talk": (_TALK, APART),
    "unmerged new file": ([_BRANCH, "turn create", _COMMIT, _MAIN, _OTHER], APART),
    "unmerged but rebased": ([*_TALK, _OTHER, "git rebase -q main wide-ids", _MAIN], APART),
    "main is ahead": (["git branch old", _OTHER, "turn talk", "git checkout -q old"], APART),
    "abandoned edit": ([*_WORK, _DROP], TRIED),
    "abandoned talk": ([*_TALK, _DROP, _OTHER], TRIED),
    "merged, then edited": ([*_WORK, "git merge -q wide-ids", _TOUCH], CHANGED),
    "squashed, then edited": ([*_WORK, _SQUASH, _DROP, _TOUCH, _COMMIT], CHANGED),
    "own edit": (["turn edit"], ""),
    "own edit committed": (["turn edit", _COMMIT, _OTHER], ""),
    "own edit amended": (["turn edit", _COMMIT, "git commit -q --amend -m better"], ""),
    "own new file": (["turn create", _COMMIT], ""),
    "own deletion": (["turn delete", _COMMIT], ""),
    "own rename": (["turn move", _COMMIT], ""),
    "own shell edit": (["turn shell", _COMMIT], ""),
    "touched": (["turn name", "touch billing/ids.py; chmod +x billing/ids.py"], ""),
    "edited and restored": (["turn name", _TOUCH, "git checkout -q billing/ids.py"], ""),
    "stashed and back": (["turn edit", "git stash -q", "git stash pop -q"], ""),
    "line endings": (["turn name", "sed -i 's/$/\\r/' billing/ids.py"], ""),
    "neighbour edited": (["turn name", "sed -i s/21/9/ billing/tax.py", _COMMIT], ""),
    "another function edited": (["turn symbol", "sed -i s/INV-/I-/ billing/ids.py"], ""),
    "function moved down": (["turn script", "sed -i '1i // Cart' web/cart.ts"], ""),
    "about no file": (["turn talk", _TOUCH, _COMMIT], ""),
    "fast-forwarded": ([*_WORK, "git merge -q wide-ids"], ""),
    "merged and deleted": ([*_WORK, _OTHER, "git merge -q --no-edit wide-ids", _DROP], ""),
    "squashed": ([*_WORK, _OTHER, _SQUASH], ""),
    "talk squashed and deleted": ([*_TALK, _OTHER, _SQUASH, _DROP], ""),
    "squashed into an edited file": (
        [*_TALK, f"sed -i 's/= 8/= 9/' billing/ids.py && {_COMMIT}", _SQUASH, _DROP],
        "",
    ),
    "rebased and merged": (
        [*_WORK, _OTHER, "git rebase -q main wide-ids", _MAIN, "git merge -q wide-ids", _DROP],
        "",
    ),
    "cherry-picked": ([*_WORK, _OTHER, "git cherry-pick wide-ids"], ""),
    "from main, before the fork": (
        ["turn talk", "git branch new", _OTHER, "git checkout -q new"],
        "",
    ),
    "branch renamed": ([_BRANCH, "turn edit", _COMMIT, "git branch -m wider"], ""),
}

_YAML = (
    'Traceback (most recent call last):\n  File "{0}", line {1}, in <module>\n'
    "    import {2}\nModuleNotFoundError: No module named '{2}'"
)
_REFUSED = (
    "{0} Error: connect ECONNREFUSED 127.0.0.1:{1}\n"
    "    at TCPConnectWrap.afterConnect [as oncomplete] (node:net:{2}:16)"
)
_PEERS = (
    "npm ERR! code ERESOLVE\nnpm ERR! ERESOLVE unable to resolve dependency tree\n"
    "npm ERR! A complete log of this run can be found in: /home/{0}/.npm/_logs/{1}-debug-0.log"
)
_PUSH = (
    "To example.com:shop.git\n ! [{0}] main -> main ({1})\n"
    "error: failed to push some refs to 'example.com:shop.git'"
)
_HEAP = (
    "[{0}:0x{1}] {2} ms: Mark-sweep 2041.3 (2082.9) -> 2040.1 (2083.4) MB\n"
    "FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory"
)
_LINKER = (
    "/usr/bin/ld: cannot find -l{0}: No such file or directory\n"
    "collect2: error: ld returned 1 exit status\nmake: *** [Makefile:{1}: {2}] Error 1"
)
_UNSET = (
    "tests/{0}.py:{1}: in <module>\n    url = os.environ['{2}']\nE   KeyError: '{2}'\n"
    "ERROR tests/{0}.py - KeyError: '{2}'\n1 error in {3}s"
)
_WHEEL = (
    "error: subprocess-exited-with-error\n  Running /tmp/pip-build-{0}/setup.py egg_info\n"
    "  Error: {1} not found.\nerror: metadata-generation-failed"
)
_ASSERT = "E   assert 107 == 121\nFAILED tests/test_tax.py::test_rate - assert 107 == 121\n1 failed"
_CGO = "# shop/store\nstore/{0}.go:{1}:2: {2}\nFAIL\tshop/store [build failed]"
_LOCKED = "[{0}] worker {1}: could not obtain lock on /var/tmp/{2}/schema.lock after {3}ms"
_ABSENT = "FileNotFoundError: [Errno 2] No such file or directory: '{0}'"
_RUST = "error: package `{0}` cannot be built because it requires rustc 1.74 or newer"
_PORT = "{0} OSError: [Errno {1}] {2}"

# A failure, what followed it ("edit" and "next turn" are no commands), and later failures. Each of
# those is labelled with a piece of the lesson that it should get, or with nothing.
LESSONS = {
    "missing module": (
        ("python report.py", _YAML.format("/srv/a/report.py", 3, "yaml")),
        ["uv run python report.py"],
        [
            ("python report.py", _YAML.format("/home/b/shop/report.py", 11, "yaml"), "uv run"),
            ("python3 tools/sum.py", _YAML.format("tools/sum.py", 1, "yaml"), "uv run"),
            ("python report.py", _YAML.format("/srv/a/report.py", 3, "yarl"), ""),
        ],
    ),
    "service down": (
        ("npm test", _REFUSED.format("2026-03-02T10:00:01.120Z", 5432, 1555)),
        ["docker compose up -d db", "npm test"],
        [
            ("npm test", _REFUSED.format("2026-04-11T17:42:59.003Z", 5432, 1607), "up -d db"),
            ("npm run seed", _REFUSED.format("2026-04-12T08:00:00.000Z", 5432, 1555), "up -d db"),
            ("npm test", _REFUSED.format("2026-03-02T10:00:01.120Z", 6379, 1555), ""),
        ],
    ),
    "peer dependencies": (
        ("npm install", _PEERS.format("ann", "2026-03-02T10_00_01_120Z")),
        ["npm install --legacy-peer-deps"],
        [
            ("npm i", _PEERS.format("ci", "2026-05-09T23_10_44_871Z"), "--legacy-peer-deps"),
            ("npm install", "npm ERR! code E404\nnpm ERR! 404 Not Found - GET left-padd", ""),
        ],
    ),
    "behind the remote": (
        ("git push", _PUSH.format("rejected", "fetch first")),
        ["git pull --rebase", "git push"],
        [
            ("git push origin main", _PUSH.format("rejected", "fetch first"), "pull --rebase"),
            ("git push", _PUSH.format("remote rejected", "pre-receive hook declined"), ""),
        ],
    ),
    "out of memory": (
        ("pnpm build", _HEAP.format(4121, "5f3a2c0", 61234)),
        ["NODE_OPTIONS=--max-old-space-size=8192 pnpm build"],
        [
            ("pnpm run build", _HEAP.format(977, "7be1d40", 58810), "max-old-space-size"),
            ("pnpm build", "RangeError: Maximum call stack size exceeded", ""),
        ],
    ),
    "missing library": (
        ("make", _LINKER.format("z", 14, "shop")),
        ["sudo apt-get install -y zlib1g-dev", "make"],
        [
            ("make all", _LINKER.format("z", 31, "bin/tool"), "zlib1g-dev"),
            ("make", _LINKER.format("ssl", 14, "shop"), ""),
        ],
    ),
    "unset variable, mended a turn later": (
        ("pytest", _UNSET.format("test_orders", 7, "DATABASE_URL", 0.31)),
        ["next turn", "DATABASE_URL=sqlite:// pytest"],
        [
            ("pytest -q", _UNSET.format("test_cart", 12, "DATABASE_URL", 1.02), "sqlite://"),
            ("pytest", _UNSET.format("test_orders", 7, "STRIPE_MODE", 0.31), ""),
        ],
    ),
    "no wheel": (
        ("pip install psycopg2", _WHEEL.format("x81kq2", "pg_config executable")),
        ["pip install psycopg2-binary"],
        [
            ("pip install -r req.txt", _WHEEL.format("b7m0zz", "pg_config executable"), "binary"),
            ("pip install mysqlclient", _WHEEL.format("x81kq2", "mysql_config"), ""),
        ],
    ),
    "wrong tool": (
        ("npm run lint", "sh: 1: npm: not found"),
        ["pnpm lint"],
        [
            ("npm run build", "bash: line 1: npm: command not found", "pnpm lint"),
            ("yq . a.yml", "sh: 1: yq: not found", ""),
        ],
    ),
    "not executable": (
        ("./scripts/seed.sh", "bash: ./scripts/seed.sh: Permission denied"),
        ["bash scripts/seed.sh"],
        [
            ("scripts/seed.sh", "/bin/sh: 1: scripts/seed.sh: Permission denied", "bash scripts"),
            ("touch /etc/shop", "touch: cannot touch '/etc/shop': Permission denied", ""),
        ],
    ),
    "build tags": (
        ("go test ./...", _CGO.format("db", 14, "undefined: sqlite3.Open")),
        ["go test -tags sqlite ./..."],
        [
            ("go test ./store", _CGO.format("open", 88, "undefined: sqlite3.Open"), "-tags"),
            ("go test ./...", _CGO.format("db", 14, "undefined: orders.Total"), ""),
        ],
    ),
    "stale lock": (
        ("./migrate up", _LOCKED.format("Mar 02 10:00:01", 311, "run-8f31", 5003)),
        ["./migrate unlock", "./migrate up"],
        [
            ("./migrate up", _LOCKED.format("Apr 19 07:12:40", 87, "run-02ce", 5011), "unlock"),
            ("./migrate up", "[Mar 02 10:00:01] worker 311: could not parse 0007_tax.sql", ""),
        ],
    ),
    "missing file": (
        ("python serve.py", _ABSENT.format("/srv/a/config/local.toml")),
        ["cp config/example.toml config/local.toml", "python serve.py"],
        [
            ("python serve.py", _ABSENT.format("/srv/b/config/local.toml"), "example.toml"),
            ("python serve.py", _ABSENT.format("/srv/a/data/prices.csv"), ""),
        ],
    ),
    "old compiler": (
        ("cargo build", _RUST.format("clap v4.5.1")),
        ["cargo +stable build"],
        [
            ("cargo test", "   Compiling libc v0.2.1\n" + _RUST.format("clap v4.5.4"), "+stable"),
            ("cargo build", "error[E0432]: unresolved import `clap::Parser`", ""),
        ],
    ),
    "port taken": (
        ("flask run", _PORT.format("10:00:01", 98, "Address already in use")),
        ["flask run --port 5050"],
        [
            ("flask run", _PORT.format("18:31:07", 98, "Address already in use"), "5050"),
            ("flask run", _PORT.format("10:00:01", 99, "Cannot assign requested address"), ""),
        ],
    ),
    "another runner": (
        ("pytest", "pytest: error: unrecognized arguments: --cov=shop"),
        ["make test"],
        [("pytest -x", "pytest: error: unrecognized arguments: --cov=shop", "make test")],
    ),
    "green after an edit": (("pytest", _ASSERT), ["edit", "pytest -x"], [("pytest", _ASSERT, "")]),
    "green after a shell edit": (
        ("pytest", _ASSERT),
        ["sed -i s/7/21/ billing/tax.py", "uv run pytest"],
        [("pytest", _ASSERT, "")],
    ),
    "green after an edit a turn later": (
        ("pytest", _ASSERT),
        ["next turn", "edit", "ruff format", "pytest"],
        [("pytest", _ASSERT, "")],
    ),
    "flaky": (("pytest", _ASSERT), ["pytest -q"], [("pytest", _ASSERT, "")]),
    "other tests pass": (("pytest", _ASSERT), ["pytest tests/ids.py"], [("pytest", _ASSERT, "")]),
    "failure hidden": (("pytest", _ASSERT), ["pytest 2>&1 | tail -5"], [("pytest", _ASSERT, "")]),
    "never mended": (
        ("npm test", "Error: Cannot find module 'left-pad'"),
        ["npm --version", "npm run lint"],
        [("npm test", "Error: Cannot find module 'left-pad'", "")],
    ),
}
