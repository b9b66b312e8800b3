"""Set-up, sign-in and every page, in Chromium."""

import re
import shlex
import stat

import pytest
from playwright.sync_api import expect

from bot.github.registration import EVENTS, PERMISSIONS
from bot.settings import Settings
from tests.harness import eventually, logs
from tests.harness.waiting import WAIT_TIMEOUT
from tests.simulator import PASS, RUNNING

HOSTILE = """"'></pre></title><script>alert(1)</script><img src=x onerror=alert(2)>{{7*7}}"""
JUNIT = """<testsuite><testcase classname="c" name="&lt;img src=x&gt;">
<failure message="no">&lt;script&gt;alert(3)&lt;/script&gt;</failure></testcase></testsuite>"""

expect.set_options(timeout=WAIT_TIMEOUT * 1000)


@pytest.fixture(autouse=True)
def complaints(page):
    """Script errors, dialogs, breaches of the policy, and requests to any other host."""
    heard = []
    page.set_default_timeout(WAIT_TIMEOUT * 1000)
    page.on("pageerror", heard.append)
    page.on("dialog", lambda dialog: (heard.append(dialog), dialog.dismiss()))
    page.on("console", lambda line: "Security Policy" in line.text and heard.append(line.text))
    page.on("request", lambda sent: "//127.0.0.1:" in sent.url or heard.append(sent.url))
    yield
    assert heard == []


def click(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()


def setup_link(bot):
    return eventually(lambda: re.search(r"http\S+/setup\?token=\S+", bot.log_path.read_text()))[0]


def test_set_up_registers_the_app_and_it_works_at_once(page, start_bot, github):
    repo = github.create_repo(installed=False)
    bot = start_bot(credentials=False, env={"WHYRED_PUBLIC_URL": None})
    for path in ("/setup", "/setup?token=guess", "/-/registered?code=1&state=guess"):
        assert bot.get(path).status == 403
    assert setup_link(bot).partition("=")[2] not in bot.get("/").text

    page.goto(setup_link(bot))
    page.get_by_label("Public URL").fill("http://localhost:8080")
    click(page, "Continue")
    expect(page.get_by_role("alert")).to_contain_text("GitHub cannot reach localhost")
    page.get_by_label("Public URL").fill("https://whyred.example.org/mistyped/")
    click(page, "Continue")
    click(page, "Register for my own account")
    page.wait_for_url(f"{github.web_url}/settings/apps/new?*")
    page.go_back()
    page.get_by_label("organisation").fill("other")
    click(page, "Use this organisation")
    expect(page.get_by_role("button", name="Register for other")).to_be_visible()
    page.get_by_label("organisation").fill("acme")
    click(page, "Register for acme")
    page.wait_for_url(f"{github.web_url}/organizations/acme/settings/apps/new?*")
    click(page, "Create GitHub App")

    shown = dict(line.split("=", 1) for line in shlex.split(page.locator("pre").text_content()))
    assert github.app.manifest["hook_attributes"]["url"].endswith(".org/mistyped/webhook")
    assert (github.app.permissions, github.app.events) == (PERMISSIONS, list(EVENTS))
    saved = Settings(whyred_data_dir=bot.data_dir).credentials()
    from_variables = Settings(**{name.lower(): value for name, value in shown.items()})
    assert from_variables.credentials().private_key == saved.private_key.strip()
    assert shown["GITHUB_WEBHOOK_SECRET"] == saved.webhook_secret == github.app.webhook_secret
    assert stat.S_IMODE((bot.data_dir / "credentials.json").stat().st_mode) == 0o600
    assert bot.get(page.url.removeprefix(bot.url)).headers["Location"].endswith("/")
    assert bot.get(setup_link(bot).removeprefix(bot.url)).status == 404
    assert "installations: none\n         Install it at http" in bot.cli("doctor").stdout

    assert (
        page.evaluate("[...document.styleSheets].map(it => it.cssRules.length > 0)") == [True] * 2
    )
    assert bot.get("/-/address?token=guess").status == 403
    assert f'/{github.app.slug}/installations/new"' in bot.get("/").text
    with page.expect_popup() as opened:
        click(page, "correct the address", "link")
    address = opened.value
    expect(address.locator("h1")).to_have_text("No webhook has arrived yet")
    assert "is working" not in bot.get("/?setup_action=install").text
    address.get_by_label("Public URL").fill("https://whyred.example.org")
    click(address, "Change the address")
    expect(address.get_by_role("status")).to_contain_text("The address is changed")
    assert github.app.webhook_url == "https://whyred.example.org/webhook"
    saved = Settings(whyred_data_dir=bot.data_dir).credentials()
    assert saved.public_url == "https://whyred.example.org"

    # GitHub would go on to the public URL, which leads nowhere here.
    github.app.manifest["setup_url"] = bot.url
    click(page, "Install it on your repositories", "link")
    click(page, "Install")
    page.wait_for_url(f"{bot.url}/**")
    pull = repo.open_pull()
    pull.run({"test": logs.pytest("test_total")})
    bot.roll_up()
    assert f"https://whyred.example.org/{repo.full_name}/pull/1" in pull.sticky.body
    assert github.app.webhook_secret not in bot.log_path.read_text()
    assert "whyred is working" in bot.get("/?setup_action=install").text
    address.get_by_label("Public URL").fill("https://other.example.org")
    click(address, "Change the address")
    expect(address.locator("h1")).to_have_text("whyred is working")
    assert github.app.webhook_url == "https://whyred.example.org/webhook"


def test_signing_in_opens_a_private_repository_and_signing_out_closes_it(page, bot, github):
    repo = github.create_repo(private=True)
    bot.roll_up()
    url = f"{bot.url}/{repo.full_name}/tests"
    assert page.goto(url).status == 404
    click(page, "Sign in with GitHub", "link")
    click(page, "Authorize")
    page.wait_for_url(url)
    expect(page.get_by_role("banner")).to_contain_text(repo.full_name)
    assert page.evaluate("document.cookie") == ""
    click(page, "Sign out")
    page.wait_for_url(f"{bot.url}/")
    assert page.goto(url).status == 404


def test_hostile_text_stays_text_and_fits_a_phone_on_every_page(page, bot, repo):
    failure = logs.pytest((f"test_a[{'x' * 150}<img>]", f"ValueError: {HOSTILE}"))
    rule = f"flaky:\n- id: odd\n  match: never-seen\n  reason: >\n    {HOSTILE}\n"
    repo.push({".github/whyred.yml": rule})
    for _ in range(2):
        repo.push(message=HOSTILE).run({HOSTILE: failure}, HOSTILE)
    repo.open_issue(HOSTILE, labels=["ci: sev"])
    pull = repo.open_pull(HOSTILE)
    run = pull.run({HOSTILE: failure, "slow": RUNNING}, HOSTILE)
    run.upload(f"junit{HOSTILE}", {"junit.xml": JUNIT})
    run.finish({"slow": logs.unrecognised(HOSTILE)})
    pull.head.add_status("other", "failure", "javascript:alert(4)", HOSTILE)
    bot.roll_up()
    eventually(lambda: bot.get(f"/api/repos/{repo.full_name}/rules").json()["unexplained"])
    test_id = bot.get(f"/api/repos/{repo.full_name}/tests").json()["tests"][0]["id"]

    page.set_viewport_size({"width": 360, "height": 700})
    own = ("", "/pulls", f"/pull/{pull.number}", "/tests", f"/test?id={test_id}", "/rules")
    for path in ("/", "/docs/verdicts", *(f"/{repo.full_name}{path}" for path in own)):
        assert page.goto(bot.url + path).status == 200
        assert (HOSTILE in page.locator("main").text_content()) == (repo.name in path), path
        assert page.locator("main script, main img").count() == 0, path
        schemes = page.evaluate("[...document.links].map(link => link.protocol)")
        assert set(schemes) <= {"http:", "https:"}, path
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
        if repo.name in path:
            twin = page.get_by_role("link", name="This page as JSON").get_attribute("href")
            assert bot.get(twin).json()["repo"]["id"] == repo.id

    page.goto(f"{bot.url}/{repo.full_name}/tests")
    page.get_by_role("searchbox").fill(HOSTILE)
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_contain_text("No test matches")
    expect(page.get_by_role("searchbox")).to_have_value(HOSTILE)


def test_a_report_updates_while_jobs_run(page, bot, repo):
    repo.push().run({"a": PASS, "b": PASS})
    pull = repo.open_pull()
    run = pull.run({"a": logs.pytest("test_first"), "b": RUNNING})
    bot.roll_up()
    page.clock.install()
    page.goto(f"{bot.url}/{repo.full_name}/pull/{pull.number}")
    expect(page.locator("#headline")).to_have_text("Fix 1 new failure · 1 running")
    page.locator("#jobs summary").first.click()
    with page.expect_response(lambda response: response.status == 304):
        page.clock.fast_forward(5000)

    run.upload("junit", {"junit.xml": JUNIT})
    run.finish({"b": logs.pytest("test_second")})
    bot.roll_up()
    page.clock.fast_forward(5000)
    expect(page.locator("#headline")).not_to_contain_text("running")
    expect(page.locator("main")).to_contain_text("test_second")
    expect(page.locator("#artifacts")).to_contain_text("1 failed")
    expect(page.locator("#jobs summary").first).to_be_focused()
    expect(page.locator("#jobs").get_by_text("Attempt 1").first).to_be_visible()


def test_a_re_run_keeps_folds_and_a_lost_connection_is_told(page, bot, repo):
    repo.push().run({"a": PASS, "b": PASS})
    pull = repo.open_pull("Round the total")
    run = pull.run({"a": logs.pytest("test_first"), "b": PASS})
    bot.settle()
    page.clock.install()
    page.goto(f"{bot.url}/{repo.full_name}/pull/{pull.number}")
    page.locator("#jobs summary").first.click()
    page.locator("h1").select_text()

    run.rerun_failed({"a": RUNNING})
    bot.settle()
    page.clock.fast_forward(5000)
    expect(page.locator("#headline")).to_have_text("Wait for CI · 1 running")
    run.finish(logs.pytest("test_first"))
    bot.settle()
    page.clock.fast_forward(5000)
    expect(page.locator("#jobs").get_by_text("Attempt 2").first).to_be_visible()
    assert "Round the total" in page.evaluate("getSelection().toString()")

    page.context.set_offline(True)
    page.clock.fast_forward(5000)
    expect(page.locator("#offline")).to_be_visible()
    page.context.set_offline(False)
    page.clock.fast_forward(5000)
    expect(page.locator("#offline")).to_be_hidden()


def test_on_a_phone_the_grid_starts_at_the_failure_and_names_differ(page, bot, repo):
    names = [f"integration tests (ubuntu-latest, python, shard {n:02})" for n in range(30)]
    repo.push().run(dict.fromkeys(names, PASS) | {names[-1]: logs.pytest("test_total")})
    bot.roll_up()
    page.set_viewport_size({"width": 390, "height": 1600})
    page.goto(f"{bot.url}/{repo.full_name}")
    expect(page.locator(".grid tbody a.cell.bad")).to_be_in_viewport()
    assert len(set(page.locator(".grid th.job").all_inner_texts())) == len(names)

    page.locator(".grid tbody a.cell.bad").focus()
    sticky = page.locator(".grid tbody th.commit").first.bounding_box()
    for _ in range(12):
        page.keyboard.press("ArrowLeft")
        assert page.locator(":focus").bounding_box()["x"] >= sticky["x"] + sticky["width"]


def test_a_maintainer_gets_from_a_cause_or_a_rule_to_its_pull_requests(page, bot, repo):
    names, rules = [f"job {n}" for n in range(9)], ".github/whyred.yml"
    broken = dict.fromkeys(names, logs.pytest("test_total"))
    repo.push({rules: "flaky: [{id: clock, match: test_clock}]"}).run(broken)
    bot.settle()
    repo.open_pull("Round the total").run({"test": logs.pytest("test_clock")})
    repo.push({rules: "flaky: 3"})
    bot.roll_up()

    page.goto(f"{bot.url}/{repo.full_name}")
    page.get_by_text("and 5 more").click()
    expect(page.locator("#broken").get_by_role("link", name="CI / job 8")).to_be_visible()
    expect(page.locator("#causes").get_by_role("link", name="Latest example").first).to_be_visible()
    click(page, "#1", "link")
    expect(page.locator("h1")).to_contain_text("Round the total")

    click(page, "Rules", "link")
    expect(page.locator("main")).to_contain_text("The rules file is invalid")
    click(page, "PRs that it excused", "link")
    expect(page.locator("#excused")).to_contain_text("#1 Round the total")

    click(page, "Pull requests", "link")
    click(page, "Red, but unrelated 1", "link")
    expect(page.get_by_role("img", name="Red, but unrelated")).to_be_visible()


def test_the_grid_is_usable_by_keyboard(page, bot, repo):
    repo.push().run({"a": logs.pytest("test_total"), "b": PASS})
    bot.roll_up()
    page.goto(f"{bot.url}/{repo.full_name}")
    page.locator(".grid tbody a").first.focus()
    page.keyboard.press("Tab")
    expect(page.get_by_label("a: failed")).to_be_focused()
    page.keyboard.press("ArrowRight")
    expect(page.get_by_label("b: passed")).to_be_focused()
