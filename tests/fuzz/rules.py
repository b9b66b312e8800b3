"""Mutates rules files and incident bodies: `python -m tests.fuzz.rules [SECONDS [SEED]]`.

Any input must load or be refused with a line and a remedy, quickly. What loads must be usable.
"""

import sys
import time
import traceback

from pydantic import TypeAdapter

from bot.model.rule_files import RuleProblem
from bot.rulebook.book import RulesError, load_rulebook
from bot.rulebook.incident import incident_rules
from bot.rulebook.lint import lint
from tests.fuzz.driver import arguments, rounds
from tests.rulebook.helpers import JOB, TODAY, dr_ci, failure, yml

SLOW_SECONDS = 1.0

YAML = rb"""comment: on-failure
rebase_onto: stable
links: [{title: Docs, url: "https://example.org/{repo}/{pr}/"}]
flaky:
  - &first
    id: db
    reason: >
      It restarts.
    jobs: integration
    match: 'cannot connect.*staging'
    unless: "local\\w+"
    expires: 2027-03-01
    examples: {match: ['cannot connect to staging'], ignore: [fine]}
  - {<<: *first, id: db2}
failures:
  - id: tool
    kind: test
    match: '^BAD (?P<test>\S+)'
    reproduce: run {test}
    detail: '^ '
    context: [{after: '(?P<file>\w+):(?P<line>\d+)', within: 2}]
    examples:
      match:
        - |
          BAD one
           a:1
disable_rules: [none]
unstable: ['^Nightly / ']
never_excuse: ['security']
ignore: ['^codecov/']
suppress: {api: [allow]}
retry: {auto: false, per_commit: 3}
tracker: {enabled: on, labels: [flaky], confidence: 0.9}
check: {name: whyred, summary: json}
"""
JSON = rb"""[
  {"name": "linux", "captures": ["lost \\d+", "caf\u00e9"]},
  {"name": "", "captures": [], "comment": {"a": [1, null]}}
]"""
PIECES = [
    *(bytes([byte]) for byte in b"[]{}:,-?#&*!|>'\"%@`\\\t\r\n \0\xff()+.^$~"),
    *rb"""*first &first <<: --- ... !!binary !!str null \ud800 \U0011ffff \x00 \C \Q \E \pL \8
    (?i) (?P<n> (?P<count>x) {1000} {0} {test!r} {test.x} {} 1e999 NaN 9999-99-99
    0001-01-01T00:00+23 %YAML %TAG ``` [[:alpha:]] true""".split(),
    *(text.encode() for text in "\ufeff\u2028\x85é\U0001f600٣"),
    b"9" * 5000,
    b"\n  - ",
    b": ",
]


def mutate(rng, data):
    for _ in range(rng.choice((1, 1, 1, 2, 3, 8))):
        start = rng.randrange(len(data) + 1)
        end = start + rng.choice((0, 0, 1, 3, 10, 60))
        lines = data.splitlines(keepends=True) or [b""]
        piece = rng.choice(PIECES)
        new = rng.choice(
            (b"", piece, piece, piece, piece * rng.choice((2, 30, 900)), rng.choice(lines))
        )
        data = data[:start] + new + data[end:]
    return data


def exercise(file):
    """Raises unless the file is handled well."""
    for problem in lint((file,), TODAY):
        assert 1 <= problem.line <= len(file.content) + 1, problem
        assert problem.message and problem.remedy, problem
        assert len(problem.message + problem.remedy) < 1000, problem
        TypeAdapter(RuleProblem).dump_json(problem)  # Reports are stored as JSON.
    incident_rules(f"```whyred\n{file.content.decode(errors='surrogateescape')}\n```")
    try:
        rulebook = load_rulebook((file,))
    except RulesError as error:
        assert error.problems
        return
    assert rulebook.version
    rulebook.flaky_rule_for("linux integration", failure("cannot connect to staging"), TODAY)
    for ask in ("is_ignored", "is_unstable", "never_excuses", "suppress_labels"):
        getattr(rulebook, ask)(JOB)


def mutant(rng):
    make, sample = rng.choice(((yml, YAML), (yml, YAML), (dr_ci, JSON)))
    return make(mutate(rng, sample))


def main(seconds, seed):
    tried, faults = 0, set()
    for rng in rounds(seconds, seed):
        file, started = mutant(rng), time.process_time()
        tried += 1
        try:
            exercise(file)
            assert time.process_time() - started < SLOW_SECONDS, "slow"
        except Exception as error:
            fault = (type(error), *traceback.extract_tb(error.__traceback__)[-1][:2])
            if fault not in faults:
                faults.add(fault)
                print(f"{file.path}: {file.content[:3000]!r}\n{traceback.format_exc()[-2000:]}")
    print(f"{tried} inputs, {len(faults)} faults")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*arguments(__doc__, seed=0)))
