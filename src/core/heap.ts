/** A binary heap from which any item can be taken out. An item's order must not change while it is in. */
export class Heap<Item> {
  private readonly items: Item[] = [];
  private readonly places = new Map<Item, number>();

  constructor(private readonly goesBefore: (one: Item, other: Item) => boolean) {}

  get first(): Item | undefined {
    return this.items[0];
  }

  add(item: Item): void {
    this.settle(item, this.items.push(item) - 1);
  }

  delete(item: Item): void {
    const place = this.places.get(item) as number;
    this.places.delete(item);
    const last = this.items.pop() as Item;
    if (last !== item) this.settle(last, place);
  }

  private settle(item: Item, from: number): void {
    const { items, goesBefore } = this;
    let place = from;
    const swapWith = (other: number): void => {
      this.put(items[other] as Item, place);
      place = other;
    };
    while (place > 0 && goesBefore(item, items[(place - 1) >> 1] as Item)) swapWith((place - 1) >> 1);
    for (let child = 2 * place + 1; child < items.length; child = 2 * place + 1) {
      if (child + 1 < items.length && goesBefore(items[child + 1] as Item, items[child] as Item)) child++;
      if (!goesBefore(items[child] as Item, item)) break;
      swapWith(child);
    }
    this.put(item, place);
  }

  private put(item: Item, place: number): void {
    this.items[place] = item;
    this.places.set(item, place);
  }
}
