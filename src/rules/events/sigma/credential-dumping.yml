title: A program was told to dump the memory of LSASS
name: lsass-dump-command
level: high
tags: [attack.t1003.001]
logsource: { product: windows, category: process_creation }
detection:
  procdump:
    - Image|endswith: ['\procdump.exe', '\procdump64.exe', '\procdump64a.exe']
    - OriginalFileName: procdump
    # Renamed, it is known by its options.
    - CommandLine|contains|all|windash: [" -accepteula", " -ma "]
  of_lsass:
    - PlainCommand|contains: [" lsass ", " lsass.exe", ' "lsass"', ' "lsass.exe"']
    - PlainCommand|endswith: " lsass"
  # Those who diagnose a fault wait for an exception, for load or for the process to end.
  waits: { CommandLine|contains|windash: [" -e ", " -c ", " -t ", " -h ", " -p ", " -m "] }
  comsvcs:
    Image|endswith: '\rundll32.exe'
    PlainCommand|contains|all: [comsvcs, lsass]
  condition: procdump and of_lsass and not waits or comsvcs
---
# The process is given by number, so only the method says that it is LSASS.
title: A process was dumped through comsvcs.dll
name: comsvcs-dump
level: high
tags: [attack.t1003.001, attack.t1218.011]
logsource: { product: windows, category: process_creation }
detection:
  comsvcs:
    Image|endswith: '\rundll32.exe'
    PlainCommand|contains: ["comsvcs*MiniDump", "comsvcs*#*24 "]
  named: { PlainCommand|contains: lsass }
  condition: comsvcs and not named
---
title: A program was given Mimikatz commands that read credentials
name: mimikatz-command
level: high
tags: [attack.t1003]
logsource: { product: windows, category: process_creation }
detection:
  command: { PlainCommand|contains: ["sekurlsa::", "lsadump::", "Invoke-Mimikatz -"] }
  # Searching for such a command, or writing about it, is not running it.
  mention:
    - Image|endswith: [
        '\findstr.exe',
        '\find.exe',
        '\grep.exe',
        '\rg.exe',
        '\git.exe',
        '\notepad.exe',
      ]
    - Image|endswith: ['\chrome.exe', '\msedge.exe', '\firefox.exe', '\code.exe']
    - PlainCommand|contains: [
        findstr,
        Select-String,
        "grep ",
        "echo ",
        " -match ",
        " -like ",
        "search?",
      ]
  editor: { Image|contains: [':\Program Files', '\AppData\Local\Programs\'] }
  shell: { Image|endswith: '\pwsh.exe' }
  condition: command and not mention and (shell or not editor)
---
title: A command named a dump of LSASS
name: lsass-dump-hint
level: medium
tags: [attack.t1003.001]
logsource: { product: windows, category: process_creation }
detection:
  dump: { PlainCommand|contains: ["lsass*.dmp", "lsass*MiniDump", "MiniDump*lsass"] }
  condition: dump
---
title: A PowerShell script called Mimikatz, or dumped LSASS
name: script-credentials
level: medium
tags: [attack.t1003]
logsource: { product: windows, category: ps_script }
detection:
  named: { PlainCommand|contains: ["sekurlsa::", "lsadump::", Invoke-Mimikatz, MiniDump] }
  called: {
    PlainCommand|re|i: '(?m)^[^#\n]*(invoke-mimikatz +-|(sekurlsa|lsadump)::\w|lsass.*minidump|minidump.*lsass)',
  }
  condition: named and called
---
title: reg.exe was told to copy a hive that holds password hashes or secrets
name: hive-save
level: high
tags: [attack.t1003.002, attack.t1003.004]
logsource: { product: windows, category: process_creation }
detection:
  reg:
    - Image|endswith: '\reg.exe'
    - OriginalFileName: reg.exe
  saves:
    PlainCommand|re|i: '\s(save|export)\s+"?(hklm|hkey_local_machine)\\(sam|security)\\?"?\s'
  condition: reg and saves
---
# Administrators also do this, to install a domain controller from media.
title: A command was given to copy the Active Directory database or the SAM
name: database-copy
level: medium
tags: [attack.t1003.003, attack.t1003.002]
logsource: { product: windows, category: process_creation }
detection:
  media:
    Image|endswith: '\ntdsutil.exe'
    PlainCommand|re|i: '\bi(fm)?"?\s+"?c\w* +(f|sysvol)'
  file: { PlainCommand|contains: ['\ntds.dit', '\config\sam', '\config\security'] }
  past_the_lock: { PlainCommand|contains: [HarddiskVolumeShadowCopy, " /vss", " -vss"] }
  condition: media or file and past_the_lock
---
title: A program opened LSASS through the library that writes memory dumps
name: lsass-dump-access
level: high
tags: [attack.t1003.001]
logsource: { product: windows, category: process_access }
fields: [SourceImage]
detection:
  dump:
    TargetImage|endswith: '\lsass.exe'
    CallTrace|contains: [dbghelp.dll, dbgcore.dll]
  crash_report: { SourceImage|endswith: ':\Windows\System32\WerFault*.exe' }
  condition: dump and not crash_report
---
title: A program outside Windows and Program Files opened LSASS to read its memory
name: lsass-read
level: medium
tags: [attack.t1003.001]
logsource: { product: windows, category: process_access }
detection:
  read:
    TargetImage|endswith: '\lsass.exe'
    GrantedAccess: [0x1010, 0x1038, 0x1438, 0x143a, 0x1fffff]
  installed:
    SourceImage|contains:
      [
        ':\Windows\System32\',
        ':\Windows\SysWOW64\',
        ':\Windows\Sysmon',
        ':\Program Files',
        ':\ProgramData\Microsoft\Windows Defender\',
      ]
  condition: read and not installed
---
title: An account that is no domain controller asked to replicate directory secrets
name: dcsync
level: medium
tags: [attack.t1003.006]
logsource: { product: windows, service: security }
detection:
  # The right DS-Replication-Get-Changes-All.
  secrets: { EventID: 4662, Properties|contains: 1131f6ad-9c07-11d1-f79f-00c04fc2dcd2 }
  replicator:
    - SubjectUserName|endswith: $
    - SubjectUserName|startswith: MSOL_
    - SubjectUserSid: S-1-5-18
  condition: secrets and not replicator
