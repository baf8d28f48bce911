import { t } from "@vscode/l10n";
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { StepView } from "../../core/views/detail.ts";
import { clock, lasting } from "../figures.ts";
import { type Bar, type Lane, layOutTimeline } from "../layout/timeline.ts";
import { usePage } from "../page-context.ts";
import { Empty, Icon, useNow } from "../parts/basics.tsx";
import { Listbox, type OptionAttributes } from "../parts/listbox.tsx";
import { activityLook, activityOf, facts, few, stepName } from "../words.ts";

const MOST_ZOOM = 256;
const TICKS = 6;
/** A bar narrower than this share of the page has no room for words. */
const LABELLED = 0.025;
const WITH_ICON = 0.07;

const percent = (share: number): string => `${share * 100}%`;

function laneName(name: Lane["name"]): string {
  return name === "checks" ? t`Checks` : name === "other" ? t`No slot` : t`Slot ${name}`;
}

export function describeStep(step: StepView): string {
  const time = step.until === undefined ? t`running` : lasting(step.until - step.since);
  return facts(stepName(step), clock(step.since), time, step.failed && t`did not pass`);
}

export function Timeline(): JSX.Element {
  const { model, tasks, matches, position, choose } = usePage();
  const { steps } = model;
  const going = steps.some(({ until }) => until === undefined);
  const now = Math.max(useNow(going), model.updatedAt);
  const [zoom, setZoom] = useState(1);
  const { lanes, pauses, timeAt } = useMemo(() => layOutTimeline(steps, now), [steps, now]);
  const labels = useMemo(() => new WeakMap<StepView, string>(), []);
  const scroller = useRef<HTMLDivElement>(null);
  const middle = useRef(0.5);
  useLayoutEffect(() => {
    const element = scroller.current;
    if (element) element.scrollLeft = middle.current * element.scrollWidth - element.clientWidth / 2;
  }, [zoom]);
  if (steps.length === 0)
    return <Empty icon="watch" title={t`Nothing has run yet`} text={t`Next: ${model.run.next}`} />;

  const zoomBy = (factor: number): void => {
    const { scrollLeft, clientWidth, scrollWidth } = scroller.current as HTMLDivElement;
    middle.current = (scrollLeft + clientWidth / 2) / scrollWidth;
    setZoom(Math.min(MOST_ZOOM, Math.max(1, zoom * factor)));
  };
  const fits = ({ step }: Bar): boolean => !matches || step.tasks.some((id) => matches.has(id));
  const bar = (each: Bar, attributes: OptionAttributes): JSX.Element => {
    const { step, x, width } = each;
    const label = labels.get(step) ?? describeStep(step);
    labels.set(step, label);
    const marks = [step.failed && "failed", step.until === undefined && "open", !fits(each) && "dimmed"];
    const title = step.tasks.length === 1 ? tasks.get(step.tasks[0] as string)?.title : "";
    return (
      <div
        key={step.id}
        {...attributes}
        class={["span", activityOf(step), ...marks.filter(Boolean)].join(" ")}
        style={{ left: percent(x), width: percent(width) }}
        title={label}
      >
        {width * zoom > LABELLED && (
          <span aria-hidden="true">
            {width * zoom > WITH_ICON && (
              <Icon name={step.failed ? "error" : activityLook(activityOf(step)).icon} />
            )}
            {step.tasks.length > 0 ? `${few(step.tasks)} ${title}` : stepName(step)}
          </span>
        )}
      </div>
    );
  };
  return (
    <>
      <div class="tools">
        <ul class="legend">
          {[...new Set(steps.map(activityOf))].map((activity) => (
            <li key={activity}>
              <span class={`key ${activity}`} />
              {activityLook(activity).word}
            </li>
          ))}
          {steps.some(({ failed }) => failed) && (
            <li>
              <span class="key failed" />
              {t`Did not pass`}
            </li>
          )}
          {pauses.length > 0 && (
            <li>
              <span class="key pause" />
              {t`Nothing ran (drawn short)`}
            </li>
          )}
        </ul>
        <button
          type="button"
          class="tool"
          title={t`Zoom out`}
          aria-disabled={zoom === 1}
          onClick={() => zoomBy(0.5)}
        >
          <Icon name="zoom-out" />
        </button>
        <button
          type="button"
          class="tool"
          title={t`Zoom in`}
          aria-disabled={zoom === MOST_ZOOM}
          onClick={() => zoomBy(2)}
        >
          <Icon name="zoom-in" />
        </button>
      </div>
      <div class="scroller" ref={scroller}>
        <Listbox
          class="lanes"
          label={t`Timeline`}
          style={{ width: percent(zoom) }}
          rows={lanes
            .flatMap(({ rows }) => rows.map((row) => row.filter(fits)))
            .filter((row) => row.length > 0)}
          chosen={position.step}
          onChoose={(id) => choose({ step: id, task: steps.find((step) => step.id === id)?.tasks[0] })}
        >
          {(option) => (
            <>
              <div class="axis" aria-hidden="true">
                {Array.from({ length: TICKS * zoom }, (_, index) => index / (TICKS * zoom)).map((x) => (
                  <span key={x} class="tick" style={{ left: percent(x) }}>
                    {clock(timeAt(x))}
                  </span>
                ))}
                {pauses.map(({ x, width, ms }) => (
                  <span
                    key={x}
                    class="pause"
                    title={t`Nothing ran for ${lasting(ms)}`}
                    style={{ left: percent(x), width: percent(width) }}
                  />
                ))}
              </div>
              {lanes.map(({ name, rows }) => (
                // biome-ignore lint/a11y/useSemanticElements: a listbox's groups have no element of their own
                <div key={name} class="lane" role="group" aria-label={laneName(name)}>
                  <span class="lane-name" aria-hidden="true">
                    {laneName(name)}
                  </span>
                  <div class="tracks">
                    {rows.map((row) => (
                      <div key={row[0]?.id} class="track">
                        {row.map((each) => bar(each, option(each.id)))}
                      </div>
                    ))}
                  </div>
                </div>
              ))}
            </>
          )}
        </Listbox>
      </div>
    </>
  );
}
