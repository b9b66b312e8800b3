import pytest

from bot.rulebook.incident import incident_rules
from tests.rulebook.helpers import JOB, TODAY, alias_bomb, failure


@pytest.mark.parametrize(
    "body",
    [
        "The mirror is down.\n\n```whyred\nmatch: mirror down\n```",
        "```Whyred \r\nid: mirror\r\nmatch: mirror down\r\n```\r\n",
        "~~~whyred\n- match: mirror down\n~~~",
        "```whyred\nflaky:\n  - id: mirror\n    match: mirror down\n```",
        "- Rule:\n  ```whyred\n  match: mirror down\n  ```",
        "```whyred\nmatch: '('\n```\n```whyred\nmatch: mirror down\n```",
    ],
)
def test_a_block_gives_a_rule(body):
    (rule,) = incident_rules(body)
    assert rule.excuses(JOB, failure("the mirror down again", test="test_a"), TODAY)
    assert not rule.excuses(JOB, failure("KeyError"), TODAY)


@pytest.mark.parametrize(
    "body",
    [
        "match: x",
        "```yaml\nmatch: x\n```",
        "<!--\n```whyred\nmatch: x\n```\n-->",
        "> ```whyred\n> match: x\n> ```",
        "````\n```whyred\nmatch: x\n```\n````",
        "```whyred\n```",
        "```whyred\njobs: x\n```",
        "```whyred\nmatch: x\njob: only-this\n```",
        "```whyred\nmatch: '.{1,500}x'\n```",
        pytest.param(f"```whyred\n{alias_bomb()}\n```", id="bomb"),
    ],
)
def test_anything_else_gives_none(body):
    assert incident_rules(body) == ()
