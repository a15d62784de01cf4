import { fields, type Fields } from "../json";
import { oneLine } from "../text";

/** Yields the lines of a byte stream, and fails as soon as one exceeds maxBytes. */
export async function* lines(stream: AsyncIterable<Buffer>, maxBytes: number): AsyncGenerator<string> {
  let parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf("\n", start);
      const end = newline < 0 ? chunk.length : newline;
      parts.push(chunk.subarray(start, end));
      size += end - start;
      if (size > maxBytes) throw new Error(`a3s printed a line of more than ${maxBytes} bytes.`);
      if (newline >= 0) {
        yield Buffer.concat(parts).toString();
        [parts, size] = [[], 0];
      }
      start = end + 1;
    }
  }
  if (size > 0) yield Buffer.concat(parts).toString();
}

/** Yields the JSON objects of a stream that has one a line. */
export async function* jsonLines(stream: AsyncIterable<Buffer>, maxBytes: number): AsyncGenerator<Fields> {
  for await (const line of lines(stream, maxBytes)) {
    if (line.trim() !== "") yield parseObject(line);
  }
}

export function parseObject(text: string): Fields {
  try {
    return fields(JSON.parse(text));
  } catch (cause) {
    throw new Error(`a3s printed something that is not JSON: ${oneLine(text, 200)}`, { cause });
  }
}

/** Passes a byte stream on, and fails as soon as it exceeds maxBytes. */
export async function* limited(stream: AsyncIterable<Buffer>, maxBytes: number): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > maxBytes) throw new Error(`a3s printed more than ${maxBytes} bytes.`);
    yield chunk;
  }
}
