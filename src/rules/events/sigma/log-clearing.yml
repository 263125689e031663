title: The Security log was cleared
name: security-cleared
level: high
tags: [attack.t1070.001]
logsource: { product: windows, service: security }
fields: [SubjectUserName, TimeCreated_SystemTime]
detection:
  cleared: { EventID: 1102, Provider_Name: Microsoft-Windows-Eventlog }
  condition: cleared
---
title: An event log was cleared
name: log-cleared
level: high
tags: [attack.t1070.001]
logsource: { product: windows, service: system }
fields: [SubjectUserName, TimeCreated_SystemTime]
detection:
  cleared: { EventID: 104, Provider_Name: Microsoft-Windows-Eventlog }
  # Installers and troubleshooters reset logs of their own.
  watched:
    - Channel: [System, Application, Windows PowerShell]
    - Channel|contains: [Sysmon, PowerShell, Defender, TerminalServices, TaskScheduler, WinRM, WMI-]
  condition: cleared and watched
---
title: A command was given to clear an event log
name: clear-command
level: medium
tags: [attack.t1070.001]
logsource: { product: windows, category: process_creation }
detection:
  wevtutil:
    Image|endswith: '\wevtutil.exe'
    PlainCommand|contains: [" cl ", ' "cl" ', clear-log]
  script:
    Image|endswith: ['\powershell.exe', '\pwsh.exe', '\wmic.exe']
    PlainCommand|contains: [Clear-EventLog, Remove-EventLog, ClearEventLog, ".ClearLog("]
  condition: wevtutil or script
