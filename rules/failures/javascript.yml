failures:
  - id: tsc-error
    reason: The TypeScript compiler, with and without --pretty.
    rank: 1
    match: '^(?:.*?(?P<file>[^\s(:]+)(?:\((?P<line>\d+),\d+\):|:(?P<line2>\d+):\d+ -) )?error (?P<type>TS\d+): (?P<message>.+)'
    detail: '^  +[A-Z]'
    reproduce: npx tsc --noEmit
    examples:
      match:
        - "src/cart.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'."
        - "src/cart.ts:1:7 - error TS2322: Type 'string' is not assignable to type 'number'."
      ignore: ["Found 3 errors in the same file, starting at: src/cart.ts:1"]

  - id: eslint-error
    reason: ESLint lists a file's problems under its name. Next.js prints them in the same way.
    match: '^ *(?P<line>\d+):\d+ +(?:error|Error:) +(?P<message>.+?)(?:  +(?P<type>[\w@/-]+))?$'
    context:
      - &listed-file {before: '^(?P<file>(?:[A-Z]:)?[^\s:]+\.\w+)$', within: 300}
    reproduce: npx eslint {file}
    examples:
      match: ["src/cart.js\n  2:5  error  'a' is not defined  no-undef"]
      ignore: ["  2:7  warning  Expected '===' and instead saw '=='  eqeqeq"]

  - id: stylelint-error
    reason: Stylelint lists a file's problems under its name.
    match: '^ +(?P<line>\d+):\d+ +✖ +(?P<message>.+?)(?:  +(?P<type>[\w@/-]+))?$'
    context: [*listed-file]
    reproduce: npx stylelint {file}
    examples:
      match: ["src/cart.css\n  1:3  ✖  Unexpected empty block  block-no-empty"]
      ignore: ["src/cart.css\n  1:3  ⚠  Unexpected empty block  block-no-empty"]

  - id: eslint-count
    reason: The total of ESLint and Stylelint.
    kind: count
    counts: error
    match: '^✖ \d+ problems? \((?P<count>[1-9]\d*) errors?,'
    examples:
      match: ["✖ 4 problems (3 errors, 1 warning)"]
      ignore: ["✖ 1 problem (0 errors, 1 warning)"]

  - id: eslint-too-many-warnings
    reason: Warnings that are over the limit are the failure.
    match: '^ *(?P<line>\d+):\d+ +warning +(?P<message>.+?)(?:  +(?P<type>[\w@/-]+))?$'
    rank: -1
    context:
      - {after: '^ESLint found too many warnings', within: 300, required: true}
      - *listed-file
    reproduce: npx eslint {file}
    examples:
      match: ["  2:7  warning  Expected '==='  eqeqeq\n\nESLint found too many warnings (maximum: 0)."]
      ignore: ["  2:7  warning  Expected '==='  eqeqeq"]

  - id: prettier-file
    reason: Prettier words a file that fails its check as a warning.
    container: true
    match: '^\[warn\] (?P<file>\S+\.\w+)$|^\[error\] (?P<file2>\S+\.\w+): (?P<message>SyntaxError.*)'
    context:
      - {before: '^Checking formatting\.\.\.', within: 300, required: true}
    reproduce: npx prettier --check {file}
    examples:
      match: ["Checking formatting...\n[warn] src/cart.js"]
      ignore: ["Checking formatting...\n[warn] Code style issues found in 2 files."]

  - id: biome-error
    reason: Biome marks an error with a cross, under a ruled heading.
    match: &biome-heading '^(?P<file>[^\s:]+)(?::(?P<line>\d+):\d+)? (?P<type>[a-z][\w/]+) +(?:FIXABLE +)?━━━'
    context:
      - {after: '^  (?:×|✖) (?P<message>.+)', within: 2, required: true}
    detail: '^  '
    reproduce: npx biome check {file}
    examples:
      match: ["src/cart.js format ━━━━━━\n\n  × Formatter would have printed the following content:"]
      ignore: ["src/cart.js:1:11 lint/style/useConst ━━━━━━\n\n  ! This let is only assigned once."]

  - id: biome-warning
    reason: Biome heads warnings and hints just as it does errors.
    kind: ignore
    match: *biome-heading
    context:
      - {after: '^  (?:!|i|⚠|ℹ) ', within: 2, required: true}
    examples:
      match: ["src/cart.js:1:11 lint/style/useConst ━━━━━━\n\n  ! This let is only assigned once."]
      ignore: ["src/cart.js format ━━━━━━\n\n  × Formatter would have printed the following content:"]

  - id: webpack-error
    reason: webpack names the module, and explains below.
    match: '^ *ERROR(?:\[\w+\])? in (?P<file>[^\s:]*[./][^\s:]+)(?:[ :](?P<line>\d+):[\d-]+)?'
    context:
      - {after: '^ *(?P<message>\S.*)', within: 1}
      - {after: '^ *(?P<value>\w*Error: .+)', within: 3}
    detail: '^(?:Module |resolve |\w*Error: |TS\d|\s)'
    examples:
      match: ["ERROR in ./src/index.js 1:0-19\nModule not found: Error: Can't resolve './rates.js'"]
      ignore: ["ERROR in (is-empty) (cart_test.clj:3)"]

  - id: esbuild-error
    reason: esbuild, and the builders that use it, such as Angular's.
    match: '^(?:✘|X) \[ERROR\] (?P<message>.+)'
    context:
      - {after: '^ +(?P<file>\S+):(?P<line>\d+):\d+:$', within: 2}
    detail: '^  '
    examples:
      match: ['✘ [ERROR] Could not resolve "./rates.js"']
      ignore: ["▲ [WARNING] Duplicate key \"rate\" in object literal"]

  - id: vite-error
    reason: Vite explains a failed build in the lines below.
    match: '^error during build:$'
    context:
      - {after: '^ *(?P<message>\S.*[^:])$', within: 4}
      - {after: '^file: (?P<file>\S+?)(?::(?P<line>\d+):\d+)?$', within: 6}
    detail: '^(?:\s|\[|\w*Error|file: )'
    examples:
      match: ["error during build:\nRollupError: Could not resolve './rates.js'"]
      ignore: ["✓ built in 167ms"]

  - id: next-error
    reason: Next.js gives an error's place on the line above.
    match: '^Type error: (?P<message>.+)|^(?P<message2>Module not found: Can''t resolve .+)'
    context:
      - {before: '^(?P<file>\S+\.\w+)(?::(?P<line>\d+):\d+)?$', within: 1}
    examples:
      match: ["./app/page.tsx:4:9\nType error: Cannot find name 'rate'."]
      ignore: ["TypeError: rate is not a function"]

  - id: node-missing-module
    reason: Node could not find a module that the program asked for.
    kind: symptom
    match: '^ *(?P<type>Error)(?: \[\w+\])?: (?P<message>Cannot find (?:module|package) .+)'
    detail: '^(?:Require stack:|- |\s+at )'
    examples:
      match: ["Error: Cannot find module './rates'"]
      ignore: ["warning: Cannot find module './rates', so it is skipped"]

  - id: node-error-property
    reason: Node prints an uncaught error's properties after its stack.
    kind: ignore
    match: '^ +at .* \{$'
    # Only the plain ones, as `stderr` or `cause` may hold the explanation.
    detail: '^ +\w+: ''?[\w./-]*''?,?$|^ *\}$'
    examples:
      match: ["    at main (cart.js:3:9) {\n  code: 'ENOENT'\n}"]
      ignore: ["    at main (cart.js:3:9)"]

  - id: older-js-linter
    reason: JSHint and TSLint.
    match: '^(?P<file>\S+\.js): line (?P<line>\d+), col \d+, (?P<message>.+)|^ERROR: (?:\(\S+\) )?(?P<file2>\S+\.tsx?)(?:\[|:)(?P<line2>\d+)(?:, \d+\]:|:\d+ -) (?P<message2>.+)'
    unless: ', Warning - '
    examples:
      match: ["src/cart.js: line 3, col 9, Missing semicolon.", "ERROR: src/cart.ts[3, 9]: Missing semicolon"]
      ignore: ["WARNING: src/cart.ts[3, 9]: Missing semicolon"]

  - id: npm-error
    reason: npm gives the code of its error, and a few lines later the message.
    match: &npm-message '^ *npm (?:ERR!|error) (?P<message>(?:ERESOLVE \w|\d{3} [A-Z].* - [A-Z]+ |(?:network )?(?:request to|Invalid response)|network (?:aborted|read|connect|[Ss]ocket|timeout|getaddrinfo)|notarget No |enoent [CE]|404 No match|engine Unsupported|`npm ci` can only).*)'
    context:
      - {before: '^ *npm (?:ERR!|error) code (?P<type>\w+)', within: 6}
      - {after: '^ *npm (?:ERR!|error) (?P<value>(?:Found|Missing|Invalid): .+)', within: 10}
    # Up to the name of the log, which is new in each run.
    detail: &npm-detail '^ *npm (?:ERR!|error)(?:$| (?:[^A]|A[^ ]|A [^c]))'
    examples:
      match: ["npm error code E404\nnpm error 404 Not Found - GET https://example.org/left-pda"]
      ignore: ["npm error 404 Note that you can also install from a"]

  - id: npm-error-code
    reason: For any other error of npm's own, the code leads.
    match: '^ *npm (?:ERR!|error) code (?P<type>[A-Z][A-Z\d_]+)$'
    unless: 'ELIFECYCLE'
    context:
      - {after: '^ *npm (?:ERR!|error) (?P<message>(?:[A-Z\d]|(?:need )?[a-z]+ [A-Z]).+)', within: 6}
    detail: *npm-detail
    examples:
      match: ["npm error code EJSONPARSE"]
      ignore: ["npm ERR! code ELIFECYCLE", "npm error code 1"]

  - id: npm-error-heading
    reason: The code and the system call only introduce a message that npm-error reads.
    kind: ignore
    match: '^ *npm (?:ERR!|error) (?:code|errno|syscall) '
    context:
      - {after: *npm-message, within: 4, required: true}
    examples:
      match: ["npm error code E404\nnpm error 404 Not Found - GET https://example.org/left-pda"]
      ignore: ["npm error code EJSONPARSE"]

  - id: npm-missing-script
    reason: npm gives this error no code.
    match: '^ *npm (?:ERR!|error) (?P<message>[Mm]issing script: .+)'
    detail: *npm-detail
    examples:
      match: ['npm error Missing script: "nope"']
      ignore: ["npm warn Unknown project config \"script\""]

  - id: npm-audit
    reason: npm audit lists the advisories of each package.
    kind: symptom
    match: '^Severity: (?P<type>low|moderate|high|critical)$'
    context:
      - {before: '^(?P<value>\S+  .+)', within: 1, required: true}
      - {after: '^(?P<message>.+) - https://', within: 1, required: true}
    reproduce: npm audit
    examples:
      match: ["rates  <1.2.0\nSeverity: high\nPrototype Pollution in rates - https://example.org/1"]
      ignore: ["Severity: high"]

  - id: pnpm-error
    reason: pnpm names its own errors by a code.
    match: '^[^\w]*(?P<type>ERR_PNPM_[A-Z\d_]+)[^\w]+(?P<message>.+)'
    unless: 'RECURSIVE_(?:RUN|EXEC)_FIRST_FAIL|RECURSIVE_FAIL'
    detail: '^ at '
    examples:
      match: [" ERR_PNPM_FETCH_404  GET https://example.org/left-pda: Not Found - 404"]
      ignore: [" ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL  shop@1.0.0 build: `tsc`"]

  - id: yarn-error
    reason: The errors of Yarn 1, and the codes that fail an install in later versions.
    match: '^error (?P<message>(?:An unexpected error occurred|Couldn''t find|Your lockfile needs|Command ".*" not found|Error: |https://|\S+@\S+: The (?:engine|platform)).*)|^➤ (?P<type>YN00(?:01|09|16|18|28|35|41|82)): (?:│ )?(?P<message2>[\w@].*)'
    detail: '^➤ YN00(?:01|35): │  |^ +at '
    examples:
      match:
        - 'error Couldn''t find package "left-pda" on the "npm" registry.'
        - "➤ YN0028: │ The lockfile would have been modified by this install, which is explicitly forbidden."
      ignore: ["error Command failed with exit code 2.", "➤ YN0002: │ shop doesn't provide react"]

  - id: yarn-dedupe
    reason: yarn dedupe --check fails for each version that it could share.
    match: '^➤ YN0000: │ (?P<message>.+ can be deduped from .+)'
    context:
      - {after: '^➤ YN0000: │ .* can be deduped using', within: 300, required: true}
    reproduce: yarn dedupe --check
    examples:
      match: ["➤ YN0000: │ rates@npm:^1 can be deduped from rates@npm:1.0 to rates@npm:1.1\n➤ YN0000: │ One package can be deduped using the highest strategy"]
      ignore: ["➤ YN0000: │ No packages can be deduped using the highest strategy"]

  - id: commitlint-error
    reason: commitlint names the rule that a commit message breaks.
    match: '^✖ {3}(?P<message>.+) \[(?P<type>[a-z]+(?:-[a-z]+)+)\]$'
    examples:
      match: ["✖   subject may not be empty [subject-empty]"]
      ignore: ["⚠   body must have leading blank line [body-leading-blank]"]

  - id: js-script-failed
    reason: Package managers and task runners repeat that a script failed.
    kind: wrapper
    match: '^ *npm (?:ERR!|error) (?:code (?:ELIFECYCLE|\d+)|errno \d|Exit status|Failed at the|Test failed|Lifecycle script|command |path |workspace |location |Error: command failed|\S+@\S+ \S+: `)|ELIFECYCLE\W+(?:Command|Test) failed|ERR_PNPM_RECURSIVE_|^error (?:Command failed|Found incompatible module)|^ERROR: "\S+" exited with \d|ERROR +run failed: command +exited|command finished with error: |^➤ YN0000: .*Failed with errors|^lerna ERR! .* exited \d|^ *NX +Running targets? .* failed$|^Aborted due to warnings\.$'
    examples:
      match: ["npm ERR! code ELIFECYCLE", " ELIFECYCLE  Command failed with exit code 2.", "error Command failed with exit code 2."]
      ignore: ["npm error code E404"]

  - id: node-crash-frame
    reason: Node quotes the line that threw above an uncaught error, and gives its version below.
    kind: ignore
    match: '^node:[\w/]+:\d+$|^Node\.js v[\d.]+$|^Emitted ''error'' event on \w+ instance at:$'
    detail: '^ +(?:throw |triggerUncaught|\^+$)'
    examples:
      match: ["node:child_process:966\n    throw err;\n    ^", "Node.js v20.20.2"]
      ignore: ["Node.js v16.20.2 is not supported"]

  - id: js-tool-failed
    reason: A tool's last word on the failures above it.
    kind: wrapper
    match: '^Test Suites: \d+ failed|^ *Test Files +\d+ failed|^\[warn\] Code style issues found|^Found \d+ errors?(?:\.| in )|compiled with \d+ errors?|^Failed to compile\.|^> Build failed because of |^✗ Build failed in|^ESLint found too many warnings|Some errors were emitted while|^✖ {3}found \d+ problems|^Failed to install browsers$|^Error: (?:Failed to download \S.*, caused by|Download failure, code=\d+)$'
    examples:
      match: ["Test Suites: 2 failed, 1 passed, 3 total"]
      ignore: ["Test Suites: 3 passed, 3 total"]

  - id: npm-advice
    reason: Warnings, and the advice that follows every error.
    kind: ignore
    match: '^npm (?:WARN|warn|notice) |^ *npm (?:ERR!|error)(?:$| +(?:A complete log|This is (?:probably|most likely)|\S+-debug(?:-\d)?\.log|argv |(?:node|npm) +v\d|(?:Linux|Darwin|Windows_NT) \d|Make sure you have|If you do, |not with npm|Tell the author|You can get (?:info|their)|Or if that isn''t|There is likely add|Please include the|npm (?:bugs|owner) ))|^info (?:Visit https://|If you think this is a bug|There appears to be trouble)|^\W*WARN\W+GET .*Will retry|^➤ (?:YN0000: [┌└]|YN00(?:02|07|60): )|^ *npm (?:ERR!|error) +at |^Node\.js v[\d.]+$|^Progress: resolved \d|^This error happened while installing'
    examples:
      match: ["npm warn deprecated left-pad@1.3.0: errors are no longer fixed"]
      ignore: ["npm error code E404"]
