// Times robots-parser on a set of cases and counts its right answers: matcher.js MODULE CASES.
"use strict";

const { readFileSync } = require("node:fs");
const { gunzipSync } = require("node:zlib");
const parse = require(process.argv[2]);

/** @type {{robots_base64: string, urls: string[], agents: Record<string, {verdicts: string}>}[]} */
const cases = gunzipSync(readFileSync(process.argv[3])).toString().trim().split("\n").map((line) => JSON.parse(line));

let checks = 0, agreed = 0, parseMs = 0, checkMs = 0;
for (const { robots_base64, urls, agents } of cases) {
  const text = Buffer.from(robots_base64, "base64").toString();
  const address = new URL("/robots.txt", urls[0]).href;
  let start = performance.now();
  const robots = parse(address, text);
  parseMs += performance.now() - start;
  for (const [agent, { verdicts }] of Object.entries(agents)) {
    start = performance.now();
    const got = urls.map((url) => robots.isAllowed(url, agent));
    checkMs += performance.now() - start;
    checks += got.length;
    agreed += got.filter((allowed, i) => allowed === (verdicts[i] === "A")).length;
  }
}

console.log(JSON.stringify({
  ParseNs: (parseMs * 1e6) / cases.length, CheckNs: (checkMs * 1e6) / checks, Checks: checks, Agreed: agreed,
}));
