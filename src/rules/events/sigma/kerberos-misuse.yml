title: A service ticket for a user account was issued under RC4
name: rc4-service-ticket
logsource: { product: windows, service: security }
detection:
  issued: { EventID: 4769, TicketEncryptionType: 0x17, Status: 0 }
  uncrackable:
    - ServiceName|endswith: $
    - ServiceName: krbtgt
  condition: issued and not uncrackable
---
title: One account took RC4 tickets for many services, as Kerberoasting does
name: kerberoasting
level: medium
tags: [attack.t1558.003]
correlation:
  type: value_count
  rules: [rc4-service-ticket]
  group-by: [TargetUserName, IpAddress]
  timespan: 5m
  condition: { field: ServiceName, gte: 4 }
---
title: An RC4 ticket was issued without pre-authentication, as AS-REP roasting needs
name: asrep-roasting
level: medium
tags: [attack.t1558.004]
logsource: { product: windows, service: security }
fields: [TargetUserName, IpAddress]
detection:
  issued: { EventID: 4768, PreAuthType: 0, TicketEncryptionType: 0x17, Status: 0 }
  condition: issued
---
title: A program was told to forge, inject or harvest Kerberos tickets
name: ticket-command
level: medium
tags: [attack.t1558, attack.t1550.003]
logsource: { product: windows, category: process_creation }
detection:
  command:
    PlainCommand|contains:
      [
        "kerberos::golden",
        "kerberos::ptt",
        " asktgt /",
        " ptt /ticket:",
        " kerberoast /",
        " asreproast /",
        Invoke-Kerberoast,
      ]
  condition: command
