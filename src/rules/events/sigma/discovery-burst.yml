title: A command that surveys a machine or its domain
name: discovery-command
logsource: { product: windows, category: process_creation }
detection:
  survey:
    Image|endswith:
      - '\whoami.exe'
      - '\hostname.exe'
      - '\systeminfo.exe'
      - '\ipconfig.exe'
      - '\arp.exe'
      - '\route.exe'
      - '\netstat.exe'
      - '\nbtstat.exe'
      - '\tasklist.exe'
      - '\quser.exe'
      - '\qwinsta.exe'
      - '\nltest.exe'
      - '\dsquery.exe'
      - '\adfind.exe'
      - '\klist.exe'
  net:
    Image|endswith: '\net.exe'
    CommandLine|contains: [
      " user",
      " group",
      " localgroup",
      " view",
      " share",
      " session",
      " accounts",
    ]
  condition: survey or net
---
title: One account ran many different survey commands within minutes
name: discovery-burst
level: medium
tags: [attack.t1033, attack.t1082, attack.t1016, attack.t1087]
correlation:
  type: value_count
  rules: [discovery-command]
  group-by: [Computer, User, ParentImage]
  timespan: 5m
  condition: { field: Image, gte: 5 }
