"""Who may see a repository's pages."""

import re
from http.cookies import SimpleCookie
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest

from bot.model.timing import Timing
from bot.settings import Settings
from bot.web.server import build_app
from tests.harness import ROOT, logs, on_both_databases, request
from tests.simulator import PASS

SECRETS = ("skunkworks", "test_hidden_feature")
TRACKERS_ROUTES = {"uploads", "disabled-tests"}


def filled(github, bot, **options):
    repo = github.create_repo(SECRETS[0], **options)
    repo.push().run({"test": PASS})
    repo.push().run({"test": logs.pytest(SECRETS[1])})
    repo.open_pull().run({"test": logs.pytest(SECRETS[1])})
    bot.roll_up()
    return repo


def status(bot, repo, **options):
    return bot.get(f"/{repo.full_name}", **options).status


def every_route(owner, name):
    """The method and a path for each route that the server registers."""
    services = SimpleNamespace(timing=Timing(), now=lambda: SimpleNamespace(timestamp=int))
    for route in build_app(services, Settings(), None).router.routes():
        path = route.resource.canonical.format(owner=owner, repo=name, number=1)
        if route.method != "HEAD":
            yield route.method, path


def signed_in(bot, github, login, came_from="", host=None):
    """Go through GitHub's sign-in as a browser would. Returns the last response and its cookie."""
    github.browser_user = login
    started = bot.get("/-/sign-in", headers={"Referer": came_from, **(host or {})})
    return finished(bot, started, cookie_of(started))


def finished(bot, started, cookie):
    fields = re.findall(
        r'name="(\w+)" value="([^"]*)"', request("GET", started.headers["Location"]).text
    )
    query = "&".join(map("=".join, fields))
    ended = bot.get(f"/-/signed-in?{query}", headers=cookie)
    return ended, cookie_of(ended)


def cookie_of(response):
    (cookie,) = SimpleCookie(response.headers["Set-Cookie"]).values()
    return {"Cookie": f"{cookie.key}={cookie.coded_value}"}


def test_every_route_hides_a_private_repository_from_a_stranger(bot, github):
    repo = filled(github, bot, private=True)
    ((test_id,),) = bot.query("SELECT id FROM tests WHERE repo_id = :id", id=repo.id)
    reader = github.personal_token("maintainer")
    strangers = [
        {},
        {"token": github.personal_token("mallory")},
        {"token": "ghp_revoked"},
        {"headers": signed_in(bot, github, "mallory")[1]},
        {"headers": {"Cookie": "whyred=forged"}},
        {"headers": {"Cookie": b"whyred=\xff\xfe"}},
    ]
    walked = zip(every_route(repo.owner, repo.name), every_route(repo.owner, "absent"), strict=True)
    pages_of_the_repository = 0
    for (method, path), (_, absent_path) in walked:
        url, absent_url = (f"{bot.url}{it}?id={test_id}" for it in (path, absent_path))
        its_own = path != absent_path
        if its_own and method == "GET":
            assert request(method, url, token=reader).status == 200, path
            pages_of_the_repository += 1
        for stranger in strangers:
            seen = request(method, url, **stranger)
            shown = f"{seen.headers}{seen.text}"
            assert seen.status < 500, path
            assert not any(word in shown for word in (*SECRETS, f"{repo.owner}/")), path
            if its_own:
                absent = request(method, absent_url, **stranger)
                assert (seen.status, seen.body) == (absent.status, absent.body), path
                is_accepted = method == "GET" and stranger.get("token") != "ghp_revoked"
                assert seen.status == (404 if is_accepted else 401), path
    assert pages_of_the_repository >= 13


def test_the_manual_lists_every_json_route_and_its_fields(bot, github):
    repo = filled(github, bot)
    ((test_id,),) = bot.query("SELECT id FROM tests WHERE repo_id = :id", id=repo.id)
    table = (ROOT / "docs" / "api.md").read_text().partition("\n## ")[0]
    rows = re.findall(r"^\| (?:`(/\S+)` )?\|.*\|(.*)\|$", table, re.MULTILINE)
    documented = {
        f"/api/repos{path}".replace("OWNER/REPO", repo.full_name).replace("/N", "/1"): fields
        for path, fields in rows
    }
    routes = {path for _, path in every_route(repo.owner, repo.name) if path.startswith("/api/")}
    assert {path.rpartition("/")[2] for path in routes ^ {*documented}} == {
        *TRACKERS_ROUTES,
        "openapi.json",
    }
    for path, fields in documented.items():
        assert {*re.findall(r"\w+", fields)} <= {*bot.get(f"{path}?id={test_id}").json()}, path


def test_a_reader_finds_a_private_repository_in_the_list(bot, github):
    repo = github.create_repo(private=True)
    bot.settle()
    path = f"/api/repos?q={repo.full_name.upper()}"
    listed = bot.get(path, token=github.personal_token("maintainer")).json()["repos"]
    assert [it["repo"]["full_name"] for it in listed] == [repo.full_name]
    assert bot.get(path).json()["repos"] == []


def test_rules_inherited_from_a_private_repository_are_shown_only_to_its_readers(bot, github):
    rules = {".github/whyred.yml": f"flaky: [{{id: inner, match: {SECRETS[0]}}}]"}
    home = github.create_repo(".github", private=True, files=rules)
    repo = github.create_repo(owner=home.owner)
    bot.settle()

    def shown(**options):
        return SECRETS[0] in bot.get(f"/api/repos/{repo.full_name}/rules", **options).text

    assert shown(token=github.personal_token("maintainer"))
    assert not shown()
    assert not shown(token=github.personal_token("mallory"))
    home.set_private(False)
    bot.settle()
    assert shown()

    home.set_private()
    home.rename("retired")
    bot.settle()
    assert not shown()


def test_rules_inherited_from_a_public_repository_without_the_app_are_shown(bot, github):
    rules = {".github/whyred.yml": "flaky: [{id: open, match: boom}]"}
    home = github.create_repo(".github", installed=False, files=rules)
    repo = github.create_repo(owner=home.owner)
    bot.settle()
    assert "boom" in bot.get(f"/api/repos/{repo.full_name}/rules").text


def test_what_a_token_saw_before_the_app_came_does_not_outlast_turning_private(bot, github):
    repo, token = github.create_repo(installed=False), github.personal_token("mallory")
    assert status(bot, repo, token=token) == 404
    repo.set_private()
    github.install(repo)
    bot.settle()
    assert status(bot, repo, token=token) == 404


def test_an_outage_of_github_does_not_tell_private_from_absent(bot, github):
    repo, token = github.create_repo(private=True), github.personal_token("mallory")
    bot.settle()
    github.faults.fail("GET /repos/", status=502, times=100)
    private, absent = (bot.get(f"/{repo.owner}/{name}", token=token) for name in (repo.name, "no"))
    assert (private.status, private.body) == (503, absent.body)


@on_both_databases
def test_a_repository_that_turns_private_closes_at_once(bot, github, repo):
    assert status(bot, repo) == 200
    github.faults.fail("GET /repos/", status=403, times=100)
    repo.set_private()
    bot.settle()
    assert status(bot, repo) == 404
    assert bot.get(f"/api/repos?q={repo.full_name}").json()["repos"] == []
    github.faults.clear()
    repo.set_private(False)
    bot.settle()
    assert status(bot, repo) == 200


def test_a_late_webhook_does_not_reopen_it(bot, github, repo):
    with github.webhooks.held(reverse=True):
        repo.set_private(False)
        repo.open_pull()
        repo.set_private()
    bot.settle()
    assert status(bot, repo) == 404


def test_a_repository_known_only_from_a_late_webhook_is_closed(bot, github):
    with github.webhooks.muted():
        repo = github.create_repo()
    with github.webhooks.held():
        repo.open_pull()
        repo.private = True
    bot.settle()
    assert status(bot, repo) == 404


def test_access_is_checked_again_within_minutes(start_bot, github):
    bot = start_bot(timing={"installations_interval": 1e6})
    public, private = github.create_repo(), github.create_repo(private=True)
    unreachable, token = github.create_repo(), github.personal_token("maintainer")
    bot.settle()
    assert (status(bot, public), status(bot, private, token=token)) == (200, 200)

    with github.webhooks.muted():
        public.set_private()
    del private.collaborators["maintainer"]
    bot.advance(minutes=3)
    assert (status(bot, public), status(bot, private, token=token)) == (404, 404)

    github.faults.fail(f"GET /repos/{unreachable.full_name}$", status=502, times=100)
    assert status(bot, unreachable) == 200
    bot.advance(minutes=15)
    assert status(bot, unreachable) == 503


def test_the_home_page_quotes_no_log_on_an_old_word_that_a_repository_is_public(start_bot, github):
    bot = start_bot(timing={"installations_interval": 1e6})
    repos = [github.create_repo() for _ in range(2)]
    for repo in repos:
        repo.push().run({"test": logs.pytest(f"test_of_{repo.owner}")})
    bot.roll_up()
    with github.webhooks.muted():
        repos[0].set_private()
    bot.advance(minutes=3)
    home = bot.get("/api/repos").json()
    assert [cause["repos"][0]["repo"] for cause in home["causes"]] == [repos[1].full_name]
    assert home["repos"][-1]["trunk"]["red_seconds"] > 60


def test_the_operator_can_close_public_pages(start_bot, github):
    address = {"WHYRED_PUBLIC_URL": "https://example.org/ci"}
    bot = start_bot(env={"WHYRED_PUBLIC_PAGES": "false", **address})
    repo, token = github.create_repo(), github.personal_token("passer-by")
    bot.settle()
    assert (status(bot, repo), status(bot, repo, token=token)) == (404, 200)
    assert bot.get("/api/repos").json()["repos"] == []
    assert f'href="/ci/{repo.full_name}/tests"' in bot.get(f"/{repo.full_name}", token=token).text
    host = {"Host": "example.org"}
    cookie = bot.get("/-/sign-in", headers=host).headers["Set-Cookie"]
    assert re.match("__Host-whyred=.*Secure", cookie)
    on_another_name = bot.get("/-/sign-in").headers["Location"]
    assert on_another_name.startswith("https://example.org/ci/-/sign-in?from=")

    repo.set_private()
    bot.settle()
    assert status(bot, repo, token=token) == 404

    _, cookie = signed_in(bot, github, "maintainer", host=host)
    another = bot.spawn(worker=False)
    assert request("GET", f"{another.url}/{repo.full_name}", headers=cookie).status == 200


@pytest.mark.parametrize(
    ("came_from", "goes_to"),
    [
        ("http://127.0.0.1/acme/shop/test?id=3", "/acme/shop/test?id=3"),
        ("https://example.org/elsewhere", "/elsewhere"),
        ("http://127.0.0.1//example.org", "/"),
        ("http://127.0.0.1/\\example.org", "/"),
        ("http://127.0.0.1/..//example.org", "/"),
        ("http://127.0.0.1/-/signed-in?code=1", "/"),
        ("", "/"),
    ],
)
def test_sign_in_returns_only_to_this_site(bot, github, came_from, goes_to):
    response, _ = signed_in(bot, github, "maintainer", came_from)
    assert (response.status, response.headers["Location"]) == (302, goes_to)


def test_sign_in_on_another_host_name_moves_to_the_public_one_first(bot, github):
    github.browser_user = "maintainer"
    moved = bot.get("/-/sign-in", headers={"Host": "localhost", "Referer": "http://localhost/a/b"})
    begun = request("GET", moved.headers["Location"])
    assert moved.headers["Location"].startswith(bot.url)
    assert finished(bot, begun, cookie_of(begun))[0].headers["Location"] == "/a/b"


def test_two_tabs_sign_in_at_once_and_each_returns_to_its_page(bot, github):
    github.browser_user = "maintainer"
    first = bot.get("/-/sign-in", headers={"Referer": f"{bot.url}/a/b"})
    second = bot.get("/-/sign-in", headers={"Referer": f"{bot.url}/c/d", **cookie_of(first)})
    ended, cookie = finished(bot, first, cookie_of(second))
    assert ended.headers["Location"] == "/a/b"
    assert finished(bot, second, cookie)[0].headers["Location"] == "/c/d"


@on_both_databases
def test_a_copy_of_the_cookie_ends_with_the_session(bot, github):
    repo = github.create_repo(private=True)
    bot.settle()
    _, cookie = signed_in(bot, github, "maintainer")
    assert status(bot, repo, headers=cookie) == 200
    request("POST", f"{bot.url}/-/sign-out", headers=cookie)
    assert status(bot, repo, headers=cookie) == 404
    assert status(bot, repo, headers=signed_in(bot, github, "maintainer")[1]) == 200


def test_sign_in_must_end_in_the_browser_that_began_it(bot):
    started = bot.get("/-/sign-in")
    (state,) = parse_qs(urlsplit(started.headers["Location"]).query)["state"]
    assert "HttpOnly" in started.headers["Set-Cookie"]
    for query, headers, refusal in [
        (f"code=1&state={state}", {}, "did not start in this browser"),
        ("code=1&state=", {}, "did not start in this browser"),
        ("code=1&state=%C3%A9", cookie_of(started), "did not start in this browser"),
        (f"code=1&state={state}", cookie_of(started), "GitHub did not sign you in"),
        (f"error=access_denied&state={state}", cookie_of(started), "GitHub did not sign you in"),
    ]:
        response = bot.get(f"/-/signed-in?{query}", headers=headers)
        assert response.status == 403
        assert refusal in response.text


@pytest.mark.parametrize("path", ["/", "/no/such", "/api/repos", "/docs/verdicts"])
def test_every_answer_has_the_strict_policy(bot, path):
    headers = bot.get(path).headers
    assert headers["Content-Security-Policy"].startswith("default-src 'none';")
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert (headers["Cache-Control"], headers["X-Content-Type-Options"]) == ("no-store", "nosniff")
