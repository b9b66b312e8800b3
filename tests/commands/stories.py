"""What the end-to-end tests of commands start from."""

from tests.harness import logs
from tests.report.rendered import Rendered
from tests.simulator import PASS

REAL = logs.pytest("test_total")
OUTAGE = logs.apt_outage()
AUTO = "retry: {auto: true}\n"
RERUN = "POST .*/rerun"


def configure(bot, repo, settings):
    repo.push({".github/whyred.yml": settings})
    bot.settle()


def failing_pull(bot, repo, jobs=None, **options):
    """A pull request whose jobs pass on trunk, and its run."""
    jobs = jobs or {"test": REAL, "lint": PASS}
    repo.head.run(dict.fromkeys(jobs, PASS))
    pull = repo.open_pull(**options)
    run = pull.run(jobs)
    bot.settle()
    return pull, run


def say(bot, pull, body, author=None):
    comment = pull.comment(body, author=author)
    bot.settle()
    return comment


def shown(pull):
    return Rendered(pull.sticky.body).text
