title: A service was installed to run commands from another machine
name: remote-service
level: high
tags: [attack.t1569.002, attack.t1021.002]
logsource: { product: windows, category: service_installation }
detection:
  tool:
    - ServiceName|startswith: [PSEXESVC, PAExec, RemComSvc, csexecsvc, winexesvc]
    - ImagePath|contains: ['\PSEXESVC', '\PAExec', '\RemComSvc']
  share: { ImagePath|contains: ['\ADMIN$\', '\C$\'] }
  shell: { ImagePath|contains: ["%COMSPEC%", "cmd.exe /", "cmd /", powershell] }
  payload:
    - ImagePath|contains: ['\\\\.\pipe\', "^>"]
    - EncodedCommand|exists: true
  # Administrators keep a script of their own running with a hidden window too.
  hidden: { ImagePath|contains: " hidden " }
  script: { ImagePath|contains: .ps1 }
  condition: tool or share or shell and (payload or hidden and not script)
---
title: A service was installed that runs a shell, or a program dropped in the Windows folder
name: odd-service
level: medium
tags: [attack.t1569.002]
logsource: { product: windows, category: service_installation }
fields: [ServiceName]
detection:
  shell: { ImagePath|startswith: ["%COMSPEC%", "cmd.exe ", "cmd ", powershell] }
  # The ADMIN$ share is the Windows folder, where installers put no services.
  dropped: { ImagePath: '%SystemRoot%\\*.exe' }
  deeper: { ImagePath: '%SystemRoot%\\*\\*' }
  condition: shell or dropped and not deeper
---
title: A command ran through WMI and sent its output to an administrative share
name: wmi-shell
level: high
tags: [attack.t1047, attack.t1021.002]
logsource: { product: windows, category: process_creation }
detection:
  shell:
    ParentImage|endswith: '\WmiPrvSE.exe'
    CommandLine|re|i: '> *"?\\\\(127\.0\.0\.1|localhost)\\(admin|[a-z])\$\\'
  condition: shell
---
title: A shell was started through remote management
name: remote-shell
level: medium
tags: [attack.t1021.006, attack.t1569.002]
logsource: { product: windows, category: process_creation }
detection:
  shell:
    ParentImage|endswith: ['\wsmprovhost.exe', '\winrshost.exe', '\PSEXESVC.exe']
    Image|endswith: ['\cmd.exe', '\powershell.exe', '\pwsh.exe']
  condition: shell
---
title: A program was written to an administrative share
name: share-write
level: medium
tags: [attack.t1021.002, attack.t1570]
logsource: { product: windows, service: security }
fields: [SubjectUserName, IpAddress]
detection:
  write:
    EventID: 5145
    ShareName|endswith: ['\ADMIN$', '\C$']
    RelativeTargetName|endswith: [.exe, .dll, .ps1, .bat, .cmd, .vbs]
    AccessList|contains: ["%%4417", WriteData]
  machine: { SubjectUserName|endswith: $ }
  condition: write and not machine
---
title: A remote desktop logon came from the internet, or through a tunnel on the machine itself
name: outside-desktop
level: medium
tags: [attack.t1021.001]
logsource: { product: windows, service: security }
fields: [TargetUserName]
detection:
  desktop: { EventID: 4624, LogonType: 10, IpAddress|contains: [".", ":"] }
  inside:
    IpAddress|cidr:
      [
        10.0.0.0/8,
        172.16.0.0/12,
        192.168.0.0/16,
        100.64.0.0/10,
        169.254.0.0/16,
        0.0.0.0/32,
        "fc00::/7",
        "fe80::/10",
      ]
  condition: desktop and not inside
---
title: Credentials were given for another machine
name: explicit-credentials
logsource: { product: windows, service: security }
detection:
  given: { EventID: 4648 }
  local:
    - TargetServerName: localhost
    - TargetUserName|endswith: $
  condition: given and not local
---
title: One account's credentials were given for many machines within minutes
name: fan-out
level: medium
tags: [attack.t1021, attack.t1078]
correlation:
  type: value_count
  rules: [explicit-credentials]
  group-by: [Computer, TargetUserName]
  timespan: 10m
  condition: { field: TargetServerName, gte: 8 }
