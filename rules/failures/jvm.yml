failures:
  - id: surefire-test
    reason: Surefire puts a JUnit 4 test's class in brackets, and its exception below.
    kind: test
    rank: 2
    match: '^(?:\[ERROR\] )?(?P<name>[^\s(\[]+)(?P<case>\[.*\])?\((?P<class>[a-z]\w*\.[\w.$]+)\) +Time elapsed: .*<<< (?:FAILURE|ERROR)!'
    context:
      - &thrown {after: '^\s*(?P<type>(?:[a-z]\w*\.)+[A-Z][\w$]*)(?:: ?(?P<message>.*))?$', within: 2}
      - &thrown-below {after: '^\s*(?P<message>(?:[A-Z]|[eE]xpect).*)', within: 4, until: '^\s+at '}
      - &test-frame {after: '^\s+at [\w.$/]+\((?P<file>\w*(?:Test|IT|Spec)\w*\.\w+):(?P<line>\d+)\)', within: 60, until: '^\[|^$'}
    detail: &stack '^(?:\s+at |\s+\.\.\. \d+ |Caused by: |\s*(?:[a-z]\w*\.)+[A-Z][\w$]*(?::|$))'
    test: '{class}.{name}{case}'
    reproduce: mvn test -Dtest={class}#{name}
    examples:
      match: ["[ERROR] addsUp(shop.CartTest)  Time elapsed: 0.008 s  <<< FAILURE!"]
      ignore: ["addsUp(shop.CartTest)  Time elapsed: 0.008 s"]

  - id: surefire-3-test
    reason: Later versions, and JUnit 5, put the class first or leave it out.
    kind: test
    rank: 1
    match: '^(?:\[ERROR\] )?(?P<test>(?P<class>(?:[a-z]\w*\.)*[A-Z][\w$]*)\.(?P<name>[\w$]+)(?:[(\[].*?)?|\w.*?) +(?:-- )?Time elapsed: .*<<< (?:FAILURE|ERROR)!'
    unless: 'Tests run: '
    context: [*thrown, *thrown-below, *test-frame]
    detail: *stack
    reproduce: mvn test -Dtest={class}#{name}
    examples:
      match: ["[ERROR] shop.CartTest.addsUp -- Time elapsed: 0.008 s <<< FAILURE!"]
      ignore: ["[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.07 s <<< FAILURE! -- in shop.CartTest"]

  - id: junit-test
    reason: JUnit 4's own runner, and the list that Surefire 2 ends with.
    kind: test
    match: '^(?:\d+\) |Failed tests: +|  )(?P<name>\w+(?:\[.*\])?)\((?P<class>[a-z]\w*\.[\w.$]+)\)(?:: (?P<message>.*))?$'
    context:
      - {before: '^(?:There w\w+ \d+ failures?|Failed tests|Tests in error):|^Results :', within: 300, required: true}
      - *thrown
      - *test-frame
    detail: *stack
    test: '{class}.{name}'
    examples:
      match: ["There was 1 failure:\n1) addsUp(shop.CartTest)", "Tests in error:\n  isEmpty(shop.CartTest): no cart"]
      ignore: ["There was 1 failure:\n\tat shop.CartTest.addsUp(CartTest.java:5)"]

  - id: surefire-summary
    reason: Surefire 2 may name a failing test only in the list at its end.
    kind: test
    rank: -1
    match: '^  (?P<test>(?P<class>[A-Z]\w*)\.(?P<name>\w+)):\d+(?:->\S+)? (?:» )?(?P<message>.+)'
    context:
      - {before: '^(?:Failed tests|Tests in error):', within: 300, required: true}
    reproduce: mvn test -Dtest={class}#{name}
    examples:
      match: ["Failed tests:\n  CartTest.addsUp:5 expected:<3> but was:<2>"]
      ignore: ["Flaked tests:\n  CartTest.addsUp:5 expected:<3> but was:<2>"]

  - id: surefire-flake
    reason: Surefire lists each run of a test that passed in the end.
    kind: passed-on-retry
    match: '^\[WARNING\] (?P<test>(?:[a-z]\w*\.)+[A-Z][\w$]*\.[^\s(]+)(?:\(.*)?$'
    context:
      - {after: '^\[INFO\] +Run \d+: PASS', within: 10, until: '^\[INFO\]$', required: true}
    examples:
      match: ["[WARNING] shop.CartTest.reserves\n[ERROR]   Run 1: CartTest.reserves:7 no\n[INFO]   Run 2: PASS"]
      ignore: ["[ERROR] shop.CartTest.addsUp\n[ERROR]   Run 1: CartTest.addsUp:5 no"]

  - id: jvm-test-count
    reason: The totals of Surefire and Gradle.
    kind: count
    match: '^(?:\[ERROR\] )?Tests run: \d+, Failures: (?P<count1>\d+), Errors: (?P<count2>\d+), Skipped: \d+(?:, Flakes: \d+)?$|^\d+ tests? completed, (?P<count3>\d+) failed|^Tests run: \d+,  Failures: (?P<count4>\d+)$'
    unless: 'Failures: 0, Errors: 0'
    examples:
      match: ["[ERROR] Tests run: 3, Failures: 1, Errors: 1, Skipped: 0", "3 tests completed, 3 failed"]
      ignore: ["Tests run: 3, Failures: 0, Errors: 0, Skipped: 0"]

  - id: surefire-started
    reason: Surefire names each class as it starts.
    kind: started
    match: '^(?:\[INFO\] )?Running (?P<test>(?:[a-z]\w*\.)+[A-Z][\w$]*)$'
    examples:
      match: ["[INFO] Running shop.CartTest"]
      ignore: ["[INFO] Running the linter"]

  - id: gradle-test
    reason: Gradle names a failing test, and its exception below.
    kind: test
    match: '^(?P<test>(?:(?P<class>[\w.$]+)|[^\s>].*?) > .+?) FAILED(?: \([\d.ms ]+\))?$'
    context:
      - after: '^ +(?P<type>(?:[a-z]\w*\.)+[A-Z][\w$]*)(?:: ?(?P<message>.*)| at (?:(?P<file>\S+):(?P<line>\d+)|.*))?$'
        within: 2
      - {after: '^ +(?:Caused by: )?(?P<message>(?:[a-z]\w*\.)+[A-Z][\w$]*:.+|[A-Z].*)', within: 3}
      - *test-frame
    detail: '^ {4}'
    reproduce: ./gradlew test --tests {class}
    examples:
      match: ["CartTest > addsUp FAILED\n    java.lang.AssertionError at CartTest.java:5"]
      ignore: ["> Task :test FAILED"]

  - id: ant-test
    reason: Ant's JUnit formatters name the test, say that it failed, and give the exception.
    kind: test
    match: '^(?P<type>(?:[a-z]\w*\.)+[A-Z][\w$]*)(?:: (?P<message>.*))?$'
    context:
      - {before: '\t(?:FAILED|Caused an ERROR)$', within: 4, until: '^\s+at ', required: true}
      - {before: '^Testcase: (?P<name>[^\s(]+)(?:\((?P<class>[\w.$]+)\))?', within: 5, required: true}
      - {before: '^Testsuite: (?P<class>\S+)', within: 300}
      - *test-frame
    detail: *stack
    test: '{class}.{name}'
    examples:
      match: ["Testcase: isEmpty took 0 sec\n\tCaused an ERROR\nno cart\njava.lang.IllegalStateException: no cart"]
      ignore: ["Testcase: isEmpty took 0 sec\njava.lang.IllegalStateException: logged and handled"]

  - id: javac-error
    reason: javac, by itself and as Maven rewords it.
    rank: 2
    match: '^ *(?:\[ERROR\] )?(?P<file>(?:/?[A-Z]:)?[^\s:]+\.java):(?:(?P<line>\d+): error:|\[(?P<line2>\d+)(?:,\d+)?\](?: error:)?) (?P<message>.+)'
    context:
      - {after: '^(?:\[ERROR\])? +symbol *: +(?P<value>.+)', within: 3}
    detail: '^(?:\[ERROR\])? +(?:symbol|location|required|found|reason) *:'
    examples:
      match:
        - "src/Cart.java:2: error: cannot find symbol"
        - "[ERROR] /home/ci/shop/Cart.java:[2,35] cannot find symbol"
      ignore: ["[WARNING] /home/ci/shop/Cart.java:[2,35] [deprecation] total() is deprecated"]

  - id: checkstyle-error
    reason: Checkstyle, under Maven or Ant.
    match: '^(?:\[ERROR\] |\[checkstyle\] \[ERROR\] )(?P<file>(?:[A-Z]:)?[^\s:]+\.\w+):(?P<line>\d+)(?::\d+)?: (?P<message>.+?)(?: \[(?P<type>\w+)\])?$'
    examples:
      match: ["[ERROR] /home/ci/shop/Cart.java:3:8: Unused import - java.util.List. [UnusedImports]"]
      ignore: ["[WARN] /home/ci/shop/Cart.java:3:8: Unused import - java.util.List. [UnusedImports]"]

  - id: checkstyle-violation
    reason: Maven can be set to fail on what Checkstyle calls a warning.
    match: '^\[WARN(?:ING)?\] (?P<file>\S+\.\w+):?\[(?P<line>\d+)[\d,:]*\] \(\w+\) (?P<type>\w+): (?P<message>.+)'
    context:
      - {after: '^\[ERROR\] .*You have \d+ Checkstyle violation', within: 300, required: true}
    examples:
      match: ["[WARNING] Cart.java:[3,8] (imports) UnusedImports: Unused import\n[ERROR] Failed: You have 1 Checkstyle violation."]
      ignore: ["[WARNING] Cart.java:[3,8] (imports) UnusedImports: Unused import\n[INFO] You have 0 Checkstyle violations."]

  - id: kotlin-error
    reason: The Kotlin compiler, under Gradle or Maven.
    rank: 1
    match: '^(?:e: |\[ERROR\] )(?:file://)?(?P<file>\S+\.kts?):(?: \()?(?P<line>\d+)(?::\d+|, \d+\):?) (?P<message>.+)'
    examples:
      match: ["e: file:///home/ci/shop/Cart.kt:1:18 Unresolved reference: rate"]
      ignore: ["w: file:///home/ci/shop/Cart.kt:1:18 Variable 'rate' is never used"]

  - id: scala-error
    reason: Scala 2 and 3, under sbt.
    rank: 1
    match: '^\[error\] (?:(?P<file>\S+\.(?:scala|java|sbt)):(?P<line>\d+):(?:\d+:)? (?P<message>.+)|-- (?:\[(?P<type>E\d+)\] )?[\w ]*Error: (?P<file2>\S+):(?P<line2>\d+))'
    context:
      - {after: '^\[error\] +\| *(?P<message>[A-Za-z].*)', within: 5}
      - {after: '^\[error\] +(?P<value>found *: .+)', within: 1}
    detail: '^\[error\] (?: |\t|\d+ \|)'
    examples:
      match: ["[error] /home/ci/shop/Cart.scala:1:32: not found: value rate"]
      ignore: ["[warn] /home/ci/shop/Cart.scala:1:32: Unused import"]

  - id: sbt-resolution
    reason: sbt lists what it could not download below its exception.
    match: '^\[error\] (?:\(.+\) )?(?P<type>[\w.]+(?:FetchError|ResolveException)[\w$]*): (?P<message>.+)'
    detail: '^\[error\] (?:\s|https?:)'
    examples:
      match: ["[error] (update) sbt.librarymanagement.ResolveException: Error downloading org.shop:rates:9"]
      ignore: ["[warn] sbt.librarymanagement.ResolveException: Error downloading org.shop:rates:9"]

  - id: scalatest-test
    reason: ScalaTest marks a failing test with stars.
    kind: test
    match: '^(?:\[info\])? *- (?P<test>.+) \*\*\* FAILED \*\*\*'
    context:
      - {after: '^(?:\[info\])? +(?P<message>\S.*?)(?: \((?P<file>\w+\.scala):(?P<line>\d+)\))?$', within: 1}
    detail: '^\[info\]   +[^- ]'
    examples:
      match: ["[info] - should add up *** FAILED ***\n[info]   2 did not equal 3 (CartSpec.scala:9)"]
      ignore: ["[info] *** 1 TEST FAILED ***"]

  - id: sbt-junit-test
    reason: JUnit and MUnit, under sbt.
    kind: test
    match: '^\[error\] Test (?P<test>\S+) failed: (?P<message>.*?)(?:, took .*)?$|^==> X (?P<test2>.+?) +[\d.]+s (?P<message2>.+)'
    examples:
      match: ["[error] Test shop.CartTest.addsUp failed: expected:<3> but was:<2>, took 0.01 sec"]
      ignore: ["[info] Test shop.CartTest.addsUp started"]

  - id: clojure-test
    reason: clojure.test names the test and the place of each failed assertion.
    kind: test
    match: '^(?:FAIL|ERROR) in \((?P<test>[^)]+)\) \((?P<file>[^:)]+):(?P<line>\d+)\)'
    context:
      - {after: '^ +actual: (?P<message>.+)', within: 10}
    detail: '^(?:expected:|Uncaught exception|\s)'
    examples:
      match: ["FAIL in (adds-up) (cart_test.clj:2)"]
      ignore: ["Testing shop.cart-test"]

  - id: maven-goal-failed
    reason: The goal failed for a cause in the output above.
    kind: wrapper
    match: &maven-points-above '^\[ERROR\] Failed to execute goal .*(?:on project \S+:$|: There (?:are|were) test failures|: (?:Compilation failure|Command execution failed|Failed to run task|exec returned: \d))'
    detail: '^\[ERROR\]'
    examples:
      match: ["[ERROR] Failed to execute goal a:b:1:test (default-test) on project shop: There are test failures."]
      ignore: ["[ERROR] Failed to execute goal on project shop: Could not resolve dependencies"]

  - id: maven-error
    reason: Maven's last word is the cause, unless it only points at output above.
    rank: -1
    match: '^\[(?:ERROR|FATAL)\] +(?:Failed to execute goal (?:.*?on project \S+ )?(?P<message>.*?)|(?P<message2>(?:Plugin \S+ or one of|Non-(?:resolvable|parseable) |No plugin found|Unknown lifecycle|Unresolveable build extension).*?))(?: -> \[Help \d\])?$'
    unless: *maven-points-above
    detail: '^\[ERROR\]'
    examples:
      match: ["[ERROR] Failed to execute goal on project shop: Could not resolve dependencies for project org.shop:shop:jar:1.0 -> [Help 1]"]
      ignore: ["[ERROR] Failed to execute goal a:b:1:compile (default-compile) on project shop: Compilation failure"]

  - id: gradle-error
    reason: Gradle's account of what went wrong, with its chain of causes.
    rank: -1
    match: '^(?:Execution failed for task ''|A problem (?:occurred|was found)|Could not (?:determine|resolve|create task|open|compile)|Plugin \[id: |Error resolving plugin|Task ''\S+ not found|Gradle build daemon disappeared|Timeout waiting to lock)'
    context:
      - {before: '^\* What went wrong:', within: 4, required: true}
      - {after: '^> (?P<message>.+)', within: 2}
    detail: '^(?:>|  |Could not )'
    examples:
      match: ["* What went wrong:\nExecution failed for task ':jar'.\n> Entry LICENSE is a duplicate"]
      ignore: ["Could not resolve the host, trying again"]

  - id: gradle-task-summary
    reason: Gradle's last word is not a cause when it only points at output above.
    kind: ignore
    match: '^Execution failed for task '''
    context:
      - after: &gradle-points-above '^ *> (?:There were failing tests|Compilation (?:failed|error)|A failure occurred while executing \S+(?:Checkstyle|KotlinCompil)|Process ''.*'' finished with non-zero exit value)'
        within: 2
        required: true
    examples:
      match: ["Execution failed for task ':test'.\n> There were failing tests."]
      ignore: ["Execution failed for task ':jar'.\n> Entry LICENSE is a duplicate"]

  - id: gradle-task-failed
    reason: The task failed for a cause in the output above.
    kind: wrapper
    match: *gradle-points-above
    detail: '^  '
    examples:
      match: ["> Compilation failed; see the compiler output below."]
      ignore: ["> Entry LICENSE is a duplicate"]

  - id: ant-error
    reason: Ant names the line of the build file at which it stopped.
    kind: follow-on
    match: '^(?P<file>\S*build[\w-]*\.xml):(?P<line>\d+): (?P<message>.+)'
    unless: 'The following error occurred|Compile failed|returned: \d|[Tt]ests? (?:\S+ )?failed'
    examples:
      match: ['/home/ci/shop/build.xml:2: srcdir "/home/ci/shop/src" does not exist!']
      ignore: ["/home/ci/shop/build.xml:2: Compile failed; see the compiler error output for details."]

  - id: jvm-build-failed
    reason: Maven, Gradle, Ant and sbt repeat that the build failed.
    kind: wrapper
    match: '^(?:\[\w+\] )?BUILD FAIL(?:ED|URE)|^FAILURE: Build |^(?:> Task )?:\S+ FAILED|^\[ERROR\] COMPILATION ERROR|<<< FAILURE! -+ in |^FAILURES!!!|\.xml:\d+: (?:The following error occurred|Compile failed|.*returned: \d|.*[Tt]ests? (?:\S+ )?failed)|^\[error\] .*(?:Compilation failed|TestsFailedException|Total time: |errors? found$)|^\[INFO\] .*\.\.+ ?FAILURE|^(?:Error: )?Gradle build failed: '
    examples:
      match: ["[INFO] BUILD FAILURE", "> Task :test FAILED"]
      ignore: ["[INFO] BUILD SUCCESS"]

  - id: jvm-advice
    reason: The advice that follows every failure, and totals with no failure.
    kind: ignore
    match: '^\[ERROR\](?:$| +(?:-> \[Help|\[Help \d|To see the full stack|Re-run Maven|For more information about|Please refer to|After correcting the|mvn <))|^> (?:Run with --|Get more help)|^\* (?:What went wrong|Try):|^\d+ actionable tasks?: |^Deprecated Gradle features were|^You can use ''--warning-mode|Failures: 0, Errors: 0,'
    examples:
      match: ["[ERROR] Re-run Maven using the -X switch to enable full debug logging."]
      ignore: ["[ERROR] COMPILATION ERROR :"]
