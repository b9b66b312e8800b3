failures:
  - id: rspec-test
    reason: A pending example has its reason where a failure has `Failure/Error`.
    kind: test
    rank: 2
    match: '^ +\d+\) (?P<test>\S.*)'
    context:
      - {after: '^ +(?:Failure/Error:|Got \d+ failures?)', within: 1, required: true}
      - {after: '^ {5,}(?P<type>[A-Z]\w*(?:::\w+)*):$', within: 12}
      - {after: '^ {7,}(?P<message>\S.*)', within: 12}
      - {after: '^ +# \./(?P<file>[^:]+_spec\.rb):(?P<line>\d+)', within: 100}
    detail: '^ {5}'
    examples:
      match: ["  1) Cart adds up\n     Failure/Error: expect(total).to eq(3)"]
      ignore: ["  1) Cart knows a bug\n     # later\n     Failure/Error: expect(1).to eq(2)"]

  - id: rspec-summary
    reason: RSpec ends with a command for each failing example.
    kind: test
    rank: 1
    match: '^rspec ''?(?P<place>[^\s'']+)''? # (?P<test>.+)'
    reproduce: bundle exec rspec {place}
    examples:
      match: ["rspec ./spec/cart_spec.rb:2 # Cart adds up"]
      ignore: ["rspec ./spec/cart_spec.rb"]

  - id: rspec-pending
    reason: Pending examples are shown as failures are.
    kind: ignore
    match: '^Pending: \(Failures listed here are expected'
    detail: '^  '
    examples:
      match: ["Pending: (Failures listed here are expected and do not affect your suite's status)"]
      ignore: ["Failures:"]

  - id: rspec-load-error
    reason: An error outside any example.
    match: '^An error occurred (?:while loading (?P<file>\S+?)\.(?: |$)|in an? `\w+\(:suite\)` hook)'
    context:
      - {after: '^(?P<type>[A-Z]\w*(?:::\w+)*):$', within: 12}
      - {after: '^  (?P<message>\S.*)', within: 12}
    detail: '^(?:\s|# |Failure/Error|[A-Z][\w:]*:$)'
    examples:
      match: ["An error occurred while loading ./spec/tax_spec.rb."]
      ignore: ["An error occurred while installing rake (13.0.0), and Bundler cannot continue."]

  - id: minitest-test
    reason: Minitest and Rails put the kind of result above the test's name.
    kind: test
    match: '^(?P<test>[A-Z].*#(?P<name>test_.*?))(?: \[(?P<file>.+):(?P<line>\d+)\])?:$'
    context:
      - before: '^(?: *\d+\) )?(?:Failure|Error):$'
        within: 4
        until: 'Skipped:$'
        required: true
      - {after: '^(?P<message>.+)', within: 1}
      - {after: '^ +(?P<file>\S+_test\.rb|\S*/test_\w+\.rb):(?P<line>\d+):in ', within: 40}
    detail: '^(?:\s+[^\s\d]|Expected|[A-Z][\w:]*(?:Error|Exception)\b)'
    reproduce: bundle exec rake test TESTOPTS=--name={name}
    examples:
      match: ["  1) Failure:\nCartTest#test_adds_up [test/cart_test.rb:3]:\nExpected: 3"]
      ignore: ["  1) Skipped:\nCartTest#test_adds_up [test/cart_test.rb:3]:\nlater"]

  - id: minitest-other-forms
    reason: Minitest 4 puts the class in brackets, and minitest-reporters puts the result first.
    kind: test
    match: '^(?P<name>test_.*?)\((?P<class>[A-Z][\w:]*)\)(?: \[(?P<file>.+):(?P<line>\d+)\])?:$|^ ?(?:FAIL|ERROR) (?P<class2>[A-Z].*?)#(?P<name2>test_.*) \([\d.]+s\)$'
    context:
      - {after: '^(?:Minitest::UnexpectedError:)? *(?P<message>\S.*)', within: 1}
    detail: '^(?:\s+[^\s\d]|Expected|[A-Z][\w:]*(?:Error|Exception)\b)'
    test: '{class}#{name}'
    examples:
      match: ["test_adds_up(CartTest) [test/cart_test.rb:3]:", " FAIL CartTest#test_adds_up (0.01s)"]
      ignore: [" SKIP CartTest#test_adds_up (0.01s)"]

  - id: minitest-skipped
    reason: Minitest 4 lists a skipped test just as it does a failure.
    kind: ignore
    match: '^test_.*\):?(?: \[.+\]:)?$'
    context:
      - {before: 'Skipped:$', within: 1, required: true}
    examples:
      match: ["  1) Skipped:\ntest_later(CartTest) [test/cart_test.rb:3]:"]
      ignore: ["  1) Failure:\ntest_adds_up(CartTest) [test/cart_test.rb:3]:"]

  - id: test-unit-test
    reason: test-unit puts the test's class in brackets.
    kind: test
    match: '^(?:Failure|Error): (?P<name>test.*?)\((?P<class>[A-Z][\w:]*)\)(?::(?: (?P<message>.+))?)?$'
    context:
      - {after: '^ *(?P<message><.*> expected but was|[A-Z].*)', within: 10, until: '^====='}
    test: '{class}#{name}'
    examples:
      match: ["Error: test_is_empty(CartTest): NoMethodError: undefined method `size' for nil"]
      ignore: ["Omission: later [test_is_empty(CartTest)]"]

  - id: cucumber-scenario
    reason: Cucumber ends with a command for each failing scenario.
    kind: test
    match: '^cucumber (?:-p \S+ )?(?P<file>\S+\.feature):(?P<line>\d+) # (?:Scenario(?: Outline)?: )?(?P<test>.+)'
    context:
      - {before: '^Failing Scenarios:', within: 300, until: '^Flaky Scenarios:', required: true}
    reproduce: bundle exec cucumber {file}:{line}
    examples:
      match: ["Failing Scenarios:\ncucumber features/cart.feature:2 # Scenario: Adding up"]
      ignore: ["Flaky Scenarios:\ncucumber features/cart.feature:2 # Scenario: Adding up"]

  - id: ruby-test-count
    reason: The totals of RSpec, Minitest and test-unit.
    kind: count
    match: '^\d+ examples?, (?P<count1>\d+) failures?|^\d+ (?:runs|tests), \d+ assertions, (?P<count2>\d+) failures, (?P<count3>\d+) errors'
    unless: ' 0 failures(?:, 0 errors|$|, \d+ pending)'
    examples:
      match: ["3 examples, 2 failures, 1 pending", "2 runs, 1 assertions, 0 failures, 1 errors, 0 skips"]
      ignore: ["3 examples, 0 failures"]

  - id: rubocop-offence
    reason: RuboCop grades an offence by a letter, and fails on any.
    match: '^(?P<file>[^\s:]+):(?P<line>\d+):\d+: [CWEF]: (?:\[Correctable\] )?(?:(?P<type>\w+/[\w/]+): )?(?P<message>.+)'
    unless: '\[Corrected\]'
    reproduce: bundle exec rubocop {file}
    examples:
      match: ["cart.rb:3:1: W: Lint/UselessAssignment: Useless assignment to variable - total."]
      ignore: ["cart.rb:3:9: C: [Corrected] Style/StringLiterals: Prefer single-quoted strings."]

  - id: bundler-error
    reason: Bundler could not resolve or fetch the gems.
    match: '^(?:Could not find (?:gem ''|compatible versions|\S+-\d\S* in )|Bundler could not find compatible versions|Your Ruby version is |Your bundle (?:only supports|is locked to)|The gemspecs for path gems changed|You are trying to install in deployment mode|\S+ requires (?:ruby|Ruby|rubygems) version|(?:Gem|Bundler)::[\w:]+(?:Error|NotFound): )'
    detail: '^  '
    examples:
      match: ["Could not find gem 'rates' in locally installed gems."]
      ignore: ["Retrying download gem from https://example.org/ due to error (2/4)"]

  - id: cocoapods-error
    reason: CocoaPods and fastlane mark errors and warnings alike.
    kind: symptom
    match: '^\[!\] (?P<message>(?:CocoaPods could not find|Unable to (?:find|satisfy)|Error (?:installing|building)|CDN: |Invalid `|No podspec|.* did not pass validation).*)'
    detail: '^  '
    examples:
      match: ["[!] Unable to find a specification for `Rates`"]
      ignore: ["[!] Automatically assigning platform `iOS` with version `12.0`"]

  - id: ruby-exception
    reason: Ruby puts the class of an uncaught exception last.
    kind: symptom
    rank: 1
    match: '^(?:<internal:\S+>:\d+|(?P<file>[^\s:]+):(?P<line>\d+)):in [`''][^'']+'': (?P<message>.*) \((?P<type>[A-Z][\w:]+)\)$'
    detail: '^\s+from '
    examples:
      match: ["cart.rb:1:in `require': cannot load such file -- rates (LoadError)"]
      ignore: ["cart.rb:1:in `require': warning: already initialized constant RATE"]

  - id: ruby-task-failed
    reason: Rake, Bundler and RuboCop repeat that something failed.
    kind: wrapper
    match: '^(?:rake|rails) aborted!|^Command failed with status \(|^An error occurred while installing .*Bundler|^(?:cannot )?continue\.$|^Make sure that `gem install|^(?:succeeds )?(?:before )?bundling\.$|^\d+ files? inspected, [1-9]\d* offenses?|^\S*ruby\S* .*rspec.* failed$|^bundler: failed to load command|^Tasks: TOP => |^\(See full trace by'
    examples:
      match: ["rake aborted!"]
      ignore: ["1 file inspected, no offenses detected"]
