failures:
  - id: pytest-failed
    reason: pytest's short summary names each failing test with the first line of its error.
    kind: test
    rank: 2
    match: '^(?:FAILED|ERROR) (?P<test>(?P<file>[^\s:]+\.py)::[^\s\[]+(?:\[.*?\])?)(?: - (?P<message>.*))?$'
    reproduce: pytest {test}
    examples:
      match: ["FAILED tests/test_a.py::test_b - KeyError: 'x'"]
      ignore: ["XFAIL tests/test_a.py::test_b - known bug"]

  - id: pytest-heading
    reason: pytest heads each failing test's traceback with its name, and marks the error with E.
    kind: test
    match: '^_{2,} (?:ERROR at (?:setup|teardown) of )?(?P<test>[\w.]+(?:\[.*\])?) _{2,}$'
    context:
      - after: '^E   +(?P<message>.+)'
        within: 300
        required: true
      - after: '^(?P<file>\S+\.py):(?P<line>\d+): '
        within: 300
    examples:
      match:
        - |
          ____________ test_b ____________
          >       assert total == 3
          E       assert 2 == 3
      ignore: ["____________ summary ____________"]

  - id: pytest-count
    reason: pytest's last line counts the tests that failed.
    kind: count
    match: '^=+ (?P<count>\d+) failed\b.* in [\d.]+'
    examples:
      match: ["===== 2 failed, 10 passed in 0.12s ====="]
      ignore: ["===== 10 passed, 1 xfailed in 0.12s ====="]
