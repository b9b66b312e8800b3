"""What happens in the repositories. A story yields between its steps, so that they interleave."""

import random

from tests.harness import logs
from tests.simulator import PASS, RUNNING

SETTINGS = """
comment: always
check: {gate: true}
retry: {auto: true}
tracker: {enabled: true}
trunk: {confirm: [legacy], notify: true}
flaky: [{id: staging, match: staging is down}]
unstable: [nightly]
never_excuse: [security]
ignore: [coverage]
suppress: {api: [allow-api-break]}
excuse_if_red_on_base: [deploy]
commands: {bots: ['renovate[bot]']}
links: [{title: Preview, url: 'https://example.org/{repo}'}]
"""
BROKEN = {"legacy": logs.pytest("test_legacy", error="KeyError: 'legacy'")}
GREEN = {"test": PASS, "build": PASS, "legacy": PASS}
JUNIT = """<testsuite name="pytest"><testcase classname="tests.test_tax" name="test_{}">
<failure message="ValueError: no rate"/></testcase></testsuite>"""


def new_repo(github, number):
    repo = github.create_repo(files={".github/whyred.yml": SETTINGS})
    if number % 5 == 1:
        repo.use_buildkite()
    repo.on_rerun = answer_rerun
    repo.head.run(GREEN)
    return repo


def answer_rerun(run):
    """Real failures come back."""
    pull = next((pull for pull in run.repo.pulls if pull.head is run.commit), None)
    results = GREEN | (own_failure(pull) if pull else BROKEN)
    run.finish({job.name: results[job.name] for job in run.jobs if not job.done})


def own_failure(pull):
    return {"test": logs.pytest(f"test_{pull.author}", error=f"KeyError: '{pull.author}'")}


def real_failure(pull):
    run = pull.run(GREEN | {"test": RUNNING, "build": RUNNING})
    run.upload("junit-test", {"junit.xml": JUNIT.format(pull.author)})
    run.finish(own_failure(pull))
    yield
    run.finish(PASS)


def broken_trunk(pull):
    yield
    pull.run(GREEN | BROKEN)


def second_push(pull):
    pull.run(GREEN | {"build": logs.traceback()})
    yield
    pull.push()
    yield
    pull.run(GREEN | own_failure(pull))


def retried_by_command(pull):
    pull.run(GREEN | own_failure(pull) | {"build": logs.apt_outage()})
    yield
    pull.comment("@bot retry")


def retried_automatically(pull):
    yield
    pull.run(GREEN | {"build": logs.pytest("test_save", error="OSError: staging is down")})


def other_systems(pull):
    pull.head.add_status("other/tests", "pending")
    pull.run(GREEN)
    yield
    pull.head.add_status("other/tests", "failure")
    pull.head.add_status("coverage", "failure")


def merge_queue(pull):
    pull.run(GREEN)
    yield
    pull.enqueue().run(GREEN | own_failure(pull))


def overruled(pull):
    pull.run(GREEN | BROKEN)
    yield
    pull.comment("@bot real legacy", author="maintainer")


def quarantined(pull):
    pull.run(GREEN | own_failure(pull))
    yield
    pull.comment(f"@bot quarantine test_{pull.author}", author="maintainer")


def waived(pull):
    pull.run(GREEN | dict.fromkeys(["nightly", "api"], own_failure(pull)["test"]))
    yield
    pull.label("allow-api-break")


_USUAL = (real_failure, broken_trunk, second_push, retried_by_command)
_OTHERS = (retried_automatically, other_systems, merge_queue, overruled, waived)
STORIES = (*_USUAL, quarantined, *_OTHERS, *_USUAL, *_OTHERS, real_failure)
"""Those of one repository, in order."""


def steps(repos, pulls, seed):
    """The same for a seed, whatever the bot does."""
    chance, under_way = random.Random(seed), []
    for repo in repos:  # Its re-run fails too, so it is told of, and the tracker files an issue.
        repo.push().run(GREEN | BROKEN)
        yield
    waiting = list(range(pulls))
    while waiting or under_way:
        if waiting and len(under_way) < 10:
            number = waiting.pop(0)
            pull = repos[number % len(repos)].open_pull(
                author=(author := f"dev{number}"),
                branch=author,
                files={f"{author}.py": "x = 1"},
                fork=chance.random() < 0.3,
            )
            under_way.append(STORIES[number // len(repos) % len(STORIES)](pull))
        elif next(story := chance.choice(under_way), "ended") == "ended":
            under_way.remove(story)
        yield
