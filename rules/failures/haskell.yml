failures:
  - id: ghc-error
    reason: GHC gives the message after the place, or on the next line.
    rank: 1
    match: '^(?:\S+ *> )?(?P<file>\S+\.l?hs):\(?(?P<line>\d+)[\d:,()-]*: error:(?: \[(?P<type>GHC-\d+)\])?(?: \[.*\])?(?: (?P<message>.+))?$'
    context:
      - {after: '^(?:\S+ *>)? +(?:• )?(?P<message>[^\s|].*)', within: 1}
    detail: '^(?: +|\d+ \|)'
    examples:
      match: ["Cart.hs:1:14: error: Variable not in scope: rate"]
      ignore: ["Cart.hs:1:14: warning: [-Wunused-imports]"]

  - id: hspec-test
    reason: Hspec numbers its failures, and gives each one's place above.
    kind: test
    rank: 1
    match: '^  \d+\) (?P<test>\S.*)'
    context:
      - {before: '^  (?P<file>\S+\.hs):(?P<line>\d+):\d+:$', within: 1, required: true}
      - {after: '^ {5,}(?P<message>\S.*)', within: 1}
    detail: '^ {5}'
    examples:
      match: ["  Spec.hs:2:58:\n  1) cart adds up\n       expected: 3"]
      ignore: ["Failures:\n  1) cart adds up"]

  - id: tasty-test
    reason: Tasty puts the result after the test's name, and the message below.
    kind: test
    match: '^ +(?P<test>\S.*?): +FAIL(?: \([\d.]+s\))?$'
    context:
      - {after: '^ +(?P<message>\S.*)', within: 1, required: true}
    examples:
      match: ["  adds up:  FAIL (0.01s)\n    expected: 3"]
      ignore: ["  is empty: OK (0.01s)\n    +++ OK, passed 100 tests."]

  - id: cabal-unresolvable
    reason: Cabal and Stack found no set of versions that fits.
    match: '^(?:Error: )?(?:cabal\S*: )?(?P<message>Could not resolve dependencies:|While constructing the build plan.*)$'
    detail: '^(?:\[_*\d+\] |trying: |rejecting: |next goal: |In the dependencies|  )'
    examples:
      match: ["cabal: Could not resolve dependencies:"]
      ignore: ["Resolving dependencies..."]
