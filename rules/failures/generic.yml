# Forms that many tools share. Their low rank lets a tool's own rule win the line.
failures:
  - id: located-error
    reason: Compilers and linters in many languages print a place, the word error, and a message.
    rank: -4
    match: '^(?P<file>(?:[A-Z]:)?[^\s:"''(\[]*\.[A-Za-z]\w*):(?P<line>\d+)(?:[:.-]\d+)*:? (?:- )?\[?(?:(?:fatal|Fatal|syntax|parse) )?(?:error|Error|ERROR)\b\]?:? *(?P<message>.*)'
    detail: '^ *\d* +\||^ *\^|^    '
    examples:
      match: ["src/Shop.hs:12:5: error: Variable not in scope: total"]
      ignore: ["src/Shop.hs:12:5: warning: Defined but not used: error"]

  - id: located-message
    reason: Most linters print a place and a message.
    rank: -6
    match: '^(?P<file>(?:[A-Z]:)?[\w./\\@~+-]*\.[A-Za-z]\w*):(?P<line>\d+)(?::\d+:?|:) (?P<message>[^\s]+ .*)'
    unless: '(?i):\d+:? (?:- )?\[?(?:\w*warning|warn|note|info|hint|remark|debug|\d+ warnings?|in|at|required from|instantiated from|recipe for)\b|^[\w.-]+\.(?:com|org|net|io):\d+: '
    detail: '^ *\d* +\||^\s*\^'
    examples:
      match:
        - "docs/guide.md:14:81 MD013/line-length Line length"
        - "./shop/cart.py:3: recieve ==> receive"
      ignore:
        - "src/cart.c:3:1: warning: unused variable 'n'"
        - "shop/cart.py:3: 2 warnings"
        - "    cart_test.go:14: using a temporary database"

  - id: error-with-causes
    reason: Many tools that are written in Rust print an error and then the chain of its causes.
    rank: -4
    match: '^(?:error|Error): (?P<message>.+)'
    context:
      - after: '^ *(?:Caused by|cause):'
        within: 2
        required: true
    detail: '^(?: *Caused by:| +\S)'
    examples:
      match: ["error: Failed to fetch: `https://example.org/shop`\n  Caused by: operation timed out"]
      ignore: ["error: nothing to do"]

  - id: exception
    reason: Runtimes print an uncaught exception as its class and message.
    kind: symptom
    rank: -3
    match: '^ {0,4}(?:Uncaught |Unhandled (?:error|exception)[:.] |Exception in thread "[^"]*" )?(?P<type>(?:[\w$]+(?:\.|::|\\))*[A-Z]\w+(?:Error|Exception))(?: \[\w+\])?: (?P<message>.+)'
    detail: '^\s+(?:at |from |\.\.\. \d+ more)|^Caused by: '
    examples:
      match: ["TypeError: Cannot read properties of null (reading 'name')"]
      ignore: ["  ✓ throws a TypeError: when the name is missing"]

  - id: command-failed
    reason: A script or task runner passes on the exit code of a command that it ran.
    kind: wrapper
    rank: -3
    match: '^ *(?:\w*Error: )?Command (?:failed(?: with (?:exit|error) code \d+.*|: .*)|.* (?:failed|exited) with (?:exit )?(?:code|status) [1-9]\d*\W*)$|^exit status [1-9]\d*$'
    detail: '^\s+at '
    examples:
      match: ["Error: Command failed: git diff --exit-code", "exit status 1"]
      ignore: ["Command finished with exit code 0"]
