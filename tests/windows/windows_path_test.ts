import assert from "node:assert/strict";
import { comparablePath, programOf } from "../../src/formats/windows_path.ts";

Deno.test("comparablePath() gives every spelling of a path one form", () => {
  for (
    const start of [
      String.raw`\VOLUME{01d12173f395296c-66f451bc}\WINDOWS\SYSTEM32`,
      String.raw`\DEVICE\HARDDISKVOLUME2\WINDOWS\SYSTEM32`,
      String.raw`\\?\GLOBALROOT\Device\HarddiskVolumeShadowCopy1\Windows\System32`,
      String.raw`\\?\Volume{5b1c}\Windows\System32`,
      String.raw`C:\Windows\System32`,
      String.raw`C:\\Windows\\System32`,
      String.raw`c:/windows/temp/../system32`,
      String.raw`\??\C:\Windows\System32`,
      String.raw`%SystemRoot%\System32`,
      String.raw`%SystemDrive%\Windows\System32`,
      String.raw`SYSVOL\Windows\System32`,
      String.raw`\SystemRoot\System32`,
      String.raw`.\Windows\System32`,
      "{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}",
      "system32",
    ]
  ) assert.equal(comparablePath(`${start}\\Cmd.exe`), String.raw`\windows\system32\cmd.exe`, start);
});

Deno.test("comparablePath() keeps a share and a bare name apart from local paths", () => {
  for (const start of ["\\\\", "\\??\\UNC\\", "\\\\?\\UNC\\", "\\Device\\Mup\\", "UNC\\"]) {
    assert.equal(comparablePath(`${start}FS\\c$\\a.exe`), "\\\\fs\\c$\\a.exe", start);
  }
  assert.equal(comparablePath("CMD.exe"), "cmd.exe");
});

Deno.test("comparablePath() puts a profile's variables under its user", () => {
  assert.equal(comparablePath("%TEMP%\\a.exe", "Ann"), "\\users\\ann\\appdata\\local\\temp\\a.exe");
  assert.equal(comparablePath("%UserProfile%\\a.exe"), "\\users\\%username%\\a.exe");
});

Deno.test("programOf() tells a path with spaces from a program with arguments", () => {
  for (
    const [command, program] of [
      ['"C:\\Program Files\\a b.exe" /x', "C:\\Program Files\\a b.exe"],
      ["C:\\Program Files\\A - B\\a.exe -k b.exe", "C:\\Program Files\\A - B\\a.exe"],
      ["C:\\Windows\\system32\\svchost -k a.dll", "C:\\Windows\\system32\\svchost"],
      ["C:\\Windows\\system32\\rundll32 C:\\a.dll,Go", "C:\\Windows\\system32\\rundll32"],
      ["rundll32 a.dll,Go", "rundll32"],
      ["cmd.exe/c dir", "cmd.exe"],
      ["%COMSPEC% /c a.bat", "%COMSPEC%"],
      ["C:\\a.com.d\\b.pdf.exe x", "C:\\a.com.d\\b.pdf.exe"],
      ["", ""],
    ]
  ) assert.equal(programOf(command), program);
});
