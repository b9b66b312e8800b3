failures:
  - id: msbuild-error
    reason: The form that the C#, F# and Visual C++ compilers, the linker and NuGet all use.
    rank: 1
    match: '^ *(?:\d+>)?(?P<file>[^\s(][^(]*?)(?:\((?P<line>\d+)[\d,]*\))? ?: (?:fatal |Command line )?error (?P<type>[A-Z]+\d+): (?P<message>.+?)(?: \[[^\]]+proj[^\]]*\])?$'
    # NuGet gives the cause on further lines, with the same prefix and an indent.
    context:
      - {after: ' error NU\d+: {3}(?P<value>.+?)(?: \[[^\]]+\])?$', within: 1}
    unless: 'error (?:TS\d+|MSB(?:3073|6006|8066)|LNK1120|U1077|C2220):'
    examples:
      match:
        - "Cart.cs(1,47): error CS0103: The name 'rate' does not exist in the current context [Shop.csproj]"
        - 'D:\a\shop\cart.cpp(12,5): error C2065: ''rate'': undeclared identifier'
        - "main.obj : error LNK2019: unresolved external symbol rate referenced in function main"
      ignore: ["Cart.cs(1,32): warning CS0168: The variable 'unused' is declared but never used"]

  - id: msbuild-task-error
    reason: A task's error may have no code.
    match: '^ *(?:\d+>)?(?P<file>[^\s(][^(]*?)(?:\((?P<line>\d+)[\d,]*\))? ?: error : (?P<message>\S.*?)(?: \[[^\]]+\])?$'
    detail: ': error :  '
    examples:
      match: ["NuGet.targets(130,5): error : Unable to load the service index [Shop.sln]"]
      ignore: ["NuGet.targets(130,5): warning : The feed is slow [Shop.sln]"]

  - id: nuget-error-cause
    reason: The indented lines of a NuGet error are read with its first.
    kind: ignore
    match: ' error NU\d+:  '
    examples:
      match: ["Shop.csproj : error NU1301:   Response status code does not indicate success: 502"]
      ignore: ["Shop.csproj : error NU1301: Unable to load the service index"]

  - id: msvc-warning-as-error
    reason: Visual C++ says that a warning is an error, and then gives the warning.
    match: '^ *(?:\d+>)?(?P<file>[^\s(][^(]*?)\((?P<line>\d+)[\d,]*\) ?: error C2220: '
    context:
      - {after: ': warning (?P<type>C\d+): (?P<message>.+?)(?: \[[^\]]+proj\])?$', within: 5}
    examples:
      match: ["cart.cpp(3): error C2220: the following warning is treated as an error"]
      ignore: ["cart.cpp(3): warning C4101: 'rate': unreferenced local variable"]

  - id: dotnet-test
    reason: dotnet test gives the message and the trace under a failing test's name.
    kind: test
    rank: 1
    match: '^ *(?:Failed|X) (?P<test>(?P<name>[\w.+]+).*?) \[(?:< )?\d[\w ]*s\]$|^Failed +(?P<test2>\w+\.[\w.]+.*)'
    context:
      - {after: '^ *(?:Error Message|Stack Trace):', within: 2, required: true}
      - {after: '^(?: {3,}| )(?P<message>\S.*)', within: 3, until: 'Stack Trace:'}
      - {after: '^ +at .* in (?P<file>.+):line (?P<line>\d+)', within: 40}
    detail: '^(?: {3}|  (?:Error Message|Stack Trace):|Expected|Actual|---)'
    reproduce: dotnet test --filter {name}
    examples:
      match: ["  Failed Shop.CartTests.AddsUp [12 ms]\n  Error Message:\n   Assert.Equal() Failure"]
      ignore: ["  Failed to restore Shop.csproj (in 216 ms)."]

  - id: dotnet-runner-test
    reason: NUnit's console runner, and the Microsoft Testing Platform.
    kind: test
    match: '^(?:\d+\) (?:Failed|Error|Test Failure|Test Error) : (?P<test>(?P<name>\w+\.[\w.+]+).*)|failed (?P<test2>(?P<name2>[A-Z][\w.+]+).*) \((?:\d+\w+ )*\d+ms\))$'
    context:
      - {after: '^ *(?P<message>\S.*)', within: 1}
      - {after: '^ +at .* in (?P<file>\S+\.\w+):(?:line )?(?P<line>\d+)', within: 20}
    detail: '^  '
    examples:
      match: ["1) Failed : Shop.CartTests.AddsUp", "failed Shop.CartTests.AddsUp (12ms)"]
      ignore: ["1) Ignored : Shop.CartTests.AddsUp"]

  - id: xunit-test
    reason: xUnit names a failing test as it happens.
    kind: test
    match: '^(?:\[xUnit\.net [\d:.]+\])? +(?P<test>(?P<name>\w+\.[\w.+]+).*) \[FAIL\]$'
    reproduce: dotnet test --filter {name}
    examples:
      match: ["[xUnit.net 00:00:00.51]     Shop.CartTests.AddsUp [FAIL]"]
      ignore: ["[xUnit.net 00:00:00.51]     Shop.CartTests.AddsUp [SKIP]"]

  - id: dotnet-failed
    reason: The total is no count of failures, as it repeats for each target framework.
    kind: wrapper
    match: '^Build FAILED\.|^Failed! +- Failed: |^Test Run Failed\.|^ +[1-9]\d* Error\(s\)$|error (?:MSB(?:3073|6006|8066)|LNK1120|U1077):|^ +Failed to restore \S+proj'
    examples:
      match: ["Build FAILED.", "Failed!  - Failed:     1, Passed:     4, Skipped:     0, Total:     5"]
      ignore: ["    0 Error(s)"]
