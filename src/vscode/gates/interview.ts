// From a request to its approval in one quick-pick. It holds no answers: each is in the journal once given.
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { GateOption } from "../../core/gates.ts";
import type { GateView, RunView } from "../../core/views/types.ts";
import type { Context } from "../commands/context.ts";
import { showError } from "../messages.ts";
import { plain } from "../plain.ts";
import type { Target } from "../target.ts";
import type { OpenGate } from "../workspace.ts";
import { BACK, stepItems, typedItem } from "./items.ts";
import { isIntake } from "./text.ts";

interface Item extends vscode.QuickPickItem {
  /** Absent from the lines that are only there to be read. */
  option?: GateOption;
}

/** Asks a run's intake gates as they come, and ends by presenting the first gate of another kind. */
export async function interview(context: Context, { root, run }: Target): Promise<void> {
  await context.workspace.repository(root).refresh([run]);
  new Interview(context, { root, run }).follow();
}

class Interview {
  private readonly picker = vscode.window.createQuickPick<Item>();
  private readonly readAll = { iconPath: new vscode.ThemeIcon("book"), tooltip: t`Read all of it` };
  private readonly listeners: vscode.Disposable;
  private asked: OpenGate | undefined;
  /** The option whose text is being typed. */
  private writing: GateOption | undefined;
  /** A gate stays in the view for a moment after its answer. */
  private answered: string | undefined;

  constructor(
    private readonly context: Context,
    private readonly target: Target,
  ) {
    const { picker } = this;
    picker.ignoreFocusOut = true;
    this.listeners = vscode.Disposable.from(
      picker,
      context.workspace.onDidChange(() => this.follow()),
      picker.onDidHide(() => this.close()),
      picker.onDidChangeValue(() => this.draw()),
      picker.onDidAccept(() => this.accept()),
      picker.onDidTriggerButton((button) =>
        button === this.readAll ? this.leaveFor(this.asked) : this.back(),
      ),
    );
  }

  follow(): void {
    const { workspace, announcer } = this.context;
    const view = workspace.view(this.target);
    const gates = workspace.gatesOf(this.target).filter(({ gate }) => gate.id !== this.answered);
    const open = gates.find(({ gate }) => isIntake(gate));
    if (open) {
      announcer.markShown(open);
      this.ask(open);
    } else if (gates.length > 0) this.leaveFor(gates[0]);
    else if (view && (view.mode === "planning" || view.gates.length > 0)) this.wait(view);
    else this.close();
  }

  private ask(open: OpenGate): void {
    const before = this.asked?.gate;
    this.asked = open;
    if (before?.id !== open.gate.id) this.write(undefined);
    else if (before.advice !== open.gate.advice) this.draw();
  }

  private wait(view: RunView): void {
    const [step] = view.current;
    this.asked = undefined;
    Object.assign(this.picker, {
      ...{ title: plain(view.title), step: undefined, totalSteps: undefined, busy: true, value: "" },
      ...{ buttons: [], items: [] },
      placeholder: t`${plain(step?.text ?? t`Working`)}… Escape closes this, and the work goes on`,
    });
    this.picker.show();
  }

  private write(option: GateOption | undefined): void {
    this.writing = option;
    this.picker.value = "";
    this.draw();
    this.picker.show();
  }

  private draw(): void {
    if (!this.asked) return;
    const { picker, writing } = this;
    const { gate } = this.asked;
    const typed = picker.value.trim();
    const back = writing || gate.options.some(({ id }) => id === BACK);
    picker.title = plain(gate.question, 400);
    picker.step = gate.step?.number;
    picker.totalSteps = gate.step?.of;
    picker.busy = false;
    picker.buttons = [...(back ? [vscode.QuickInputButtons.Back] : []), this.readAll];
    picker.placeholder = plain(writing?.text?.prompt ?? t`Choose an answer, or type your own`);
    picker.items = writing ? [typedItem(writing, typed)] : [...stepItems(gate, typed), ...factsOf(gate)];
  }

  private accept(): void {
    const { items, selectedItems, activeItems, value } = this.picker;
    // Enter can arrive before the list has caught up with the typing, with nothing chosen or an older list's item.
    const item =
      [...selectedItems, ...activeItems].find((each) => items.includes(each)) ??
      (value.trim() ? items.find(({ option }) => option?.text) : undefined);
    if (!item) return;
    const { option } = item;
    const text = option?.text ? value.trim() : "";
    if (!option) this.leaveFor(this.asked);
    else if (!option.text || text || (this.writing && !option.text.required))
      void this.answer(option.id, text);
    else this.write(option);
  }

  private back(): void {
    if (this.writing) this.write(undefined);
    else void this.answer(BACK, "");
  }

  private async answer(option: string, text: string): Promise<void> {
    if (!this.asked) return;
    const { driver, workspace, output } = this.context;
    const { gate, view } = this.asked;
    this.answered = gate.id;
    this.wait(view);
    try {
      await driver.steer(this.target, { type: "answer", gate: gate.id, option, ...(text && { text }) });
    } catch (error) {
      this.answered = undefined;
      showError(error, output);
    }
    await workspace.repository(this.target.root).refresh([this.target.run]);
  }

  /** A quick-pick would cover the page. */
  private leaveFor(open: OpenGate | undefined): void {
    this.close();
    if (open) this.context.announcer.present(open).catch((error) => showError(error, this.context.output));
  }

  private close(): void {
    this.listeners.dispose();
  }
}

/** What the answer rests on, below the options. Choosing a line opens all of it. */
function factsOf({ kind, detail, advice }: GateView): Item[] {
  const section = (label: string, icon: string, text = ""): Item[] => {
    const lines = text.split("\n").filter((line) => line.trim());
    if (lines.length === 0) return [];
    return [
      { label, kind: vscode.QuickPickItemKind.Separator },
      ...lines.map((line) => ({ label: `$(${icon}) ${plain(line, 600)}` })),
    ];
  };
  const amount = detail.split("\n").length;
  const counted = amount === 1 ? t`1 requirement` : t`${amount} requirements`;
  return [
    // A route's detail only repeats its options.
    ...(kind === "route"
      ? section(t`routes`, "split-horizontal", t`Compare them side by side`)
      : section(kind === "requirements" ? counted : t`why it is asked`, "info", detail)),
    ...section(t`the advisor`, "lightbulb", advice),
  ];
}
