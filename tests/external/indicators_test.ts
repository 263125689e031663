import assert from "node:assert/strict";
import * as fc from "fast-check";
import { canonicalAddress } from "../../src/formats/indicators/addresses.ts";
import { findIndicators } from "../../src/formats/indicators/indicators.ts";

const found = (text) => findIndicators(text).map(({ kind, value }) => `${kind} ${value}`);

Deno.test("findIndicators() finds each kind, without the punctuation around it", () => {
  assert.deepEqual(
    found(
      "See (https://Example.co.uk/a?b=1). Mail Bob@example.org, or 203.0.113.9:443 and " +
        "[2001:0DB8:0:0:0:0:0:1]; cdn.example.net. MD5 D41D8CD98F00B204E9800998ECF8427E " +
        'ran "C:\\Program Files\\My App\\a.b.exe" /s and %TEMP%\\x.ps1 -q',
    ),
    [
      "url https://Example.co.uk/a?b=1",
      "domain example.co.uk",
      "email bob@example.org",
      "address 203.0.113.9",
      "address 2001:db8::1",
      "domain cdn.example.net",
      "md5 d41d8cd98f00b204e9800998ecf8427e",
      "path C:\\Program Files\\My App\\a.b.exe",
      "path %TEMP%\\x.ps1",
    ],
  );
});

Deno.test("findIndicators() passes over what only looks like an indicator", () => {
  const lookalikes = 'kernel32.dll setup.py System.IO version="5.1.2.3" 6.0.0.0 1.3.6.1.4.1.311 ' +
    `999.1.1.1 127.0.0.1 12:30:45 2024:01:02 00:1a:2b:3c:4d:5e std::map self.info(x) ${
      "0".repeat(32)
    }`;
  assert.deepEqual(found(lookalikes), []);
});

Deno.test("findIndicators() places what it finds inside any text", () => {
  const unit = fc.constantFrom(
    "http://",
    "a",
    "1",
    ".",
    ":",
    "com",
    "@",
    "\\",
    "c:\\",
    " ",
    "[",
    "fe80",
  );
  fc.assert(
    fc.property(
      fc.string({ unit, maxLength: 60, size: "max" }),
      (text) =>
        findIndicators(text).every(({ index, length }) =>
          length > 0 && index + length <= text.length
        ),
    ),
    { seed: 1, numRuns: 500 },
  );
});

Deno.test("canonicalAddress() gives one spelling to each address", () => {
  const spellings = ["2001:DB8:0:0:0:0:0:1", "::ffff:10.0.0.5", "fe80::1%12", "0x7f.1", "*"];
  assert.deepEqual(spellings.map(canonicalAddress), [
    "2001:db8::1",
    "10.0.0.5",
    "fe80::1",
    undefined,
    undefined,
  ]);
});
