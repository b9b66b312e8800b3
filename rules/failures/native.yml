# C, C++ and the other languages that share their compilers' wording, linkers and build tools.
failures:
  - id: cc-error
    reason: GCC, Clang, clang-tidy and the Swift compiler.
    rank: 1
    match: '^ *(?P<file>(?:[A-Z]:)?[^\s:]+\.(?:[ch](?:c|h|pp|xx|\+\+)?|cuh?|mm?|in[cl]|[it]pp|tcc|swift|S)):(?P<line>\d+):(?:\d+:)? (?:fatal )?error: (?P<message>.+?)(?: \[(?P<type>-W[^\]]+|[a-z]+-[\w.,-]+)\])?$'
    detail: '^ *\d* \|'
    examples:
      match: ["cart.c:1:38: error: use of undeclared identifier 'rate'", "tax.c:1:10: fatal error: rates.h: No such file or directory"]
      ignore: ["cart.c:1:23: warning: unused variable 'error' [-Wunused-variable]"]

  - id: cc-remark
    reason: A compiler's notes belong to the error or the warning above them.
    kind: ignore
    match: '^ *\S+:\d+:\d+: note: '
    detail: '^ *\d* \|'
    examples:
      match: ["cart.c:1:38: note: each undeclared identifier is reported only once"]
      ignore: ["cart.c:1:38: error: no member named 'note'"]

  - id: cc-driver-error
    reason: The compiler failed before, or apart from, any source line.
    match: '^(?:\S*[/-])?(?:gcc|g\+\+|cc|c\+\+|cc1|cc1plus|clang|clang\+\+|nvcc|gfortran)(?:-[\d.]+|\.exe)? ?(?:: (?:fatal |internal compiler )?error|fatal *): (?P<message>.+)'
    unless: 'linker command failed'
    examples:
      match: ["gcc: error: unrecognized command-line option '-fast'"]
      ignore: ["clang: error: linker command failed with exit code 1 (use -v to see invocation)"]

  - id: linker-symbol
    reason: The GNU, LLVM and Apple linkers.
    match: '(?P<message>(?:undefined reference to|multiple definition of) [`''‘][^''’]+[''’])|(?:lld|lld-link|mold|wasm-ld): error: (?P<message2>.+)|\bld(?:\.\w+)?: (?:error: (?P<message3>.+)|(?P<message4>(?:cannot find|(?:library|framework) .*not found|\d+ duplicate symbol).*))'
    unless: 'lto-wrapper failed'
    detail: '^>>> '
    examples:
      match:
        - "main.c:(.text+0x5): undefined reference to `rate'"
        - "ld.lld: error: undefined symbol: rate"
        - "/usr/bin/ld: cannot find -lrates: No such file or directory"
      ignore: ["collect2: error: ld returned 1 exit status"]

  - id: apple-linker-symbol
    reason: Apple's linker lists the missing symbols under one heading.
    match: '^ +(?P<message>"[^"]+"), referenced from:'
    context:
      - {before: '(?P<type>Undefined symbols)', within: 300, required: true}
    examples:
      match: ["Undefined symbols for architecture arm64:\n  \"_rate\", referenced from:"]
      ignore: ["  \"_rate\", referenced from:"]

  - id: cmake-error
    reason: CMake explains an error in the indented lines below.
    match: '^ *CMake Error(?: (?:at|in) (?P<file>.+?)(?::(?P<line>\d+) \(\w+\))?)?:(?: (?P<message>.+))?$'
    context:
      - {after: '^ +(?P<message>\S.*)', within: 2}
    detail: '^  |^Call Stack'
    examples:
      match: ["CMake Error at CMakeLists.txt:3 (find_package):\n  Could not find Rates"]
      ignore: ["CMake Warning at CMakeLists.txt:3 (find_package):"]

  - id: configure-error
    reason: Autoconf, Meson and Ninja, when they cannot set a build up.
    match: '^configure: error: (?P<message>[^i].*|i[^n].*|in[^ ].*)|^(?P<file>\S*meson\.build):(?P<line>\d+):\d+: ERROR: (?P<message2>.+)|^ninja: error: (?P<message3>.+)'
    examples:
      match: ["configure: error: zlib was not found"]
      ignore: ["configure: error: in `/home/ci/shop':"]

  - id: make-error
    reason: make itself could not go on.
    match: '^ *(?:(?:\S*make(?:\.exe)?(?:\[\d+\])?|(?P<file>\S+):(?P<line>\d+)): \*\*\* (?P<message>[^\[].*?)\.  Stop\.|g?make(?:\[\d+\])?: (?P<message2>[^\s:]+: (?:Command not found|No such file or directory|Permission denied)))$'
    examples:
      match: ["make: *** No rule to make target 'instal'.  Stop.", "Makefile:2: *** missing separator.  Stop.", "make: cmkae: No such file or directory"]
      ignore: ["make: *** [Makefile:2: cart.o] Error 1"]

  - id: make-failed
    reason: make repeats that a command failed.
    kind: wrapper
    rank: -2
    match: '^ *\S*make(?:\.exe)?(?:\[\d+\])?: (?:\*\*\* (?:\[.*\] Error -?\d+$|Waiting for unfinished|Deleting file)|Target .* not remade)|^ *\S+:\d+: recipe for target .* failed$'
    examples:
      match: ["make[1]: *** [Makefile:2: cart.o] Error 1"]
      ignore: ["make: *** [Makefile:2: check] Segmentation fault (core dumped)"]

  - id: native-build-failed
    reason: A compiler, linker or build tool repeats that it failed.
    kind: wrapper
    match: '^ *ninja: build stopped|^ *FAILED: (?:\[code=\d+\] )?\S*[./]\S+|collect2(?:\.exe)?: error: ld returned|linker command failed with exit code|^compilation terminated\.|lto-wrapper(?: failed|: fatal error)|^\d+ (?:warnings? and \d+ )?errors? generated|^-- Configuring incomplete|warnings being treated as errors|^ld: symbol\(s\) not found|^Errors while running CTest|^The following tests FAILED:|^\*\* [A-Z]+ FAILED \*\*|^ *\d+ FAILED TESTS?$'
    examples:
      match: ["ninja: build stopped: subcommand failed.", "collect2: error: ld returned 1 exit status"]
      ignore: ["2 warnings generated."]

  - id: ninja-target-failed
    reason: Ninja names the target above its command's output, whatever the target is called.
    kind: wrapper
    match: '^ *FAILED: '
    context:
      - {after: '^ *ninja: build stopped', within: 300, required: true}
    examples:
      match: ["FAILED: shop\nninja: build stopped: subcommand failed."]
      ignore: ["FAILED: adds up"]

  - id: configure-probe
    reason: A feature that is absent is no failure, nor is an error that make was told to ignore.
    kind: ignore
    match: '^-- (?:Performing Test .* - Failed|Looking for .* - not found|Could NOT find )|^checking .*\.\.\. |^g?make(?:\[\d+\])?: (?:Leaving directory|.* Error \d+ \(ignored\))'
    examples:
      match: ["-- Performing Test HAVE_AVX - Failed"]
      ignore: ["-- Configuring incomplete, errors occurred!"]

  - id: gtest-test
    reason: GoogleTest names a failing test when it ends, and again in its summary.
    kind: test
    match: '^(?:\d+: )?\[  FAILED  \] (?P<test>[\w/]+\.[\w/]+)(?:, where .*?)?(?: \(\d+ ms\))?$'
    examples:
      match: ["[  FAILED  ] Cart.AddsUp (0 ms)", "[  FAILED  ] Rates/Tax.IsLow/1, where GetParam() = 20"]
      ignore: ["[  FAILED  ] 2 tests, listed below:"]

  - id: gtest-assertion
    reason: A failed assertion belongs to the test that is running.
    kind: test
    rank: 2
    match: '^(?:\d+: )?(?:(?P<file>\S+):(?P<line>\d+)|unknown file): Failure$|^(?P<file2>\S+)\((?P<line2>\d+)\): error: (?P<message>.+)'
    context:
      - {before: '\[ RUN      \] (?P<test>\S+)', within: 300, until: '\[ +(?:OK|FAILED) +\]', required: true}
      - {after: '^(?:\d+: )?(?P<message>\S.*)', within: 1}
      - {after: '^(?:\d+: )? +(?:Which is|Actual): (?P<value>.*)', within: 4}
    detail: '^(?:Expected|Value of|Failed|C\+\+ exception|  )'
    examples:
      match: ["[ RUN      ] Cart.AddsUp\ncart_test.cc:2: Failure\nValue of: empty"]
      ignore: ["[ RUN      ] Cart.AddsUp\n[       OK ] Cart.AddsUp (0 ms)\ncart_test.cc:2: Failure"]

  - id: gtest-count
    reason: GoogleTest's total.
    kind: count
    match: '^\[  FAILED  \] (?P<count>\d+) tests?, listed below'
    examples:
      match: ["[  FAILED  ] 2 tests, listed below:"]
      ignore: ["[  PASSED  ] 2 tests."]

  - id: native-test-started
    reason: GoogleTest and CTest name each test as it starts.
    kind: started
    match: '^\[ RUN      \] (?P<test>\S+)|^ +Start +\d+: (?P<test2>.+)'
    examples:
      match: ["[ RUN      ] Cart.AddsUp", "    Start 2: slow"]
      ignore: ["[       OK ] Cart.AddsUp (0 ms)"]

  - id: ctest-test
    reason: CTest's progress line, with the test's output below if that was asked for.
    kind: test
    rank: -1
    match: '^ *(?:\d+/\d+ )?Test +#\d+: (?P<test>.+?) \.*(?:\*\*\*(?P<type>Failed|Timeout|Not Run|Exception: ?\D+?)|(?P<type2>(?:Subprocess|Child) \w+)\*\*\*\D*) .*sec$'
    context:
      - after: '^(?P<message>.*(?i:error|assert|fatal|exception|expected).*)'
        within: 200
        until: '^ +Start +\d+: |Test +#\d+: |tests passed, '
    reproduce: ctest --output-on-failure -R {test}
    examples:
      match: ["1/3 Test #1: cart .............***Failed    0.00 sec"]
      ignore: ["1/3 Test #1: cart .............***Skipped   0.00 sec"]

  - id: ctest-summary
    reason: CTest ends by listing the tests that failed.
    kind: test
    rank: -2
    match: '^\s+\d+ - (?P<test>.+) \((?P<type>Failed|Timeout|SEGFAULT|ILLEGAL|BAD_COMMAND|OTHER_FAULT|Not Run|(?:Subprocess|Child) \w+|Exit code .+)\)(?: +[\w -]+)?$'
    context:
      - {before: '^The following tests FAILED:', within: 300, required: true}
    reproduce: ctest --output-on-failure -R {test}
    examples:
      match: ["The following tests FAILED:\n\t  2 - slow (Timeout)"]
      ignore: ["The following tests did not run:\n\t  2 - slow (Skipped)"]

  - id: ctest-retried
    reason: With --repeat, a later try has no place in the count.
    kind: passed-on-retry
    match: '^ +Test +#\d+: (?P<test>.+?) \.* +Passed '
    context:
      - {before: 'Test +#\d+: .*\*\*\*', within: 300, required: true}
    examples:
      match: ["3/3 Test #3: stock ....***Failed    0.00 sec\n    Test #3: stock ....   Passed    0.00 sec"]
      ignore: ["3/3 Test #3: stock ....   Passed    0.00 sec"]

  - id: ctest-count
    reason: CTest's total.
    kind: count
    match: '^\d+% tests passed, (?P<count>[1-9]\d*) tests? failed out of'
    examples:
      match: ["33% tests passed, 2 tests failed out of 3"]
      ignore: ["100% tests passed, 0 tests failed out of 3"]

  - id: catch2-test
    reason: Catch2 gives the test's name in a ruled heading above the assertion.
    kind: test
    match: '^(?P<file>\S+?)[:(](?P<line>\d+)\)?: FAILED:$'
    context:
      - {before: '^(?P<test>[A-Za-z][^:/]*|Scenario: .+)$', within: 8, required: true}
      - {after: '^ +(?P<message>\S.*)', within: 2}
    detail: '^(?:  |with |due to )'
    examples:
      match: ["-----\ncart adds up\n-----\ncart.cc:3\n.....\n\ncart.cc:3: FAILED:\n  REQUIRE( 1 + 1 == 3 )"]
      ignore: ["cart adds up\ncart.cc:3: PASSED:"]

  - id: boost-test
    reason: Boost.Test names the test case in each error.
    kind: test
    match: '^(?P<file>\S.*?)[(:](?P<line>\d+)\)?: (?:fatal )?error:? in "(?P<test>[^"]+)": (?P<message>.+)'
    examples:
      match: ['cart.cpp(4): error: in "cart/adds_up": check total == 3 has failed [2 != 3]']
      ignore: ['cart.cpp(4): info: check total == 3 has passed']

  - id: automake-test
    reason: The test drivers of Automake and Meson.
    kind: test
    rank: -2
    match: '^FAIL: (?P<test>[\w./-]*[\w])$|^ *\d+/\d+ (?P<test2>\S.*?) +(?P<type>FAIL|TIMEOUT|ERROR) +[\d.]+ ?s\b'
    examples:
      match: ["FAIL: tests/cart.sh", " 3/12 shop:unit / cart      FAIL            0.02s   exit status 1"]
      ignore: ["XFAIL: tests/cart.sh", "# FAIL:  0"]

  - id: xctest-test
    reason: XCTest, on macOS and on Linux.
    kind: test
    rank: 2
    match: '^(?P<file>\S+):(?P<line>\d+): error: (?:-\[(?P<test>[^\]]+)\]|(?P<test2>\w+\.\w+)) : (?P<message>.+)|^Test [Cc]ase ''(?:-\[)?(?P<test3>[^''\]]+)\]?'' failed'
    examples:
      match:
        - "/home/ci/shop/CartTests.swift:9: error: -[ShopTests.CartTests testAddsUp] : XCTAssertEqual failed"
        - "Test Case 'CartTests.testAddsUp' failed (0.1 seconds)"
      ignore: ["Test Case 'CartTests.testAddsUp' passed (0.1 seconds)"]

  - id: xcpretty-test
    reason: xcpretty puts a failing test's message after its name.
    kind: test
    match: '^ +(?:✗|✖) (?P<test>test\w+), (?P<message>.+)'
    examples:
      match: ["    ✗ testAddsUp, XCTAssertEqual failed: (\"2\") is not equal to (\"3\")"]
      ignore: ["    ✓ testAddsUp (0.001 seconds)"]

  - id: swift-testing-test
    reason: Swift Testing records an issue for each failed expectation.
    kind: test
    match: '^\W*(?:x )?Test (?P<test>.+?) recorded an issue (?:with .* )?at (?P<file>\S+):(?P<line>\d+):\d+: (?P<message>.+)'
    examples:
      match: ["✘ Test addsUp() recorded an issue at CartTests.swift:9:5: Expectation failed: 2 == 3"]
      ignore: ["✘ Test addsUp() recorded a known issue at CartTests.swift:9:5: Expectation failed"]

  - id: xcodebuild-error
    reason: xcodebuild's own errors, and a compiler's as xcpretty shows them.
    match: '^xcodebuild: error: (?P<message>.+)|^❌ +(?P<file>\S+):(?P<line>\d+):\d+: (?P<message2>.+)'
    examples:
      match: ["xcodebuild: error: Unable to find a device matching the provided destination specifier:"]
      ignore: ["⚠️  Cart.swift:3:9: variable 'rate' was never used"]
