import assert from "node:assert/strict";
import { test } from "node:test";
import { joinRules, mcpFlags, type ShellSettings } from "../../src/shell/flags";

const unset: ShellSettings = {
  allow: [],
  ask: [],
  deny: [],
  autoApprove: undefined,
  riskModel: "",
  riskTimeoutMs: undefined,
  outputMemoryKiB: undefined,
  outputSpillMinutes: undefined,
  outputPurgeHours: undefined,
};

test("settings that the user left alone do not override the config of a3s", () => {
  assert.deepEqual(mcpFlags(unset), ["--debug"]);
  assert.deepEqual(mcpFlags({ ...unset, autoApprove: false }), ["--debug", "--auto-approve=false"]);
});

test("every setting reaches its flag, and a rule cannot pass for one", () => {
  const rules = { allow: ["go test", "make"], ask: ["--auto-approve"], deny: ["/a,b/"] };
  const numbers = { riskTimeoutMs: 1, outputMemoryKiB: 0, outputSpillMinutes: 3, outputPurgeHours: 4 };
  assert.deepEqual(mcpFlags({ ...rules, ...numbers, autoApprove: true, riskModel: "v/m" }), [
    ...["--debug", "--allow=go test", "--allow=make", "--ask=--auto-approve", "--deny=/a,b/"],
    ...["--risk-sampling", "--auto-approve=true", "--risk-timeout-ms=1"],
    ...["--output-memory-kib=0", "--output-spill-minutes=3", "--output-purge-hours=4"],
  ]);
});

test("a workspace adds rules, and cannot drop the user's", () => {
  assert.deepEqual(joinRules("deny", ["sudo"], [], undefined), ["sudo"]);
  assert.deepEqual(joinRules("deny", ["sudo"], null, ["rm", "sudo"]), ["sudo", "rm"]);
});

test("a malformed rule is an error, not a rule that silently does nothing", () => {
  assert.throws(() => joinRules("deny", [{ sudo: true }]), /deny must be a list of strings/);
});
