import { fields, optionalString, type Fields } from "../json";

/** A failure that a3s itself reported. */
export class RuntimeError extends Error {
  readonly code: string;
  /** What the run had done when it failed. */
  readonly details: Fields;

  constructor(error: Fields) {
    const message = optionalString(error.message) ?? "a3s failed without a reason";
    const suggestion = optionalString(error.suggestion);
    super(suggestion ? `${message} — ${suggestion}` : message);
    this.code = optionalString(error.code) ?? "";
    this.details = fields(error.details);
  }
}

export function checkSchemaVersion(document: Fields): void {
  if (document.schemaVersion !== 1) {
    throw new Error("a3s answered in a format that this extension does not know. Install both from the same release.");
  }
}

/** Returns the data of a JSON document or a final JSONL record, or throws its error. */
export function dataOf(document: Fields): Fields {
  checkSchemaVersion(document);
  if (document.ok !== true) throw new RuntimeError(fields(document.error));
  return fields(document.data);
}
