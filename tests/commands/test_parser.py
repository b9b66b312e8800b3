import pytest

from bot.commands.parser import COMMAND_LIMIT, Command, addressees, parse_commands
from bot.commands.table import COMMANDS, Verb

NAMES = {"bot", "acme-ci"}


@pytest.mark.parametrize(
    "body",
    [
        "@bot retry",
        "@BOT Retry",
        "  @bot \t retry  ",
        "@bot\u00a0retry",
        "\ufeff@bot retry",
        "@bot retry.",
        "@bot, retry please!",
        "Please @bot: re-run",
        "@bot retry all",
        "@bot retry failed jobs",
        "@Acme-CI retry",
        "@acme-ci[bot] retry",
        "/retest",
        "/ReTest.",
        "Looks flaky.\r\n@bot retry\r\nThanks",
        "> @bot help\n\n@bot retry",
        "```\n@bot help\n```\n@bot retry",
        "<details>\n\n@bot help\n\n</details>\n\n@bot retry",
        "<!-- <details> -->\n\n@bot retry <!-- again -->",
        "- @bot retry",
        "@bot retry\n/retest",
    ],
)
def test_retry_as_people_type_it(body):
    assert parse_commands(body, NAMES) == [Command(Verb.RETRY)]
    assert addressees(body) & NAMES


@pytest.mark.parametrize(
    "body",
    [
        "",
        "> @bot retry",
        "> quoted\n@bot retry",
        "- > @bot retry",
        "`@bot retry`",
        "`code\n@bot retry\n`",
        "```\n@bot retry",
        "~~~\n/retest\n~~~",
        "    @bot retry",
        "<!--\n@bot retry\n-->",
        "x <!--\n@bot retry\n-->",
        "<code>@bot retry</code>",
        "x <code>\n@bot retry\n</code>",
        "<blockquote>\n\n@bot retry\n\n</blockquote>",
        "<pre>\n\n@bot retry\n\n</pre>",
        "You could try @bot retry",
        '"@bot retry"',
        "\\@bot retry",
        "@bots retry",
        "@bot-two retry",
        "@bot/team retry",
        "@other retry",
        "/retest-required",
        "/retests",
    ],
)
def test_what_is_only_shown_or_mentioned_is_no_command(body):
    assert parse_commands(body, NAMES) == []


@pytest.mark.parametrize(
    ("body", "verb", "argument"),
    [
        ("@bot retry FLAKY.", Verb.RETRY_FLAKY, ""),
        ("/retest flaky", Verb.RETRY_FLAKY, ""),
        ("@bot retry `flaky`", Verb.RETRY_NAMED, "`flaky`"),
        ("@bot retry  CI / _a_ (*, [x](y))", Verb.RETRY_NAMED, "CI / _a_ (*, [x](y))"),
        ("/retest lint", Verb.RETRY_NAMED, "lint"),
        ("@bot flaky test (3.9) the DB restarts.", Verb.FLAKY, "test (3.9) the DB restarts"),
        ("@bot flaky", Verb.FLAKY, ""),
        ("@bot real lint", Verb.REAL, "lint"),
        ("@bot refresh", Verb.REFRESH, ""),
        ("@bot", Verb.HELP, ""),
        ("@bot help me", Verb.HELP, ""),
        ("@bot retyr", Verb.UNKNOWN, ""),
        ("@bot really good", Verb.UNKNOWN, ""),
    ],
)
def test_verbs_and_arguments(body, verb, argument):
    assert parse_commands(body) == [Command(verb, argument)]


@pytest.mark.parametrize("spec", COMMANDS, ids=lambda spec: spec.usage)
def test_each_usage_in_the_help_is_its_command(spec):
    assert [command.verb for command in parse_commands(f"@bot {spec.usage}")] == [spec.verb]


def test_one_comment_gives_a_limited_number_of_commands():
    body = "\n".join(f"@bot retry job{n}" for n in range(100))
    assert len(parse_commands(body)) == COMMAND_LIMIT
