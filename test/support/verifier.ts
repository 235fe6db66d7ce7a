// Judges the pipeline's output. Orders are numbered from 0, and order n belongs to customer n mod 10.
const CUSTOMERS = 10;

export interface Fault {
  kind: "lost" | "doubled" | "out of order" | "wrong count";
  order: number;
}

/**
 * `lines` are "customer,order,count", in the order of each partition. Every order must be there once, after its
 * customer's earlier ones, and with the count that only unbroken state gives. Those below `sent` must have arrived.
 */
export function faultsIn(lines: string[], sent: number): Fault[] {
  const faults: Fault[] = [];
  const seen = new Set<number>();
  const newest = new Map<number, number>();
  for (const line of lines) {
    const [customer, order, count] = line.split(",").map(Number);
    if (seen.has(order)) faults.push({ kind: "doubled", order });
    else if (order < (newest.get(customer) ?? 0)) faults.push({ kind: "out of order", order });
    else if (count !== Math.floor(order / CUSTOMERS) + 1) faults.push({ kind: "wrong count", order });
    seen.add(order);
    newest.set(customer, Math.max(order, newest.get(customer) ?? 0));
  }
  for (let customer = 0; customer < CUSTOMERS; customer++) {
    for (let order = customer; order < Math.max(sent, newest.get(customer) ?? 0); order += CUSTOMERS) {
      if (!seen.has(order)) faults.push({ kind: "lost", order });
    }
  }
  return faults;
}

/** One line for each kind, or none. */
export function summarize(faults: Fault[]): string[] {
  return [...new Set(faults.map(({ kind }) => kind))].map((kind) => {
    const orders = faults.filter((fault) => fault.kind === kind).map(({ order }) => order);
    return `${kind}: ${orders.length} records, first order ${orders[0]}`;
  });
}
