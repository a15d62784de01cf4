import { fields, optionalString, type Fields } from "../json";
import { messageOf } from "../text";

/** Answers a request or takes a notification. The signal aborts if the peer withdraws its request. */
export type Handler = (params: Fields, signal: AbortSignal) => unknown;

const methodNotFound = -32601;
const internalError = -32603;

/** JSON-RPC in both directions, with MCP's way to cancel. */
export class Rpc {
  private lastId = 0;
  private readonly sent = new Map<unknown, PromiseCallbacks>();
  private readonly received = new Map<unknown, AbortController>();
  private closedBy: Error | undefined;

  constructor(
    private readonly write: (message: Fields) => void,
    private readonly handlers: ReadonlyMap<string, Handler>,
  ) {}

  async request(method: string, params: Fields, signal?: AbortSignal): Promise<Fields> {
    if (this.closedBy) throw this.closedBy;
    signal?.throwIfAborted();
    const id = ++this.lastId;
    const cancel = () => {
      this.notify("notifications/cancelled", { requestId: id });
      this.sent.get(id)?.reject(signal?.reason);
    };
    signal?.addEventListener("abort", cancel);
    try {
      return await new Promise((resolve, reject) => {
        this.sent.set(id, { resolve, reject });
        this.send({ id, method, params });
      });
    } finally {
      this.sent.delete(id);
      signal?.removeEventListener("abort", cancel);
    }
  }

  notify(method: string, params: Fields): void {
    this.send({ method, params });
  }

  /** Takes one message from the peer. */
  receive({ id, method, params, result, error }: Fields): void {
    if (method === "notifications/cancelled") {
      this.received.get(fields(params).requestId)?.abort();
    } else if (typeof method === "string") {
      void this.serve(id, method, fields(params));
    } else if (error === undefined) {
      this.sent.get(id)?.resolve(fields(result));
    } else {
      this.sent.get(id)?.reject(new Error(optionalString(fields(error).message) ?? "a3s mcp failed"));
    }
  }

  /** Fails every request that is waiting, in either direction, and all later ones. */
  close(reason: Error): void {
    this.closedBy = reason;
    for (const request of this.sent.values()) request.reject(reason);
    for (const request of this.received.values()) request.abort();
  }

  private async serve(id: unknown, method: string, params: Fields): Promise<void> {
    const handler = this.handlers.get(method);
    const withdrawn = new AbortController();
    const answer = (outcome: Fields) => {
      if (id !== undefined && !withdrawn.signal.aborted) this.send({ id, ...outcome });
    };
    this.received.set(id, withdrawn);
    try {
      if (handler) answer({ result: await handler(params, withdrawn.signal) });
      else answer({ error: { code: methodNotFound, message: `${method} is not supported` } });
    } catch (error) {
      answer({ error: { code: internalError, message: messageOf(error) } });
    } finally {
      this.received.delete(id);
    }
  }

  private send(message: Fields): void {
    this.write({ jsonrpc: "2.0", ...message });
  }
}

interface PromiseCallbacks {
  resolve(result: Fields): void;
  reject(reason: unknown): void;
}
