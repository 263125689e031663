title: PowerShell was told to download code and run it
name: cradle
level: medium
tags: [attack.t1105, attack.t1059.001]
logsource: { product: windows, category: process_creation }
detection:
  shell:
    - Image|endswith: ['\powershell.exe', '\pwsh.exe']
    - OriginalFileName: [PowerShell.EXE, pwsh.dll]
  fetches:
    PlainCommand|contains:
      [
        DownloadString,
        DownloadData,
        DownloadFile,
        Invoke-WebRequest,
        Invoke-RestMethod,
        "iwr ",
        "irm ",
        curl,
        wget,
        OpenRead,
        XMLHTTP,
        Start-BitsTransfer,
      ]
  runs:
    PlainCommand|re|i|all:
      - '\b(download\w+|invoke-(webrequest|restmethod)|iwr|irm|curl|wget|openread|xmlhttp|start-bitstransfer)'
      - '\b(iex|invoke-expression|start-process|saps|invoke-item)\b|(scriptblock\]::create|assembly\]::load)\('
  condition: shell and fetches and runs
---
# Installers publish cradles too, but they neither hide them nor start them from a document.
title: PowerShell was told, covertly, to download code and run it from memory
name: covert-cradle
level: high
tags: [attack.t1105, attack.t1059.001]
logsource: { product: windows, category: process_creation }
detection:
  shell:
    - Image|endswith: ['\powershell.exe', '\pwsh.exe']
    - OriginalFileName: [PowerShell.EXE, pwsh.dll]
  fetches:
    PlainCommand|contains: [Download, Invoke-WebRequest, Invoke-RestMethod, iwr, irm, curl, wget]
  # In one statement, so that what is run is what was fetched.
  runs:
    PlainCommand|re|i:
      - '(\biex|invoke-expression|scriptblock\]::create|assembly\]::load)\b[^;\n]*\b(download(string|data)|invoke-(webrequest|restmethod)|iwr|irm|curl|wget)\b'
      - '\b(downloadstring|invoke-(webrequest|restmethod)|iwr|irm|curl|wget)\b[^;\n]*\| *(iex|invoke-expression)\b'
  encoded: { EncodedCommand|exists: true }
  hidden: { CommandLine|re|i: '\s[-/–—]w(i[a-z]*)? +"?(h|hi[a-z]*|1)"?(\s|$)' }
  unnamed_server: { PlainCommand|re|i: 'https?://\d+\.\d+\.\d+\.\d+' }
  plain_http: { PlainCommand|contains: "http://" }
  # A name with no public domain, as an organisation's own package server has.
  own_server: {
    PlainCommand|re|i: 'https?://[a-z][\w-]*([\w.-]*\.(local|lan|corp|internal|intranet))?(:\d+)?/',
  }
  from_document:
    ParentImage|endswith:
      [
        '\winword.exe',
        '\excel.exe',
        '\powerpnt.exe',
        '\outlook.exe',
        '\onenote.exe',
        '\mshta.exe',
        '\w3wp.exe',
      ]
  condition: >
    shell and fetches and runs and
    (from_document or
    (encoded or hidden) and (unnamed_server or not own_server and (plain_http or encoded and hidden)))
---
title: A PowerShell script downloaded code and ran it
name: script-cradle
level: medium
tags: [attack.t1105, attack.t1059.001]
logsource: { product: windows, category: ps_script }
detection:
  runs: { PlainCommand|contains: [iex, Invoke-Expression] }
  in_one_statement:
    PlainCommand|re|i:
      - '(?m)^[^#\n]*\b(iex|invoke-expression)\b[^;\n]*\b(downloadstring|invoke-webrequest|invoke-restmethod|iwr|irm|curl|wget)\b'
      - '(?m)^[^#\n]*\b(downloadstring|invoke-webrequest|invoke-restmethod|iwr|irm|curl|wget)\b[^;\n]*\| *(iex|invoke-expression)\b'
  condition: runs and in_one_statement
---
title: A Windows utility was told to fetch from the web
name: utility-download
level: medium
tags: [attack.t1105, attack.t1218]
logsource: { product: windows, category: process_creation }
detection:
  url: { PlainCommand|contains: ["http://", "https://", "ftp://"] }
  by_certutil:
    Image|endswith: '\certutil.exe'
    PlainCommand|contains: [urlcache, verifyctl]
  by_bitsadmin:
    Image|endswith: '\bitsadmin.exe'
    PlainCommand|contains: [transfer, addfile]
  by_script_host: { Image|endswith: ['\mshta.exe', '\regsvr32.exe'] }
  by_wmic:
    Image|endswith: '\wmic.exe'
    PlainCommand|contains: ["format:http", "format:?http"]
  by_number:
    Image|endswith: ['\curl.exe', '\msiexec.exe']
    PlainCommand|re|i: '://\d+\.\d+\.\d+\.\d+\S*\.(exe|dll|msi|ps1|bat|hta|vbs)\b'
  by_rundll32:
    Image|endswith: '\rundll32.exe'
    PlainCommand|contains: "javascript:"
  condition: url and 1 of by_*
---
# Logon scripts and installers also register libraries from a file server.
title: A command was given to run a library from another machine
name: remote-library
level: medium
tags: [attack.t1218.011, attack.t1218.010, attack.t1105]
logsource: { product: windows, category: process_creation }
detection:
  loader: { PlainCommand|contains: [rundll32, regsvr32] }
  remote: {
    PlainCommand|re|i: '\b(rundll32|regsvr32)(\.exe)?"?(\s+[-/]\w\S*)*\s+["'']?\\\\[^\\.?]',
  }
  domain_share: { PlainCommand|contains: ['\netlogon\', '\sysvol\'] }
  condition: loader and remote and not domain_share
---
title: A command was given to run a library from a web server, over WebDAV
name: webdav-library
level: high
tags: [attack.t1218.011, attack.t1218.010, attack.t1105]
logsource: { product: windows, category: process_creation }
detection:
  loader: { PlainCommand|contains: [rundll32, regsvr32] }
  # Windows takes a share for WebDAV when its server has @SSL or a port, or it starts at DavWWWRoot.
  webdav: {
    PlainCommand|re|i: '\b(rundll32|regsvr32)(\.exe)?"?(\s+[-/]\w\S*)*\s+["'']?\\\\[\w.-]+(@(ssl|\d)|\\davwwwroot\\)',
  }
  condition: loader and webdav
