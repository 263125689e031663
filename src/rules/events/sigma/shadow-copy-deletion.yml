# Backup programs delete one shadow copy at a time, or the oldest, and are not matched.
title: A command was given to delete every shadow copy
name: delete-shadows
level: high
tags: [attack.t1490]
logsource: { product: windows, category: process_creation }
detection:
  vssadmin:
    - Image|endswith: '\vssadmin.exe'
    - OriginalFileName: VSSADMIN.EXE
  all: { PlainCommand|contains|all|windash: [delete, shadows, /all] }
  wmic:
    Image|endswith: '\wmic.exe'
    PlainCommand|contains|all: [shadowcopy, delete]
  powershell:
    Image|endswith: ['\powershell.exe', '\pwsh.exe']
    PlainCommand|contains: [
      "Win32_ShadowCopy*.Delete(",
      "Win32_ShadowCopy*Remove-WmiObject",
      "Win32_ShadowCopy*Remove-CimInstance",
      "Win32_ShadowCopy*rwmi",
      "Win32_ShadowCopy*rcim",
    ]
  chosen: { PlainCommand|contains: [where, "-filter", "select", "| \\?", "|\\?", ".Create("] }
  condition: vssadmin and all or (wmic or powershell) and not chosen
---
title: A command was given to remove backups or turn off recovery
name: inhibit-recovery
level: medium
tags: [attack.t1490]
logsource: { product: windows, category: process_creation }
detection:
  backups:
    Image|endswith: '\wbadmin.exe'
    PlainCommand|contains: ["delete*catalog", "delete*keepVersions:0"]
  recovery:
    Image|endswith: '\bcdedit.exe'
    PlainCommand|contains: ["recoveryenabled* no", "recoveryenabled* off", ignoreallfailures]
  vssadmin: { Image|endswith: '\vssadmin.exe' }
  of_a_volume: { PlainCommand|contains: "delete*shadows" }
  just_one: { PlainCommand|contains: [oldest, "shadow="] }
  # Windows drops the copies that no longer fit.
  starved: { PlainCommand|contains: "resize*shadowstorage*maxsize=???MB" }
  condition: backups or recovery or vssadmin and (starved or of_a_volume and not just_one)
---
title: A PowerShell script deleted shadow copies
name: script-delete-shadows
level: medium
tags: [attack.t1490]
logsource: { product: windows, category: ps_script }
detection:
  named: { PlainCommand|contains: Win32_ShadowCopy }
  deletes: {
    PlainCommand|re|i: 'win32_shadowcopy *\|.*(\.delete\(|remove-(wmiobject|ciminstance))',
  }
  condition: named and deletes
