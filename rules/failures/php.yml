failures:
  - id: phpunit-test
    reason: PHPUnit numbers its failures and errors.
    kind: test
    rank: 1
    match: '^(?:\d+\)|The data provider specified for) (?P<test>[\w\\]+::(?P<name>\w+)(?: with data set (?:#\d+|"[^"]*"))?)'
    context:
      - {after: '^(?P<message>\S.*)', within: 2}
      - {after: '^(?P<file>\S+Test\.php):(?P<line>\d+)$', within: 100}
    detail: '^(?:[\w\\]+(?:Exception|Error)\b|Failed asserting|[-+@ ]|\S+\.php:\d+$)'
    reproduce: vendor/bin/phpunit --filter {name}
    examples:
      match: ["1) Shop\\CartTest::testAddsUp\nFailed asserting that 2 is identical to 3."]
      ignore: ["1) /home/ci/shop/src/Cart.php:12"]

  - id: phpunit-not-a-failure
    reason: PHPUnit lists risky, skipped and deprecated tests just as it does failures.
    kind: ignore
    match: '^\d+\) [\w\\]+::\w'
    context:
      - before: '^There w\w+ \d+ (?:risky|skipped|incomplete|warning|PHPUnit (?:test runner )?(?:warning|deprecation|notice))|^\d+ tests? triggered \d+ '
        within: 300
        until: '^There w\w+ \d+ '
        required: true
    examples:
      match: ["There was 1 risky test:\n\n1) Shop\\CartTest::testRisky"]
      ignore: ["There was 1 risky test:\n\nThere was 1 failure:\n\n1) Shop\\CartTest::testAddsUp"]

  - id: phpunit-count
    reason: PHPUnit's total.
    kind: count
    match: '^Tests: \d+, Assertions: \d+, (?:Errors: (?P<count1>\d+)(?:, Failures: (?P<count2>\d+))?|Failures: (?P<count3>\d+)(?:, Errors: (?P<count4>\d+))?)'
    examples:
      match: ["Tests: 4, Assertions: 1, Errors: 2, Failures: 1, Risky: 1."]
      ignore: ["Tests: 4, Assertions: 1, Skipped: 1."]

  - id: pest-test
    reason: Pest and Laravel head each failure with its class and its description.
    kind: test
    match: '^ +FAILED +(?P<test>\w+\\[\w\\]+ > .+?)(?:  +(?P<type>\w+))?$'
    context:
      - {after: '^ +(?P<message>\S.*)', within: 2}
      - {after: '^ +at (?P<file>\S+):(?P<line>\d+)$', within: 40}
    examples:
      match: ["   FAILED  Tests\\CartTest > it adds up\n  Failed asserting that 2 is identical to 3."]
      ignore: ["   PASS  Tests\\CartTest"]

  - id: php-fatal
    reason: An error that stops PHP.
    match: '^(?:PHP )?(?P<type>(?:Fatal|Parse) error): +(?P<message>.+) in (?P<file>\S+?)(?: on line |:)(?P<line>\d+)$'
    detail: '^(?:PHP )?(?:Stack trace:|#\d+ | +\d+\. |  thrown in)'
    examples:
      match: ["PHP Parse error:  Unclosed '(' in /home/ci/shop/cart.php on line 2"]
      ignore: ["PHP Deprecated:  Creation of dynamic property in /home/ci/shop/cart.php on line 2"]

  - id: phpcs-error
    reason: PHP_CodeSniffer lists a file's problems under its name.
    match: '^ *(?P<line>\d+) \| ERROR +\| (?:\[[x ]\] )?(?P<message>.+)'
    context:
      - {before: '^FILE: (?P<file>.+)', within: 300}
    examples:
      match: ["FILE: src/Cart.php\n 12 | ERROR | [x] Expected 1 space after comma"]
      ignore: [" 12 | WARNING | Line exceeds 120 characters"]

  - id: phpstan-error
    reason: PHPStan draws a table of each file's errors.
    match: '^  :?(?P<line>\d+) {2,}(?P<message>[A-Z].+)'
    context:
      - {before: '^  Line {2,}(?P<file>\S+\.php)', within: 300, until: '^\S', required: true}
    detail: '^ {8}'
    examples:
      match: ["  Line   src/Cart.php\n ------ ---\n  12     Undefined variable: $rate"]
      ignore: ["  12     Undefined variable: $rate"]

  - id: composer-unresolvable
    reason: Composer lists the conflicts below.
    match: '^(?:Your requirements could not be resolved to an installable set|Your lock file does not contain a compatible set)'
    context:
      - {after: '^ +- (?P<message>.+)', within: 5}
    detail: '^  '
    examples:
      match: ["Your requirements could not be resolved to an installable set of packages."]
      ignore: ["Verifying lock file contents can be installed on current platform."]

  - id: composer-exception
    reason: Composer, like other Symfony commands, draws a box around an exception's message.
    kind: symptom
    match: '^In \w+\.php line \d+:$|^  \[(?P<type>[\w\\]+Exception)\]$'
    context:
      - {after: '^  (?P<message>\S.*)', within: 2, required: true}
    detail: '^  |^\w+ \[-'
    examples:
      match: ["In Cart.php line 4:\n\n  There is no cart"]
      ignore: ["In short:\n\n  There is no cart"]

  - id: php-tool-failed
    reason: PHPUnit, Composer and PHPStan repeat that something failed.
    kind: wrapper
    match: '^(?:FAILURES|ERRORS)!$|^There w\w+ \d+ (?:failure|error)s?:$|^Script .* returned with error code \d|^ *\[ERROR\] Found \d+ errors?'
    examples:
      match: ["ERRORS!"]
      ignore: ["There was 1 risky test:"]
