// Prepares what the .vsix holds besides the code. The editor shows only images and links with an
// https address, and this project has no fixed one, so the packaged README goes without its own.

import { copyFileSync, readFileSync, writeFileSync } from "node:fs";

const readme = readFileSync("README.md", "utf8")
  .replace(/^!\[.*\n+/gm, "")
  .replace(/\[([^\]]+)\]\(\.\.\/[^)]+\)/g, "$1");
writeFileSync("out/README.md", readme);
copyFileSync("../../LICENSE", "LICENSE");
