// Programs in other languages reach the components through a provider plugin, which runs this same code.
let isServing = false;

export function markAsPlugin(): void {
  isServing = true;
}

export const isInPlugin = (): boolean => isServing;
