import { fields, type Fields } from "../json";
import { checkSchemaVersion } from "./document";
import { jsonLines, limited } from "./lines";

const maxLineBytes = 2 << 20;
const maxStreamBytes = 128 << 20;

/**
 * Reads the JSONL of "a3s code exec", hands on its events, and returns its final record:
 * undefined if the stream ended without one.
 */
export async function readStream(
  stream: AsyncIterable<Buffer>,
  onEvent: (event: Fields) => void,
): Promise<Fields | undefined> {
  let final: Fields | undefined;
  let sequence = 0;
  for await (const record of jsonLines(limited(stream, maxStreamBytes), maxLineBytes)) {
    if (final) throw broken("it goes on after the result");
    checkSchemaVersion(record);
    if (record.command !== "code.exec") throw broken("it belongs to another command");
    if (record.sequence !== ++sequence) throw broken(`record ${sequence} is missing`);
    if (record.type === "event") onEvent(fields(record.event));
    else if (record.type === (record.ok === true ? "result" : "error")) final = record;
    else throw broken(`record ${sequence} is not an event, a result or an error`);
  }
  return final;
}

function broken(reason: string): Error {
  return new Error(`The output of a3s is broken: ${reason}.`);
}
