# Elixir and Erlang.
failures:
  - id: exunit-test
    reason: ExUnit numbers its failures, and gives each one's place below.
    kind: test
    rank: 1
    match: '^ +\d+\) (?:doc)?(?:test|property) (?P<name>.+) \((?P<module>[A-Z][\w.]*)\)$'
    context:
      - {after: '^ +(?P<file>\S+\.exs?):(?P<line>\d+)$', within: 1, required: true}
      - {after: '^ {5}(?:\*\* \((?P<type>[\w.]+)\) )?(?P<message>\S+ .*)', within: 2}
      - {after: '^ +code: +(?P<value>assert.+|refute.+)', within: 4}
    detail: '^ {5}'
    test: '{module} {name}'
    reproduce: mix test {file}:{line}
    examples:
      match: ["  1) test adds up (ShopTest)\n     test/shop_test.exs:3"]
      ignore: ["  * test adds up (0.1ms) [L#3]"]

  - id: exunit-count
    reason: ExUnit's total.
    kind: count
    match: '^(?:\d+ (?:doctests?|propert\w+), )*\d+ tests?, (?P<count>[1-9]\d*) failures?'
    examples:
      match: ["2 tests, 2 failures"]
      ignore: ["2 tests, 0 failures"]

  - id: elixir-error
    reason: Elixir marks an exception, and a compile error, with two stars.
    kind: symptom
    rank: 2
    match: '^\*\* \((?P<type>[A-Z][\w.]*)\) (?:(?P<file>\S+\.exs?):(?P<line>\d+)(?::\d+)?: )?(?P<message>.+)'
    detail: '^    '
    examples:
      match: ["** (CompileError) lib/shop.ex:2: undefined function rate/0"]
      ignore: ["** BUILD SUCCEEDED **"]

  - id: eunit-test
    reason: EUnit marks a failing test with stars.
    kind: test
    match: '^ *(?P<module>\w+): ?(?:\d+: )?(?P<name>\S+?)(?: \(.*\))?\.\.\.\*(?:failed|timed out)\*'
    context:
      - {after: '^\*\*(?P<message>\w+:.+)', within: 30}
      - {after: '^in function .*\((?P<file>\S+), line (?P<line>\d+)\)', within: 1}
    detail: '^(?:in |\*\*|  +[{\[o])'
    test: '{module}:{name}'
    examples:
      match: ["cart: adds_up_test (module 'cart')...*failed*"]
      ignore: ["cart: adds_up_test (module 'cart')...ok"]
