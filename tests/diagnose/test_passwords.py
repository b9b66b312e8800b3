"""Passwords have no shape, so they are known by their place: in one line, or over several."""

import pytest

from bot.diagnose import chunks
from bot.diagnose.redact import redact
from tests.diagnose.reading import job, read, read_job, work

IN_ONE_LINE = [
    "Command '['docker', 'login', '-u', 'ci', '-p', '{}']' returned non-zero exit status 1.",
    "['curl', '-u', 'ci:{}', 'https://example.org']",
    "['mysql', '-uroot', '-p{}', 'shop']",
    "Command '['mysql', '-p{}']' timed out",
    "Command 'docker login -p {}' returned non-zero exit status 1.",
    "('helm', 'registry', 'login', 'example.org', '--password', '{}')",
    '["redis-cli","-a","{}","ping"]',
    r'"[\"sshpass\", \"-p\", \"{}\", \"ssh\"]"',
    "Cannot run [docker, login, -p, {}, example.org]",
    "/opt/tools/sqlcmd -S db -U sa -P {} -Q 'select 1'",
    "sqlcmd.exe -P '{}' -S db",
    "curl -sSu ci:{} https://example.org",
    "curl --user=ci:{} https://example.org",
    "ldapsearch -x -w {} -b dc=shop",
    "mariadb-dump -p'{}' shop",
    "shopctl push -u ci -p {} example.org",
    "echo {} | docker login -u ci --password-stdin",
    "printf '%s' '{}' | sudo -S make install",
    "docker login --password-stdin <<< {}",
    "GET https://example.org/weather?q=Oslo&appid={} gave 401",
    "CREATE ROLE ci WITH LOGIN PASSWORD '{}';",
    "alter user ci with encrypted password '{}'",
    "CREATE LOGIN ci WITH PASSWORD = '{}';",
    "CREATE LOGIN ci WITH PASSWORD = N'{}';",
    "CREATE USER 'ci'@'%' IDENTIFIED BY '{}';",
    "ALTER USER ci IDENTIFIED WITH mysql_native_password BY '{}';",
    "CREATE USER ci IDENTIFIED BY {};",
    "SET PASSWORD FOR ci = PASSWORD('{}');",
    r"+ psql -c 'ALTER ROLE ci PASSWORD '\''{}'\'''",
    r"['psql', '-c', 'ALTER ROLE ci PASSWORD \'{}\'']",
    "npm config set //example.org/:_authToken {}",
    "['npm', 'config', 'set', '//example.org/:_authToken', '{}']",
    "yarn config set npmAuthToken {}",
    "mvn sonar:sonar -Dsonar.login={} -q",
    'dotnet sonarscanner begin /d:sonar.login="{}"',
    "jdbc:oracle:thin:shop/{}@db:1521/orders",
    "jdbc:postgresql://db/shop?user=ci&password={}",
    "jdbc:sqlserver://db;user=ci;password={{{}}};encrypt=true",
    "Server=db; Uid=ci; Pwd={}",
    "sqlplus -s shop/{}@orders",
    "[b'docker', b'--config', b'/ci', b'login', b'-p', b'{}']",
    "smbclient -U ci%{} //files/shop",
    "_authToken {}",
    "DB_PW={} make",
    "connecting with password {} to db",
    "PASSWORD={} make",
    "connect(password={}, user=ci)",
    "db.password: {}",
    "get(url, auth=('ci', '{}'))",
    "htpasswd -Bbn ci {} > auth/htpasswd",
    "['htpasswd', '-cb', 'users', 'ci', '{}']",
    "htpasswd -c -B -C 10 -b users ci {} 2>/dev/null",
    "htpasswd -b users ci {}; echo done",
    "Command 'htpasswd -b users ci {}' returned non-zero exit status 1.",
    "cargo login --registry shop {}",
    "vault login -address https://vault1.example.org {}",
    "rabbitmqctl -n node add_user ci {}",
    "composer config -g http-basic.example.org ci {}",
    "mosquitto_passwd -c -b passwords ci {}",
    "rabbitmqctl add_user ci {}",
    "net user ci {} /add",
    "poetry config http-basic.shop ci {}",
    "mc alias set local https://example.org ci {} --api s3v4",
    "vault login -no-print {}",
    "neo4j-admin dbms set-initial-password '{}'",
]
OVER_LINES = [
    "+ echo {}\n+ docker login -u ci --password-stdin example.org",
    "+ helm registry login --password-stdin example.org\n+ echo '{}'",
    "password:\n  {}",
    "++ printf %s {}\n++ base64 -d\n++ gh auth login --with-token",
    "Enter the password for ci:\n{}",
    "DB_PASSWORD\n{}",
    "The first password is\n{}",
    "  db_password: |\n    {}",
    '  "password":\n    "{}",',
    "- name: DB_PASSWORD\n  value: {}",
    "<password>\n  {}\n</password>",
    "deploy --password \\\n  {}",
    "['deploy',\n '--password',\n '{}']",
]


def test_npms_token_may_be_a_plain_word():
    assert redact("//example.org/:_authToken swordfish") == "//example.org/:_authToken ***"


@pytest.mark.parametrize("template", [*IN_ONE_LINE, *OVER_LINES])
def test_a_password_is_known_by_its_place(template):
    for password in ("hunter2", "Xy7(ab", "Tr0ub4dor!3"):
        assert redact(template.format(password)) == template.format("***")


@pytest.mark.parametrize("password", ["Xy7[ab", "abc(12", "(Xy7", "{Xy7", "<Xy7!", "$Xy7", "a;b&c"])
def test_a_password_may_look_like_code(password):
    for template in ("DB_PASSWORD={} make", "password={}", "password: {}", "mysql -p{} shop"):
        assert redact(template.format(password)) == template.format("***")


def test_a_listed_command_may_take_a_line_for_each_argument():
    assert redact("['docker',\n 'login',\n '-p',\n 'hunter2']").endswith(" '***']")


@pytest.mark.parametrize("template", OVER_LINES)
def test_a_password_is_masked_where_the_line_that_tells_is_not_kept(template):
    lines = template.format("hunter2")
    assert "hunter2" not in repr(read_job(lines))
    for lines_between in (4, 5, 17, 18):
        diagnosis = read_job(lines, work(lines_between), "Error: the login was refused")
        assert "hunter2" not in repr(diagnosis)


@pytest.mark.parametrize("template", OVER_LINES[:3])
def test_a_password_is_masked_wherever_a_chunk_ends(template, monkeypatch):
    log = job(work(2), template.format("hunter2"), work(18))
    for size in range(100, 260, 20):
        monkeypatch.setattr(chunks, "CHUNK_SIZE", size)
        assert "hunter2" not in repr(read(log))


@pytest.mark.parametrize(
    "text",
    [
        "mkdir -p build && cargo test -p shop && python -u -m pytest -p no:cacheprovider",
        "docker run -u root -p 8080:80 shop && psql -U ci -p 5432",
        "docker run --name mysql -p 3306:3306 mysql:8",
        "['mysql', '-h', 'db', '-P', '3306', '--port=3306']",
        "cargo test --features login -p shop",
        "pytest tests/login -p no:cacheprovider",
        "curl --user-agent shop:1 https://example.org:8443",
        "the users are identified by their address",
        "Error: vault login failed: permission denied, and the asp.net user was not found",
        "FAILED vault login succeeds with approle and k8s",
        "htpasswd -c users ci && net user ci /delete && cargo login $CRATES_KEY",
        "+ echo Pushing\nPushing\n+ docker login --password-stdin",
        "    if not password:\n        return\n    if password:\n        log_in(password)",
        "DB_PASSWORD=\nHOME=/root",
        "  password:\n    required: true",
        "test_password\ntest_oauth2",
        "PASS=120 FAIL=3, and the password is incorrect",
        "fields = ['name', 'password', 'email']",
        "password = config['db']['password']",
    ],
)
def test_what_only_looks_like_such_a_place_is_left_alone(text):
    assert redact(text) == text
