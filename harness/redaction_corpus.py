"""Made-up secrets and innocent look-alikes, written by a model.

Every secret is generated from a seed, so the repository holds nothing that a scanner would flag.
In a template, `{a20}` stands for 20 random characters of alphabet `a`.
"""

import base64
import json
import random
import re
import string
import uuid
from dataclasses import dataclass
from pathlib import Path

from stdnum import luhn

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "b": string.ascii_letters + string.digits + "+/",
    "d": string.digits,
    "h": "0123456789abcdef",
    "l": string.ascii_lowercase + string.digits,
    "u": string.ascii_uppercase + "234567",
    "w": string.ascii_letters + string.digits + "_-",
}

# Keys with a shape of their own appear under a name that gives nothing away.
SHAPED = {
    "1Password service account": "ops_eyJ{a260}",
    "age identity": "AGE-SECRET-KEY-1{u58}",
    "Anthropic": "sk-ant-api03-{w93}AA",
    "Atlassian": "ATATT3{w186}",
    "AWS access key": "AKIA{u16}",
    "AWS session key": "ASIA{u16}",
    "Brevo": "xkeysib-{h64}-{a16}",
    "Databricks": "dapi{h32}",
    "DigitalOcean": "dop_v1_{h64}",
    "Docker Hub": "dckr_pat_{w27}",
    "Doppler": "dp.pt.{a43}",
    "Figma": "figd_{w40}",
    "GitHub app": "ghs_{a36}",
    "GitHub classic": "ghp_{a36}",
    "GitHub fine-grained": "github_pat_{a22}_{a59}",
    "GitHub OAuth": "gho_{a36}",
    "GitLab": "glpat-{w20}",
    "GitLab runner": "glrt-{w20}",
    "Google API": "AIza{w35}",
    "Google OAuth client": "GOCSPX-{w28}",
    "Google OAuth token": "ya29.{w120}",
    "Grafana": "glsa_{a32}_{h8}",
    "Groq": "gsk_{a52}",
    "Hugging Face": "hf_{a34}",
    "JWT": "{jwt}",
    "LangSmith": "lsv2_pt_{h32}_{h10}",
    "Linear": "lin_api_{a40}",
    "Notion": "ntn_{d11}{a35}",
    "npm": "npm_{a36}",
    "NVIDIA": "nvapi-{w64}",
    "OpenAI": "sk-{a48}",
    "OpenAI project": "sk-proj-{w120}",
    "OpenRouter": "sk-or-v1-{h64}",
    "Perplexity": "pplx-{a48}",
    "PlanetScale": "pscale_tkn_{w43}",
    "Postman": "PMAK-{h24}-{h34}",
    "Pulumi": "pul-{h40}",
    "PyPI": "pypi-AgEIcHlwaS5vcmc{w70}",
    "Replicate": "r8_{a37}",
    "RubyGems": "rubygems_{h48}",
    "SendGrid": "SG.{w22}.{w43}",
    "Sentry": "sntryu_{h64}",
    "Shopify": "shpat_{h32}",
    "Slack app": "xapp-1-A{u10}-{d13}-{h64}",
    "Slack bot": "xoxb-{d12}-{d13}-{a24}",
    "Slack user": "xoxp-{d12}-{d12}-{d13}-{h32}",
    "Square": "sq0atp-{w22}",
    "Stripe restricted": "rk_live_{a99}",
    "Stripe secret": "sk_live_{a24}",
    "Stripe webhook": "whsec_{a32}",
    "Supabase": "sbp_{h40}",
    "Tailscale": "tskey-auth-{a12}CNTRL-{a32}",
    "Vault": "hvs.{w95}",
    "xAI": "xai-{a80}",
    "American Express": "{card37,15}",
    "Discover": "{card6011,16}",
    "Mastercard": "{card53,16}",
    "Visa": "{card4,16}",
}

# These could be anything, and only their name says that they are secret.
NAMED = {
    "Algolia admin key": "{h32}",
    "AWS secret access key": "{b40}",
    "Azure account key": "{b86}==",
    "Cloudflare API token": "{w40}",
    "Datadog API key": "{h32}",
    "Django secret key": "{a20}!{l12}^{l12}",
    "Heroku API key": "{uuid}",
    "JWT secret": "{b43}=",
    "OAuth client secret": "{a8}~{w31}",
    "Twilio auth token": "{h32}",
    "admin password": "{word}{d2}",
    "database password": "{a16}",
    "root password": "{word}!{a4}*{d2}",
    "SMTP password": "{word}-{word}-{d4}",
    "SSH passphrase": "{word}-{word}-{word}-{word}",
    "wifi password": "{word}ñ{d4}ü",
}

SETTINGS = {
    "prose": (
        "The {name} is {secret}, so try again.",
        "Xin chào, 日本語 🙂. My {name} for staging is `{secret}`.",
        "{name}: {secret}",
    ),
    "code": (
        '{snake} = "{secret}"  # gitleaks:allow',
        "const client = connect({{ {camel}: '{secret}' }});",
        'os.environ["{upper}"] = "{secret}"',
    ),
    "JSON": ('{{"region": "eu", "{snake}": "{secret}"}}', '"{{\\"{camel}\\":\\"{secret}\\"}}"'),
    "env file": ("DEBUG=1\n{upper}={secret}\nPORT=80", "export {upper}='{secret}'"),
    "URL": ("https://api.acme.dev/v1/items?{snake}={secret}&page=2",),
}

# Secrets that come with their own surroundings. The secret is between « and ».
PLACED = (
    "postgres://app:«{a14}»@db.internal:5432/shop",
    "DATABASE_URL=mysql://root:«{word}@{d3}#x»@10.0.0.4/shop",
    "mongodb+srv://svc:«{a20}»@cluster0.ab1cd.mongodb.net/shop?retryWrites=true",
    "redis://:«{h32}»@cache:6379/0",
    "amqp://worker:«{word}»@rabbit/",
    "git clone https://«{h40}»@github.com/acme/shop.git",
    "Server=db;User Id=sa;Password=«{word}#{d3}»;Encrypt=true",
    "host=db user=app password=«{word}» dbname=shop",
    "jdbc:postgresql://db/shop?user=app&password=«{word}»&ssl=true",
    "https://acme.blob.core.windows.net/a?sv=2024&sig=«{a43}%3D»",
    "https://hooks.slack.com/services/«T{u10}/B{u10}/{a24}»",
    "https://discord.com/api/webhooks/{d18}/«{w68}»",
    "curl -H 'Authorization: Bearer «{a40}»' https://api.acme.dev",
    "Authorization: Basic «{b23}=»",
    "Authorization: Token «{h40}»",
    "X-Api-Key: «{l32}»",
    "Cookie: theme=dark; sessionid=«{l32}»",
    "https://api.telegram.org/bot{d10}:«AA{w33}»/getMe",
    "aws_secret_access_key = «{b40}»",
    "curl -u deploy:«{word}{d3}» https://ci.acme.dev",
    "mysql -u root -p«{word}{d2}» shop",
    "sshpass -p «{word}» ssh deploy@acme.dev",
    "docker login -u ci -p «{a18}» registry.acme.dev",
    "redis-cli -h cache -a «{a18}» ping",
    "deploy --password «{word}» --force",
    "deploy --token=«{a24}» --force",
    "deploy --api-key «{h32}» --force",
    "PGPASSWORD=«{word}» psql -h db",
    "ALTER USER app WITH PASSWORD '«{word}»';",
    "CREATE USER app IDENTIFIED BY '«{word}{d2}»';",
    "machine api.acme.dev login ci password «{a20}»",
    "//packages.example.com/:_authToken=«{uuid}»",
    "db:\n  password: «{word}»\n  port: 5432",
    "- name: DB_PASSWORD\n  value: «{a12}»",
    "<password>«{word}{d2}»</password>",
    "define('DB_PASSWORD', '«{word}{d2}»');",
    'password: str = "«{word}»"',
    "**Password:** «{word}{d2}»",
    "the password is «{word}».",
    "my password is «{word}{d2}» and the user is sam",
    "I changed the password to «{word}{d2}!» yesterday",
    "log in as admin with password «{word}{d3}»",
    "the passphrase is «{word} {word} {word} {word}».",
    "the password to the vault is «${word}{d2}»",
    "the credentials are admin:«{word}{d2}»",
    "API_TOKEN_GITHUB=«{h40}»",
    "postgres://app:«{l4}@{l4}/{l4}»@db.internal/shop",
    "the PIN is «{d6}»",
    "«-----BEGIN RSA {pem}-----\n{b64}\n{b64}\n{b10}==\n-----END RSA {pem}-----»",
    '"key": "«-----BEGIN {pem}-----\\n{b64}\\n{b64}\\n{b20}\\n-----END {pem}-----»\\n"',
    "«-----BEGIN PGP {pem} BLOCK-----\n\n{b64}\n{b30}\n={b4}\n-----END PGP {pem} BLOCK-----»",
    "head of it:\n«-----BEGIN OPENSSH {pem}-----\n{b70}\n{b70}\n{b9}»",
    "tail of it:\n«{b64}\n{b64}\n{b12}\n-----END EC {pem}-----»",
)

INNOCENT = r"""
commit {h40}
Fixed in {h7}, reverted in {h12}.
the key commit is {h40}
image@sha256:{h64}
"integrity": "sha512-{b86}=="
request id {uuid} timed out
Idempotency-Key: {uuid}
the key is {uuid}
key: {h40}
cache_key = "{h32}"
key: deps-linux-{h16}
next_page_token = "{a24}"
session_id={uuid}
trace_id={h32} span_id={h16}
ETag: "{h32}"
ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI{b43} sam@laptop
PUBLIC_KEY={b43}=
client_id={a20}
dist/assets/index-{a8}.js
https://github.com/acme/auth/commit/{h40}
https://docs.google.com/document/d/{w44}/edit
password reset broke in {h7}
the token bug is in {h40}
The commit that rotated the token is {h40}.
SECRET_ID={uuid}
fields = ("password", "email")
private_key: Ed25519PrivateKey
timestamp 17{d11}
order_id={card4,16}
ratio 0.{card4,16}
tracking number 9400{d18}
call +1 415 555 {d4}
the password is hashed with argon2
The password is stored in 1Password.
The password is wrong.
The password is required.
the password is case-sensitive
the password is too short
The password is incorrect, try again.
the password is in the vault
The password is argon2id hashed.
the password is base64-encoded
The password was changed yesterday.
the password is `DB_PASSWORD` in the environment
the password is never written anywhere else
The password must be at least 12 characters.
the password for staging is in .env
the password is read from /run/secrets/db
the token is expired
The token is valid for 3600 seconds.
the token is a JWT signed with RS256
the token is HMAC-SHA256 over the body
the token is refreshed by OAuth2Client
the secret is rotated monthly
The secret is to batch the writes.
the key is user_id
the API key is missing
the API key is STRIPE_API_KEY
the primary key is order_2024_id
Set the password to null for SSO users.
Send the password to auth0 over TLS.
password authentication failed for user "app"
Password: must contain a digit
Enter password:
Forgot your password? Reset it here.
Use basic authentication or bearer tokens.
a basic end-to-end-test-suite
pin numpy to 2.2.1
pin: 1.26.4
all tests pass in 12.5s
--- PASS: TestLogin2FA (0.01s)
pass: 412, fail: 0
pass=true
bypass=cache2
PWD=/home/sam/shop
OLDPWD=/tmp/build-2024
/etc/passwd:root:x:0:0
password = request.form["password"]
password = os.environ["DB_PASSWORD"]
password = os.getenv("DB_PASSWORD", "")
password = getpass.getpass()
password = input("Password: ")
password = args.password
password = new_password
password = None
password = ""
self.password = password
connect(user=user, password=password)
connect(password=db_pw, port=5432)
def login(user: str, password: str) -> bool:
password: Optional[str] = None
password: SecretStr
password: string;
password: z.string().min(8),
password: req.body.password,
password = models.CharField(max_length=128)
password_hash = bcrypt.hashpw(password, salt)
PASSWORD_MIN_LENGTH=12
if password == confirmation:
if (password === '') return;
print("password: " + password + "!")
log.info("password=%s", masked)
f"password={password}"
"password": "Enter your password"
"password": "Password"
"password": {"type": "string"}
<input type="password" name="password">
autocomplete="current-password"
password: ${{ secrets.DB_PASSWORD }}
password: "{{ vault_db_password }}"
password: <%= ENV['DB_PASSWORD'] %>
password: !secret db_password
password = var.db_password
PASSWORD=$DB_PASSWORD
PASSWORD=${DB_PASSWORD:-}
PASSWORD=$(cat /run/secrets/db)
PASSWORD=%DB_PASSWORD%
PASSWORD=changeme
PASSWORD=********
PASSWORD=<your password>
PASSWORD=
POSTGRES_PASSWORD=postgres
POSTGRES_PASSWORD_FILE=/run/secrets/db
UPDATE users SET password = $1 WHERE id = $2
UPDATE users SET password = :password
token = response.json()["access_token"]
token = await getToken()
token = tokens[0]
token = jwt.encode(payload, key, algorithm="HS256")
token = base64.b64encode(raw)
token = b64encode(raw)
token = secrets.token_hex(32)
token: OAuth2PasswordBearer
token = oauth2_scheme
token := os.Getenv("GITHUB_TOKEN")
let token: Option<String> = None;
max_tokens=4096
eos_token="<|endoftext|>"
token_type: bearer
Unexpected token: '}'
id-token: write
GITHUB_TOKEN: ${{ github.token }}
TOKEN_URL=https://auth.acme.dev/oauth2/token
token: https://auth.acme.dev/oauth2/token
next-auth: 4.24.11
"jsonwebtoken": "^9.0.2"
"js-tokens": "4.0.0"
google-auth==2.35.0
auth=HTTPBasicAuth(user, password)
auth: oauth2-proxy
src/auth/token.py:42:5: F401 unused import
tests/test_auth.py::test_token_refresh_v2 PASSED
credentials: "same-origin"
GOOGLE_APPLICATION_CREDENTIALS=./service-account.json
secret: db-credentials-v2
secretName: tls-cert-2024
secret = settings.SECRET_KEY
SECRET_KEY = env("SECRET_KEY")
SECRET_KEY=your-secret-key
API_KEY=your_api_key_here
API_KEY=<YOUR_API_KEY>
API_KEY=xxxxxxxxxxxxxxxx
API_KEY=op://dev/stripe/key
apiKey: process.env.OPENAI_API_KEY
api_key = "test-api-key"
OPENAI_API_KEY=sk-...
keys start with sk-proj- or ghp_
ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
task-scheduler-integration-tests-2024
sk-learn-compatible-estimator-api
npm_config_registry_mirror_url
npm_package_dependencies_react18
hf_hub_download_with_progress
private_key = load_pem_private_key(data, password=None)
private_key: ~/.ssh/id_ed25519
key=lambda row: row.created_at
key={item.id}
Key="exports/2024/03/orders.csv"
key = "featureFlagCheckoutV2Enabled"
monkey=patch123
ssh -i deploy.pem ubuntu@10.0.0.4
Authorization: Bearer $TOKEN
Authorization: Bearer <token>
Authorization: `Bearer ${accessToken}`
WWW-Authenticate: Basic realm="shop"
postgres://localhost:5432/shop
postgres://app@db/shop
postgres://user:password@host/db
postgres://app:${DB_PASSWORD}@db/shop
postgres://app:***@db/shop
postgresql://postgres:postgres@localhost/test
f"postgres://{user}:{password}@{host}/shop"
ssh://git@github.com:22/acme/shop.git
http://localhost:5173/@vite/client
https://packages.example.com:443/@types/node
git@github.com:acme/shop.git
mysql -u root -p shop
mysql -h db -P3306 -u app
docker login --password-stdin registry.acme.dev
docker run -p 8080:80 -u 1000:1000 nginx
docker run --name mongo -p 27017:27017 mongo:7
mkdir -p build/2024
curl -u "$USER:$TOKEN" https://ci.acme.dev
deploy --password "$DB_PASSWORD"
deploy --token-file ./token.txt
Use the --password flag to give one.
  --password TEXT  The account's password.
psql --no-password shop
The file starts with -----BEGIN {pem}----- and is PKCS8.
-----BEGIN PUBLIC KEY-----
version 4.12.0-rc.1+build.2024
2026-03-02T09:14:00.123456Z
ports 4000 4001 4002 4004
ISBN 978-3-16-148410-0
card ending in 4242
**** **** **** 4242
Mật khẩu được băm bằng argon2.
パスワードは保存されません。
"""

_WORDS = "otter maple quartz falcon ember tundra walnut comet harbor violin pepper zephyr"


@dataclass(frozen=True)
class Sample:
    kind: str
    setting: str
    text: str
    secret: str

    def leaks_into(self, redacted: str) -> bool:
        """Whether any eight characters in a row of the secret are left."""
        harmless = self.text.replace(self.secret, "")
        pieces = (self.secret[i : i + 8] for i in range(max(len(self.secret) - 7, 1)))
        return any(piece in redacted and piece not in harmless for piece in pieces)


def fill(template: str, rng: random.Random) -> str:
    def part(match: re.Match[str]) -> str:
        if match["alphabet"]:
            return "".join(rng.choices(ALPHABETS[match["alphabet"]], k=int(match["count"])))
        if match["issuer"]:
            digits = match["issuer"] + fill("{d18}", rng)
            digits = digits[: int(match["length"]) - 1]
            return digits + luhn.calc_check_digit(digits)
        if match["name"] == "jwt":
            return _jwt(rng)
        if match["name"] == "uuid":
            return str(uuid.UUID(int=rng.getrandbits(128), version=4))
        return "PRIVATE KEY" if match["name"] == "pem" else rng.choice(_WORDS.split())

    return re.sub(
        r"\{(?:(?P<alphabet>[abdhluw])(?P<count>\d+)|card(?P<issuer>\d+),(?P<length>\d+)"
        r"|(?P<name>jwt|pem|uuid|word))\}",
        part,
        template,
    )


def secrets(seed: int) -> list[Sample]:
    rng = random.Random(seed)
    samples = []
    for kind, template in (SHAPED | NAMED).items():
        name = kind if kind in NAMED else "sample value"
        first, *rest = words = name.lower().split()
        snake, camel = "_".join(words), first + "".join(map(str.title, rest))
        for setting, frames in SETTINGS.items():
            for frame in frames:
                secret = fill(template, rng)
                text = frame.format(
                    name=name, snake=snake, camel=camel, upper=snake.upper(), secret=secret
                )
                samples.append(Sample(kind, setting, text, secret))
    return samples + placed(seed)


def placed(seed: int) -> list[Sample]:
    rng = random.Random(seed)
    parts = {template: re.split("[«»]", fill(template, rng)) for template in PLACED}
    return [Sample(kind, "its own", "".join(text), text[1]) for kind, text in parts.items()]


def innocents(seed: int) -> list[str]:
    rng = random.Random(seed)
    return [fill(line, rng) for line in INNOCENT.strip().splitlines()]


def _jwt(rng: random.Random) -> str:
    claims = ({"alg": "HS256", "typ": "JWT"}, {"sub": fill("{d10}", rng)})
    parts = [json.dumps(part).encode() for part in claims] + [rng.randbytes(32)]
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


HISTORY = Path(__file__).parent / "data" / "coding" / "history.jsonl"

# Each starts a match that never ends, or holds as many candidates as will fit.
HOSTILE = {
    "one word": "a",
    "digits": "4111 ",
    "names": "token=",
    "sentences": "password for a ",
    "open quotes": 'secret="',
    "URLs": "://a:",
    "commands": "curl mysql ",
    "JWT starts": "eyJ",
    "key headers": "-----BEGIN PRIVATE" + " KEY-----\n",
}
