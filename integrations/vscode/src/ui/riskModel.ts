import * as vscode from "vscode";
import { riskModel, setRiskModel } from "./settings";

/** Lets the user choose one of the editor's chat models as the risk model, or none. */
export async function selectRiskModel(): Promise<void> {
  const current = riskModel();
  const models = await vscode.lm.selectChatModels();
  const choices = [
    ...models.map((model) => ({ label: model.name, detail: keyOf(model), key: keyOf(model) })),
    { label: "None", detail: "Use no chat model to judge commands", key: "" },
  ].map((choice) => ({ ...choice, description: choice.key === current ? "current" : undefined }));
  const choice = await vscode.window.showQuickPick(choices, {
    title: "Shell Risk Assessment Model",
    placeHolder: "The model that judges the commands that no rule covers",
  });
  if (choice) await setRiskModel(choice.key || undefined);
}

/** Sends the prompts that a3s wrote to the risk model. a3s reads the answer, and asks the user on any failure. */
export async function assess(
  prompts: readonly string[],
  signal: AbortSignal,
): Promise<{ model: string; text: string }> {
  const key = riskModel();
  const model = (await vscode.lm.selectChatModels({ vendor: key.split("/")[0] })).find((each) => keyOf(each) === key);
  if (!model) throw new Error(`The editor has no chat model "${key}". Run "Select Shell Risk Assessment Model".`);

  signal.throwIfAborted();
  const cancellation = new vscode.CancellationTokenSource();
  signal.addEventListener("abort", () => cancellation.cancel());
  try {
    const messages = prompts.map((prompt) => vscode.LanguageModelChatMessage.User(prompt));
    const justification = "A3S Code asks this model whether a shell command is safe to run unasked.";
    const response = await model.sendRequest(messages, { justification }, cancellation.token);
    let text = "";
    for await (const part of response.text) text += part;
    return { model: key, text };
  } finally {
    cancellation.dispose();
  }
}

function keyOf(model: vscode.LanguageModelChat): string {
  return `${model.vendor}/${model.id}`;
}
