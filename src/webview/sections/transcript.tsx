import { t } from "@vscode/l10n";
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { StepView } from "../../core/views/detail.ts";
import { usePage } from "../page-context.ts";
import { ActionButton, ContextLeft, Icon } from "../parts/basics.tsx";
import type { Transcript } from "../protocol.ts";
import { stepName } from "../words.ts";
import { describeStep } from "./timeline.tsx";

/** Within this many pixels of its end, the reader is at the end. */
const SLACK = 24;

function Output({ step, transcript }: { step: StepView; transcript: Transcript }): JSX.Element {
  const box = useRef<HTMLPreElement>(null);
  // Only a log's end is sent, so its start moves. The text therefore stands still while the reader is away from the end.
  const [held, hold] = useState<Transcript>();
  const { text, cut } = held ?? transcript;
  useLayoutEffect(() => {
    if (!held) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [text, held]);
  const onScroll = (): void => {
    const { scrollHeight, scrollTop, clientHeight } = box.current as HTMLPreElement;
    hold(scrollHeight - scrollTop - clientHeight < SLACK ? undefined : (held ?? transcript));
  };
  const silence = step.until === undefined ? t`No output yet.` : t`It wrote no output.`;
  return (
    <>
      {cut && <p class="muted">{t`This is the end of a longer log.`}</p>}

      <pre
        ref={box}
        class="output"
        role="log"
        aria-live="off"
        aria-label={t`Transcript`}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to scroll it
        tabIndex={0}
        onScroll={onScroll}
      >
        {text || <span class="muted">{silence}</span>}
      </pre>
      {held && (
        <button type="button" class="primary follow" onClick={() => hold(undefined)}>
          <Icon name="arrow-down" />
          {t`Follow the End`}
        </button>
      )}
    </>
  );
}

export function TranscriptView({
  step,
  steps,
}: {
  step: StepView | undefined;
  steps: StepView[];
}): JSX.Element {
  const { model, move } = usePage();
  if (!step) return <p class="muted">{t`No agent has worked on this task.`}</p>;
  const { log } = step;
  const current = model.run.current.find((each) => each.step === step.id);
  return (
    <>
      <div class="tools">
        <select
          aria-label={t`Step`}
          value={step.id}
          onChange={(event) => move({ step: event.currentTarget.value })}
        >
          {steps.map((each) => (
            <option key={each.id} value={each.id}>
              {describeStep(each)}
            </option>
          ))}
        </select>
        {log && (
          <ActionButton icon="go-to-file" action={{ type: "open-log", log, title: stepName(step) }}>
            {t`Whole Log`}
          </ActionButton>
        )}
      </div>
      {step.role && (
        <p class="muted">
          <ContextLeft share={current?.context ?? step.leastContext} />
        </p>
      )}
      {!log && <p class="muted">{t`No log is on record for this step.`}</p>}
      {log && model.transcript?.log === log && <Output key={log} step={step} transcript={model.transcript} />}
    </>
  );
}
