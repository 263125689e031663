title: PowerShell was given an encoded command
name: encoded-command
level: medium
tags: [attack.t1059.001, attack.t1027.010]
logsource: { product: windows, category: process_creation }
detection:
  shell:
    - Image|endswith: ['\powershell.exe', '\pwsh.exe']
    - OriginalFileName: [PowerShell.EXE, pwsh.dll]
  encoded: { EncodedCommand|exists: true }
  condition: shell and encoded
---
title: PowerShell was given an encoded command
name: encoded-command-host
level: medium
tags: [attack.t1059.001, attack.t1027.010]
logsource: { product: windows, category: ps_classic_start }
detection:
  encoded: { EncodedCommand|exists: true }
  condition: encoded
---
title: PowerShell was given an encoded command that loads code into memory or blinds a defence
name: encoded-loader
level: high
tags: [attack.t1059.001, attack.t1027.010, attack.t1620]
logsource: { product: windows, category: process_creation }
detection:
  shell:
    - Image|endswith: ['\powershell.exe', '\pwsh.exe']
    - OriginalFileName: [PowerShell.EXE, pwsh.dll]
  encoded: { EncodedCommand|exists: true }
  does:
    - PlainCommand|contains: [amsiInitFailed, AmsiScanBuffer, GetDelegateForFunctionPointer]
    - PlainCommand|contains|all: [VirtualAlloc, CreateThread]
    - PlainCommand|contains: ["TCPClient*GetStream*iex", "TCPClient*GetStream*Invoke-Expression"]
    - PlainCommand|contains: ["-DisableRealtimeMonitoring?$true", "-DisableRealtimeMonitoring?1"]
  condition: shell and encoded and does
---
title: A PowerShell command hid what it runs
name: disguised-command
level: medium
tags: [attack.t1059.001, attack.t1027.010]
logsource: { product: windows, category: process_creation }
detection:
  shell:
    - Image|endswith: ['\powershell.exe', '\pwsh.exe']
    - OriginalFileName: [PowerShell.EXE, pwsh.dll]
  revealed:
    PlainCommand|contains: &words [
      iex,
      Invoke-Expression,
      DownloadString,
      DownloadFile,
      WebClient,
      New-Object,
      AmsiUtils,
    ]
  open: { CommandLine|contains: *words }
  decodes: { PlainCommand|contains: [FromBase64String, "-bxor"] }
  runs: { PlainCommand|contains: [iex, Invoke-Expression, "]::Create(", "]::Load("] }
  encoded: { EncodedCommand|exists: true }
  condition: shell and not encoded and (revealed and not open or decodes and runs)
---
title: A PowerShell script hid what it runs
name: disguised-script
level: medium
tags: [attack.t1059.001, attack.t1027.010]
logsource: { product: windows, category: ps_script }
detection:
  revealed:
    PlainCommand|contains: &words [
      Invoke-Expression,
      DownloadString,
      DownloadFile,
      Net.WebClient,
      AmsiUtils,
      "'iex'",
    ]
  open: { ScriptBlockText|contains: *words }
  decodes: { ScriptBlockText|contains: FromBase64String }
  # On one line, since long and honest scripts do both somewhere.
  runs:
    ScriptBlockText|re|i: '\b(iex|invoke-expression)\b.*frombase64string|frombase64string.*\| *(iex|invoke-expression)\b'
  condition: revealed and not open or decodes and runs
