// A layered layout on a grid, in time that grows with tasks and edges alone. Wide layers wrap, so the graph
// only ever scrolls down, and edges run in the gaps between tasks, so none passes behind one.
import type { Graph } from "../../core/views/detail.ts";

export const NODE = { width: 188, height: 46 };
const GAP = { x: 24, y: 32 };
/** Between the rows of a layer that wrapped. */
const WRAP_GAP = 12;
const BAND = { heading: 44, foot: 20, gap: 16, side: 20 };

type Task = Graph["tasks"][number];

export interface Node extends Task {
  row: number;
  column: number;
  x: number;
  y: number;
}

export interface Band {
  phase: number;
  after: number[];
  y: number;
  height: number;
  rows: Node[][];
}

export interface Layout {
  width: number;
  height: number;
  bands: Band[];
  nodes: Map<string, Node>;
}

export function columnsIn(width: number): number {
  return Math.max(1, Math.floor((width - 2 * BAND.side + GAP.x) / (NODE.width + GAP.x)));
}

/** Each task goes one layer below the last that it waits for. No recursion: a chain can be as long as the plan. */
function layersOf(tasks: Task[]): Task[][] {
  const dependants = new Map<string, Task[]>(tasks.map(({ id }) => [id, []]));
  const waiting = new Map<Task, number>();
  for (const task of tasks) {
    const own = task.after.filter((id) => dependants.has(id));
    waiting.set(task, own.length);
    for (const id of own) dependants.get(id)?.push(task);
  }
  const release = (task: Task): boolean => waiting.set(task, (waiting.get(task) ?? 0) - 1).get(task) === 0;
  const layers: Task[][] = [];
  for (let layer = tasks.filter((task) => waiting.get(task) === 0); layer.length > 0; ) {
    layers.push(layer);
    layer = layer.flatMap(({ id }) => dependants.get(id)?.filter(release) ?? []);
  }
  const inCycles = tasks.filter((task) => waiting.get(task) !== 0);
  return inCycles.length > 0 ? [...layers, inCycles] : layers;
}

/** Puts each task as near as it can below those that it waits for. */
function arrange(layer: Task[], placed: Map<string, Node>, columns: number): [Task, number][][] {
  const wishes = layer.map((task) => {
    const above = task.after.flatMap((id) => placed.get(id)?.column ?? []);
    return { task, wish: above.length > 0 ? above.reduce((sum, each) => sum + each) / above.length : 0 };
  });
  if (layer.length <= columns) wishes.sort((one, other) => one.wish - other.wish);
  return Array.from({ length: Math.ceil(layer.length / columns) }, (_, index) => {
    const row = wishes.slice(index * columns, (index + 1) * columns);
    let column = -1;
    return row.map(({ task, wish }, place) => {
      column = Math.min(Math.max(Math.round(wish), column + 1), columns - row.length + place);
      return [task, column];
    });
  });
}

export function layOutGraph(graph: Graph, columns: number): Layout {
  const ofPhase = new Map<number, Task[]>(graph.phases.map(({ id }) => [id, []]));
  for (const task of graph.tasks) ofPhase.get(task.phase)?.push(task);
  const nodes = new Map<string, Node>();
  let top = 0;
  const bands = graph.phases.map(({ id, after }): Band => {
    const rows: Node[][] = [];
    let bottom = top + BAND.heading - GAP.y;
    for (const layer of layersOf(ofPhase.get(id) ?? [])) {
      for (const [index, row] of arrange(layer, nodes, columns).entries()) {
        const y = bottom + (index === 0 ? GAP.y : WRAP_GAP);
        rows.push(
          row.map(([task, column]) => ({
            ...task,
            row: rows.length,
            column,
            x: BAND.side + column * (NODE.width + GAP.x),
            y,
          })),
        );
        for (const node of rows.at(-1) ?? []) nodes.set(node.id, node);
        bottom = y + NODE.height;
      }
    }
    const band = { phase: id, after, y: top, height: bottom + BAND.foot - top, rows };
    top += band.height + BAND.gap;
    return band;
  });
  return { width: 2 * BAND.side + columns * (NODE.width + GAP.x) - GAP.x, height: top, bands, nodes };
}

/** An SVG path from one task to another's top, with the arrow's head drawn in. */
export function edgePath(from: Node, to: Node): string {
  const [x1, y1] = [from.x + NODE.width / 2, from.y + NODE.height];
  const [x2, y2] = [to.x + NODE.width / 2, to.y];
  const head = "m-3.5-4l3.5 4l3.5-4";
  if (y2 - y1 === GAP.y) {
    const middle = y1 + GAP.y / 2 - 2;
    return `M${x1} ${y1}C${x1} ${middle + 8} ${x2} ${middle - 8} ${x2} ${y2 - 5}V${y2}${head}`;
  }
  // It leaves by the side, in a track that depends on its row and side, so that neighbours' edges stay apart.
  const side = to.column > from.column ? 1 : -1;
  const exit = x1 + (side * NODE.width) / 2;
  const track = exit + side * (5 + (from.row % 2) * 5);
  return `M${exit} ${y1 - NODE.height / 2}H${track}V${y2 - WRAP_GAP + 3}H${x2}V${y2}${head}`;
}
