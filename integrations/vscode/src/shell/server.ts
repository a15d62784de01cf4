import { isDeepStrictEqual } from "node:util";
import { Runtime } from "../runtime/runtime";
import { messageOf } from "../text";
import { Connection, type Editor } from "./connection";
import { Serial } from "./serial";

const startTimeoutMs = 60_000;

/** How to start "a3s mcp", by the settings of the moment. */
export interface Launch {
  executable: string;
  directory: string;
  flags: readonly string[];
}

/** "a3s mcp" would not start. Only the user can mend that, so the agent must not be the only one told. */
export class StartError extends Error {}

/** Keeps at most one "a3s mcp" process: started on first use, and again after it has died. */
export class ShellServer {
  private current: { launch: Launch; connection: Connection } | undefined;
  private readonly changes = new Serial();

  constructor(
    private readonly launch: () => Launch,
    private readonly editor: Editor,
  ) {}

  /**
   * Calls a shell tool. A new command is always judged by the current settings, so it restarts a
   * process that has older ones; the other tools leave that process, and its commands, alone.
   */
  async call(name: string, input: object, signal?: AbortSignal): Promise<string> {
    const connection = await this.changes.run(async () => {
      if (name === "run_in_shell" && !isDeepStrictEqual(this.current?.launch, this.launch())) await this.close();
      return this.current?.connection ?? this.start();
    });
    return connection.call(name, input, signal);
  }

  async output(id: string): Promise<string> {
    if (!this.current || this.editor.runs.get(id)?.lost) {
      throw new Error("This output is gone: the a3s process that ran the command has ended.");
    }
    return this.current.connection.output(id);
  }

  /** Ends the process, and with it every command. */
  stop(): Promise<void> {
    return this.changes.run(() => this.close());
  }

  private async start(): Promise<Connection> {
    const launch = this.launch();
    const timeout = AbortSignal.timeout(startTimeoutMs);
    const runtime = await Runtime.open(launch.executable, launch.directory, timeout);
    const connection = new Connection(runtime, launch.flags, this.editor);
    this.current = { launch, connection };
    void connection.closed.then(() => (this.current = undefined));
    try {
      await connection.initialize(timeout);
    } catch (error) {
      await this.close();
      throw new StartError(messageOf(error), { cause: error });
    }
    return connection;
  }

  private async close(): Promise<void> {
    await this.current?.connection.close();
  }
}
