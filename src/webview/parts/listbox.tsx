import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { type Stop, stopAfter } from "../layout/cursor.ts";

export interface OptionAttributes {
  id: string;
  role: "option";
  "aria-selected": boolean;
  "data-id": string;
  "data-cursor": true | undefined;
}

interface Props {
  label: string;
  class: string;
  style?: Record<string, string>;
  rows: Stop[][];
  chosen: string | undefined;
  onChoose(id: string): void;
  children(option: (id: string) => OptionAttributes): ComponentChildren;
}

const elementId = (id: string): string => `option-${id.replace(/\s/g, "\u2423")}`;

function bringIntoSight(id: string): void {
  document.getElementById(elementId(id))?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** One tab stop with a cursor for the arrow keys: the task list, the graph and the timeline are each one. */
export function Listbox({ label, rows, chosen, onChoose, children, ...look }: Props): JSX.Element {
  const [moved, setMoved] = useState(chosen);
  const cursor = rows.some((row) => row.some(({ id }) => id === moved)) ? moved : rows[0]?.[0]?.id;
  useLayoutEffect(() => {
    if (chosen === undefined) return;
    setMoved(chosen);
    bringIntoSight(chosen);
  }, [chosen]);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (cursor === undefined || event.ctrlKey || event.metaKey || event.altKey) return;
    const to = stopAfter(rows, cursor, event.key);
    if (to !== undefined) {
      setMoved(to);
      bringIntoSight(to);
    } else if (event.key === "Enter" || event.key === " ") onChoose(cursor);
    else return;
    event.preventDefault();
  };
  const onClick = (event: MouseEvent): void => {
    const id = (event.target as Element).closest<HTMLElement>("[data-id]")?.dataset.id;
    if (id === undefined) return;
    setMoved(id);
    onChoose(id);
  };
  return (
    <div
      {...look}
      role="listbox"
      tabIndex={0}
      aria-label={label}
      aria-activedescendant={cursor && elementId(cursor)}
      onKeyDown={onKeyDown}
      onClick={onClick}
    >
      {children((id) => ({
        id: elementId(id),
        role: "option",
        "aria-selected": id === chosen,
        "data-id": id,
        "data-cursor": id === cursor || undefined,
      }))}
    </div>
  );
}
