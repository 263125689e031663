# runas /netonly leaves the same event.
title: A session was given other network credentials, as pass-the-hash does
name: new-credentials
level: medium
tags: [attack.t1550.002]
logsource: { product: windows, service: security }
fields: [TargetUserName, TargetOutboundUserName]
detection:
  logon: { EventID: 4624, LogonType: 9, LogonProcessName|startswith: seclogo }
  condition: logon
---
title: An account logged on with NTLMv1, whose response can be cracked
name: ntlm-v1
level: low
tags: [attack.t1557.001]
logsource: { product: windows, service: security }
fields: [TargetUserName, IpAddress]
detection:
  logon: { EventID: 4624, LogonType: 3, LmPackageName: NTLM V1 }
  # Windows labels every anonymous session so.
  anonymous: { TargetUserSid: S-1-5-7 }
  condition: logon and not anonymous
---
title: The built-in Administrator logged on over the network with NTLM
name: administrator-ntlm
level: low
tags: [attack.t1550.002, attack.t1078.003]
logsource: { product: windows, service: security }
fields: [TargetUserName]
detection:
  logon:
    EventID: 4624
    LogonType: 3
    AuthenticationPackageName: NTLM
    TargetUserSid: S-1-5-21-*-500
  local: { IpAddress: ["", "-", "127.0.0.1", "::1"] }
  condition: logon and not local
