# R, Julia, Lua, Dart, OCaml, PowerShell and TeX.
failures:
  - id: testthat-test
    reason: testthat heads each failure with its place and its test.
    kind: test
    match: '^ *(?:──|--) (?:\d+\. )?(?:Failure|Error)(?: \(''?(?P<file>[^:'']+):(?P<line>\d+)[:\d]*''?\): (?P<test>.+?)|: (?P<test2>.+) \(@(?P<file2>[^#]+)#(?P<line2>\d+)\))(?: +(?:─|-)+)?$'
    context:
      - {after: '^ *(?P<message>[^\s<].*)', within: 2}
    detail: '^ *(?:Error in |Backtrace:|\d+\. )'
    examples:
      match: ["── Failure ('test-cart.R:2'): cart adds up ─────"]
      ignore: ["── Warning ('test-cart.R:2'): cart adds up ─────"]

  - id: r-check
    reason: R CMD check names the check that failed, and explains below.
    rank: -1
    match: '^(?:\*|❯) (?P<type>checking .+?) \.\.\. (?:\[\S+\] )?ERROR$'
    unless: 'checking tests'
    context:
      - {after: '^ *(?P<message>\S.*)', within: 1}
    examples:
      match: ["* checking examples ... ERROR"]
      ignore: ["* checking examples ... OK"]

  - id: r-check-warning
    reason: CI often treats the warnings of R CMD check as errors.
    rank: -2
    match: '^(?:\*|❯) (?P<type>checking .+?) \.\.\. (?:\[\S+\] )?WARNING$'
    context:
      - {after: '^ *(?P<message>\S.*)', within: 1}
      - {after: '^Found warnings, treating as errors|R CMD check found WARNINGs', within: 300, required: true}
    detail: '^[^*❯SF]'
    examples:
      match: ["* checking Rd files ... WARNING\nBad markup\nFound warnings, treating as errors"]
      ignore: ["* checking Rd files ... WARNING\nBad markup\n* DONE"]

  - id: r-error
    reason: R names the call that failed, and R CMD INSTALL the package.
    kind: symptom
    match: '^ *(?P<message>Error in \S.* :(?: .+)?|ERROR: (?:dependenc\w+ .* not available|(?:compilation|configuration|lazy loading) failed) for package.*)$'
    detail: '^(?:  |Calls: |In addition: )'
    examples:
      match: ["Error in library(rates) : there is no package called ‘rates’"]
      ignore: ["Warning in library(rates) : package was built under R 4.4"]

  - id: r-halted
    reason: R stopped for a cause above.
    kind: wrapper
    match: '^ *Execution halted$|^ *Error: (?:Test failures|R CMD check found)|^Found warnings, treating as errors'
    examples:
      match: ["Execution halted"]
      ignore: ["Status: OK"]

  - id: julia-test
    reason: Julia names the test set and the place of each failed test.
    kind: test
    match: '^(?P<test>\S.*?): (?P<type>Test Failed|Error During Test) at (?P<file>\S+):(?P<line>\d+)'
    context:
      - {after: '^ +Expression: (?P<message>.+)', within: 2}
      - {after: '^ +(?P<value>\w+(?:Error|Exception)\b.*)', within: 3}
    detail: '^ |^Stacktrace:'
    examples:
      match: ["cart: Test Failed at /home/ci/shop/test/runtests.jl:4\n  Expression: total == 3"]
      ignore: ["Test Summary: | Pass  Total"]

  - id: busted-test
    reason: Busted gives the place, then the test, then the message.
    kind: test
    match: '^(?:Failure|Error) (?:->|→) (?P<file>\S+) @ (?P<line>\d+)$'
    context:
      - {after: '^(?P<test>.+)', within: 1, required: true}
      - {after: '^\S+:\d+: (?P<message>.+)', within: 2}
      - {after: '^(?P<value>\(\w+\) .*)', within: 4}
    reproduce: busted {file}
    examples:
      match: ["Failure -> spec/cart_spec.lua @ 2\ncart adds up"]
      ignore: ["Pending -> spec/cart_spec.lua @ 2\ncart adds up"]

  - id: dart-test
    reason: Dart and Flutter, with the expanded or the GitHub reporter.
    kind: test
    match: '^\d\d:\d\d \+\d+(?: ~\d+)? -\d+: (?P<test>.+) \[E\]$|^(?:##\[group\])?❌ (?P<test2>.+) \(failed\)$'
    context:
      - {after: '^ *(?P<message>\S.*)', within: 1}
    detail: '^  '
    examples:
      match: ["00:01 +3 -1: test/cart_test.dart: cart adds up [E]\n  Expected: <3>"]
      ignore: ["00:01 +3 -1: Some tests failed."]

  - id: dart-analyzer-error
    reason: The analysers of Flutter and Dart.
    match: '^ *error • (?P<message>.+) • (?P<file>\S+):(?P<line>\d+):\d+ • (?P<type>\w+)$|^ *error - (?P<file2>\S+\.dart):(?P<line2>\d+):\d+ - (?P<message2>.+) - (?P<type2>\w+)$'
    examples:
      match: ["  error • Undefined name 'rate' • lib/cart.dart:3:10 • undefined_identifier"]
      ignore: ["   info • Unused import • lib/cart.dart:1:8 • unused_import"]

  - id: ocaml-error
    reason: OCaml gives the place, quotes the source, and then gives the error.
    match: '^(?:# )?Error(?: \((?P<type>[^)]+)\))?: (?P<message>.+)'
    context:
      - {before: '^(?:# )?File "(?P<file>[^"]+)", lines? (?P<line>\d+)[\d-]*(?:, characters [\d-]+)?:$', within: 10, required: true}
    detail: '^ {7}'
    examples:
      match: ["File \"lib/cart.ml\", line 3, characters 8-12:\nError: Unbound value rate"]
      ignore: ["  File \"cart.py\", line 3, in total\nError: no cart"]

  - id: pester-test
    reason: Pester marks a failing test with a minus.
    kind: test
    match: '^ *\[-\] (?P<test>.+?) [\d.]+m?s(?: \(.*\))?$'
    context:
      - {after: '^ *(?P<message>\S.*)', within: 1}
    examples:
      match: ["  [-] Cart.adds up 12ms (10ms|2ms)\n   Expected 3, but got 2."]
      ignore: ["  [+] is empty 12ms (10ms|2ms)"]

  - id: tex-error
    reason: TeX starts an error with an exclamation mark, and gives the line below.
    match: '^! (?P<message>(?:LaTeX Error|(?:Package|Class) \S+ Error|Undefined control sequence|Missing \S+ inserted|I can''t find file|Font .* not loadable).*)'
    context:
      - {after: '^l\.(?P<line>\d+) (?P<value>.*)', within: 12}
    examples:
      match: ["! LaTeX Error: File `rates.sty' not found."]
      ignore: ["LaTeX Warning: Reference `total' on page 1 undefined"]
