title: A logon from another machine failed
name: remote-failure
logsource: { product: windows, service: security }
detection:
  logon: { EventID: 4625 }
  wrong_password: { EventID: 4771, Status: 0x18 }
  no_such_account: { EventID: 4768, Status: 0x6 }
  local: { IpAddress: ["", "-", "127.0.0.1", "::1", null] }
  machine: { TargetUserName|endswith: $ }
  condition: (logon or wrong_password or no_such_account) and not local and not machine
---
title: One address failed to log on as many different accounts
name: spray
level: high
tags: [attack.t1110.003]
correlation:
  type: value_count
  rules: [remote-failure]
  group-by: [IpAddress]
  timespan: 30m
  condition: { field: TargetUserName, gte: 8 }
---
# A service with a stale password does the same.
title: One address failed many times to log on as one account
name: guessing
level: medium
tags: [attack.t1110.001]
correlation:
  type: event_count
  rules: [remote-failure]
  group-by: [IpAddress, TargetUserName]
  timespan: 5m
  condition: { gte: 30 }
---
title: A password failed NTLM validation
name: ntlm-failure
logsource: { product: windows, service: security }
detection:
  failed: { EventID: 4776, Status: [0xc000006a, 0xc0000064] }
  machine: { TargetUserName|endswith: $ }
  condition: failed and not machine
---
# The client chooses the workstation's name, and often sends none.
title: One workstation name failed NTLM validation for many different accounts
name: ntlm-spray
level: medium
tags: [attack.t1110.003]
correlation:
  type: value_count
  rules: [ntlm-failure]
  group-by: [Workstation]
  timespan: 30m
  condition: { field: TargetUserName, gte: 8 }
