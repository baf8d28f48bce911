import { t } from "@vscode/l10n";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { matchingTasks } from "./filter.ts";
import { type Position, save, saved, type Tab } from "./host.ts";
import { type Page, PageContext } from "./page-context.ts";
import { Icon } from "./parts/basics.tsx";
import { Tabs } from "./parts/tabs.tsx";
import type { Model, Place } from "./protocol.ts";
import { GraphSection } from "./sections/graph.tsx";
import { Header } from "./sections/header.tsx";
import { Overview } from "./sections/overview.tsx";
import { Pane } from "./sections/pane.tsx";
import { Requirements } from "./sections/requirements.tsx";
import { Timeline } from "./sections/timeline.tsx";
import { UsageSection } from "./sections/usage.tsx";

const SECTIONS: Record<Tab, () => JSX.Element> = {
  overview: Overview,
  graph: GraphSection,
  timeline: Timeline,
  requirements: Requirements,
  usage: UsageSection,
};

export function App({ model, place }: { model: Model; place: Place | undefined }): JSX.Element {
  const [position, setPosition] = useState<Position>(saved().position ?? { tab: "overview", filter: "" });
  const [wanted, want] = useState<{ id: string }>();
  const search = useRef<HTMLInputElement>(null);
  const answering = useRef(false);
  const opener = useRef<Element | null>(null);
  const tasks = useMemo(() => new Map(model.tasks.map((task) => [task.id, task])), [model.tasks]);
  const matches = useMemo(() => matchingTasks(model.tasks, position.filter), [model.tasks, position.filter]);

  const move: Page["move"] = (change) => setPosition((before) => ({ ...before, ...change }));
  const goTo: Page["goTo"] = (id) => {
    move({ tab: "overview", task: undefined, step: undefined });
    want({ id });
  };
  const choose: Page["choose"] = ({ task, step, transcript = step !== undefined }) => {
    if (!document.activeElement?.closest(".pane")) opener.current = document.activeElement;
    move({ task, step, transcript });
    want({ id: "pane-title" });
  };
  const closePane = (): void => {
    move({ task: undefined, step: undefined });
    // In a narrow page the opener is hidden until the pane has gone.
    requestAnimationFrame(() => (opener.current as HTMLElement | null)?.focus());
  };

  useLayoutEffect(() => save({ position }), [position]);
  useLayoutEffect(() => {
    if (place?.gate) goTo(`gate-${place.gate}`);
    else if (place?.task || place?.step)
      choose({ ...place, task: place.task ?? model.steps.find(({ id }) => id === place.step)?.tasks[0] });
  }, [place]);
  useLayoutEffect(() => document.getElementById(wanted?.id ?? "")?.focus(), [wanted]);
  // An answered gate takes the focus with it.
  const firstGate = model.gates[0]?.id;
  useLayoutEffect(() => {
    if (document.hasFocus() && document.activeElement === document.body && answering.current)
      (document.getElementById(`gate-${firstGate}`) ?? document.getElementById("section-overview"))?.focus();
    answering.current = firstGate !== undefined;
  }, [firstGate]);
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (event.key === "Escape" && event.target === search.current) move({ filter: "" });
      else if (event.key === "Escape") closePane();
      else if (event.key === "/" && event.target !== search.current && !event.ctrlKey && !event.metaKey) {
        event.preventDefault();
        search.current?.focus();
      }
    };
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  }, []);

  const Section = SECTIONS[position.tab];
  const chosen = tasks.has(position.task ?? "") || model.steps.some(({ id }) => id === position.step);
  return (
    <PageContext.Provider value={{ model, tasks, position, matches, move, choose, goTo }}>
      <Header />
      <div class={chosen ? "split with-pane" : "split"}>
        <main>
          <div class="bar">
            <Tabs
              id="section"
              label={t`Sections`}
              chosen={position.tab}
              onChoose={(tab) => move({ tab })}
              tabs={[
                { id: "overview", label: t`Overview`, badge: model.gates.length },
                { id: "graph", label: t`Graph` },
                { id: "timeline", label: t`Timeline` },
                { id: "requirements", label: t`Requirements` },
                { id: "usage", label: t`Usage` },
              ]}
            />
            {model.tasks.length > 0 && (
              <label class="search">
                <Icon name="filter" />
                <input
                  ref={search}
                  type="search"
                  aria-label={t`Filter tasks by id, title or state`}
                  placeholder={t`Filter tasks`}
                  value={position.filter}
                  onKeyDown={({ key, isComposing }) => {
                    const [task] = matches ?? [];
                    if (key === "Enter" && !isComposing && task) choose({ task });
                  }}
                  onInput={(event) => move({ filter: event.currentTarget.value })}
                />
                <output>{matches && t`${matches.size} of ${model.tasks.length}`}</output>
              </label>
            )}
          </div>
          <div
            key={position.tab}
            id="section-panel"
            class={`panel ${position.tab}`}
            role="tabpanel"
            aria-labelledby={`section-${position.tab}`}
          >
            <Section />
          </div>
        </main>
        {chosen && <Pane onClose={closePane} />}
      </div>
    </PageContext.Provider>
  );
}
