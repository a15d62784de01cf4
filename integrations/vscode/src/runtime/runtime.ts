import { text } from "node:stream/consumers";
import { fields, list, optionalString, strings, type Fields } from "../json";
import { dataOf } from "./document";
import { limited, parseObject } from "./lines";
import { withProcess } from "./process";
import { readStream } from "./stream";

const maxAnswerBytes = 4 << 20;

/** The only two ways in which the editor runs the agent. No setting changes them. */
export const profiles = {
  ask: { mode: "plan", policy: "read-only" },
  edit: { mode: "auto", policy: "workspace-write" },
} as const;

export type Profile = keyof typeof profiles;

export interface Exec {
  profile: Profile;
  /** provider/model; empty leaves the choice to a3s. */
  model: string;
  prompt: string;
  contextFiles: readonly string[];
}

export interface ExecResult {
  data: Fields;
  warnings: string[];
}

/** The executable is missing, or too old. */
export class InstallError extends Error {
  constructor(problem: string) {
    super(
      `${problem}. To install a3s, unpack its archive from the release that this extension came with, ` +
        `or run "go install ./cmd/a3s" in a clone of a3s-action. Then put it on PATH, or set a3sCode.executablePath.`,
    );
  }
}

/** An a3s executable that can serve the editor, bound to a workspace folder. */
export class Runtime {
  private constructor(
    readonly executable: string,
    readonly directory: string,
  ) {}

  /** Asks for a feature, not a version: a build from source has no version to compare. */
  static async open(executable: string, directory: string, signal: AbortSignal): Promise<Runtime> {
    await withProcess(executable, ["code", "check-paths", "--help"], signal, async (child) => {
      child.stdin.end();
      const help = await text(limited(child.stdout, maxAnswerBytes));
      const status = await child.ended;
      if (status === null) throw new InstallError(`"${executable}" ${child.describeEnd()}`);
      if (status !== 0 || !help.includes("check-paths")) {
        throw new InstallError(`"${executable}" is too old for this extension: it has no "code check-paths"`);
      }
    });
    return new Runtime(executable, directory);
  }

  /** Returns the arguments that run a command in the workspace folder. */
  args(...command: string[]): string[] {
    return [`--directory=${this.directory}`, "--non-interactive", ...command];
  }

  /** Returns those of paths that the agent may not read, each with the reason. */
  async refusals(paths: readonly string[], signal: AbortSignal): Promise<Map<string, string>> {
    const refused = new Map(paths.map((path) => [path, "a3s did not judge it"]));
    if (paths.length === 0) return refused;
    const args = this.args("--output=json", "code", "check-paths", "--", ...paths);
    const data = await withProcess(this.executable, args, signal, async (child) => {
      child.stdin.end();
      const answer = await text(limited(child.stdout, maxAnswerBytes));
      await child.ended;
      if (answer === "") throw new Error(`a3s ${child.describeEnd()}`);
      return dataOf(parseObject(answer));
    });
    for (const verdict of list(data.paths).map(fields)) {
      const path = optionalString(verdict.path) ?? "";
      if (verdict.readable === true) refused.delete(path);
      else refused.set(path, optionalString(verdict.reason) ?? "a3s may not read it");
    }
    return refused;
  }

  /** Runs the agent to its end, or until signal aborts. */
  exec(exec: Exec, onEvent: (event: Fields) => void, signal: AbortSignal): Promise<ExecResult> {
    const { mode, policy } = profiles[exec.profile];
    const args = this.args("--output=jsonl", "code", "exec", `--mode=${mode}`, `--tool-policy=${policy}`);
    if (exec.model) args.push(`--model=${exec.model}`);
    args.push(...exec.contextFiles.map((file) => `--context-file=${file}`));

    return withProcess(this.executable, args, signal, async (child) => {
      child.stdin.end(exec.prompt);
      const final = await readStream(child.stdout, onEvent);
      const status = await child.ended;
      if (!final) throw new Error(`a3s gave no result: it ${child.describeEnd()}`);
      const data = dataOf(final);
      if (status !== 0) throw new Error(`a3s gave a result, but ${child.describeEnd()}`);
      if (data.toolPolicy !== policy) throw new Error(`a3s did not confirm that it ran under the ${policy} policy.`);
      return { data, warnings: strings(final.warnings) };
    });
  }
}
