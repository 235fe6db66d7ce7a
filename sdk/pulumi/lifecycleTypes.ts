// The types of the children that this library's own providers serve. Both are contract.
export const dynamicTypeOf = (child: string): string => `pulumi-nodejs:dynamic/flink:${child}`;
export const pluginTypeOf = (child: string): string => `flink:lifecycle:${child}`;

/** Such as "Rollout", whichever language has made it. */
export function lifecycleChildOf(type: string): string | undefined {
  const child = type.slice(type.lastIndexOf(":") + 1);
  return [dynamicTypeOf(child), pluginTypeOf(child)].includes(type) ? child : undefined;
}
