import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { edgePath, type Layout, type Node } from "../layout/graph.ts";

interface Edge {
  from: Node;
  to: Node;
}

const pathOf = (edges: Edge[]): string => edges.map(({ from, to }) => edgePath(from, to)).join("");

/** Each kind of edge is one path, however many there are. The edges of the chosen or hovered task stand out. */
export function Edges({
  layout,
  critical,
  chosen,
}: {
  layout: Layout;
  critical: string[];
  chosen?: string;
}): JSX.Element {
  const { nodes, width, height } = layout;
  const svg = useRef<SVGSVGElement>(null);
  // Kept here, so that moving the pointer draws no task again.
  const [hovered, setHovered] = useState<string>();
  useEffect(() => {
    const drawing = svg.current?.parentElement;
    drawing?.addEventListener("pointerover", ({ target }) =>
      setHovered((target as Element).closest<HTMLElement>("[data-id]")?.dataset.id),
    );
    drawing?.addEventListener("pointerleave", () => setHovered(undefined));
  }, []);
  const { edges, within, across } = useMemo(() => {
    const edges = [...nodes.values()].flatMap((to) =>
      to.after.map((id) => ({ from: nodes.get(id) as Node, to })),
    );
    return {
      edges,
      within: pathOf(edges.filter(({ from, to }) => from.phase === to.phase)),
      across: pathOf(edges.filter(({ from, to }) => from.phase !== to.phase)),
    };
  }, [nodes]);
  const chain = critical.slice(1).flatMap((id, index) => {
    const [from, to] = [nodes.get(critical[index] as string), nodes.get(id)];
    return from && to ? { from, to, direct: to.after.includes(from.id) } : [];
  });
  const marked = hovered ?? chosen;
  return (
    <svg ref={svg} width={width} height={height} aria-hidden="true">
      <path class="edge across" d={across} />
      <path class="edge" d={within} />
      <path class="edge critical" d={pathOf(chain.filter(({ direct }) => direct))} />
      <path class="edge critical handoff" d={pathOf(chain.filter(({ direct }) => !direct))} />
      <path
        class="edge chosen"
        d={pathOf(edges.filter(({ from, to }) => from.id === marked || to.id === marked))}
      />
    </svg>
  );
}
