/** The editor's shell settings. One that is undefined is left to the config of a3s. */
export interface ShellSettings {
  allow: readonly string[];
  ask: readonly string[];
  deny: readonly string[];
  autoApprove: boolean | undefined;
  /** One of the editor's chat models, as vendor/id; empty for none. */
  riskModel: string;
  riskTimeoutMs: number | undefined;
  outputMemoryKiB: number | undefined;
  outputSpillMinutes: number | undefined;
  outputPurgeHours: number | undefined;
}

/** Returns the flags of "a3s mcp". Values follow an "=", so that none can pass for a flag. */
export function mcpFlags(settings: ShellSettings): string[] {
  const values = {
    "auto-approve": settings.autoApprove,
    "risk-timeout-ms": settings.riskTimeoutMs,
    "output-memory-kib": settings.outputMemoryKiB,
    "output-spill-minutes": settings.outputSpillMinutes,
    "output-purge-hours": settings.outputPurgeHours,
  };
  return [
    "--debug",
    ...(["allow", "ask", "deny"] as const).flatMap((kind) => settings[kind].map((rule) => `--${kind}=${rule}`)),
    ...(settings.riskModel ? ["--risk-sampling"] : []),
    ...Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : [`--${name}=${String(value)}`])),
  ];
}

/**
 * Joins the ask or deny rules of every scope. The editor would let a workspace's list replace
 * the user's, and so let a workspace drop a rule.
 */
export function joinRules(name: string, ...scopes: unknown[]): string[] {
  const rules = scopes.flatMap((scope) => scope ?? []);
  if (!rules.every((rule) => typeof rule === "string")) throw new Error(`${name} must be a list of strings.`);
  return [...new Set(rules)];
}
